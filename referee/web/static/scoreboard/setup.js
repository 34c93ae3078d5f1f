// Choosing the game, the players and the house rules. Each board view supplies its own fields.

import { art } from "../common/art.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { act, button, note, openSheet } from "../common/widgets.js";
import { VIEWS } from "./scene.js";

/** A round's set-up, with the number of players as they have since corrected it. */
const inPlay = ({ setup, seats }) => (seats ? { ...setup, players: seats } : setup);

export function openSetup(screen, name = screen.table) {
  const about = screen.games[name];
  const latest = [screen.party.next, screen.practice ? screen.upcoming : inPlay(screen.game), screen.game?.setup];
  const { fields, read } = VIEWS[name].setupForm(about, latest.find((setup) => setup?.game === name));
  const choices = Object.entries(screen.games).map(([other, { title, available }]) => {
    const choose = () => (available ? openSetup(screen, other) : note(tr("{game} needs a calibration first.", { game: title })));
    return button(art(VIEWS[other].mascot), title, choose, ".tile.game-choice", { "aria-pressed": String(other === name) });
  });
  const guestsPlay = h("input", { type: "checkbox", checked: name !== screen.table });
  const guests = screen.party.next && h("label", {}, guestsPlay, tr("Let the guest list choose the players"));
  const onsubmit = (event) => {
    event.preventDefault();
    const setup = read();
    const count = setup.players.length;
    if (guests && guestsPlay.checked) act("/api/game/ready", { game: name, ...setup, players: [], names: {}, first: 0 });
    else if ((count || !about.learning) && (count < about.fewest || count > about.most)) note(tr("Choose {fewest} to {most} players.", about));
    else act("/api/game/ready", { game: name, ...setup });
  };
  const start = button("play", tr("Start"), null, ".go.wide", { type: "submit" });
  const warning = screen.phase === "playing" && screen.game.events.length > 0 && h("p.hint", {}, tr("Nobody wins the game in play unless you finish it first."));
  openSheet(tr("New game"), h(".row", {}, choices), h("form", { onsubmit }, guests, fields, h(".sheet-foot", {}, warning, start)));
}
