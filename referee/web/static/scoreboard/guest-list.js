// The sheet on which the children are entered, once for the whole party.

import { request } from "../common/api.js";
import { capital, h, times } from "../common/dom.js";
import { tr } from "../common/language.js";
import { act, button, closeSheet, group, note, openSheet } from "../common/widgets.js";

const [FEWEST_AT_ONCE, MOST_AT_ONCE] = [2, 5];

const namesOf = (text) => text.split(/[\n,;]/).map((name) => name.trim()).filter(Boolean);

export function openGuestList(party) {
  const isOn = !["none", "ended"].includes(party.stage);
  const names = h("textarea", { rows: 8, autocapitalize: "words", spellcheck: "false", "aria-label": tr("The children’s names") }, isOn && party.guests.join("\n"));
  const rests = (isOn ? party.guests : []).map((name) => h("input", { type: "checkbox", value: name, checked: party.resting.includes(name) }));
  const sizes = times(MOST_AT_ONCE - FEWEST_AT_ONCE + 1, (n) => FEWEST_AT_ONCE + n);
  const atOnce = h("select", {}, h("option", { value: "" }, tr("As many as fit")), sizes.map((size) => h("option", { selected: party.at_once === size }, size)));
  function onsubmit(event) {
    event.preventDefault();
    const resting = rests.filter((box) => box.checked).map((box) => box.value);
    request("PUT", "/api/party/guests", { guests: namesOf(names.value), resting, at_once: Number(atOnce.value) || null }).then(closeSheet, (error) => note(error.message));
  }
  openSheet(
    tr("Guest list"),
    h(
      "form",
      { onsubmit },
      h("p.hint", {}, tr("One name on each line. I take turns fairly, and say who is next.")),
      names,
      isOn && group(tr("Taking a break"), rests.map((box) => h("label", {}, box, h("bdi", {}, capital(box.value))))),
      h("label", {}, tr("Players in a round"), atOnce),
      h(".sheet-foot", {}, button("yes", isOn ? tr("Save") : tr("Start the party"), null, ".go.wide", { type: "submit" })),
    ),
  );
}

export function askToEnd() {
  const choices = h(".answers", {}, button("no", tr("Cancel"), closeSheet), button("yes", tr("End the party"), () => act("/api/party/end"), ".go"));
  openSheet(tr("End the party?"), h("p", {}, tr("I will say something nice about every child. Guest links stop working.")), choices);
}
