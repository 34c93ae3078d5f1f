// What a party sees between rounds: who is next, the standings, the code to join with, and at the end the awards.

import { request } from "../common/api.js";
import { art, palette } from "../common/art.js";
import { h, redraw } from "../common/dom.js";
import { colorName, tr } from "../common/language.js";
import { act, button, note } from "../common/widgets.js";
import { askToEnd, openGuestList } from "./guest-list.js";
import { awards, standings } from "./party-lists.js";
import { IS_TV, namesIn, VIEWS } from "./scene.js";

const HOUR_MS = 3600000;

let access = {};
const asked = request("GET", "/api/access").then((answer) => (access = answer), () => {});
let isWaitingForAccess = true;

export function drawParty(panel, now) {
  if (isWaitingForAccess) asked.then(() => drawParty(panel, now));
  isWaitingForAccess = false;
  const { screen, game } = now();
  const { party, phase } = screen;
  const isBreak = phase === "waiting" || (phase === "over" && !game.result?.provisional);
  const invites = Boolean(IS_TV && isBreak && access.keyed && access.role !== "guest" && party.stage !== "ended");
  const shown = isBreak && (party.stage !== "none" || invites);
  panel.hidden = !shown;
  document.body.classList.toggle("in-break", shown);
  document.body.classList.toggle("inviting", invites);
  document.body.dataset.party = party.stage;
  // A guest link lapses, so the code is fetched anew now and then.
  const hour = Math.floor(Date.now() / HOUR_MS);
  redraw(panel, [shown, party, access, screen.games, hour], () => shown && [
    party.stage === "ended" ? awards(party) : party.stage !== "none" && [nextUp(screen), !IS_TV && access.role === "owner" && buttons(party), standings(party)],
    invites && h("figure.join", {}, h("img", { src: `/api/guest-link.svg?party=${party.id}&hour=${hour}`, alt: tr("QR code of the guest link") }), h("figcaption", {}, tr("Scan to join in"))),
  ]);
}

function nextUp({ party: { next, stage }, games }) {
  if (!next) return h("p.hint.next-up", {}, tr("Play one round first, so that I know the colours."));
  const scene = { game: { setup: next }, lookOf: palette(games[next.game].swatches) };
  const called = (player) => h("li", {}, VIEWS[next.game].avatar(scene, player), h("bdi", {}, namesIn(next)(player)), Object.hasOwn(next.names, player) && h("span.unseen", {}, `: ${colorName(player)}`));
  const title = stage === "final" ? tr("In the final") : tr("Next up");
  return h("section.next-up", {}, h("h2", {}, title), h("ul", { "aria-label": title }, next.players.map(called)));
}

function buttons(party) {
  const callOff = () => request("DELETE", "/api/party/final").catch((error) => note(error.message));
  return h(
    ".row.party-tools",
    {},
    button("people", tr("Guest list"), () => openGuestList(party)),
    party.stage === "heats" && party.can_hold_final && button(art("crown"), tr("Play a final"), () => act("/api/party/final"), ".sunny"),
    party.stage === "final" && button("undo", tr("More rounds first"), callOff),
    button("flag", tr("End the party"), askToEnd, party.stage === "decided" ? ".sunny" : ""),
  );
}
