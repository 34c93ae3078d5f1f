// Confirming the grid: four corners to drag, with a magnifier, and the number of rows and columns.

import { h, times } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, closeSheet, openSheet } from "../common/widgets.js";
import { bar, lesson, remark, stepper } from "./parts.js";
import { s } from "./pictures.js";
import { go, guide, nextStep, pending, photoOf, remember, send, state } from "./state.js";
import { advice } from "./view.js";

const CORNERS = [tr("Top left corner"), tr("Top right corner"), tr("Bottom right corner"), tr("Bottom left corner")];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// The magnifier shows this share of the photo's longer side.
const MAGNIFIED = 0.12;
const FEWEST_CRATES = 2;

const closing = (action) => () => (closeSheet(), action());

/** Maps the unit square onto the corners, in perspective. */
function projection([[x0, y0], [x1, y1], [x2, y2], [x3, y3]]) {
  const [sx, sy] = [x0 - x1 + x2 - x3, y0 - y1 + y2 - y3];
  const cross = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2) || 1;
  const across = (sx * (y3 - y2) - sy * (x3 - x2)) / cross;
  const down = (sy * (x1 - x2) - sx * (y1 - y2)) / cross;
  const along = (p0, p1, p3, u, v) => (p0 + (p1 * (1 + across) - p0) * u + (p3 * (1 + down) - p0) * v) / (across * u + down * v + 1 || 1);
  return (u, v) => [along(x0, x1, x3, u, v), along(y0, y1, y3, u, v)];
}

function walls({ rows, cols, corners }) {
  const at = projection(corners);
  const lines = [...times(rows + 1, (n) => [at(0, n / rows), at(1, n / rows)]), ...times(cols + 1, (n) => [at(n / cols, 0), at(n / cols, 1)])];
  return lines.map(([from, to]) => `M${from}L${to}`).join("");
}

/** The grid as it was dragged and not yet confirmed. It is for one photo only. */
function moved() {
  const { crates, photo } = pending();
  return photo === state.draft.empty?.photo ? crates : null;
}

async function sendGrid(crates) {
  const answer = await send("PUT", "/api/wizard/grid", crates);
  if (answer) remember({ crates: null });
  return answer;
}

/** Leaving the step by any way keeps what was dragged. Resolves to false if those corners are refused. */
export const keepMovedCorners = async () => !moved() || Boolean(await sendGrid(moved()));

/** A new picture of the empty box gets a grid of its own, so the user is asked before `replace` drops theirs. */
export function mindingCorners(replace) {
  if (!state.draft.dragged && !(state.draft.empty && moved())) return replace();
  const choices = [button("undo", tr("Keep it"), closing(() => go("grid")), ".tile"), button("yes", tr("Replace"), closing(replace), ".tile.stop")];
  openSheet(tr("Replace the picture?"), h("p", {}, tr("The corners that you dragged would be lost.")), h(".row", {}, choices));
}

/** One photo cannot tell a kiwi from a big fruit that is printed on the floor, so the user is asked. */
function askIfEmpty({ text }, onward) {
  const choices = [button("undo", tr("Retake"), closing(() => go("empty")), ".tile.go"), button("yes", tr("It is only print"), closing(onward), ".tile")];
  openSheet(tr("Is the box empty?"), h("p", {}, text), h(".row", {}, choices));
}

export function grid() {
  const { empty } = state.draft;
  const { width, height } = empty;
  const { placed, ...found } = state.draft.grid;
  const crates = moved() ?? { ...found, corners: [...found.corners] };
  const changed = () => (remember({ crates, photo: empty.photo }), draw());
  const layers = () => [s("image", { href: photoOf("empty", empty), width, height }), s("path", { class: "walls-edge" }), s("path", { class: "walls" })];
  const magnifier = s("svg", { class: "magnifier", role: "img", "aria-label": tr("Magnified corner"), hidden: "" }, layers());
  const handles = CORNERS.map((_, n) => handle(n));
  const photo = s("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": tr("The box, with the grid drawn on") }, layers());
  const editor = h(".card.editor", { vars: { shape: width / height } }, photo, handles, magnifier);

  function draw() {
    for (const path of editor.querySelectorAll("path")) path.setAttribute("d", walls(crates));
    crates.corners.forEach(([x, y], n) => Object.assign(handles[n].style, { left: `${(100 * x) / width}%`, top: `${(100 * y) / height}%` }));
  }

  function move(n, x, y) {
    crates.corners[n] = [Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)];
    magnify(n);
    changed();
  }

  /** The magnifier keeps to the other side from the finger. */
  function magnify(n) {
    const [[x, y], side] = [crates.corners[n], MAGNIFIED * Math.max(width, height)];
    magnifier.setAttribute("viewBox", [x - side / 2, y - side / 2, side, side].join(" "));
    magnifier.classList.toggle("right", x < width / 2);
    magnifier.removeAttribute("hidden");
  }

  /** A corner moves with the finger from where it is, so that touching it does not shift it. */
  function handle(n) {
    let grip = null;
    const release = () => {
      grip = null;
      magnifier.setAttribute("hidden", "");
    };
    return h("button.handle", {
      type: "button",
      "aria-label": CORNERS[n],
      onpointerdown: (event) => {
        event.target.setPointerCapture(event.pointerId);
        event.target.focus({ preventScroll: true });
        grip = { from: crates.corners[n], x: event.clientX, y: event.clientY, scale: width / photo.getBoundingClientRect().width };
        magnify(n);
      },
      onpointermove: ({ clientX, clientY }) => grip && move(n, grip.from[0] + (clientX - grip.x) * grip.scale, grip.from[1] + (clientY - grip.y) * grip.scale),
      onlostpointercapture: release,
      onblur: release,
      onkeydown: (event) => {
        if (!ARROWS[event.key]) return;
        event.preventDefault();
        move(n, ...crates.corners[n].map((at, axis) => at + ARROWS[event.key][axis] * (event.shiftKey ? 10 : 1)));
      },
    });
  }

  function count(key, title, fewer, more) {
    const shown = h("output", {}, crates[key]);
    const change = (by) => {
      shown.textContent = crates[key] = Math.min(Math.max(crates[key] + by, FEWEST_CRATES), state.about.max_crates);
      changed();
    };
    return h(".card.count", {}, h("span.hint", {}, title), stepper(shown, fewer, more, change));
  }

  draw();
  async function confirm() {
    if (!(await sendGrid(crates))) return;
    const leftovers = !state.draft.colors.length && state.draft.empty.advice.find(({ kind }) => kind === "not_empty");
    if (leftovers) askIfEmpty(leftovers, () => go(nextStep()));
    else go(nextStep());
  }
  const title = placed ? tr("Do the lines fit?") : tr("Where are the crates?");
  const text = placed
    ? tr("They should lie on top of the walls. If not, drag each ring to an outer corner of the crates.")
    : tr("I could not find them. Drag each ring to an outer corner of the crates.");
  return {
    content: [
      lesson(guide().scenes.grid, title, text),
      advice(empty.advice).map((line) => remark(...line)),
      editor,
      h(".counts", {}, count("rows", tr("Rows"), tr("Fewer rows"), tr("More rows")), count("cols", tr("Columns"), tr("Fewer columns"), tr("More columns"))),
      bar(button("undo", tr("Retake"), () => go("empty"), ".minor"), button("yes", tr("They fit"), confirm, ".go")),
    ],
  };
}
