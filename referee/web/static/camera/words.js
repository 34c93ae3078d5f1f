// Every sentence of the camera page and of the choice of cameras.

export const WORDS = {
  title: "The table’s camera",
  scoreboard: "Back to the scoreboard",

  inviteTitle: "Use a phone as the camera",
  codeAlt: "QR code of the camera page",
  scan: "Scan this with a phone on the same Wi-Fi.",
  warning: "Its browser will warn that the connection is not private. That is because this table made its own certificate; the pictures stay on your Wi-Fi.",
  proceed: "Tap Advanced and then Proceed. On an iPhone, tap Show Details and then visit this website.",
  noAnswer: "If nothing opens, let the referee through this computer’s firewall. A guest Wi-Fi may keep devices apart.",
  otherAddress: "Try another address",
  onlyLocal: "The referee was told to serve this computer only, so no phone can reach it. Start it with --host 0.0.0.0.",
  thisDevice: "Use this device",
  connected: "The camera is sending pictures.",

  prop: "Fix this phone above the table, with its back camera looking straight down. Plug it in, and keep this page open.",
  start: "Start the camera",
  stop: "Stop",
  takeOver: "Take over",
  speak: "Speak the calls on this phone",
  viewAlt: "What the referee sees",
  staysAwake: "The screen stays on while this page is open.",
  maySleep: "Switch off the phone’s automatic screen lock, or the pictures will stop.",
  rate: (fps) => `${fps} pictures a second`,

  // What the page is doing.
  opening: "Starting the camera…",
  interrupted: "The camera was interrupted. It starts again by itself.",
  offline: "Looking for the referee… If this lasts, check the Wi-Fi and load the page again.",
  slow: "Too few pictures get through. Move nearer to the router, or add light.",
  taken: "The table has another camera. Use this phone instead?",
  denied: "The browser may not use the camera. Allow it in this page’s settings, and start again.",
  tooOld: "This browser is too old to be the camera. Update it, or use another phone.",
  noCamera: "The camera does not start. Close any other app that uses it, and start again.",

  // What the referee makes of the pictures.
  watching: "I can see the game.",
  hand: "There is a hand in view.",
  dark: "It is too dark. Switch on a light.",
  searching: "Aim so that the whole box, or all the rabbits, are in the picture.",
  paused: "The game is paused, or the table is being calibrated.",

  chooseTitle: "Which camera?",
  choose: "Choose a camera",
  inUse: "In use",
  looking: "Looking…",
  names: { phone: "A phone", pi: "The Pi camera" },
  phoneHint: "No app is needed.",
  previewAlt: (name) => `What ${name} sees`,
  recording: "A recording is playing in place of a camera.",
};
