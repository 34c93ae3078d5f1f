// The rules in pictures. The referee reads them out as the sheet opens.

import { request } from "../common/api.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, note, openSheet } from "../common/widgets.js";

const readOut = () => request("POST", "/api/game/how-to-play").catch((error) => note(error.message));

export function openHowToPlay(scene) {
  const rule = ({ picture, text }) => h("li.card", {}, h(".sketch", { "aria-hidden": "true" }, scene.view.sketch(scene, picture)), text);
  openSheet(tr("How to play"), h("ol.rules", {}, scene.screen.how_to_play.map(rule)), button("sound", tr("Read it out again"), readOut));
  readOut();
}
