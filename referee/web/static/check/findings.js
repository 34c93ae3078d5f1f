// The doctor's findings, the worst first, each with its remedy.

import { icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";

const TITLES = {
  camera: tr("Camera"),
  "frame rate": tr("Frame rate"),
  focus: tr("Focus"),
  light: tr("Light"),
  sound: tr("Sound"),
  calibration: tr("Calibration"),
  disk: tr("Disk"),
  temperature: tr("Temperature"),
  power: tr("Power supply"),
};
const VERDICTS = { fault: ["no", tr("Fault")], warning: ["warning", tr("Warning")], ok: ["yes", tr("Fine")] };

export const verdictBadge = (verdict) => h(`span.badge.${verdict}`, { role: "img", "aria-label": VERDICTS[verdict][1] }, icon(VERDICTS[verdict][0]));

/** What could not be checked is left out. */
export function findingsList(findings) {
  const row = ({ check, verdict, seen, remedy }) =>
    h("li", { "data-check": check }, verdictBadge(verdict), h("div", {}, h("h3", {}, TITLES[check]), h("p.hint", {}, seen), remedy && h("p.remedy", {}, remedy)));
  return h("ul.rows", {}, Object.keys(VERDICTS).map((verdict) => findings.filter((finding) => finding.verdict === verdict).map(row)));
}
