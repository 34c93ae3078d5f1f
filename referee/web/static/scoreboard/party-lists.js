// The lists that have a line for every child: the standings and the awards. On a TV they are set so that all fit.

import { art, crayon, figure } from "../common/art.js";
import { capital, h, times } from "../common/dom.js";
import { tr, trCount } from "../common/language.js";

// More than this are shown as a number, which leaves room for the name.
const MOST_STARS = 3;
// A list gets another column for each this many children.
const COLUMN_LENGTH = 8;
// With more, a name or a sentence has no room.
const MOST_COLUMNS = 3;

function layout(count, fewestColumns) {
  const columns = Math.min(MOST_COLUMNS, Math.max(fewestColumns, Math.ceil(count / COLUMN_LENGTH)));
  return { columns, rows: Math.ceil(count / columns) };
}

/** Nobody is shown a nought. */
export function standings({ standings: everybody, champions, resting }) {
  const row = ({ name, wins }) =>
    h(
      resting.includes(name) ? "li.resting" : "li",
      { "aria-label": wins ? trCount("{name}: {count} win", "{name}: {count} wins", wins, { name }) : name },
      champions.includes(name) && art("crown"),
      h("bdi", {}, capital(name)),
      wins > MOST_STARS ? [wins, art("star")] : times(wins, () => art("star")),
    );
  const list = h("ol", { "aria-label": tr("Standings"), vars: layout(everybody.length, 1) }, everybody.map(row));
  return h("section.standings", {}, h("h2", {}, tr("Standings")), list);
}

export function awards({ awards: all, champions }) {
  function award({ name, text }, n) {
    if (champions.includes(name)) return h("li.champion", {}, art("crown"), h("span", {}, text));
    return h("li", {}, figure(n % 2 ? "kiwi" : "balloon", crayon(n)), h("span", {}, text));
  }
  return h("ul.awards", { "aria-label": tr("Well done, everybody"), vars: layout(all.length, 2) }, [...all].reverse().map(award));
}
