// Today's wins, and the games so far.

import { request } from "../common/api.js";
import { art, icon } from "../common/art.js";
import { h, nodes, times } from "../common/dom.js";
import { tr, trCount } from "../common/language.js";
import { button, note } from "../common/widgets.js";
import { confirmed, heading, pastScene, scoreLine, when } from "./parts.js";

const MOST_STARS = 10;
const NEW_PARTY = { question: tr("Start a new party?"), detail: tr("Everybody’s wins go back to none. Guest links stop working. The games stay in the history."), label: tr("Start"), method: "POST", path: "/api/party" };
const DELETE_ALL = { question: tr("Delete every game?"), detail: tr("Their results and pictures, the guest lists, and what I learned from your corrections are gone for good."), label: tr("Delete"), method: "DELETE", path: "/api/games" };

// The list is drawn again with as many pages as it had, so that coming back to it finds the same place.
let pagesShown = 1;

async function fetchPages() {
  const pages = [await request("GET", "/api/games")];
  while (pages.length < pagesShown && pages[pages.length - 1].next) pages.push(await older(pages[pages.length - 1].next));
  return pages;
}

const older = (next) => request("GET", `/api/games?before=${next}`);

export async function listPage({ role }, refresh) {
  const [{ wins }, pages] = await Promise.all([request("GET", "/api/party"), fetchPages()]);
  const [[first], owner] = [pages, role === "owner"];
  const any = first.games.length + first.damaged.length > 0;
  const party = h(
    "section.party",
    {},
    h("header", {}, h("h2", {}, tr("Today’s wins")), role === "owner" && wins.length > 0 && button("people", tr("New party"), confirmed(NEW_PARTY, refresh))),
    wins.length ? h("ol.podium", { "aria-label": tr("Today’s wins") }, wins.map((tally) => standing(tally, wins[0].wins))) : h("p.card.nothing", {}, tr("Nobody has won yet.")),
  );
  const games = h(
    "section",
    {},
    h("header", {}, h("h2", {}, tr("Games")), owner && any && button("bin", tr("Delete all"), confirmed(DELETE_ALL, refresh))),
    first.problem && h("p.card.nothing", {}, first.problem),
    any ? h("ol.games", { "aria-label": tr("Games, newest first") }, rows(pages, owner && refresh)) : h("p.card.nothing", {}, tr("No game has been played yet.")),
  );
  return h("main.history.overview", {}, heading("/", tr("History")), party, games);
}

function standing({ wins, player, latest }, most) {
  const scene = pastScene(latest);
  const name = scene.nameOf(player);
  return h(
    wins === most ? "li.card.player.winner" : "li.card.player",
    { vars: scene.view.playerLook(scene, player).vars, "aria-label": trCount("{name}: {count} win", "{name}: {count} wins", wins, { name }) },
    h(".avatar", {}, scene.view.avatar(scene, player), wins === most && art("crown")),
    h("bdi.name", {}, name),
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
  const last = next && h("li", {}, button("plus", tr("Older games"), () => older(next).then(append, (error) => note(error.message)), ".wide"));
  return nodes([pages.map(({ games, damaged }) => [games.map(row), damaged.map((id) => damagedRow(id, deleted))]), last]);
}

function damagedRow(id, deleted) {
  const deletion = { question: tr("Delete this game?"), detail: tr("It cannot be read."), label: tr("Delete"), method: "DELETE", path: `/api/games/${id}` };
  return h("li.card.past", {}, h("span.banner-words", {}, tr("One game is damaged and cannot be shown.")), deleted && button("bin", tr("Delete"), confirmed(deletion, deleted), ".round"));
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
      h(winners.length ? ".banner-picture" : ".banner-picture.on-disc", { vars: { crowd: winners.length } }, winners.length ? winners.map((player) => scene.view.avatar(scene, player)) : icon("flag")),
      h("span.banner-words", {}, h("b", {}, game.result?.announcement ?? tr("Not finished")), scoreLine(game), h("span.hint", {}, `${when(game)} · ${game.title}`)),
      icon("next"),
    ),
  );
}
