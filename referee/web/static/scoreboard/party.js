// What a party sees between rounds: who is next, the standings, the code to join with, and at the end the awards.

import { request } from "../common/api.js";
import { art, crayon, figure, palette } from "../common/art.js";
import { capital, h, redraw, times } from "../common/dom.js";
import { colorName, tr, trCount } from "../common/language.js";
import { act, button, note } from "../common/widgets.js";
import { askToEnd, openGuestList } from "./guest-list.js";
import { IS_TV, namesIn, VIEWS } from "./scene.js";

const MOST_STARS = 5;
// More than this are set in smaller type, so that they fit on a TV.
const CROWD = 10;
const HOUR_MS = 3600000;

let access = {};
const asked = request("GET", "/api/access").then((answer) => (access = answer), () => {});
let isWaitingForAccess = true;

export function drawParty(panel, now) {
  if (isWaitingForAccess) asked.then(() => drawParty(panel, now));
  isWaitingForAccess = false;
  const { screen, game } = now();
  const { party, phase } = screen;
  const isBreak = phase === "waiting" || (phase === "over" && !game.unconfirmed && !game.doubts.length);
  const invites = IS_TV && phase === "waiting" && access.keyed && ["owner", "tv"].includes(access.role) && party.stage !== "ended";
  const shown = isBreak && (party.stage !== "none" || invites);
  // On a TV the standings take the board's place once the box is empty.
  const isLarge = shown && party.stage !== "none" && (party.stage === "ended" || (IS_TV && phase === "waiting" && !screen.practice.events.length));
  panel.hidden = !shown;
  document.body.classList.toggle("in-break", Boolean(shown));
  document.body.classList.toggle("party-in-front", Boolean(isLarge));
  document.body.dataset.party = party.stage;
  // A guest link lapses, so the code is fetched anew now and then.
  const hour = Math.floor(Date.now() / HOUR_MS);
  redraw(panel, [shown, party, access, screen.games, hour], () => shown && [
    party.stage === "ended" ? awards(party) : party.stage !== "none" && [nextUp(screen), standings(party), !IS_TV && buttons(party)],
    invites && h("figure.join", {}, h("img", { src: `/api/guest-link.svg?party=${party.id}&hour=${hour}`, alt: tr("QR code of the guest link") }), h("figcaption", {}, tr("Scan to join in"))),
  ]);
}

function nextUp({ party: { next, stage }, games }) {
  if (!next) return h("p.hint.next-up", {}, tr("Play one round first, so that I know the colours."));
  const scene = { game: { setup: next }, lookOf: palette(games[next.game].swatches) };
  const called = (player) => h("li", {}, VIEWS[next.game].avatar(scene, player), h("bdi", {}, namesIn(next)(player)), next.game === "kiwis" && h("span.unseen", {}, `: ${colorName(player)}`));
  const title = stage === "final" ? tr("In the final") : tr("Next up");
  return h("section.next-up", {}, h("h2", {}, title), h("ul", { "aria-label": title }, next.players.map(called)));
}

/** Nobody is shown a nought. */
function standings({ standings: everybody, champions, resting }) {
  const row = ({ name, wins }) =>
    h(
      resting.includes(name) ? "li.resting" : "li",
      { "aria-label": wins ? trCount("{name}: {count} win", "{name}: {count} wins", wins, { name }) : name },
      champions.includes(name) && art("crown"),
      h("bdi", {}, capital(name)),
      wins > MOST_STARS ? [wins, art("star")] : times(wins, () => art("star")),
    );
  return h("section.standings", {}, h("h2", {}, tr("Standings")), h(everybody.length > CROWD ? "ol.crowd" : "ol", { "aria-label": tr("Standings") }, everybody.map(row)));
}

function buttons(party) {
  const callOff = () => request("DELETE", "/api/party/final").catch((error) => note(error.message));
  return h(
    ".row.party-tools",
    {},
    button("people", tr("Guest list"), () => openGuestList(party)),
    party.stage === "heats" && party.can_hold_final && button(art("crown"), tr("Play a final"), () => act("/api/party/final"), ".sunny"),
    party.stage === "final" && button("undo", tr("More rounds first"), callOff),
    access.hosts && button("flag", tr("End the party"), askToEnd, party.stage === "decided" ? ".sunny" : ""),
  );
}

function awards({ awards: all, champions }) {
  const award = ({ name, text }, n) => h(champions.includes(name) ? "li.champion" : "li", {}, champions.includes(name) ? art("crown") : figure(n % 2 ? "kiwi" : "balloon", crayon(n)), h("span", {}, text));
  return h(all.length > CROWD ? "ul.awards.crowd" : "ul.awards", { "aria-label": tr("Well done, everybody") }, [...all].reverse().map(award));
}
