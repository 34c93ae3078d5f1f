// Buttons, the sheet that slides over a page, and the note that says why something was refused.

import { request } from "./api.js";
import { icon } from "./art.js";
import { h, nodes } from "./dom.js";
import { tr } from "./language.js";

const NOTE_MS = 6000;
// The second tap of a double tap has come by now, and a deliberate one has not.
const DOUBLE_TAP_MS = 500;
let held;
let onOpen = () => {};

/** Ignores taps for a moment, because what lies under the finger has just changed. */
export function holdTaps() {
  clearTimeout(held);
  document.body.classList.add("holding-taps");
  held = setTimeout(() => document.body.classList.remove("holding-taps"), DOUBLE_TAP_MS);
}

const sheet = document.body.appendChild(h("dialog.sheet", { "aria-labelledby": "sheet-title" }));
sheet.addEventListener("click", (event) => event.target === sheet && sheet.close());

/** `picture` is an icon's name or an element. */
export function button(picture, label, onclick, kind = "", attributes = {}) {
  const drawing = typeof picture === "string" ? icon(picture) : picture;
  return h(`button.button${kind}`, { type: "button", onclick, ...attributes }, drawing, h("span.label", {}, label));
}

export function openSheet(title, ...content) {
  const heading = h("header", {}, h("h2", { id: "sheet-title" }, title), button("no", tr("Close"), closeSheet, ".round"));
  sheet.replaceChildren(h(".sheet-body", {}, heading, nodes(content)));
  if (!sheet.open) sheet.showModal();
  onOpen();
  holdTaps();
}

/** An open sheet has an entry of its own in the browser's history, so that Back closes it and the page stays. */
export function closeSheetsOnBack() {
  let isGoingBack = false;
  function keepInStep() {
    if (isGoingBack || sheet.open === Boolean(history.state?.sheet)) return;
    if (sheet.open) return history.pushState({ sheet: true }, "");
    isGoingBack = true;
    history.back();
  }
  addEventListener("popstate", () => {
    if (!isGoingBack) sheet.close();
    isGoingBack = false;
    keepInStep();
  });
  sheet.addEventListener("close", keepInStep);
  addEventListener("pageshow", keepInStep);
  onOpen = keepInStep;
}

export const closeSheet = () => sheet.close();
export const group = (title, ...content) => h("fieldset", {}, h("legend", {}, title), h(".row", {}, content));

export const more = (...content) => h("details.more", {}, h("summary", {}, tr("More")), h(".fields", {}, content));

export function note(text) {
  document.querySelector(".note")?.remove();
  const shown = (sheet.open ? sheet : document.body).appendChild(h("p.note", { role: "alert" }, text));
  setTimeout(() => shown.remove(), NOTE_MS);
}

let sending = false;

/** Posts a change and closes the sheet, or shows why it was refused. An excited double tap is sent once. */
export async function act(path, body) {
  if (sending) return;
  sending = true;
  try {
    await request("POST", path, body);
    closeSheet();
  } catch (error) {
    note(error.message);
  } finally {
    setTimeout(() => (sending = false), DOUBLE_TAP_MS);
    holdTaps();
  }
}
