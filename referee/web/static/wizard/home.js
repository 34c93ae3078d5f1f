// The first step, choosing the game, with the calibrations that are kept.

import { request } from "../common/api.js";
import { art, icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { colorName, tr } from "../common/language.js";
import { button, closeSheet, openSheet } from "../common/widgets.js";
import { heading, lesson, link, show } from "./parts.js";
import * as GUIDES from "../wizards.js";
import { picture } from "./pictures.js";
import { go, nextStep, ofDraft, openDraft, send, state, work } from "./state.js";

export async function begin(start) {
  const answer = await work(() => request("POST", "/api/wizard", start));
  if (answer) carryOn(answer.draft);
}

function carryOn(draft) {
  openDraft(draft);
  go(nextStep());
}

export function askToDiscard(draft, title, verb) {
  async function discard() {
    if (!(await work(() => request("DELETE", ofDraft("/api/wizard", draft.id))))) return;
    openDraft(null);
    closeSheet();
    go("");
  }
  const choices = h(".row", {}, button("undo", tr("Keep going"), closeSheet, ".tile"), button("bin", verb, discard, ".tile.stop"));
  openSheet(title, h("p", {}, tr("Your saved calibrations stay as they are.")), choices);
}

async function change(path, body) {
  if (!(await send("POST", path, body))) return;
  closeSheet();
  go("");
}

function askToDelete(game, name) {
  const choices = [button("undo", tr("Keep it"), closeSheet, ".tile"), button("bin", tr("Delete"), () => change("/api/calibrations/delete", { game, name }), ".tile.stop")];
  openSheet(tr("Delete {name}?", { name }), h("p", {}, tr("Games that were played with it stay in the history.")), h(".row", {}, choices));
}

function kept(game, { title, current }, name) {
  const inUse = name === current;
  const choose = () => change("/api/calibrations/choose", { game, name });
  const words = h("span.words", {}, h("bdi", {}, name), h("small.hint", {}, title, inUse && ` · ${tr("chosen")}`));
  return h(
    "li.card.kept",
    {},
    h("button.choose", { type: "button", "aria-pressed": String(inUse), "aria-label": tr("Use {name} for {game}", { name, game: title }), onclick: choose }, h("span.radio", {}, inUse && icon("yes")), words),
    button("undo", tr("Redo a step of {name}", { name }), () => begin({ game, name }), ".round"),
    button("bin", tr("Delete {name}", { name }), () => askToDelete(game, name), ".round"),
  );
}

function offer(drawing, title, text, attributes) {
  const words = h("span.words", {}, h("b", {}, title), h("small.hint", {}, text));
  return h(attributes.href ? "a.card.offer" : "button.card.offer", attributes, drawing, words, icon("play"));
}

function unsaved(draft) {
  const name = draft.name ?? state.about.games[draft.game].title;
  const colors = draft.colors.map((color) => colorName(color.name)).join(", ");
  return h(
    ".unsaved",
    {},
    offer(art(GUIDES[draft.game].mascot), tr("Carry on"), `${tr("{name} is not saved yet.", { name })} ${colors && tr("It has {colors}.", { colors })}`, { onclick: () => carryOn(draft) }),
    button("bin", tr("Discard the unsaved {name}", { name }), () => askToDiscard(draft, tr("Discard it without saving?"), tr("Discard")), ".round"),
  );
}

export function home() {
  const { about } = state;
  const games = Object.entries(about.games);
  const choices = games.map(([game, { title }]) => button(art(GUIDES[game].mascot), title, () => begin({ game }), ".tile.game"));
  const saved = games.flatMap(([game, known]) => known.saved.map((name) => kept(game, known, name)));
  const learning = games.filter(([, { learned }]) => learned);
  const justPlay = learning.map(([, { title }]) => offer(art("hand"), tr("Just play {game}", { game: title }), tr("Start with the box empty. I learn the colours as they land."), { href: "/?play" }));
  show(
    heading(tr("Calibrate"), link("/?play", "no", tr("Back to the scoreboard"), ".round")),
    !saved.length && justPlay,
    lesson(GUIDES[games[0][0]].scenes.empty, tr("Which game?"), tr("Show me your pieces once, in the light that you will play in. It takes two minutes.")),
    h(".row", {}, choices),
    about.drafts.filter((draft) => draft.unsaved || (draft.empty && draft.id === state.draft?.id)).map(unsaved),
    learning.map(([game, { learned }]) => learned.length > 0 && offer(art("star"), tr("Save what I learned"), tr("I met {colors} while you played.", { colors: learned.map(colorName).join(", ") }), { onclick: () => begin({ game, learned: true }) })),
    saved.length > 0 && justPlay,
    offer(picture("score"), tr("Score a recording"), tr("No camera over the table? Use photos or a video."), { href: "/score" }),
    saved.length > 0 && [h("h2.section", {}, tr("Saved calibrations")), h("ul.list", {}, saved)],
  );
}
