// Every sentence of the camera page and of the choice of cameras.

import { tr } from "../common/language.js";

export const WORDS = {
  title: tr("The table’s camera"),
  scoreboard: tr("Back to the scoreboard"),

  inviteTitle: tr("Use a phone as the camera"),
  codeAlt: tr("QR code of the camera page"),
  scan: tr("Scan this with a phone on the same Wi-Fi."),
  warning: tr("Its browser will warn that the connection is not private. That is because this table made its own certificate; the pictures stay on your Wi-Fi."),
  proceed: tr("Tap Advanced and then Proceed. On an iPhone, tap Show Details and then visit this website."),
  noAnswer: tr("If nothing opens, let the referee through this computer’s firewall. A guest Wi-Fi may keep devices apart."),
  otherAddress: tr("Try another address"),
  onlyLocal: tr("The referee was told to serve this computer only, so no phone can reach it. Start it with --host 0.0.0.0."),
  thisDevice: tr("Use this device"),
  connected: tr("The camera is sending pictures."),

  prop: tr("Fix this phone above the table, with its back camera looking straight down. Plug it in, and keep this page open."),
  start: tr("Start the camera"),
  stop: tr("Stop"),
  otherLens: tr("Try another lens"),
  takeOver: tr("Take over"),
  speak: tr("Speak the calls on this phone"),
  viewAlt: tr("What the referee sees"),
  staysAwake: tr("The screen stays on while this page is open."),
  maySleep: tr("Switch off the phone’s automatic screen lock, or the pictures will stop."),
  rate: (fps) => tr("{count} pictures a second", { count: fps }),

  // What the page is doing.
  opening: tr("Starting the camera…"),
  interrupted: tr("The camera was interrupted. It starts again by itself."),
  offline: tr("Looking for the referee… If this lasts, check the Wi-Fi and load the page again."),
  slow: tr("Too few pictures get through. Move nearer to the router, or add light."),
  taken: tr("The table has another camera. Use this phone instead?"),
  denied: tr("The browser may not use the camera. Allow it in this page’s settings, and start again."),
  tooOld: tr("This browser is too old to be the camera. Update it, or use another phone."),
  noCamera: tr("The camera does not start. Close any other app that uses it, and start again."),

  // What the referee makes of the pictures.
  watching: tr("I can see the game."),
  hand: tr("There is a hand in view."),
  dark: tr("It is too dark. Switch on a light."),
  searching: tr("Aim so that the whole box, or all the rabbits, are in the picture."),
  paused: tr("The game is paused, or the table is being calibrated."),

  chooseTitle: tr("Which camera?"),
  choose: tr("Choose a camera"),
  inUse: tr("In use"),
  looking: tr("Looking…"),
  names: { phone: tr("A phone"), pi: tr("The Pi camera") },
  phoneHint: tr("No app is needed."),
  previewAlt: (name) => tr("What {name} sees", { name }),
  recording: tr("A recording is playing in place of a camera."),
};
