// The live picture. The next one is asked for only when the last has come.

import { h } from "../common/dom.js";
import { tr } from "../common/language.js";

const PAUSE_MS = 500;

export function livePicture() {
  const frame = h("figure.live");
  async function refresh() {
    if (!document.hidden) {
      const picture = h("img", { src: `/api/picture?at=${Date.now()}`, alt: tr("The table, with the referee’s calls drawn on") });
      const came = await picture.decode().then(() => true, () => false);
      frame.replaceChildren(came ? picture : h("figcaption.hint", {}, tr("No picture yet")));
    }
    setTimeout(refresh, PAUSE_MS);
  }
  refresh();
  return [frame, h("p.hint", {}, tr("White lines should lie on the walls or round the rabbits, and each piece should be ringed in its own colour."))];
}
