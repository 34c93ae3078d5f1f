// "Why?" under a call: the referee's reasons and its runner-up, fetched when somebody asks.

import { request } from "../common/api.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";

/** `path` is the call's own. */
export function why(path) {
  const answer = h(".answer", { "aria-live": "polite" });
  async function ontoggle({ target }) {
    if (!target.open) return;
    const sentences = await request("GET", `${path}/why`).then((found) => found.why, (error) => [error.message]);
    answer.replaceChildren(...sentences.map((sentence) => h("p", {}, sentence)));
  }
  return h("details.why-called", { ontoggle }, h("summary", {}, tr("Why?")), answer);
}
