// The sheet on which the children are entered. Once the party is on, each change is sent by itself and names one child.

import { request } from "../common/api.js";
import { h, times } from "../common/dom.js";
import { tr } from "../common/language.js";
import { act, button, closeSheet, group, note, openSheet } from "../common/widgets.js";
import { awards } from "./party-lists.js";

const GUESTS = "/api/party/guests";
const FEWEST_AT_ONCE = 2;
const MOST_AT_ONCE = 5;

const namesOf = (text) => text.split(/[\n,;]/).map((name) => name.trim()).filter(Boolean);
const nameBox = (rows, label) => h("textarea", { rows, autocapitalize: "words", spellcheck: "false", "aria-label": label });
const refused = (error) => note(error.message);

export const openGuestList = (party) => (["none", "ended"].includes(party.stage) ? openNewList() : openList(party));

function groupSize(chosen, onchange) {
  const sizes = times(MOST_AT_ONCE - FEWEST_AT_ONCE + 1, (n) => FEWEST_AT_ONCE + n);
  const options = [h("option", { value: "" }, tr("As many as fit")), sizes.map((size) => h("option", { selected: chosen === size }, size))];
  const select = h("select", { onchange }, options);
  return { element: h("label.row", {}, tr("Players in a round"), select), read: () => Number(select.value) || null };
}

async function openNewList() {
  const last = await request("GET", "/api/party/last").catch(() => null);
  const [names, size] = [nameBox(8, tr("The children’s names")), groupSize(null)];
  function onsubmit(event) {
    event.preventDefault();
    request("PUT", GUESTS, { guests: namesOf(names.value), at_once: size.read() }).then(closeSheet, refused);
  }
  const again = () => (names.value = last.guests.join("\n"));
  const showAwards = () => openSheet(tr("The last party"), awards(last));
  openSheet(
    tr("Guest list"),
    h(
      "form",
      { onsubmit },
      h("p.hint", {}, tr("One name on each line. I take turns fairly, and say who is next.")),
      names,
      size.element,
      last && group(tr("The last party"), button("play", tr("Carry on"), () => act("/api/party/last")), button("people", tr("Use its names"), again), button("flag", tr("Show its awards"), showAwards)),
      h(".sheet-foot", {}, button("yes", tr("Start the party"), null, ".go.wide", { type: "submit" })),
    ),
  );
}

function openList(party) {
  const [list, rows] = [h("ul.guest-rows"), new Map()];
  const size = groupSize(party.at_once, () => send("PUT", GUESTS, { guests: [], at_once: size.read() }));
  const more = nameBox(2, tr("More children"));

  /** A row stays as others change, so that a name can be typed meanwhile. */
  function update() {
    if (!party.guest_ids) return closeSheet();
    for (const [id, row] of rows) if (!party.guest_ids.includes(id)) rows.delete(id) && row.element.remove();
    party.guest_ids.forEach((id, n) => {
      if (!rows.has(id)) list.append(rows.set(id, guestRow(`${GUESTS}/${id}`, send)).get(id).element);
      rows.get(id).update(party.guests[n], party.resting.includes(party.guests[n]));
    });
  }

  let latest = Promise.resolve(true);
  let waiting = 0;
  /** Sends one change after another. Resolves to whether this one was accepted. */
  function send(method, path, body) {
    const accepted = (answer) => Boolean((party = answer));
    // An earlier change's answer would take back, on the screen, what is still waiting to be sent.
    const shown = () => --waiting || update();
    waiting += 1;
    return (latest = latest.then(() => request(method, path, body).then(accepted, refused).finally(shown)));
  }

  async function add() {
    const guests = namesOf(more.value);
    const twice = guests.find((name) => party.guests.some((other) => other.toLowerCase() === name.toLowerCase()));
    if (twice) return note(tr("{name} is on the list already; add an initial to tell them apart.", { name: twice }));
    const isAdded = await send("PUT", GUESTS, { guests });
    if (isAdded) more.value = "";
    return isAdded;
  }

  async function done() {
    const isSaved = await (more.value.trim() ? add() : latest);
    latest = Promise.resolve(true);
    if (isSaved) closeSheet();
  }

  update();
  openSheet(
    tr("Guest list"),
    list,
    group(tr("More children"), more, button("plus", tr("Add"), add)),
    size.element,
    h(".sheet-foot", {}, button("yes", tr("Done"), done, ".go.wide")),
  );
}

function guestRow(path, send) {
  const name = h("input", { type: "text", maxlength: 40, autocomplete: "off", onchange: () => send("PATCH", path, { name: name.value }) });
  const rests = h("input", { type: "checkbox", onchange: () => send("PATCH", path, { resting: rests.checked }) });
  const remove = button("bin", "", () => send("DELETE", path), ".round");
  function update(called, isResting) {
    if (document.activeElement !== name) name.value = called;
    rests.checked = isResting;
    name.setAttribute("aria-label", tr("The name of {name}", { name: called }));
    rests.setAttribute("aria-label", tr("{name} takes a break", { name: called }));
    remove.setAttribute("aria-label", tr("{name} has gone home", { name: called }));
  }
  return { element: h("li.line", {}, name, h("label", {}, rests, tr("Break")), remove), update };
}

export function askToEnd() {
  const choices = h(".answers", {}, button("no", tr("Cancel"), closeSheet), button("yes", tr("End the party"), () => act("/api/party/end"), ".go"));
  openSheet(tr("End the party?"), h("p", {}, tr("I will say something nice about every child. Guest links stop working.")), choices);
}
