// The changes that players can make to a game, each as a click handler.

import { act } from "../common/widgets.js";

let revision;

/** The referee refuses a change from a screen that has not yet shown the last one. */
export const noteRevision = (game) => (revision = game?.revision);
export const change = (route, body) => () => act(`/api/game/${route}${revision ? `?revision=${revision}` : ""}`, body);

const correct = (correction) => change("corrections", correction);

export const retract = (id) => correct({ type: "retract", id });
export const replace = (id, call) => correct({ type: "replace", id, call });
export const insert = (call, after = null) => correct({ type: "insert", id: after, call });
export const answer = (id, yes) => correct({ type: "answer", id, yes });
