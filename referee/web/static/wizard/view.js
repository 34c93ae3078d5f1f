// The picture and the line under it, and the list of colours, which several steps show.

import { art, figure, palette } from "../common/art.js";
import { h, redraw } from "../common/dom.js";
import { colorName, tr } from "../common/language.js";
import { button, note } from "../common/widgets.js";
import { remark } from "./parts.js";
import { go, guide, hasCamera, isLive, remember, send, state } from "./state.js";

const ADVICE = { dark: "bulb", glare: "bulb", blurred: "eye", no_box: "search", cut_off: "expand", small: "search", slant: "expand", not_empty: "warning" };

export const advice = (list) => list.map(({ kind, text }) => ["ask", ADVICE[kind], text]);

export function viewfinder(alt) {
  const image = h("img", { alt });
  const frame = h("figure.card.viewfinder", { hidden: !isLive() }, h("span.hint", {}, tr("Looking…")));
  const remarks = h(".remarks", { role: "status" });
  return {
    element: [frame, remarks],
    show(source) {
      if (image.getAttribute("src") !== source) image.src = source;
      if (!image.isConnected) frame.replaceChildren(image);
      frame.hidden = false;
    },
    /** Each line is the arguments of `remark`. */
    say: (...lines) => redraw(remarks, lines, () => lines.map(([mood, drawing, text]) => remark(mood, drawing === "hand" ? art("hand") : drawing, text))),
  };
}

/** Changes between the table's camera and photos, where there is a choice. */
export function sourceButton() {
  const flip = () => {
    remember({ photos: isLive() });
    go(location.hash.slice(1));
  };
  return hasCamera() && button("camera", isLive() ? tr("Use photos") : tr("Use the camera"), flip, ".minor");
}

export function lookOf(name) {
  return palette(Object.fromEntries(state.draft.colors.map((color) => [color.name, color.swatch])))(name);
}

export const piece = (name) => figure(guide().piece, lookOf(name));

/** A row for each colour. A row stays as others come, so that a name can be typed meanwhile. */
export function colorList() {
  const list = h("ul.list.colors", { "aria-label": tr("Colours") });
  const rows = new Map();
  function update() {
    const { colors } = state.draft;
    for (const [id, row] of rows) if (!colors.some((color) => color.id === id)) rows.delete(id) && row.element.remove();
    for (const color of colors) {
      if (!rows.has(color.id)) list.append(rows.set(color.id, colorRow(color.id)).get(color.id).element);
      rows.get(color.id).update(color);
    }
  }
  /** Resolves to false, and says why, while a typed name stands refused. */
  async function namesAreKept() {
    const refusals = await Promise.all([...rows.values()].map((row) => row.refusal()));
    const refusal = refusals.find(Boolean);
    if (refusal) note(refusal);
    return !refusal;
  }
  return { element: list, update, namesAreKept };
}

function colorRow(id) {
  let renaming = null;
  /** A refused name stays in its field, marked, until it is typed again. */
  function mark(refusal) {
    name.setCustomValidity(refusal);
    if (refusal) note(refusal);
  }
  function rename() {
    mark("");
    renaming = send("PUT", `/api/wizard/colors/${id}`, { name: name.value }, mark);
  }
  async function refusal() {
    await renaming;
    return name.validationMessage;
  }
  const name = h("input", { type: "text", maxlength: 40, autocomplete: "off", autocapitalize: "none", enterkeyhint: "done", onchange: rename });
  const [drawing, tools] = [h("span"), h("span")];
  function update(color) {
    if (document.activeElement !== name && name.validity.valid) name.value = colorName(color.name);
    name.setAttribute("aria-label", tr("Name of {color}", { color: color.name }));
    redraw(drawing, lookOf(color.name), () => piece(color.name));
    redraw(tools, color.name, () => button("undo", tr("Redo or remove {color}", { color: color.name }), () => go(`colors/${id}`), ".round"));
  }
  return { element: h("li.card.color", {}, drawing, name, tools), update, refusal };
}
