// The countdown, and the confetti when somebody wins.

import { h, times } from "../common/dom.js";

const CONFETTI_MS = 6500;
const CONFETTI = ["#ffd23e", "#f2557a", "#3fb6ea", "#6fce62", "#ff9a3d", "#a47bf0"];
let timer;

export const countdown = () => [3, 2, 1].map((number, step) => h("b", { vars: { step } }, number));

const winnersOf = (scene) => (scene?.live && scene.game.result?.provisional === false ? scene.game.result.winners : []);

export function celebrate(stage, scene, before) {
  const winners = winnersOf(scene);
  if (!before || String(winners) === String(winnersOf(before))) return;
  clearTimeout(timer);
  stage.replaceChildren();
  if (!winners.length || (!before.live && scene.screen.phase !== "over")) return;
  const scatter = () => ({ x: Math.random(), wait: Math.random(), spin: Math.random() - 0.5 });
  stage.append(
    ...times(60, (n) => h("i", { vars: { ...scatter(), paint: CONFETTI[n % CONFETTI.length] } })),
    ...times(6, (n) => h(".flyer", { vars: scatter() }, scene.view.avatar(scene, winners[n % winners.length]))),
  );
  timer = setTimeout(() => stage.replaceChildren(), CONFETTI_MS);
}
