// What both views of the history use.

import { namesIn, VIEWS } from "../scoreboard/scene.js";
import { request } from "../common/api.js";
import { icon, palette } from "../common/art.js";
import { h } from "../common/dom.js";
import { LANGUAGE, tr } from "../common/language.js";
import { button, closeSheet, note, openSheet } from "../common/widgets.js";

// The browser's own region, such as en-GB, if it is one of the table's language.
const { locale } = new Intl.DateTimeFormat().resolvedOptions();
const LOCALE = locale.startsWith(LANGUAGE) ? locale : LANGUAGE;

/** What a board view needs to draw a stored game. Its evidence can be opened, but it cannot be corrected. */
export function pastScene(game) {
  const { swatches } = game;
  return { game, swatches, view: VIEWS[game.game], live: false, past: true, lookOf: palette(swatches), nameOf: namesIn(game.setup), isNew: () => false };
}

export function heading(back, title, ...more) {
  const link = h("a.button.round", { href: back }, icon("back"), h("span.label", {}, back === "/" ? tr("Scoreboard") : tr("All games")));
  return h("header.heading", {}, link, h("h1", {}, title), more);
}

export function when({ started }) {
  const date = new Date(1000 * started);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(LOCALE, today ? { timeStyle: "short" } : { dateStyle: "medium", timeStyle: "short" });
}

/** Each player's points. They count for nothing once a group has won, so then there are only the names. */
export function scoreLine(game) {
  const { nameOf } = pastScene(game);
  const score = (player) => !game.result?.cells && [" ", h("b", {}, game.scores[player])];
  return h("span.tallies", {}, game.players.map((player) => h("span", {}, h("bdi", {}, nameOf(player)), score(player))));
}

/** Asks first, then sends the request and calls `done`. */
export function confirmed({ question, detail, label, method, path }, done) {
  const send = () => request(method, path).then(done, (error) => note(error.message));
  return () => openSheet(question, h("p", {}, detail), h(".answers", {}, button("no", tr("Cancel"), closeSheet), button("yes", label, send, ".stop")));
}
