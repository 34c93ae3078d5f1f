// One past game, to step through: the board and the table as they were, and each change with its evidence.

import { fetchShot, playShot } from "../evidence/film.js";
import { addressOf, exhibits, reportButton, whyCalled } from "../evidence/pictures.js";
import { request } from "../common/api.js";
import { icon } from "../common/art.js";
import { h, nodes } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, note } from "../common/widgets.js";
import { confirmed, heading, pastScene, scoreLine, when } from "./parts.js";

const START = { entries: 0, frame: 0, time: 0, lines: [{ kind: "start", text: tr("The game starts.") }] };
const ICONS = { start: "play", doubt: "question", answer: "yes", withdrawn: "undo", corrected: "undo", result: "flag", call: "eye" };

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export async function gamePage(id, owner) {
  const path = `/api/games/${id}`;
  const [game, { timeline, explanation, tables, shot }] = await Promise.all([request("GET", path), request("GET", `${path}/timeline`)]);
  const steps = [START, ...timeline];
  const whole = pastScene(game);
  const [board, stage, evidence] = [h("section", { id: "board", "aria-label": tr("Board") }), h("div", { id: "replay" }), h("section.evidence", { "aria-label": tr("Evidence") })];
  const slider = h("input", { type: "range", min: 0, max: timeline.length, value: timeline.length, "aria-label": tr("Step"), oninput: () => go(Number(slider.value)) });
  const items = steps.map((step, n) => h("button.call", { type: "button", onclick: () => go(n) }, symbol(whole, step), h("span", {}, step.lines.map(({ text }) => text).join(" ")), h("time.hint", {}, clock(step.time))));
  const list = h("ol.timeline", { "aria-label": tr("Timeline") }, items.map((item) => h("li", {}, item)));
  let at = timeline.length;

  function draw(scene) {
    const step = steps[at];
    const table = tables.filter((frame) => frame <= step.frame).pop() ?? tables[0];
    const pictured = step.lines.find((line) => line.id);
    board.replaceChildren(scene.view.board(scene));
    evidence.replaceChildren(
      ...nodes([
        h("p.told", { "aria-live": "polite" }, step.lines.map(({ text }) => text).join(" "), scoreLine(scene.game)),
        table === undefined ? h("p.hint", {}, tr("No pictures were kept.")) : h("img.table", { src: addressOf(game, `pictures/table-${table}.jpg`), alt: tr("The table at this step") }),
        pictured && exhibits(scene, pictured.id),
        game.events.some(({ id, color }) => color && id === pictured?.id) && whyCalled(scene, pictured.id),
      ]),
    );
    items.forEach((item, n) => item.setAttribute("aria-current", String(n === at)));
    list.scrollTop = items[at].offsetTop - list.clientHeight / 3;
  }

  async function go(wanted) {
    const n = (slider.value = at = Math.max(0, Math.min(timeline.length, wanted)));
    const then = await request("GET", `${path}?entries=${steps[n].entries}`).catch((error) => note(error.message));
    if (then && n === at) draw(pastScene(then));
  }

  async function watch() {
    stage.scrollIntoView({ block: "nearest" });
    const film = await fetchShot(game);
    if (film) playShot(stage, film);
  }

  const deletion = { question: tr("Delete this game?"), detail: tr("Its result and pictures are gone for good."), label: tr("Delete"), method: "DELETE", path };
  requestAnimationFrame(() => draw(whole));
  return h(
    "main.history.stepping",
    {},
    heading("#", [game.result?.announcement ?? tr("Not finished"), h("span.hint", {}, `${game.title} · ${when(game)}`)]),
    board,
    stage,
    h(".card.stepper", {}, button("back", tr("Step back"), () => go(at - 1), ".round"), slider, button("next", tr("Step on"), () => go(at + 1), ".round")),
    evidence,
    h(".story", {}, game.doubts.map((doubt) => question(whole, doubt)), explanation.length > 0 && h("details.card.why", {}, h("summary", {}, tr("Why?")), explanation.map((sentence) => h("p", {}, sentence))), list),
    h("nav.row", {}, shot && button("film", tr("Winning shot"), watch, ".tile"), reportButton(game, ".tile"), owner && button("bin", tr("Delete"), confirmed(deletion, () => location.replace("#")), ".tile")),
  );
}

/** A doubt that was left open. Where No would put nothing right, it is not offered, and the result stays a question. */
function question(scene, { id, message, about, best_answer: bestAnswer, deciding }) {
  const send = (yes) => () => request("POST", `/api/games/${scene.game.game_id}/answers`, { type: "answer", id, yes }).then(() => location.reload(), (error) => note(error.message));
  const canBeOverturned = about !== null || !bestAnswer;
  const answers = h(".answers", {}, button("yes", tr("Yes"), send(true), ".go"), canBeOverturned && button("no", tr("No"), send(false), ".stop"));
  return h("details.card.why.asked", { open: deciding }, h("summary", {}, message), answers, exhibits(scene, id));
}

function symbol(scene, { lines: [line] }) {
  const event = line.kind === "call" && scene.game.events.find(({ id }) => id === line.id);
  return event ? scene.view.callPicture(scene, event) : h("span.figure.plain", {}, icon(ICONS[line.kind]));
}
