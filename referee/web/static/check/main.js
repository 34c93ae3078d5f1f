// "Check my table": what the referee sees, what may be wrong, and what it has been taught.

import { request } from "../common/api.js";
import { icon } from "../common/art.js";
import { h, nodes } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, note } from "../common/widgets.js";
import { findingsList } from "./findings.js";
import { lessonList } from "./lessons.js";
import { livePicture } from "./picture.js";
import { separationList } from "./separation.js";

const fill = (element, ...content) => element.replaceChildren(...nodes(content));
const card = (title, ...content) => h("section.card", {}, h("h2", {}, title), content);
const [refusal, findings, learned] = [h(".part"), h(".part", { "aria-live": "polite" }), h(".part")];
const heading = h("header.heading", {}, h("a.button.round", { href: "/?play" }, icon("back"), h("span.label", {}, tr("Scoreboard"))), h("h1", {}, tr("Check my table")));
const complain = (error) => note(error.message);

const sayBox = (game, mine) => () => request("PUT", `/api/learned/${game}/box`, { mine }).then(checkAgain, complain);
const forget = (path) => () => request("DELETE", path).catch(complain).then(() => showLearned().catch(complain));

async function showLearned() {
  const answer = await request("GET", "/api/learned");
  const cards = (game) => [
    card(tr("Telling the pieces apart: {title}", game), separationList(game)),
    card(tr("Learned in play: {title}", game), lessonList(game, answer, forget, sayBox(game.game, false))),
  ];
  fill(learned, answer.games.map(cards));
}

async function showFindings() {
  fill(findings, h("p.hint", {}, tr("Checking…")));
  const again = button("search", tr("Check again"), checkAgain);
  try {
    const answer = await request("GET", "/api/check");
    fill(findings, findingsList(answer.findings), again);
    fill(refusal, answer.box_refused && [h("p", {}, tr("The box in view is refused as another one.")), button("yes", tr("This is my box"), sayBox("kiwis", true), ".go")]);
  } catch (error) {
    fill(findings, h("p", {}, error.message), again);
  }
}

const checkAgain = () => Promise.all([showLearned().catch(complain), showFindings()]);

const page = document.querySelector("main");
showLearned().then(
  () => {
    fill(page, heading, card(tr("What I see"), livePicture(), refusal), card(tr("Findings"), findings), learned);
    return showFindings();
  },
  (error) => fill(page, heading, h("p.card", {}, error.message)),
);
