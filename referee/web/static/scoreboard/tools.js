// The top bar and the row of buttons. `now()` gives the latest scene, since they are seldom redrawn.

import { art, icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { act, button } from "../common/widgets.js";
import { change } from "./corrections.js";
import { openMenu } from "./menu.js";
import { cameraWanted, toggleCamera } from "./picture.js";
import { openSetup } from "./setup.js";

const STATUS = {
  watching: ["eye", "Watching"],
  hand: ["hand", "Hand in view"],
  dark: ["bulb", "Too dark"],
  searching: ["search", "Looking"],
  paused: ["pause", "Calibrating"],
  starting: ["camera", "Starting"],
  stalled: ["warning", "No camera"],
  unavailable: ["warning", "No camera"],
  ended: ["pause", "Recording over"],
  offline: ["warning", "Offline"],
};

export function top(now) {
  const { screen, game, view, connected } = now();
  const status = !connected ? "offline" : screen.camera === "running" ? screen.status : screen.camera;
  const [picture, words] = STATUS[status];
  return [
    h("h1", {}, art(view.mascot), h("span", {}, screen.games[game.game].title)),
    h("p.status", { "data-status": status }, icon(picture), words),
    button("menu", "Menu", () => openMenu(now().screen), ".round"),
  ];
}

export function tools(now, draw) {
  const { screen, game, live } = now();
  const tile = (picture, label, onclick, attributes, kind = "") => button(picture, label, onclick, `.tile${kind}`, attributes);
  const finish = tile("flag", "Finish", change("finish"));
  const pause = (paused) => () => act("/api/game/pause", { paused });
  const main = {
    playing: finish,
    over: game.unconfirmed ? finish : null,
    clearing: tile("play", "Start now", () => act("/api/game", now().screen.upcoming), {}, ".go"),
    countdown: tile("play", "Start", null, { disabled: true }, ".go"),
  };
  const camera = () => {
    toggleCamera();
    draw();
  };
  return [
    tile("undo", "Undo", change("undo"), { disabled: !(live && game.can_undo) }),
    tile("camera", "Camera", camera, { "aria-pressed": String(cameraWanted()) }),
    game.paused ? tile("play", "Resume", pause(false), {}, ".go") : screen.phase === "playing" && tile("pause", "Pause", pause(true)),
    tile("people", "New game", () => openSetup(now().screen)),
    main[screen.phase] ?? tile("play", live ? "Play again" : "Start", change("ready"), {}, ".go"),
  ];
}
