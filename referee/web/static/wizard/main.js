// The wizard. The address's fragment names the step, so reloading and the browser's Back button both work.

import { art, icon } from "../common/art.js";
import { h, redraw } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button } from "../common/widgets.js";
import { check } from "./check.js";
import { grid, keepMovedCorners } from "./grid.js";
import { askToDiscard, begin, home } from "./home.js";
import { heading, remark, show } from "./parts.js";
import { awaitCamera, go, guide, needs, nextStep, refresh, state, stopWatching } from "./state.js";
import { colors, empty, rabbits } from "./steps.js";

const STEPS = {
  empty: { build: empty, label: tr("Camera"), drawing: () => icon("camera") },
  grid: { build: grid, label: tr("Grid"), drawing: () => icon("expand") },
  colors: { build: colors, label: tr("Colours"), drawing: () => art(guide().piece) },
  rabbits: { build: rabbits, label: tr("Rabbits"), drawing: () => art("rabbit") },
  check: { build: check, label: tr("Check"), drawing: () => icon("flag") },
};

const stepNames = () => Object.keys(STEPS).filter((name) => needs()[name] !== false);
const isOpen = (name) => stepNames().includes(name) && stepNames().indexOf(name) <= stepNames().indexOf(nextStep());

function stepButtons(current) {
  return stepNames().map((name) => {
    const attributes = { disabled: !isOpen(name), "aria-current": name === current && "step" };
    return button(STEPS[name].drawing(), STEPS[name].label, () => go(name), ".tile", attributes);
  });
}

const leave = () => askToDiscard(state.draft, tr("Leave without saving?"), tr("Leave"));

async function route() {
  const [name, color] = location.hash.slice(1).split("/");
  stopWatching();
  state.ondraft = () => {};
  if (state.draft && name !== "grid" && !(await keepMovedCorners()) && Object.hasOwn(STEPS, name) && name !== "empty") return location.replace("#grid");
  if (!state.about || !Object.hasOwn(STEPS, name)) await refresh();
  if (Object.hasOwn(state.about.games, name)) {
    history.replaceState(null, "", "#");
    home();
    return begin({ game: name });
  }
  if (!state.draft || !Object.hasOwn(STEPS, name)) return home();
  if (!isOpen(name)) return location.replace(`#${nextStep()}`);
  const steps = h("nav.steps", { "aria-label": tr("Steps") });
  const { content, ondraft } = STEPS[name].build(Number(color) || null);
  state.ondraft = () => {
    redraw(steps, nextStep(), () => stepButtons(name));
    ondraft?.();
  };
  state.ondraft();
  show(heading(state.about.games[state.draft.game].title, button("no", tr("Leave the wizard"), leave, ".round")), steps, content);
}

const routeOrExplain = () => route().catch((error) => show(heading(tr("Calibrate")), remark("trouble", "warning", error.message)));
addEventListener("hashchange", routeOrExplain);
addEventListener("pagehide", () => state.draft && navigator.sendBeacon("/api/wizard/rest"));
routeOrExplain();
// The grid's step does not use the camera, and a corner may be under a finger.
awaitCamera(() => state.draft && location.hash !== "#grid" && routeOrExplain());
