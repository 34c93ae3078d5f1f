// A recording's verdict on the scoreboard's own board, and the ways to put it right.

import { players } from "../scoreboard/players.js";
import { namesIn, VIEWS } from "../scoreboard/scene.js";
import { request } from "../common/api.js";
import { icon, palette } from "../common/art.js";
import { h, nodes } from "../common/dom.js";
import { colorTitle, tr } from "../common/language.js";
import { button, closeSheet, group, note, openSheet } from "../common/widgets.js";
import { bar, link, remark, show, stepper } from "../wizard/parts.js";

const crateName = ([row, column]) => String.fromCharCode(65 + column) + (row + 1);

export function verdict(scoring, top) {
  const page = h(".verdict");
  let [round, sending] = [0, false];

  /** The board is drawn as for practice, since its own buttons would correct the game at the table. */
  function scene() {
    const { swatches } = scoring;
    const game = scoring.rounds[round];
    return { game, swatches, view: VIEWS[game.game], live: false, lookOf: palette(swatches), nameOf: namesIn(game.setup), isNew: () => false };
  }

  async function post(path, body, then = closeSheet) {
    if (sending) return;
    sending = true;
    try {
      scoring = await request("POST", `/api/recordings/${scoring.id}/rounds/${round}/${path}`, body);
      draw();
      then();
    } catch (error) {
      note(error.message);
    } finally {
      sending = false;
    }
  }

  const correct = (correction) => () => post("corrections", correction);

  function headline(now) {
    const { game, view } = now;
    if (!game.events.some((event) => view.callTypes.includes(event.type))) {
      const advice = scoring.learning ? tr("With no calibration, the first picture must show the whole box, empty.") : tr("Check that it shows the game that was calibrated, all of it, from above.");
      return banner("trouble", icon("search"), tr("I saw no throws"), advice);
    }
    const { winners, announcement, provisional } = game.result;
    return banner(winners.length && !provisional ? "win" : "calm", winners.length ? winners.map((player) => view.avatar(now, player)) : icon("flag"), announcement);
  }

  const banner = (mood, drawing, title, text, answers) =>
    h(`.card.banner.${mood}`, {}, h(Array.isArray(drawing) ? ".banner-picture" : ".banner-picture.on-disc", { vars: { crowd: drawing.length } }, drawing), h(".banner-words", {}, h("h2", { tabindex: -1 }, title), text && h("p", {}, text)), answers);

  /** To a question about what went unseen, no is not the end of it: the game has to be put right. */
  function question({ id, message, about, best_answer: best }) {
    const answer = (yes) => correct({ type: "answer", id, yes });
    const remedy = canFillIn() ? tr("Tap a crate to change its height, then answer yes.") : tr("Tap a call to put it right, or score all the photos again, then answer yes.");
    const no = about === null && best ? () => note(remedy) : answer(false);
    return banner("ask", icon("question"), message, null, h(".answers", {}, button("yes", tr("Yes"), answer(true), ".go"), button("no", tr("No"), no, ".stop")));
  }

  const canFillIn = () => Boolean(scene().game.stacks?.flat(2).length) && !scene().game.result.cells;

  function board(now) {
    const drawn = h("section", { id: "board", "aria-label": tr("Board") }, now.view.board(now));
    if (!canFillIn()) return drawn;
    for (const disc of drawn.querySelectorAll(".disc")) disc.closest(".crate").disabled = false;
    const onclick = (event) => {
      event.stopPropagation();
      const crate = event.target.closest(".crate:enabled");
      if (crate) stackSheet(crate.dataset.cell.split(",").map(Number));
    };
    drawn.addEventListener("click", onclick, { capture: true });
    return drawn;
  }

  /** In the classic game only a stack's height counts; taking turns, each colour in it does. */
  function stackSheet(cell) {
    const now = scene();
    const stack = now.game.stacks[cell[0]][cell[1]];
    const row = (color, title, count, least) =>
      h("li.card.buried", {}, now.view.avatar(now, color ?? stack[stack.length - 1]), h("span.words", {}, title),
        stepper(h("output", {}, count), ...(color ? [tr("One {color} fewer", { color }), tr("One {color} more", { color })] : [tr("One kiwi fewer"), tr("One kiwi more")]), (change) => post("stacks", { cell, change, color }, () => stackSheet(cell)), { least: count <= least }));
    const rows = now.game.mode === "turns"
      ? now.game.players.map((color) => row(color, now.nameOf(color), stack.filter((kiwi) => kiwi === color).length, Number(color === stack[stack.length - 1])))
      : row(null, tr("Kiwis in all"), stack.length, 1);
    openSheet(tr("Crate {crate}", { crate: crateName(cell) }), h("p.hint", {}, tr("Lift the stack and count it.")), h("ul.list", {}, rows), button("yes", tr("Done"), closeSheet, ".go.wide"));
  }

  function callSheet(event) {
    const now = scene();
    const { id, type, cell, fell, color, hit } = event;
    const replace = (change) => correct({ type: "replace", id, call: { type, cell, fell, color, hit, ...change } });
    const others = Object.keys(now.swatches).filter((other) => other !== color);
    openSheet(
      event.text,
      type === "thrown" && color && button("undo", hit ? tr("It was a miss") : tr("It was a hit"), replace({ hit: !hit }), ".wide"),
      color && group(tr("The colour was"), others.map((other) => button(now.view.callPicture(now, { ...event, color: other }), colorTitle(other), replace({ color: other }), ".tile"))),
      button("bin", tr("Remove it"), correct({ type: "retract", id }), ".wide.stop"),
    );
  }

  function draw() {
    const now = scene();
    const { game, view } = now;
    const tabs = scoring.rounds.map((_, n) => button("flag", tr("Round {number}", { number: n + 1 }), () => ((round = n), draw()), "", { "aria-pressed": String(n === round) }));
    const call = (event) =>
      h("li", {}, h("button.call", { type: "button", disabled: !view.callTypes.includes(event.type), onclick: () => callSheet(event) }, view.callPicture(now, event), h("span", {}, event.text)));
    page.replaceChildren(
      ...nodes([
        scoring.left_out.map((text) => remark("trouble", "warning", tr("Left out: {cause}", { cause: text }))),
        scoring.problem && remark("trouble", "warning", tr("{problem} This is the game up to there.", scoring)),
        tabs.length > 1 && h(".row", {}, tabs),
        h("section", { id: "banner", "aria-live": "polite" }, headline(now)),
        game.doubts.slice(0, 1).map(question),
        board(now),
        canFillIn() && remark("busy", "bulb", tr("A picture shows only the top kiwi. Tap a crate to fill in its height.")),
        h("ul", { id: "players", "aria-label": tr("Players") }, players({ ...now, live: true })),
        h("ol", { id: "calls", "aria-label": tr("Calls") }, game.events.map(call)),
        bar(button("undo", tr("Undo"), () => post("undo"), ".minor", { disabled: !game.can_undo }), link("/score", "plus", tr("Score another"), ".go")),
      ]),
    );
  }

  draw();
  show(top(), page);
}
