// The winning shot in slow motion.

import { request } from "../common/api.js";
import { icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { addressOf } from "./pictures.js";

const SLOWER = 4;
// Nothing moved during a longer wait between two frames, so it is cut short.
const LONGEST_WAIT_MS = 300;
const HOLD_MS = 1600;

const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Resolves to the shot, or to null if none was filmed. */
export const fetchShot = (game) => request("GET", addressOf(game, "shot")).catch(() => null);

/** Plays it on `stage`, and then clears the stage. A tap, or anything else that clears it, ends it early. */
export async function playShot(stage, { frames }) {
  const pictures = frames.map(({ picture }) => h("img", { src: picture, alt: tr("The winning shot") }));
  await Promise.allSettled(pictures.map((picture) => picture.decode()));
  const screen = h(".reel");
  const film = h("button.film", { type: "button", "aria-label": tr("Stop the slow motion"), onclick: () => film.remove() }, screen, h("span.slate", {}, icon("film"), tr("Slow motion")));
  stage.replaceChildren(film);
  for (const [n, picture] of pictures.entries()) {
    if (!film.isConnected) return;
    screen.replaceChildren(picture);
    film.style.setProperty("--played", (n + 1) / frames.length);
    await wait(n + 1 < frames.length ? Math.min(LONGEST_WAIT_MS, SLOWER * 1000 * (frames[n + 1].time - frames[n].time)) : HOLD_MS);
  }
  film.remove();
}
