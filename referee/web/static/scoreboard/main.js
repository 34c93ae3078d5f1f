// The scoreboard. The referee sends its whole state, and each part of the page is drawn from that alone.

import { follow } from "../common/api.js";
import { redraw } from "../common/dom.js";
import { closeSheet, holdTaps } from "../common/widgets.js";
import { banner, headline } from "./banner.js";
import { calls } from "./calls.js";
import { celebrate, countdown } from "./celebration.js";
import { noteRevision } from "./corrections.js";
import { drawParty } from "./party.js";
import { cameraWanted, showCamera } from "./picture.js";
import { players } from "./players.js";
import { followWin, hasShot, watchAgain } from "./replay.js";
import { IS_TV, sceneOf } from "./scene.js";
import { followSheet } from "./sheets.js";
import { isSpeaking, speak } from "./speech.js";
import { tools, top } from "./tools.js";

const part = (id) => document.getElementById(id);
let scene;
document.body.classList.toggle("tv", IS_TV);

function draw() {
  const { screen, game, view, live, swatches, connected } = scene;
  const now = () => scene;
  const board = [game, live, swatches];
  document.body.dataset.phase = screen.phase;
  document.body.dataset.game = game.game;
  document.body.classList.toggle("decided", Boolean(game.result));
  redraw(part("top"), [game.game, screen.status, screen.trouble, screen.camera, connected], () => top(now));
  const news = headline(scene);
  redraw(part("banner"), [news, swatches, game.game_id, hasShot()], () => banner(scene, news, hasShot() && watchAgain));
  redraw(part("board"), board, () => view.board(scene));
  redraw(part("players"), board, () => players(scene));
  part("players").dataset.count = part("players").children.length;
  redraw(part("calls"), board, () => calls(scene));
  const buttons = [screen.phase, game.game, live, game.can_undo, game.paused, game.unconfirmed, cameraWanted()];
  if (!IS_TV) redraw(part("tools"), buttons, () => tools(now, draw));
  drawParty(part("guests"), now);
  redraw(part("countdown"), screen.phase, () => screen.phase === "countdown" && countdown());
  showCamera(part("camera"));
  if (IS_TV) for (const button of document.querySelectorAll("main button")) button.disabled = true;
}

/** What the buttons would do. Another phone or the camera may change that just as a finger comes down. */
const meaning = ({ phase, game }) => String([phase, game?.revision, game?.paused, game?.doubts[0]?.id]);

follow(
  (screen) => {
    const before = scene;
    scene = sceneOf(screen, before);
    if (before && before.screen.game?.game_id !== screen.game?.game_id) closeSheet();
    if (before && meaning(before.screen) !== meaning(screen)) holdTaps();
    noteRevision(screen.game);
    followSheet(scene);
    followWin(scene, before, draw);
    draw();
    if (before && !before.game.result && scene.game.result) scrollTo(0, 0);
    speak(screen, before?.connected ? before.screen : null);
    celebrate(part("confetti"), scene, before);
  },
  () => {
    if (!scene) return redraw(part("banner"), "lost", () => banner(null, headline({ connected: false })));
    scene = { ...scene, connected: false };
    draw();
  },
  isSpeaking,
);
