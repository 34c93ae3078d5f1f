// Score a recording: choose the game, send photos or a video, wait, and see the verdict.

import { VIEWS } from "../scoreboard/scene.js";
import { request } from "../common/api.js";
import { art } from "../common/art.js";
import { h } from "../common/dom.js";
import { button, note } from "../common/widgets.js";
import { bar, checkSize, heading, lesson, link, PHOTOS, picker, remark, show, sleep, upload } from "../wizard/parts.js";
import { picture } from "../wizard/pictures.js";
import { verdict } from "./verdict.js";

const POLL_MS = 300;
// Wi-Fi that drops out for a moment does not lose the work.
const MOST_FAILED_POLLS = 30;

const top = () => heading("Score a recording", link("/?play", "no", "Back to the scoreboard", ".round"));
let offer;

function form(name, last, problem) {
  const about = offer.games[name];
  const canLearn = offer.can_learn.includes(name);
  const calibrated = about.available && !about.learning;
  const learning = !calibrated || Boolean(last?.learn);
  const { fields, read } = VIEWS[name].setupForm(learning ? { ...about, swatches: {}, learning } : about, last?.setup);
  const choices = Object.entries(offer.games).map(([other, { title }]) =>
    button(art(VIEWS[other].mascot), title, () => form(other), ".tile.game-choice", { "aria-pressed": String(other === name) }),
  );
  const onfiles = (files) => {
    const setup = { game: name, ...read() };
    const count = setup.players.length;
    if ((count || !canLearn) && (count < about.fewest || count > about.most)) return note(`Choose ${about.fewest} to ${about.most} players.`);
    score({ setup, learn: learning }, files);
  };
  const learn = h("input", { type: "checkbox", checked: learning, onchange: () => form(name, { learn: learn.checked }) });
  const possible = calibrated || canLearn;
  const how = learning && canLearn ? "Start with the box empty, so that I can learn the kiwis as they land." : "Prop the phone up to film the game from above, or take a photo after each throw.";
  show(
    top(),
    problem && remark("trouble", "warning", problem),
    lesson("score", "Who won?", how),
    h(".row", {}, choices),
    possible
      ? h(".card.setup", {}, h(".fields", {}, fields, calibrated && canLearn && h("label", {}, learn, "Another box: learn it afresh")))
      : remark("ask", "warning", `${about.title} needs a calibration first. A few photos will do.`),
    possible && h("p.hint.limits", {}, `One video of up to ${offer.max_upload_mb} MB, or up to ${offer.max_photos} photos in the order of their names.`),
    bar(possible ? picker("plus", "Choose photos or a video", onfiles, ".go", { accept: `${PHOTOS},video/*,.mkv,.h264,.mjpeg`, multiple: true }) : link(`/calibrate#${name}`, "search", "Calibrate", ".go")),
  );
}

function waitingRoom(oncancel) {
  const [title, meter] = [h("h2", { tabindex: -1 }), h("progress", { "aria-label": "Progress" })];
  show(top(), h(".card.finale", {}, picture("score"), title, meter), bar(button("no", "Cancel", oncancel)));
  return (text, done, all) => {
    title.textContent = text;
    if (all) Object.assign(meter, { max: all, value: done });
    else meter.removeAttribute("value");
  };
}

function checkLimits(files) {
  if (files.length > offer.max_photos) throw new Error(`That is ${files.length} files; choose ${offer.max_photos} at most.`);
  for (const file of files) checkSize(file, offer.max_upload_mb);
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total > offer.max_total_mb * 2 ** 20) throw new Error(`Those are over ${offer.max_total_mb} MB together; choose fewer or smaller photos.`);
  return total;
}

async function score(asked, files) {
  const tell = waitingRoom(cancel);
  const skipped = [];
  try {
    const total = checkLimits(files);
    const { id } = await request("POST", "/api/recordings", asked);
    history.replaceState(null, "", `#${id}`);
    let sent = 0;
    for (const file of files.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }))) {
      tell("Sending…", sent, total);
      await upload(`/api/uploads/recordings/${id}`, file, {}, (bytes) => tell("Sending…", sent + bytes, total)).catch((error) => skipped.push(error.message));
      sent += file.size;
    }
    if (skipped.length === files.length) throw new Error(skipped[0]);
    await request("POST", `/api/recordings/${id}/score`);
    await follow(id, tell, skipped);
  } catch (error) {
    history.replaceState(null, "", location.pathname);
    form(asked.setup.game, asked, error.message);
  }
}

async function cancel() {
  await request("DELETE", `/api/recordings/${encodeURIComponent(location.hash.slice(1))}`).catch(() => {});
  location.replace(location.pathname);
}

async function follow(id, tell, skipped = []) {
  for (let failed = 0; ; await sleep(POLL_MS)) {
    const scoring = await request("GET", `/api/recordings/${id}`).catch((error) => {
      if ((failed += 1) > MOST_FAILED_POLLS) throw error;
    });
    if (!scoring) continue;
    failed = 0;
    if (scoring.state !== "scoring" && !scoring.rounds.length) throw new Error(scoring.problem ?? "The upload was interrupted; choose the files again.");
    if (scoring.state === "done") return verdict(scoring, top, skipped);
    tell("Watching the game…", scoring.frames, scoring.length);
  }
}

async function start() {
  offer = await request("GET", "/api/recordings");
  const names = Object.keys(offer.games);
  const usual = names.find((name) => offer.games[name].available && !offer.games[name].learning) ?? names[0];
  const id = encodeURIComponent(location.hash.slice(1));
  if (!id) return form(usual);
  try {
    await request("GET", `/api/recordings/${id}`);
    await follow(id, waitingRoom(cancel));
  } catch (error) {
    form(usual, null, error.message);
  }
}

start().catch((error) => show(top(), remark("trouble", "warning", error.message)));
