// Splish Splash Catapult: the rabbits and loose balloons, their corrections, and the set-up.

import { exhibits, reportButton, whyCalled } from "../evidence/pictures.js";
import { insert, replace, retract } from "../scoreboard/corrections.js";
import { countField, nameField, startsField } from "../scoreboard/fields.js";
import { openFollowing } from "../scoreboard/sheets.js";
import { art, crayon, figure, icon } from "../common/art.js";
import { h, times } from "../common/dom.js";
import { colorTitle, tr, trCount } from "../common/language.js";
import { button, group, more, openSheet } from "../common/widgets.js";

const BALLOONS = 30;
const RABBITS = 7;
const BALLOONS_DRAWN = 4;
const OFF_THE_TABLE = { type: "thrown", color: null };

export const mascot = "rabbit";
export const callTypes = ["thrown", "skipped"];
export const evidence = ["before", "after", "gap"];
export const words = {
  unit: (count) => trCount("balloon", "balloons", count),
  clear: tr("Take the balloons away"),
  again: tr("Take the balloons away to play again."),
  go: tr("Throw when you like."),
  missing: tr("Where are the rabbits?"),
};

const numbered = (number) => tr("Player {number}", { number });
export const unnamed = (player) => player.replace(/^Player ([1-5])$/, (_, number) => numbered(number));
export const expected = ({ game, live, past }) => (live || past || !game.setup.players.length ? game.players : game.setup.players);
export const playerLook = (scene, player) => crayon(expected(scene).indexOf(player));
export const avatar = (scene, player) => figure("rabbit", playerLook(scene, player));
const balloon = (scene, color) => figure("balloon", scene.lookOf(color));

export function callPicture(scene, event) {
  if (!event.color) return h("span.figure.plain", {}, icon({ thrown: "away", skipped: "skip", seated: "people", turn: "next" }[event.type] ?? "eye"));
  return h("span.throw", {}, event.hit && art("splash"), balloon(scene, event.color));
}

/** The balloons that a player has won. */
export function supply({ game, lookOf }, player) {
  const hits = game.events.filter((event) => event.hit && event.player === player);
  return h("span.pips.won", { "aria-hidden": "true" }, hits.map((hit) => times(hit.collected, () => h("i", { vars: lookOf(hit.color).vars }))));
}

/** A picture for one of the rules in "How to play". */
export function sketch(scene, name) {
  const [color] = Object.keys(scene.swatches);
  const rabbit = figure("rabbit", crayon(0));
  const drawings = { start: [art("splash")], pick: [art("hand"), balloon(scene, color)], hit: [rabbit, balloon(scene, color)], win: [art("crown")] };
  return h(".side-by-side", {}, drawings[name]);
}

const around = (turn, radius) => ({ x: Math.sin(turn * 2 * Math.PI) * radius, y: -Math.cos(turn * 2 * Math.PI) * radius });

export function board(scene) {
  const { game, swatches, live } = scene;
  const colors = [...new Set([...Object.keys(swatches), ...Object.keys(game.loose)])];
  const count = Math.min(game.setup.rabbits, RABBITS);
  const places = times(count, (n) => (n ? around((n - 0.5) / (count - 1), 14.5) : { x: 0, y: 0 })).sort((a, b) => a.y - b.y);
  const last = game.events.findLast((event) => event.type === "thrown");
  const fresh = last && scene.isNew(last.id) ? last : null;
  const lawn = h(
    fresh?.hit ? ".lawn.splashed" : ".lawn",
    {},
    h(".pond"),
    places.map((vars) => h("span.bunny.placed", { vars }, art("rabbit"))),
    colors.map((color, n) => pile(scene, color, around(n / colors.length, 36.5), fresh?.color === color && !fresh.hit)),
    fresh?.hit && h("span.burst.placed", { vars: { x: 0, y: 0 } }, art("splash")),
    live && h("p.left.card", {}, art("balloon"), h("b", {}, game.balloons_left), h("span.hint", {}, tr("left"))),
  );
  const turnButtons = h(
    ".row.turn-tools",
    {},
    last && button(callPicture(scene, last), tr("Fix"), () => callSheet(scene, last), "", { "aria-label": tr("Fix the last throw") }),
    button("away", tr("Missed the table"), insert(OFF_THE_TABLE)),
    !game.result && button("skip", tr("Skip"), insert({ type: "skipped" })),
    button("plus", tr("Add a throw"), () => addSheet(scene), ".round"),
  );
  return h(".garden", {}, lawn, live && turnButtons);
}

