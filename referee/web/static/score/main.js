// Score a recording: choose the game, send photos or a video, wait, and see the verdict.

import { VIEWS } from "../scoreboard/scene.js";
import { request } from "../common/api.js";
import { art } from "../common/art.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, note } from "../common/widgets.js";
import { bar, checkSize, heading, lesson, link, PHOTOS, picker, remark, show, sleep, upload } from "../wizard/parts.js";
import { picture } from "../wizard/pictures.js";
import { verdict } from "./verdict.js";

const POLL_MS = 300;
// Wi-Fi that drops out for a moment does not lose the work.
const MOST_FAILED_POLLS = 30;
const RETRY_MS = [300, 1000, 3000];

const top = () => heading(tr("Score a recording"), link("/?play", "no", tr("Back to the scoreboard"), ".round"));
let offer;

function form(name, last, problem) {
  const about = offer.games[name];
  const canLearn = offer.can_learn.includes(name);
  const calibrated = about.available && !about.learning;
  const learning = !calibrated || Boolean(last?.learn);
  const { fields, read } = VIEWS[name].setupForm(learning ? { ...about, swatches: {}, learning } : about, last?.setup);
  const games = Object.entries(offer.games).map(([other, { title }]) =>
    button(art(VIEWS[other].mascot), title, () => other === name || form(other), ".tile.game-choice", { "aria-pressed": String(other === name) }),
  );
  /** Colours that are still to be learned cannot be chosen, so the calibrated players are kept for a way back. */
  function choices(learn) {
    const now = read();
    const { players, names, kiwis, first } = learning ? { ...now, ...last?.setup } : now;
    return { learn, setup: { ...now, players, names, kiwis, first } };
  }
  const onfiles = (files) => {
    const setup = { game: name, ...read() };
    const count = setup.players.length;
    if ((count || !canLearn) && (count < about.fewest || count > about.most)) return note(tr("Choose {fewest} to {most} players.", about));
    const chosen = choices(learning);
    score({ setup, learn: learning }, files, (problem) => form(name, chosen, problem));
  };
  const learn = h("input", { type: "checkbox", checked: learning, onchange: () => form(name, choices(learn.checked)) });
  const possible = calibrated || canLearn;
  const filming = tr("Prop the phone up to film the game from above, or take a photo before the first throw and after each one.");
  const how = learning && canLearn ? [filming, tr("Start with the box empty, so that I can learn the kiwis.")].join(" ") : filming;
  show(
    top(),
    problem && remark("trouble", "warning", problem),
    lesson("score", tr("Who won?"), how),
    h(".row", {}, games),
    possible
      ? h(".card.setup", {}, h(".fields", {}, fields, calibrated && canLearn && h("label", {}, learn, tr("Another box: learn it afresh"))))
      : remark("ask", "warning", tr("{game} needs a calibration first. A few photos will do.", { game: about.title })),
    possible && h("p.hint.limits", {}, tr("One video of up to {max_upload_mb} MB, or up to {max_photos} photos in the order of their names.", offer)),
    bar(possible ? picker("plus", tr("Choose photos or a video"), onfiles, ".go", { accept: `${PHOTOS},video/*,.mkv,.h264,.mjpeg`, multiple: true }) : link(`/calibrate#${name}`, "search", tr("Calibrate"), ".go")),
  );
}

function waitingRoom(oncancel) {
  const [title, meter] = [h("h2", { tabindex: -1 }), h("progress", { "aria-label": tr("Progress") })];
  show(top(), h(".card.finale", {}, picture("score"), title, meter), bar(button("no", tr("Cancel"), oncancel)));
  return (text, done, all) => {
    title.textContent = text;
    if (all) Object.assign(meter, { max: all, value: done });
    else meter.removeAttribute("value");
  };
}

function checkLimits(files) {
  if (files.length > offer.max_photos) throw new Error(tr("That is {count} files; choose {most} at most.", { count: files.length, most: offer.max_photos }));
  for (const file of files) checkSize(file, offer.max_upload_mb);
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total > offer.max_total_mb * 2 ** 20) throw new Error(tr("Those are over {max_total_mb} MB together; choose fewer or smaller photos.", offer));
  return total;
}

/** Tries again after a fault of the network or the referee, though not after a refusal of the file itself. */
async function withRetries(send) {
  for (const delay of RETRY_MS) {
    try {
      return await send();
    } catch (error) {
      if (error.status >= 400 && error.status < 500 && ![408, 429].includes(error.status)) throw error;
      await sleep(delay);
    }
  }
  return send();
}

async function score(asked, files, back) {
  const tell = waitingRoom(cancel);
  let path;
  try {
    const total = checkLimits(files);
    files.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    tell(tr("Sending…"), 0, total);
    const { id } = await request("POST", "/api/recordings", { ...asked, files: files.map((file) => file.name) });
    path = `/api/recordings/${id}`;
    history.replaceState(null, "", `#${id}`);
    const failures = [];
    let sent = 0;
    for (const [position, file] of files.entries()) {
      const send = () => upload(`/api/uploads/recordings/${id}`, file, { position }, (bytes) => tell(tr("Sending…"), sent + bytes, total));
      // The referee makes a doubt of one photo that is lost. If it cannot be reached at all, there is no use going on.
      await withRetries(send).catch((error) => (failures.push(error), request("GET", path)));
      sent += file.size;
    }
    if (failures.length === files.length) throw failures[0];
    await withRetries(() => request("POST", `${path}/score`));
    await follow(id, tell);
  } catch (error) {
    if (path) request("DELETE", path).catch(() => {});
    history.replaceState(null, "", location.pathname);
    back(error.message);
  }
}

async function cancel() {
  await request("DELETE", `/api/recordings/${encodeURIComponent(location.hash.slice(1))}`).catch(() => {});
  location.replace(location.pathname);
}

async function follow(id, tell) {
  for (let failed = 0; ; await sleep(POLL_MS)) {
    const scoring = await request("GET", `/api/recordings/${id}`).catch((error) => {
      if ((failed += 1) > MOST_FAILED_POLLS) throw error;
    });
    if (!scoring) continue;
    failed = 0;
    if (scoring.state !== "scoring" && !scoring.rounds.length) throw new Error(scoring.problem ?? tr("The upload was interrupted; choose the files again."));
    if (scoring.state === "done") return verdict(scoring, top);
    tell(tr("Watching the game…"), scoring.frames, scoring.length);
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
