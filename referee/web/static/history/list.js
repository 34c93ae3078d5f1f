// Today's wins, and the games so far.

import { request } from "../common/api.js";
import { art, icon } from "../common/art.js";
import { capital, h, nodes, times } from "../common/dom.js";
import { button, note } from "../common/widgets.js";
import { confirmed, heading, pastScene, scoreLine, when } from "./parts.js";

const MOST_STARS = 10;
const NEW_PARTY = { question: "Start a new party?", detail: "Everybody’s wins go back to none. The games stay in the history.", label: "Start", method: "POST", path: "/api/party" };
const DELETE_ALL = { question: "Delete every game?", detail: "Their results and pictures are gone for good.", label: "Delete", method: "DELETE", path: "/api/games" };

// The list is drawn again with as many pages as it had, so that coming back to it finds the same place.
let pagesShown = 1;

async function fetchPages() {
  const pages = [await request("GET", "/api/games")];
  while (pages.length < pagesShown && pages[pages.length - 1].next) pages.push(await older(pages[pages.length - 1].next));
  return pages;
}

const older = (next) => request("GET", `/api/games?before=${next}`);

export async function listPage(owner, refresh) {
  const [{ wins }, pages] = await Promise.all([request("GET", "/api/party"), fetchPages()]);
  const [first] = pages;
  const any = first.games.length + first.damaged.length > 0;
  const party = h(
    "section.party",
    {},
    h("header", {}, h("h2", {}, "Today’s wins"), wins.length > 0 && button("people", "New party", confirmed(NEW_PARTY, refresh))),
    wins.length ? h("ol.podium", { "aria-label": "Today’s wins" }, wins.map((tally) => standing(tally, wins[0].wins))) : h("p.card.nothing", {}, "Nobody has won yet."),
  );
  const games = h(
    "section",
    {},
    h("header", {}, h("h2", {}, "Games"), owner && any && button("bin", "Delete all", confirmed(DELETE_ALL, refresh))),
    first.problem && h("p.card.nothing", {}, first.problem),
    any ? h("ol.games", { "aria-label": "Games, newest first" }, rows(pages, owner && refresh)) : h("p.card.nothing", {}, "No game has been played yet."),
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

/** `deleted` is called once a damaged game has been deleted. Without it, none can be. */
function rows(pages, deleted) {
  const { next } = pages[pages.length - 1];
  function append(page) {
    pagesShown += last.isConnected;
    last.replaceWith(...rows([page], deleted));
  }
  const last = next && h("li", {}, button("plus", "Older games", () => older(next).then(append, (error) => note(error.message)), ".wide"));
  return nodes([pages.map(({ games, damaged }) => [games.map(row), damaged.map((id) => damagedRow(id, deleted))]), last]);
}

function damagedRow(id, deleted) {
  const deletion = { question: "Delete this game?", detail: "It cannot be read.", label: "Delete", method: "DELETE", path: `/api/games/${id}` };
  return h("li.card.past", {}, h("span.banner-words", {}, "One game is damaged and cannot be shown."), deleted && button("bin", "Delete", confirmed(deletion, deleted), ".round"));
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
      h(".banner-picture", { vars: { crowd: winners.length } }, winners.length ? winners.map((player) => scene.view.avatar(scene, player)) : icon("flag")),
      h("span.banner-words", {}, h("b", {}, game.result?.announcement ?? "Not finished"), scoreLine(game), h("span.hint", {}, `${when(game)} · ${game.title}`)),
      icon("next"),
    ),
  );
}
