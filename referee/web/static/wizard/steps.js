// The steps that take a picture: the empty box or table, each colour, and the rabbits.

import { cameraButton } from "../camera/chooser.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button } from "../common/widgets.js";
import { mindingCorners } from "./grid.js";
import { bar, lesson, picker } from "./parts.js";
import { go, guide, isLive, needs, nextStep, photoOf, refresh, remember, send, sendPhoto, state, watch } from "./state.js";
import { advice, colorList, sourceButton, viewfinder } from "./view.js";

const words = () => guide().words;
const trouble = (view) => (text) => view.say(["trouble", "warning", text]);
const take = (step, color) => send("POST", `/api/wizard/photos/${step}${color ? `?color=${color}` : ""}`);

/** What a step that takes its picture by itself says about a look. */
function waitingFor({ state: seen, text }, bare, taken) {
  if (seen === "hand") return ["ask", "hand", tr("Hands away, please.")];
  if (seen === "moving") return ["busy", "clock", tr("Wait a moment…")];
  if (seen === "refused") return ["trouble", "warning", text];
  if (seen === "taken") return taken;
  return text ? ["ask", "eye", text] : ["busy", "eye", bare];
}

async function useCamera() {
  await refresh();
  remember({ photos: false });
  go("empty");
}

export function empty() {
  const view = viewfinder(tr("What the camera sees"));
  const onward = (answer) => answer && go(needs().grid ? "grid" : nextStep());
  const onlook = (look) => {
    view.show(look.picture);
    view.say(...(look.advice.length ? advice(look.advice) : [["good", "yes", tr("That looks good.")]]));
  };
  async function usePhoto(file) {
    const answer = await sendPhoto("empty", file, null, isLive() ? undefined : trouble(view));
    if (answer) remember({ photos: true });
    onward(answer);
  }
  const onfiles = ([file]) => mindingCorners(() => usePhoto(file));
  const ontake = () => mindingCorners(async () => onward(await take("empty")));
  if (isLive()) watch({ step: "empty" }, onlook, trouble(view));
  else if (state.draft.empty) view.show(photoOf("empty", state.draft.empty));
  else view.say(["busy", "bulb", tr("Take every photo from the same place, in the same light. Each may be up to {max_upload_mb} MB.", state.about)]);
  const buttons = isLive()
    ? [picker("plus", tr("Use a photo"), onfiles, ".minor"), button("camera", words().taken, ontake, ".go")]
    : [sourceButton(), picker("plus", tr("Choose a photo"), onfiles, ".go")];
  return { content: [lesson(guide().scenes[isLive() ? "empty" : "photo"], ...(isLive() ? words().empty : words().photo)), view.element, h(".row.more", {}, cameraButton(useCamera)), bar(buttons)] };
}

export function colors(id) {
  const again = state.draft.colors.find((color) => color.id === id);
  const [view, list] = [viewfinder(tr("The pieces")), colorList()];
  const latest = () => (again ? state.draft.colors.find((color) => color.id === id) : state.draft.colors.slice(-1)[0]);
  const got = () => ["good", "yes", tr("Got {color}! Now the next colour.", { color: latest()?.name ?? "" })];
  const done = () => go(nextStep() === "check" ? "check" : "colors");
  const onward = async () => (await list.namesAreKept()) && go(nextStep());
  const next = button("yes", again ? tr("Keep it") : tr("That’s all"), again ? done : onward, ".go");

  async function onfiles(files) {
    const refusals = [];
    for (const file of files) await sendPhoto("colors", file, again?.id, (text) => refusals.push(["trouble", "warning", text]));
    view.say(...refusals);
    if (again && !refusals.length) done();
  }
  function onlook(look) {
    if (again && look.state === "taken") return done();
    view.show(look.picture);
    const another = state.draft.colors.length ? tr("Ready for the next colour.") : tr("Ready for the first colour.");
    view.say(waitingFor(look, again ? tr("Ready for {color}.", { color: again.name }) : another, got()));
  }
  function ondraft() {
    list.update();
    next.disabled = !state.draft.colors.length;
    if (!isLive() && latest()) view.show(photoOf("colors", latest()));
  }
  if (isLive()) watch({ step: "colors", color: again?.id }, onlook, trouble(view));
  else if (!needs().grid && !state.draft.colors.length) view.say(...advice(state.draft.empty.advice));

  const title = again ? tr("Show me {color} again", { color: again.name }) : tr("Show me each colour");
  const how = isLive() ? tr("I take the picture when your hands are gone.") : tr("Take one photo for each colour.");
  const add = isLive()
    ? button("camera", tr("Take it now"), async () => (await take("colors", again?.id)) && again && done(), ".minor")
    : picker("plus", again ? tr("Choose a photo") : tr("Add photos"), onfiles, ".sunny", { multiple: !again });
  const remove = async () => (await send("DELETE", `/api/wizard/colors/${id}`)) && go("colors");
  const more = h(".row.more", {}, again && button("bin", tr("Remove {color}", { color: again.name }), remove, ".minor"), sourceButton());
  return { content: [lesson(guide().scenes.colors, title, `${words().lay} ${how}`), view.element, !again && list.element, more, bar(add, next)], ondraft };
}

export function rabbits() {
  const view = viewfinder(tr("The rabbits"));
  const next = button("yes", tr("That’s all"), () => go("check"), ".go");
  const got = () => ["good", "yes", state.draft.rabbits.seen === null ? tr("Got the rabbits!") : tr("I count {count}. Is that all of them?", { count: state.draft.rabbits.seen })];
  function onlook(look) {
    view.show(look.picture);
    const taken = state.draft.rabbits && (look.state === "taken" || (look.state === "waiting" && !look.text));
    view.say(...(taken ? [got(), ...advice(state.draft.rabbits.advice)] : [waitingFor(look, tr("Ready for the rabbits."))]));
  }
  function ondraft() {
    next.disabled = !state.draft.rabbits;
    if (isLive() || !state.draft.rabbits) return;
    view.show(photoOf("rabbits", state.draft.rabbits));
    view.say(got(), ...advice(state.draft.rabbits.advice));
  }
  if (isLive()) watch({ step: "rabbits" }, onlook, trouble(view));
  const add = isLive()
    ? button("camera", tr("Take it now"), () => take("rabbits"), ".minor")
    : picker("plus", tr("Choose a photo"), ([file]) => sendPhoto("rabbits", file, null, trouble(view)), ".sunny");
  const text = tr("Take the balloons away, and lay out all the rabbits a little apart.");
  return { content: [lesson(guide().scenes.rabbits, tr("Now the rabbits"), text), view.element, sourceButton(), bar(add, next)], ondraft };
}
