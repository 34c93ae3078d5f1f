// Today's wins, and the games so far.

import { request } from "../common/api.js";
import { art, icon } from "../common/art.js";
import { capital, h, times } from "../common/dom.js";
import { button, note } from "../common/widgets.js";
import { confirmed, heading, pastScene, when } from "./parts.js";

const MOST_STARS = 10;
const NEW_PARTY = { question: "Start a new party?", detail: "Everybody’s wins go back to none. The games stay in the history.", label: "Start", method: "POST", path: "/api/party" };
const DELETE_ALL = { question: "Delete every game?", detail: "Their results and pictures are gone for good.", label: "Delete", method: "DELETE", path: "/api/games" };

export async function listPage(owner, refresh) {
  const [{ wins }, first] = await Promise.all([request("GET", "/api/party"), request("GET", "/api/games")]);
  const party = h(
    "section.party",
    {},
    h("header", {}, h("h2", {}, "Today’s wins"), wins.length > 0 && button("people", "New party", confirmed(NEW_PARTY, refresh))),
    wins.length ? h("ol.podium", { "aria-label": "Today’s wins" }, wins.map((tally) => standing(tally, wins[0].wins))) : h("p.card.nothing", {}, "Nobody has won yet."),
  );
  const games = h(
    "section",
    {},
    h("header", {}, h("h2", {}, "Games"), owner && first.games.length > 0 && button("bin", "Delete all", confirmed(DELETE_ALL, refresh))),
    first.problem && h("p.card.nothing", {}, first.problem),
    first.games.length ? h("ol.games", { "aria-label": "Games, newest first" }, rows(first)) : h("p.card.nothing", {}, "No game has been played yet."),
  );
  return h("main.history.overview", {}, heading("/", "History"), party, games);
}

function standing({ name, wins, player, latest }, most) {
  const scene = pastScene(latest);
  return h(
    wins === most ? "li.card.player.winner" : "li.card.player",
    { vars: scene.view.playerLook(scene, player).vars, "aria-label": `${capital(name)}: ${wins} ${wins === 1 ? "win" : "wins"}` },
    h(".avatar", {}, scene.view.avatar(scene, player), wins === most && art("crown")),
    h("bdi.name", {}, capital(name)),
    h("span.stars", {}, times(Math.min(wins, MOST_STARS), () => art("star"))),
    h("b.score", {}, wins),
  );
}

function rows({ games, next }) {
  const more = () => request("GET", `/api/games?before=${next}`).then((page) => last.replaceWith(...rows(page)), (error) => note(error.message));
  const last = next && h("li", {}, button("plus", "Older games", more, ".wide"));
  return [...games.map(row), last].filter(Boolean);
}

function row(game) {
  const scene = pastScene(game);
  const winners = game.result?.winners ?? [];
  return h(
    "li",
    {},
    h(
      "a.card.past",
      { href: `#${game.game_id}` },
      h(".banner-picture", {}, winners.length ? winners.map((player) => scene.view.avatar(scene, player)) : icon("flag")),
      h("span.banner-words", {}, h("b", {}, game.result?.announcement ?? "Not finished"), h("span.hint", {}, [when(game), game.title, game.players.map(scene.nameOf).join(", ")].filter(Boolean).join(" · "))),
      icon("next"),
    ),
  );
}