function pile(scene, color, vars, landing) {
  const { game } = scene;
  const count = Object.hasOwn(game.loose, color) ? game.loose[color] : 0;
  const best = !game.result && game.hint.includes(color);
  const drawn = Math.min(BALLOONS_DRAWN, Math.max(1, count));
  const label = best ? tr("{count} {color} on the table, worth most", { count, color }) : tr("{count} {color} on the table", { count, color });
  const balloons = times(drawn, (n) => h(landing && n === drawn - 1 ? "span.fanned.landing" : "span.fanned", { vars: { fan: n - (drawn - 1) / 2 } }, balloon(scene, color)));
  const kind = count ? (best ? ".best" : "") : ".none";
  return h(`.pile.placed${kind}`, { vars, role: "img", "aria-label": label }, balloons, count > 0 && h("b.height", {}, count));
}

function colorButtons(scene, label, handler) {
  return Object.keys(scene.swatches).map((color) => button(balloon(scene, color), colorTitle(color), handler(color), ".tile.narrow", { "aria-label": label({ color }) }));
}

function addSheet(scene) {
  const thrown = (hit) => (color) => insert({ type: "thrown", color, hit });
  openSheet(tr("Add a throw"), group(tr("It hit a rabbit"), colorButtons(scene, (words) => tr("Hit with {color}", words), thrown(true))), group(tr("It missed"), colorButtons(scene, (words) => tr("Miss with {color}", words), thrown(false))));
}

/** The gap is measured in balloon widths, and is negative where the balloon lies on the rabbit. */
function gapInWords({ gap, hit }) {
  const percent = Math.round(100 * Math.abs(gap));
  if (gap < 0 && percent) return tr("It overlaps the rabbit by {percent}% of a balloon.", { percent });
  if (hit) return tr("It touches the rabbit.");
  return gap < 1 ? tr("The gap is {percent}% of a balloon.", { percent }) : tr("The gap is {gap:.1f} balloons wide.", { gap });
}

export function callSheet(scene, { id }) {
  const eventIn = ({ game }) => game.events.find((event) => event.id === id);
  openFollowing(scene, eventIn, (now) => aboutThrow(now, eventIn(now)));
}

function aboutThrow(scene, event) {
  const { id, color, hit } = event;
  const { events } = scene.game;
  const previous = events[events.indexOf(event) - 1]?.id ?? 0;
  const flip = color && button(hit ? balloon(scene, color) : art("splash"), hit ? tr("It was a miss") : tr("It was a hit"), replace(id, { type: "thrown", color, hit: !hit }), ".wide.flip");
  return [
    event.text,
    exhibits(scene, id),
    event.type === "thrown" && whyCalled(scene, id),
    typeof event.gap === "number" && h("p.measure", {}, gapInWords(event)),
    flip,
    group(tr("The colour was"), colorButtons(scene, (words) => tr("Make it {color}", words), (other) => replace(id, { type: "thrown", color: other, hit: Boolean(hit) }))),
    h(
      ".row",
      {},
      color && button("away", tr("It missed the table"), replace(id, OFF_THE_TABLE), ".tile"),
      button("undo", tr("A throw before it missed the table"), insert(OFF_THE_TABLE, previous), ".tile"),
      button("bin", tr("Remove it"), retract(id), ".tile.stop"),
    ),
    reportButton(scene.game, ".report"),
  ];
}

export function setupForm({ most, fewest }, last) {
  const rows = times(most, (n) => ({
    name: nameField(numbered(n + 1), last?.players[n] ?? (n < fewest ? numbered(n + 1) : ""), tr("Nobody")),
    starts: startsField(numbered(n + 1), n === (last?.first ?? 0)),
  }));
  const balloons = countField(tr("Balloons"), last?.balloons ?? BALLOONS);
  const rabbits = countField(tr("Rabbits"), last?.rabbits ?? RABBITS);
  const fields = [
    group(tr("Players, in throwing order"), rows.map((row, n) => h(".line", {}, figure("rabbit", crayon(n)), row.name, h("label", {}, row.starts, tr("1st"))))),
    more(group(tr("Pieces"), h("label", {}, tr("Balloons"), balloons), h("label", {}, tr("Rabbits"), rabbits))),
  ];
  function read() {
    const chosen = rows.filter((row) => row.name.value.trim());
    return {
      players: chosen.map((row) => row.name.value),
      first: Math.max(0, chosen.findIndex((row) => row.starts.checked)),
      balloons: Number(balloons.value),
      rabbits: Number(rabbits.value),
    };
  }
  return { fields, read };
}
