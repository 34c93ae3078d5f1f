// A card for each player: who they are, their points, and whether it is their turn.

import { art } from "../shared/art.js";
import { h } from "../shared/dom.js";

export function players(scene) {
  const { game, view, live, nameOf } = scene;
  if (!live) return view.expected(scene).map((player) => card(scene, player, null));
  return game.players.map((player) => {
    const score = h("b.score", {}, game.scores[player], h("span.unseen", {}, ` ${view.words.points}`));
    const won = game.result?.winners.includes(player) && !game.result.provisional;
    const shown = card(scene, player, score, won && art("crown"), view.supply(scene, player));
    shown.classList.toggle("winner", Boolean(won));
    if (game.turn === player) shown.setAttribute("aria-current", "true");
    shown.setAttribute("aria-label", nameOf(player) + (won ? ", the winner" : ""));
    return shown;
  });
}

function card(scene, player, score, crown, supply) {
  const { view, nameOf } = scene;
  const who = h(".who", {}, h("bdi.name", {}, nameOf(player)), supply);
  return h("li.card.player", { vars: view.playerLook(scene, player).vars }, h(".avatar", {}, view.avatar(scene, player), crown), who, score);
}
