// The last check, with real calls and the sound test, and saving.

import { request } from "../common/api.js";
import { capital, h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, closeSheet, note, openSheet } from "../common/widgets.js";
import { bar, heading, lesson, link, picker, remark, show, sleep } from "./parts.js";
import { picture } from "./pictures.js";
import { go, guide, hasCamera, isLive, ofDraft, pending, remember, send, sendPhoto, state, stopWatching, watch } from "./state.js";
import { colorList, sourceButton, viewfinder } from "./view.js";

const USUAL_NAME = tr("My table");
// Long enough for the loudspeaker to have failed, if it is going to.
const HELLO_MS = 1200;

const savedNames = () => state.about.games[state.draft.game].saved;
const isTaken = (name) => savedNames().some((saved) => saved.toLowerCase() === name.trim().toLowerCase());

function freeName() {
  let name = USUAL_NAME;
  for (let number = 2; isTaken(name); number += 1) name = `${USUAL_NAME} ${number}`;
  return name;
}

async function warnOfAlike(place) {
  const { alike } = await request("GET", ofDraft("/api/wizard/alike")).catch((error) => (place.replaceChildren(remark("trouble", "warning", error.message)), {}));
  const warning = ([one, other]) =>
    remark("ask", "warning", capital(tr("{color} and {rival} look very alike. Redo them in brighter, whiter light, or play without one of them.", { color: one, rival: other })));
  if (alike) place.replaceChildren(...alike.map(warning));
}

function soundTest() {
  const verdict = h("p.hint", { role: "status" }, tr("I should say hello at the table."));
  async function test() {
    try {
      await request("POST", "/api/voice/test");
      await sleep(HELLO_MS);
      const { mute, voice_problem: problem } = await request("GET", "/api/wizard");
      verdict.textContent = mute ? tr("The voice is switched off in the scoreboard’s menu.") : (problem ?? tr("Heard nothing? Check the loudspeaker’s plug and volume."));
    } catch (error) {
      note(error.message);
    }
  }
  return h(".card.sound", {}, button("sound", tr("Test the sound"), test, ".sunny"), verdict);
}

function askToReplace(name, replace) {
  const choices = [button("undo", tr("Choose another name"), closeSheet, ".tile"), button("yes", tr("Replace"), replace, ".tile.stop")];
  openSheet(tr("Replace {name}?", { name }), h("p", {}, tr("A different calibration is saved under that name, and would be lost.")), h(".row", {}, choices));
}

function whenUsed({ chosen, in_use: inUse }) {
  if (!chosen) return tr("Another calibration is still the chosen one. You can change that in the list.");
  return inUse ? tr("I will use it from now on.") : tr("I was started with another calibration, or told to learn as we play. Start me the usual way to use this one.");
}

function saved(name, answer) {
  stopWatching();
  state.draft = null;
  history.replaceState(null, "", "#");
  const [play, score] = [["/?play", "play", tr("Play")], ["/score", "camera", tr("Score a recording")]];
  const [first, second] = hasCamera() ? [play, score] : [score, play];
  show(
    heading(tr("Calibrate"), button("no", tr("Back to the calibrations"), () => go(""), ".round")),
    h(".card.finale", {}, picture("done"), h("h2", { tabindex: -1 }, tr("{name} is saved!", { name })), h("p", {}, whenUsed(answer))),
    bar(link(...second, ".minor"), link(...first, ".go")),
  );
}

export function check() {
  const [view, list, alike] = [viewfinder(tr("The table, with the calls drawn on")), colorList(), h(".remarks")];
  const called = (calls) => calls.map((text) => ["good", "yes", text]);
  const idle = {
    hand: ["ask", "hand", tr("Hands away, please.")],
    searching: ["ask", "search", guide().words.missing],
    watching: ["busy", "eye", tr("I am watching. Throw one!")],
  };
  function onlook({ picture, state: seen, calls }) {
    view.show(picture);
    view.say(...(seen === "watching" && calls.length ? called([calls.slice(0, 3).join(" ")]) : [idle[seen]]));
  }
  const trouble = (text) => view.say(["trouble", "warning", text]);
  async function onfiles([file]) {
    const reading = await sendPhoto("check", file, null, trouble);
    if (!reading) return;
    view.show(reading.picture);
    view.say(...called([reading.calls.join(" ")]));
  }
  if (isLive()) watch({ step: "check" }, onlook, trouble);

  const replaces = h("small.hint");
  const warn = () => (replaces.textContent = isTaken(name.value) ? tr("This replaces the saved one of that name.") : "");
  const oninput = () => (remember({ name: name.value }), warn());
  const name = h("input", { type: "text", maxlength: 40, autocomplete: "off", value: pending().name ?? state.draft.name ?? freeName(), oninput });
  warn();
  async function save(overwrite) {
    closeSheet();
    if (!(await list.namesAreKept())) return;
    saveButton.disabled = true;
    const onrefusal = (text, status) => (status === 409 ? askToReplace(name.value, () => save(true)) : note(text));
    const answer = await send("POST", "/api/calibrations", { name: name.value, overwrite }, onrefusal);
    saveButton.disabled = false;
    if (answer) saved(name.value, answer);
  }
  const saveButton = button("yes", tr("Save"), () => save(false), ".go");
  const saving = bar(h("label.card.naming", {}, tr("Save it as"), name, replaces), !isLive() && picker("plus", tr("Try a photo"), onfiles, ".sunny"), saveButton);
  saving.classList.add("with-name");
  const text = isLive() ? tr("Throw a few pieces, and see whether I call them right.") : tr("Photograph a few thrown pieces, and see whether I call them right.");
  return {
    content: [
      lesson(guide().scenes.check, tr("Try it out"), text),
      alike,
      view.element,
      soundTest(),
      list.element,
      sourceButton(),
      h(".under-name"),
      saving,
    ],
    ondraft() {
      list.update();
      warnOfAlike(alike);
    },
  };
}
