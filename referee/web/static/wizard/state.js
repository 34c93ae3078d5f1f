// What the page knows, and the queue through which it changes the draft.

import * as GUIDES from "../wizards.js";
import { request } from "../common/api.js";
import { note } from "../common/widgets.js";
import { checkSize, sleep, upload } from "./parts.js";

const LOOK_MS = 200;
const RETRY_MS = 1500;

export const state = { about: null, draft: null, ondraft: () => {} };

/** What this tab has chosen for its draft and not yet sent: `photos`, `name` and `crates`. It outlasts a reload. */
export const pending = () => JSON.parse(sessionStorage.getItem(`draft ${state.draft.id}`)) ?? {};
export const remember = (choices) => sessionStorage.setItem(`draft ${state.draft.id}`, JSON.stringify({ ...pending(), ...choices }));

/** Makes this the draft that the tab works on. */
export function openDraft(draft) {
  state.draft = draft;
  if (draft) sessionStorage.setItem("draft", draft.id);
}

/** Another phone may have a draft open too, so every request names this tab's own. */
export const ofDraft = (path, id = state.draft?.id) => (id ? `${path}${path.includes("?") ? "&" : "?"}draft=${id}` : path);

export const hasCamera = () => state.about.camera !== "unavailable";
export const isLive = () => hasCamera() && !(pending().photos ?? state.draft.from_photos);
export const guide = () => GUIDES[state.draft.game];
export const needs = () => state.about.games[state.draft.game].needs;
export const photoOf = (step, { photo, id = 0 }) => ofDraft(`/api/wizard/photos/${step}?color=${id}&v=${photo}`);

export function go(step) {
  if (location.hash.slice(1) === step) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = step;
}

/** The first step that is still to do, or the last check. */
export function nextStep() {
  const { empty, grid, colors, rabbits } = state.draft;
  if (!empty) return "empty";
  if (grid && !grid.placed) return "grid";
  if (!colors.length) return "colors";
  return needs().rabbits && !rabbits ? "rabbits" : "check";
}

export async function refresh() {
  state.about = await request("GET", ofDraft("/api/wizard", sessionStorage.getItem("draft")));
  openDraft(state.about.draft);
}

/** Answers can overtake one another, so an older draft, or one that the tab has left, is ignored. */
function keep(answer) {
  if (answer?.draft && answer.draft.id === state.draft?.id && answer.draft.revision > state.draft.revision) {
    state.draft = answer.draft;
    state.ondraft();
  }
  return answer;
}

let queue = Promise.resolve();
let waiting = 0;

/** Does one job after another, with the page marked busy. Resolves to the answer, or to null if it was refused. */
export function work(job, onrefusal = note) {
  const busy = (change) => document.body.classList.toggle("busy", (waiting += change) > 0);
  const refused = (error) => (onrefusal(error.message, error.status), null);
  busy(1);
  queue = queue.then(job).then((answer) => keep(answer) ?? {}, refused).finally(() => busy(-1));
  return queue;
}

export function send(method, path, body, onrefusal) {
  const address = ofDraft(path);
  return work(() => request(method, address, body), onrefusal);
}

export function sendPhoto(step, file, color, onrefusal) {
  const query = { draft: state.draft.id, ...(color && { color }) };
  const job = () => {
    checkSize(file, state.about.max_upload_mb);
    return upload(`/api/uploads/wizard/${step}`, file, query);
  };
  return work(job, onrefusal);
}

let watching = null;

/** Looks through the camera until `stopWatching`. The next look is asked for only when the last has come. */
export async function watch(place, onlook, ontrouble) {
  const mine = (watching = Symbol());
  while (watching === mine) {
    await queue;
    try {
      const look = !document.hidden && watching === mine && keep(await request("POST", ofDraft("/api/wizard/look"), place));
      if (look && watching === mine) onlook(look);
      await sleep(LOOK_MS);
    } catch (error) {
      if (watching === mine) ontrouble(error.message);
      await sleep(RETRY_MS);
    }
  }
}

/** A phone may begin to film only after this page was opened. */
export async function awaitCamera(oncamera) {
  for (;;) {
    await sleep(RETRY_MS);
    if (!state.about || hasCamera() || document.hidden) continue;
    const { camera } = await request("GET", "/api/health").catch(() => state.about);
    state.about.camera = camera;
    if (hasCamera()) oncamera();
  }
}

export const stopWatching = () => (watching = null);
