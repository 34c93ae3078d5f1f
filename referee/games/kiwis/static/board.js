// Flying Kiwis: the crates, their corrections, and the set-up.

import { exhibits, photo, reportButton, whyCalled } from "../evidence/pictures.js";
import { insert, replace, retract } from "../scoreboard/corrections.js";
import { countField, nameField } from "../scoreboard/fields.js";
import { openFollowing } from "../scoreboard/sheets.js";
import { art, crayon, figure, icon, palette } from "../common/art.js";
import { capital, h, nodes, times } from "../common/dom.js";
import { colorName, colorTitle, tr, trCount } from "../common/language.js";
import { button, group, more } from "../common/widgets.js";

const KIWIS_EACH = 10;
// More discs than this under the top one would not fit in the crate; the number tells the rest.
const DISCS_DRAWN = 4;
const MOST_PIPS = 12;
const SHAPES = { square: tr("Square"), line: tr("Row or column"), diagonal: tr("Diagonal") };

export const mascot = "kiwi";
export const callTypes = ["landed", "askew", "missed"];
export const evidence = ["before", "after"];
export const words = {
  unit: (count) => trCount("point", "points", count),
  clear: tr("Empty the box"),
  again: tr("Empty the box to play again."),
  go: tr("Launch when you like."),
  missing: tr("Where is the box?"),
};

const crateName = ([row, column]) => String.fromCharCode(65 + column) + (row + 1);
const isAt = (cell) => (other) => String(other) === String(cell);
const colorsOf = ({ game, swatches }) => (game.setup.players.length ? [...new Set([...game.setup.players, ...game.players])] : Object.keys(swatches));

export const unnamed = colorName;
export const expected = ({ game, swatches }) => (game.setup.players.length ? game.setup.players : Object.keys(swatches));
export const playerLook = (scene, player) => scene.lookOf(player);
export const avatar = (scene, player) => figure("kiwi", scene.lookOf(player));
export const callPicture = (scene, event) => (event.color ? avatar(scene, event.color) : h("span.figure", {}, art("hand")));

export function supply({ game }, player) {
  const left = game.kiwis_left[player];
  const all = Object.hasOwn(game.setup.kiwis, player) ? game.setup.kiwis[player] : KIWIS_EACH;
  const pips = all > MOST_PIPS ? tr("{count} left", { count: left }) : times(all, (n) => h(n < left ? "i" : "i.spent"));
  return h("span.pips", { role: "img", "aria-label": trCount("{count} kiwi left", "{count} kiwis left", left) }, pips);
}

/** A picture for one of the rules in "How to play". */
export function sketch({ swatches, lookOf }, name) {
  const [own, other] = Object.keys(swatches).map((color) => lookOf(color).vars);
  const kiwi = (vars = crayon(0).vars) => h("i", { vars });
  const held = { square: [5, 6, 9, 10], line: [4, 5, 6, 7] }[name];
  if (held) return h(".little-box", {}, times(16, (crate) => h("span", {}, held.includes(crate) && kiwi(own))));
  if (name === "stack") return h(".little-stack", {}, kiwi(own), times(3, () => kiwi(other ?? crayon(1).vars)));
  if (name === "flat") return h(".postures", {}, icon("yes"), icon("no"), h("span", {}, kiwi(own)), h("span", {}, kiwi(own)));
  return name === "hands" ? [art("hand"), icon("no")] : h("span.figure", { vars: own ?? crayon(0).vars }, art("kiwi"));
}

export function board(scene) {
  const { stacks } = scene.game;
  const [rows, cols] = [stacks.length, stacks[0].length];
  return h(
    ".box",
    { vars: { rows, cols } },
    h(".letters", { "aria-hidden": "true" }, times(cols, (column) => h("span", {}, crateName([0, column])[0]))),
    h(".numbers", { "aria-hidden": "true" }, times(rows, (row) => h("span", {}, row + 1))),
    h(scene.game.result?.cells ? ".crates.won" : ".crates", {}, stacks.map((crates, row) => crates.map((stack, column) => crate(scene, [row, column], stack)))),
  );
}

