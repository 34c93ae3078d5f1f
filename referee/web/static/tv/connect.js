// The sheet that tells the owner what to open and type on a television.

import { request } from "../common/api.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { note, openSheet } from "../common/widgets.js";

export async function connectTv(keyed) {
  const open = (...content) => openSheet(tr("Connect a TV"), content);
  if (!keyed) return open(h("p", {}, tr("Only this computer is served. Open this on a screen that is plugged into it:")), h("p.pairing", {}, h("a", { href: "/tv" }, `${location.host}/tv`)));
  const answer = await request("POST", "/api/tv/code").catch((error) => note(error.message));
  if (!answer) return;
  open(
    h("p", {}, tr("Open this in the TV’s browser:")),
    h("p.pairing", {}, answer.address.replace("http://", "")),
    h("p", {}, tr("Then type this code:")),
    h("p.pairing.digits", {}, answer.code.replace(/^(...)/, "$1 ")),
    h("p.hint", {}, tr("It works once, for five minutes. The TV can only watch.")),
  );
}
