// A card for each player: who they are, their points, and whether it is their turn.

import { art } from "../common/art.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { change } from "./corrections.js";
import { IS_TV } from "./scene.js";

export function players(scene) {
  const { game, view, live, nameOf } = scene;
  if (!live) return view.expected(scene).map((player) => card(scene, player, null));
  return game.players.map((player) => {
    const won = game.result?.winners.includes(player) && !game.result.provisional;
    // Points count for nothing once a group has won, and a loser with the highest number would feel robbed.
    const points = game.result?.cells ? won && art("star") : [game.scores[player], h("span.unseen", {}, ` ${view.words.unit(game.scores[player])}`)];
    const score = h("b.score", {}, points);
    const shown = card(scene, player, score, won && art("crown"), view.supply(scene, player));
    shown.classList.toggle("winner", Boolean(won));
    if (game.turn === player) shown.setAttribute("aria-current", "true");
    shown.setAttribute("aria-label", won ? tr("{player}, the winner", { player: nameOf(player) }) : nameOf(player));
    return shown;
  });
}

function card(scene, player, score, crown, supply) {
  const { view, nameOf } = scene;
  const name = h("bdi.name", {}, nameOf(player));
  const takesTurns = scene.live ? scene.screen?.phase === "playing" && scene.game.seats?.includes(player) : scene.game.seats;
  const turn = takesTurns && !IS_TV && h("button.give-turn", { type: "button", "aria-label": tr("It is {player}’s turn.", { player: nameOf(player) }), onclick: change("turn", { player }) });
  return h(score ? "li.card.player" : "li.card.player.expected", { vars: view.playerLook(scene, player).vars }, h(".avatar", {}, view.avatar(scene, player), crown), name, supply, score, turn);
}