function crate(scene, cell, stack) {
  const { game, lookOf, live, past } = scene;
  const top = stack.at(-1);
  const askew = game.askew.filter((kiwi) => isAt(cell)(kiwi.cell));
  const drawn = stack.slice(-DISCS_DRAWN - 1);
  const discs = drawn.map((color, level) => h("span.disc", { vars: { ...lookOf(color).vars, level: level - (drawn.length - 1) / 2 } }));
  discs.at(-1)?.append(art("kiwi"), art("wing"), h("span.badge", {}, art(lookOf(top).mark, "mark")));
  discs.at(-1)?.classList.add("top");
  discs.at(-1)?.classList.toggle("landing", scene.isNew(game.stack_ids[cell[0]][cell[1]].at(-1)));
  const winning = game.result?.cells?.some(isAt(cell));
  const holds = top ? tr("{color} on top, {count} high", { color: top, count: stack.length }) : tr("empty");
  const label = `${crateName(cell)}: ${holds}${winning ? `, ${tr("winning")}` : ""}`;
  return h(
    winning ? "button.crate.winning" : "button.crate",
    { type: "button", "aria-label": label, "data-cell": cell, disabled: !(live || (past && top)), onclick: () => crateSheet(scene, cell) },
    discs,
    stack.length > 1 && h("b.height", {}, stack.length),
    askew.map((kiwi, level) => h("span.leaner", { vars: { ...lookOf(kiwi.color).vars, level } }, art(lookOf(kiwi.color).mark, "mark"))),
    game.doubts.some((doubt) => isAt(cell)(doubt.cell)) && h("span.query", {}, icon("question")),
  );
}

function colorButtons(scene, label, handler, colors = colorsOf(scene)) {
  return colors.map((color) => button(avatar(scene, color), colorTitle(color), handler(color), ".tile", { "aria-label": label({ color }) }));
}

/** One kiwi, with a button for each other colour and one to take it away. */
function kiwiRow(scene, event, place) {
  const { type, cell, fell } = event;
  const others = colorsOf(scene).filter((color) => color !== event.color);
  return h(
    "li.card.stacked",
    { "data-call": event.id },
    avatar(scene, event.color),
    h("span.place", {}, colorTitle(event.color), h("small.hint", {}, place)),
    others.map((color) => button(avatar(scene, color), tr("Make it {color}", { color }), replace(event.id, { type, cell, fell, color }), ".round")),
    button("bin", tr("Remove {color}", event), retract(event.id), ".round.stop"),
  );
}

/** The stack as a hand of cards, bottom first, each kiwi as it was seen landing. Tapping one shows more of it. */
function fan(scene, stack, first) {
  const chosen = h(".chosen");
  const placeOf = (event) => (event === stack.at(-1) ? tr("on top") : event === stack[0] ? tr("at the bottom") : tr("buried"));
  const cards = stack.map((event, level) => {
    const { vars, mark } = scene.lookOf(event.color);
    const attributes = { type: "button", "aria-label": tr("Kiwi {number}: {color}", { number: level + 1, color: event.color }), onclick: () => choose(event) };
    const face = h("span.face", {}, avatar(scene, event.color), photo(scene, event.id, "after"));
    const label = h("span.level", {}, level + 1, art(mark, "mark"), event === stack.at(-1) && tr("top"));
    return h("button", { ...attributes, vars: { ...vars, place: level - (stack.length - 1) / 2 } }, face, label);
  });
  function choose(event) {
    const { events } = scene.game;
    const earlier = events[events.indexOf(event) - 1]?.id ?? 0;
    const slip = (color) => insert({ type: "landed", cell: event.cell, color }, earlier);
    const under = h("details", {}, h("summary", {}, tr("One is missing under it")), h(".row", {}, colorButtons(scene, (words) => tr("Put under it: {color}", words), slip)));
    const askew = event === stack.at(-1) && !event.fell && button("no", tr("It does not lie flat"), replace(event.id, { type: "askew", cell: event.cell, color: event.color }));
    const place = [placeOf(event), event.fell && tr("knocked flat"), event.by === "players" && tr("added by you")].filter(Boolean).join(", ");
    cards.forEach((card, level) => card.setAttribute("aria-pressed", String(stack[level] === event)));
    chosen.replaceChildren(...nodes([exhibits(scene, event.id), scene.live && [h("ol.stack", {}, kiwiRow(scene, event, place)), askew, under], whyCalled(scene, event.id)]));
  }
  choose(stack.find((event) => event.id === first) ?? stack.at(-1));
  return [h(".fan", { vars: { count: stack.length } }, cards), chosen];
}

function crateSheet(scene, cell, first) {
  const there = (things) => things.filter((thing) => isAt(cell)(thing.cell));
  openFollowing(scene, ({ game }) => [there(game.events), there(game.askew)], (now) => aboutCrate(now, cell, first));
}

