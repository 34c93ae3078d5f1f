// The pictures behind a call. One that was not kept takes itself off the page.

import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, note } from "../common/widgets.js";
import { why } from "./why.js";

const CAPTIONS = { before: tr("Before"), after: tr("After"), gap: tr("Measured") };

export const addressOf = (game, rest) => `/api/games/${game.game_id}/${rest}`;

/** Practice has no `game_id`, and no pictures. */
export function photo({ game }, id, side, alt = "") {
  function onerror({ target }) {
    const [row, banner] = [target.closest(".exhibits"), target.closest(".banner")];
    (target.closest("figure.exhibit") ?? target).remove();
    if (side === "gap") row?.classList.remove("with-gap");
    if (!banner?.querySelector(".exhibit")) banner?.classList.remove("exhibited");
  }
  return game.game_id && h("img.photo", { src: addressOf(game, `pictures/${id}-${side}.jpg`), alt, onerror });
}

export function exhibits(scene, id, sides = scene.view.evidence) {
  const shown = sides.map((side) => h(`figure.exhibit.${side}`, {}, photo(scene, id, side, CAPTIONS[side]), h("figcaption", { "aria-hidden": "true" }, CAPTIONS[side])));
  return scene.game.game_id && h(sides.includes("gap") ? ".exhibits.with-gap" : ".exhibits", {}, shown);
}

export const whyCalled = ({ game }, id) => game.game_id && why(addressOf(game, `calls/${id}`));

/** Saves the game's archive on this device. Nothing is sent anywhere. */
export function reportButton(game, kind = "") {
  async function download() {
    const response = await fetch(addressOf(game, "archive"));
    if (!response.ok) return note((await response.json()).detail);
    // It can be too large for a phone's memory, so the browser fetches it again, straight to a file.
    response.body.cancel();
    h("a", { href: response.url, download: true }).click();
    note(tr("Saved on this device. Correct the call first, and the file says what was right."));
  }
  const onclick = () => download().catch(() => note(tr("The referee cannot be reached; check the Wi-Fi.")));
  return game?.game_id && button("save", tr("Report a wrong call"), onclick, kind);
}
