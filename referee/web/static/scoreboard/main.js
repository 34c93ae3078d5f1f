// The scoreboard. The referee sends its whole state, and each part of the page is drawn from that alone.

import { follow, request } from "../common/api.js";
import { redraw } from "../common/dom.js";
import { tr } from "../common/language.js";
import { closeSheet, closeSheetsOnBack, holdTaps, note } from "../common/widgets.js";
import { banner, headline } from "./banner.js";
import { calls } from "./calls.js";
import { celebrate, countdown } from "./celebration.js";
import { noteRevision } from "./corrections.js";
import { drawParty } from "./party.js";
import { cameraWanted, showCamera } from "./picture.js";
import { players } from "./players.js";
import { followWin, hasShot, watchAgain } from "./replay.js";
import { IS_TV, sceneOf } from "./scene.js";
import { seatCount, seats } from "./seats.js";
import { followSheet } from "./sheets.js";
import { awaitsTap, isSpeaking, speak, speakAfterATap } from "./speech.js";
import { tools, top } from "./tools.js";

const part = (id) => document.getElementById(id);
let scene;
document.body.classList.toggle("tv", IS_TV);
closeSheetsOnBack();
speakAfterATap(draw);

function draw() {
  const { screen, game, view, live, swatches, connected } = scene;
  const now = () => scene;
  const board = [game, live, swatches];
  document.body.dataset.phase = screen.phase;
  document.body.dataset.game = game.game;
  redraw(part("top"), [game.game, screen.status, screen.trouble, screen.camera, connected, awaitsTap()], () => top(now));
  const news = headline(scene);
  redraw(part("banner"), [news, swatches, game.game_id, hasShot()], () => banner(scene, news, hasShot() && watchAgain));
  redraw(part("board"), board, () => view.board(scene));
  redraw(part("players"), [board, screen.phase], () => players(scene));
  part("players").dataset.count = part("players").children.length;
  part("seats").hidden = !seatCount(scene);
  redraw(part("seats"), seatCount(scene), () => seatCount(scene) && seats(now));
  redraw(part("calls"), board, () => calls(scene));
  const buttons = [screen.phase, game.game, live, game.can_undo, game.paused, game.unconfirmed, cameraWanted()];
  if (!IS_TV) redraw(part("tools"), buttons, () => tools(now, draw));
  drawParty(part("guests"), now);
  redraw(part("countdown"), screen.phase, () => screen.phase === "countdown" && countdown());
  showCamera(part("camera"));
  if (IS_TV) for (const button of document.querySelectorAll("main button")) button.disabled = true;
}

/** What the buttons would do. Another phone or the camera may change that just as a finger comes down. */
const meaning = ({ phase, game, question }) => String([phase, game?.revision, game?.paused, question]);

/** Children start a round by launching, and that must not cost the names that somebody is typing. */
const isFillingIn = () => Boolean(document.querySelector("dialog[open] form, dialog[open] textarea"));

/** Only the owner can do anything about it. */
async function tellOfStalls() {
  const { role } = await request("GET", "/api/access").catch(() => ({}));
  if (role === "owner" && !IS_TV) note(tr("The camera keeps stalling; check its cable or its Wi-Fi."));
}

follow(
  (screen) => {
    const before = scene;
    scene = sceneOf(screen, before);
    if (before && before.screen.game?.game_id !== screen.game?.game_id && !isFillingIn()) closeSheet();
    if (before && meaning(before.screen) !== meaning(screen)) holdTaps();
    noteRevision(screen.game);
    followSheet(scene);
    followWin(scene, before, draw);
    speak(screen, before?.connected ? before.screen : null);
    draw();
    if (screen.stalling && !before?.screen.stalling) tellOfStalls();
    if (before && !before.game.result && scene.game.result) scrollTo(0, 0);
    celebrate(part("confetti"), scene, before);
  },
  () => {
    if (!scene) return redraw(part("banner"), "lost", () => banner(null, headline({ connected: false })));
    scene = { ...scene, connected: false };
    draw();
  },
  isSpeaking,
);
