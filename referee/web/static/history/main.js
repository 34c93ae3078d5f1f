// The history: every game at /history, and one of them at /history#ID.

import { request } from "../common/api.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { closeSheet } from "../common/widgets.js";
import { gamePage } from "./game.js";
import { listPage } from "./list.js";
import { heading } from "./parts.js";

let listScroll = 0;
history.scrollRestoration = "manual";

async function show() {
  if (document.querySelector(".overview")) listScroll = scrollY;
  const { hash } = location;
  const id = Number(hash.slice(1));
  const page = await request("GET", "/api/access")
    .then((access) => (id ? gamePage(id, access.role === "owner") : listPage(access, show)))
    .catch((error) => h("main.history", {}, heading(id ? "#" : "/", tr("History")), h("p.card.nothing", {}, error.message)));
  if (hash !== location.hash) return;
  closeSheet();
  document.querySelector("main").replaceWith(page);
  scrollTo(0, id ? 0 : listScroll);
}

addEventListener("hashchange", show);
show();
