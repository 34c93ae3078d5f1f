// How well one calibration's samples are told apart: a bar for each colour, and a line on posture.

import { figure, palette } from "../common/art.js";
import { h } from "../common/dom.js";
import { colorTitle, tr } from "../common/language.js";
import * as GUIDES from "../wizards.js";
import { verdictBadge } from "./findings.js";

export function separationList({ game, swatches, colors, posture }) {
  const lookOf = palette(swatches);
  const row = (picture, title, { verdict, text }, bar) => h("li", {}, picture, h("div", {}, h("h3", {}, title), bar, h(verdict === "ok" ? "p.hint" : "p.remedy", {}, text)));
  const bar = ({ lead, verdict }) => h(`span.bar.${verdict}`, { vars: { lead }, "aria-hidden": "true" });
  return h(
    "ul.rows.separation",
    {},
    colors.map((each) => row(figure(GUIDES[game].piece, lookOf(each.color)), colorTitle(each.color), each, bar(each))),
    posture && row(verdictBadge(posture.verdict), tr("Flat or leaning"), posture),
  );
}
