// The live picture. The next one is asked for only when the last has come, so a slow screen just sees fewer.

import { h } from "../common/dom.js";
import { tr } from "../common/language.js";

const PAUSE_MS = 250;
const RETRY_MS = 1500;
let wanted = matchMedia("(min-width: 60rem)").matches;
let running = false;
let justAsked = false;

export const cameraWanted = () => wanted;
export const toggleCamera = () => (justAsked = wanted = !wanted);

export async function showCamera(frame) {
  if (!wanted) frame.hidden = true;
  if (running) return;
  running = true;
  while (wanted) {
    const picture = h("img", { alt: tr("The table, with the referee’s calls drawn on") });
    if (!document.hidden) picture.src = `/api/picture?at=${Date.now()}`;
    const came = await picture.decode().then(() => true, () => false);
    frame.replaceChildren(came ? picture : h("figcaption.hint", {}, tr("No picture yet")));
    frame.classList.toggle("filled", came);
    frame.hidden = !wanted;
    if (justAsked) frame.scrollIntoView({ block: "nearest" });
    justAsked = false;
    await new Promise((resolve) => setTimeout(resolve, came ? PAUSE_MS : RETRY_MS));
  }
  running = false;
}
