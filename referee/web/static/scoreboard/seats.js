// How many take turns, where the camera cannot tell.

import { h, times } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, openSheet } from "../common/widgets.js";
import { change } from "./corrections.js";
import { IS_TV } from "./scene.js";

/** How many the referee thinks are playing, or nothing if there is no point in asking. */
export function seatCount({ screen, game }) {
  if (IS_TV || !game.seats || screen.phase === "over" || screen.party.next) return null;
  return screen.phase === "playing" ? game.seats.length : screen.upcoming.players.length || screen.games[game.game].fewest;
}

export function seats(now) {
  const { fewest, most } = now().screen.games[now().game.game];
  const current = seatCount(now());
  const choice = (count) => h("button.button", { type: "button", "aria-pressed": String(count === current), "aria-label": tr("{count} players", { count }), onclick: () => count !== current && seat(now(), count) }, count);
  return [h("span", {}, tr("How many are playing?")), times(most - fewest + 1, (n) => choice(fewest + n))];
}

/** Once the turn has gone round, it matters since when. */
function seat({ screen, game }, count) {
  const turns = game.events.filter((event) => event.type === "thrown" || event.type === "skipped").length;
  if (screen.phase !== "playing" || game.setup.first + turns < Math.min(count, game.seats.length)) return change("players", { count })();
  openSheet(
    tr("{count} players", { count }),
    button("undo", tr("Since the first throw"), change("players", { count }), ".wide.go"),
    h("p.hint", {}, tr("The throws so far are shared out again.")),
    button("people", tr("From now on"), change("players", { count, from_now: true }), ".wide"),
  );
}
