// Decides which game the page shows, and gathers what every part needs to draw it.

import * as VIEWS from "../boards.js";
import { palette } from "../common/art.js";
import { capital } from "../common/dom.js";

export { VIEWS };
/** The television's page only watches. */
export const IS_TV = location.pathname === "/tv";

/** Gives a player's name: the one that they chose, or else their colour or their number. */
export function namesIn({ game, names }) {
  const chosen = new Map(Object.entries(names));
  return (player) => capital(chosen.get(player) ?? VIEWS[game].unnamed(player));
}

/** The last game stays up between rounds, until pieces lie on the table, somebody gets ready, or brings out the other game. */
function shown({ phase, game, practice, table, upcoming, party }) {
  if (!practice) return game;
  const showsNextGroup = IS_TV && party.next;
  if (phase === "waiting" && !showsNextGroup && game?.game === table && !practice.events.length) return game;
  return { ...practice, setup: upcoming, turn: null, result: null, doubts: [] };
}

export function sceneOf(screen, before) {
  const game = shown(screen);
  const swatches = game.swatches ?? screen.games[game.game].swatches;
  const known = new Set(before?.game.events.map((event) => event.id));
  return {
    screen,
    game,
    swatches,
    connected: true,
    view: VIEWS[game.game],
    live: game === screen.game, // What lies on the table between rounds cannot be corrected.
    lookOf: palette(swatches),
    nameOf: namesIn(game.setup),
    isNew: (id) => Boolean(before) && !known.has(id),
  };
}
