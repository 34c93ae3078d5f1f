// Over HTTPS this page is the table's camera. Over plain HTTP it shows the way there.

import { follow } from "../common/api.js";
import { icon } from "../common/art.js";
import { h, nodes, redraw } from "../common/dom.js";
import { button } from "../common/widgets.js";
import { canSpeak, setSpeaking, speak } from "../scoreboard/speech.js";
import { Filming } from "./filming.js";
import { askForPose, hold } from "./holding.js";
import { invitation } from "./invitation.js";
import { drawOutlines } from "./outlines.js";
import { Refusal, Uplink } from "./uplink.js";
import { WORDS } from "./words.js";

const CHECK_MS = 500;
// The rate is the mean over this many checks.
const CHECKS_COUNTED = 6;
// With fewer, a piece can land and be covered between two pictures.
const LEAST_FPS = 12;

const video = h("video", { playsinline: true, "aria-label": WORDS.viewAlt });
const overlay = h("canvas");
const view = h("figure.card.view", { hidden: true }, video, overlay);
const [status, controls, details] = [h("p.card.state", { role: "status" }), h(".row"), h("p.hint")];
video.muted = true;

let table = null;
/** While the camera runs: its uplink, filming, wake lock and rate. */
let run = null;
/** Why it does not. */
let halted = { text: WORDS.prop };

function state() {
  if (!run) return [halted.trouble ? "trouble" : "", halted.text];
  if (run.uplink.offline) return ["trouble", WORDS.offline];
  if (run.filming.isSilent) return ["trouble", WORDS.interrupted];
  if (!run.uplink.delivered || table?.camera !== "running") return ["", WORDS.opening];
  if (run.fps !== null && run.fps < LEAST_FPS) return ["trouble", WORDS.slow];
  if (table.trouble) return ["trouble", table.trouble];
  return [table.status === "watching" ? "good" : "", WORDS[table.status] ?? WORDS.connected];
}

function draw() {
  const [mood, text] = state();
  status.dataset.mood = mood;
  redraw(status, text, () => text);
  view.hidden = !run;
  details.textContent = run ? [run.fps && `${WORDS.rate(run.fps)}.`, run.awake?.released === false ? WORDS.staysAwake : WORDS.maySleep].filter(Boolean).join(" ") : "";
  redraw(controls, [Boolean(run), halted.taken, run?.filming.lenses.length], buttons);
}

function buttons() {
  if (!run) return button("camera", halted.taken ? WORDS.takeOver : WORDS.start, () => start(Boolean(halted.taken)), ".go.wide");
  // If no lens opens, the page says that the camera was interrupted, and tries again.
  const nextLens = () => run.filming.nextLens().catch(() => {});
  return [run.filming.lenses.length > 1 && button("next", WORDS.otherLens, nextLens, ".wide"), button("no", WORDS.stop, () => stop({ text: WORDS.prop }), ".wide")];
}

function whyNot(error) {
  if (error instanceof Refusal) return error.status === 409 ? { text: WORDS.taken, taken: true } : { text: error.message, trouble: true };
  const text = error.name === "NotAllowedError" ? WORDS.denied : error instanceof TypeError ? WORDS.offline : WORDS.noCamera;
  return { text, trouble: true };
}

async function start(takeOver) {
  if (!video.requestVideoFrameCallback) return stop({ text: WORDS.tooOld, trouble: true });
  const uplink = new Uplink();
  const fail = (error) => run === mine && stop(whyNot(error));
  const filming = new Filming(video, (taken) => {
    hold(filming.track, uplink.hold);
    if (uplink.isReady) uplink.send(filming.draw(), taken).catch(fail);
  });
  const mine = (run = { uplink, filming, awake: null, fps: null });
  draw();
  // Safari grants these only during a tap.
  keepAwake(mine);
  askForPose();
  try {
    await filming.open(await uplink.join(takeOver));
  } catch (error) {
    return fail(error);
  }
  await supervise(mine);
}

function stop(why) {
  run?.filming.stop();
  run?.uplink.leave();
  run?.awake?.release();
  [run, halted] = [null, why];
  draw();
}

/** A page that is hidden loses its wake lock. */
async function keepAwake(mine) {
  if (document.hidden || mine.awake?.released === false) return;
  mine.awake = await navigator.wakeLock?.request("screen").catch(() => null);
  if (run !== mine) mine.awake?.release();
}

async function supervise(mine) {
  const counts = [];
  let drawing = null;
  while (run === mine) {
    counts.push([performance.now(), mine.uplink.delivered]);
    if (counts.length > CHECKS_COUNTED) {
      const [since, before] = counts.shift();
      mine.fps = Math.round((1000 * (mine.uplink.delivered - before)) / (performance.now() - since));
    }
    mine.filming.revive();
    keepAwake(mine);
    drawing = drawing ?? drawOutlines(overlay, mine.filming).finally(() => (drawing = null));
    draw();
    await new Promise((resolve) => setTimeout(resolve, CHECK_MS));
  }
}

function beTheCamera() {
  follow(
    (screen) => {
      speak(screen, table);
      table = screen;
      draw();
    },
    () => (table = null),
    () => Boolean(run),
  );
  addEventListener("pagehide", () => stop({ text: WORDS.prop }));
  draw();
  const speaking = h("label", {}, h("input", { type: "checkbox", onchange: ({ target }) => setSpeaking(target.checked) }), WORDS.speak);
  return [h("h1", {}, WORDS.title), view, status, controls, h(".card.options", {}, canSpeak && speaking, details)];
}

function invite() {
  const connected = h("p.card.state", { role: "status", "data-mood": "good", hidden: true }, WORDS.connected);
  follow((screen) => (connected.hidden = screen.camera !== "running"), () => {});
  return [h("h1", {}, WORDS.inviteTitle), connected, h(".card.options", {}, invitation()), h("a.button", { href: "/" }, icon("back"), WORDS.scoreboard)];
}

document.querySelector("main").append(...nodes(location.protocol === "https:" ? beTheCamera() : invite()));
