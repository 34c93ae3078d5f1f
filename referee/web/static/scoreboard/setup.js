// Choosing the game, the players and the house rules. Each board view supplies its own fields.

import { art } from "../common/art.js";
import { h } from "../common/dom.js";
import { act, button, note, openSheet } from "../common/widgets.js";
import { VIEWS } from "./scene.js";

export function openSetup(screen, name = screen.table) {
  const about = screen.games[name];
  const latest = screen.practice ? [screen.upcoming, screen.game?.setup] : [screen.game.setup];
  const { fields, read } = VIEWS[name].setupForm(about, latest.find((setup) => setup?.game === name));
  const choices = Object.entries(screen.games).map(([other, { title, available }]) => {
    const choose = () => (available ? openSetup(screen, other) : note(`${title} needs a calibration first.`));
    return button(art(VIEWS[other].mascot), title, choose, ".tile.game-choice", { "aria-pressed": String(other === name) });
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const setup = read();
    const count = setup.players.length;
    if ((count || !about.learning) && (count < about.fewest || count > about.most)) note(`Choose ${about.fewest} to ${about.most} players.`);
    else act("/api/game/ready", { game: name, ...setup });
  };
  const start = button("play", "Start", null, ".go.wide", { type: "submit" });
  const warning = screen.phase === "playing" && screen.game.events.length > 0 && h("p.hint", {}, "Nobody wins the game in play unless you finish it first.");
  openSheet("New game", h(".row", {}, choices), h("form", { onsubmit }, fields, h(".sheet-foot", {}, warning, start)));
}