function aboutCrate(scene, cell, first) {
  const { game, live } = scene;
  const ids = game.stack_ids[cell[0]][cell[1]];
  const stack = game.events.filter((event) => ids.includes(event.id));
  const leaning = game.askew.filter((kiwi) => isAt(cell)(kiwi.cell)).map((kiwi) => kiwi.color);
  const add = (color) => insert({ type: "landed", cell, color, fell: leaning.includes(color) });
  const missed = colorButtons(scene, (words) => tr("Missed: {color}", words), (color) => insert({ type: "missed", color }));
  return [
    tr("Crate {crate}", { crate: crateName(cell) }),
    stack.length > 0 && fan(scene, stack, first),
    live && [group(stack.length ? tr("Add a kiwi on top") : tr("Add a kiwi"), colorButtons(scene, (words) => tr("Add {color}", words), add)), group(tr("A kiwi missed the box"), missed), reportButton(game, ".report")],
  ];
}

export function callSheet(scene, event) {
  if (event.type === "landed") return crateSheet(scene, event.cell, event.id);
  const eventIn = ({ game }) => game.events.find(({ id }) => id === event.id);
  openFollowing(scene, eventIn, (now) => aboutStray(now, eventIn(now)));
}

function aboutStray(scene, event) {
  if (event.type === "landed") return aboutCrate(scene, event.cell, event.id);
  const flat = event.cell && button("yes", tr("It lies flat"), replace(event.id, { type: "landed", cell: event.cell, color: event.color }));
  const row = h("ol.stack", {}, kiwiRow(scene, event, event.cell ? tr("askew") : tr("missed")));
  return [event.text, exhibits(scene, event.id), row, flat, whyCalled(scene, event.id), reportButton(scene.game, ".report")];
}

export function setupForm({ swatches, learning, most }, last) {
  const lookOf = palette(swatches);
  const known = Object.keys(swatches);
  const playing = last?.players.length ? last.players : learning ? [] : known.slice(0, most);
  const [names, counts] = [last?.names, last?.kiwis].map((chosen) => new Map(Object.entries(chosen ?? {})));
  const first = last?.first ?? 0;
  const inOrder = new Set([...playing.slice(first), ...playing.slice(0, first), ...known]);
  const rows = [...inOrder].filter((color) => known.includes(color)).map((color) => ({
    color,
    plays: h("input", { type: "checkbox", checked: playing.includes(color), "aria-label": capital(tr("{color} plays", { color })) }),
    name: nameField(tr("Who plays {color}", { color }), names.get(color), colorTitle(color)),
    count: countField(capital(tr("{color} kiwis", { color })), counts.get(color) ?? KIWIS_EACH),
  }));
  function moveUp(row) {
    const place = rows.indexOf(row);
    if (!place) return;
    rows.splice(place - 1, 2, row, rows[place - 1]);
    row.line.after(rows[place].line);
  }
  for (const row of rows) {
    const earlier = button("back", capital(tr("{color} goes earlier", row)), () => moveUp(row), ".round.turns-only.earlier");
    row.line = h(".line", {}, h("label", {}, row.plays, figure("kiwi", lookOf(row.color))), row.name, earlier);
  }
  const turns = h("input", { type: "radio", name: "mode", value: "turns", checked: last?.mode === "turns" });
  const shapes = Object.keys(SHAPES).map((value) => h("input", { type: "checkbox", value, checked: last?.win.includes(value) ?? true }));
  const relaunch = h("input", { type: "checkbox", checked: last?.relaunch });
  const order = rows.length > 0 && h("p.hint.turns-only", {}, tr("The top one starts, and the turns go down the list."));
  const fields = h(
    ".fields.kiwi-fields",
    { onchange: showMode },
    group(tr("Players"), rows.map((row) => row.line), order, learning && h("p.hint", {}, tr("I learn the colours as they land. With none ticked, everyone who lands a kiwi plays."))),
    h(".row", {}, h("label", {}, h("input", { type: "radio", name: "mode", checked: !turns.checked }), tr("All at once")), h("label", {}, turns, tr("Taking turns"))),
    more(
      h(".classic-only", {}, group(tr("Four that win"), shapes.map((shape) => h("label", {}, shape, SHAPES[shape.value])))),
      h("label", {}, relaunch, tr("A miss is launched again")),
      rows.length > 0 && group(tr("How many kiwis each has"), rows.map((row) => h("label", {}, figure("kiwi", lookOf(row.color)), row.count))),
    ),
  );
  showMode();
  function showMode() {
    fields.classList.toggle("in-turns", turns.checked);
  }
  function read() {
    const chosen = rows.filter((row) => row.plays.checked);
    return {
      players: chosen.map((row) => row.color),
      names: Object.fromEntries(chosen.filter((row) => row.name.value.trim()).map((row) => [row.color, row.name.value])),
      kiwis: Object.fromEntries(chosen.map((row) => [row.color, Number(row.count.value)])),
      mode: turns.checked ? "turns" : "classic",
      win: shapes.filter((shape) => shape.checked).map((shape) => shape.value),
      relaunch: relaunch.checked,
    };
  }
  return { fields, read };
}
