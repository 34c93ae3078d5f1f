// Fetches the winning shot when there is a winner, and plays it over the board once the cheer has been seen.

import { fetchShot, playShot } from "../evidence/film.js";

const CHEER_MS = 2000;
const stage = document.getElementById("replay");
let shot = null;
let asked = "";

const winOf = (scene) => (scene?.live && scene.game.result?.winners.length ? JSON.stringify([scene.game.game_id, scene.game.result]) : "");

export const hasShot = () => Boolean(shot);
export const watchAgain = () => playShot(stage, shot);

export async function followWin(scene, before, draw) {
  const win = winOf(scene);
  if (win === asked) return;
  [asked, shot] = [win, null];
  stage.replaceChildren();
  const fetched = win && (await fetchShot(scene.game));
  if (!fetched || win !== asked) return;
  shot = fetched;
  draw();
  const justWon = before && scene.screen.phase === "over" && !scene.game.result.provisional;
  if (justWon && !matchMedia("(prefers-reduced-motion: reduce)").matches) setTimeout(() => shot === fetched && watchAgain(), CHEER_MS);
}
