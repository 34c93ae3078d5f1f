// The top bar and the row of buttons. `now()` gives the latest scene, since they are seldom redrawn.

import { art, icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { act, button } from "../common/widgets.js";
import { change } from "./corrections.js";
import { openMenu } from "./menu.js";
import { cameraWanted, toggleCamera } from "./picture.js";
import { IS_TV } from "./scene.js";
import { openSetup } from "./setup.js";
import { awaitsTap } from "./speech.js";

const STATUS = {
  watching: ["eye", tr("Watching")],
  hand: ["hand", tr("Hand in view")],
  dark: ["bulb", tr("Too dark")],
  trouble: ["warning", tr("Poor view")],
  searching: ["search", tr("Looking")],
  paused: ["pause", tr("Calibrating")],
  starting: ["camera", tr("Starting")],
  stalled: ["warning", tr("No camera")],
  unavailable: ["warning", tr("No camera")],
  ended: ["pause", tr("Recording over")],
  offline: ["warning", tr("Offline")],
};

export function top(now) {
  const { screen, game, view, connected } = now();
  const seen = screen.trouble && screen.status !== "dark" ? "trouble" : screen.status;
  const status = !connected ? "offline" : screen.camera === "running" ? seen : screen.camera;
  const [picture, words] = STATUS[status];
  return [
    h("h1", {}, art(view.mascot), h("span", {}, screen.games[game.game].title)),
    awaitsTap() && button("sound", tr("Tap to hear the referee"), null, ".round.go"),
    h("p.status", { "data-status": status }, icon(picture), words),
    !IS_TV && button("menu", tr("Menu"), () => openMenu(now()), ".round"),
  ];
}

export function tools(now, draw) {
  const { screen, game, live } = now();
  const tile = (picture, label, onclick, attributes, kind = "") => button(picture, label, onclick, `.tile${kind}`, attributes);
  const finish = tile("flag", tr("Finish"), change("finish"));
  const pause = (paused) => () => act("/api/game/pause", { paused });
  const main = {
    playing: finish,
    over: game.unconfirmed ? finish : null,
    clearing: tile("play", tr("Start now"), () => act("/api/game", now().screen.upcoming), {}, ".go"),
    countdown: tile("play", tr("Start"), null, { disabled: true }, ".go"),
  };
  const camera = () => {
    toggleCamera();
    draw();
  };
  return [
    tile("undo", tr("Undo"), change("undo"), { disabled: !(live && game.can_undo) }),
    tile("camera", tr("Camera"), camera, { "aria-pressed": String(cameraWanted()) }),
    game.paused ? tile("play", tr("Resume"), pause(false), {}, ".go") : screen.phase === "playing" && tile("pause", tr("Pause"), pause(true)),
    tile("people", tr("New game"), () => openSetup(now().screen)),
    main[screen.phase] ?? tile("play", live ? tr("Play again") : tr("Start"), change("ready"), {}, ".go"),
  ];
}
