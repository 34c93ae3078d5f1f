// The four corrections, each as a click handler.

import { act } from "../common/widgets.js";

const correct = (correction) => () => act("/api/game/corrections", correction);

export const retract = (id) => correct({ type: "retract", id });
export const replace = (id, call) => correct({ type: "replace", id, call });
export const insert = (call, after = null) => correct({ type: "insert", id: after, call });
export const answer = (id, yes) => correct({ type: "answer", id, yes });
