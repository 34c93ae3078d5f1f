// A sheet with every camera by name and what it sees.

import { request } from "../common/api.js";
import { icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { button, closeSheet, note, openSheet } from "../common/widgets.js";
import { invitation } from "./invitation.js";
import { WORDS } from "./words.js";

const WAIT_MS = 1000;

const same = (one, other) => one.kind === other?.kind && one.name === other.name;

function tile(camera, inUse, onclick) {
  const name = WORDS.names[camera.kind] ?? camera.name;
  const preview = h("span.preview", {}, h("small.hint", {}, WORDS.looking));
  const explain = (text) => preview.replaceChildren(icon("camera"), h("small.hint", {}, text));
  if (camera.kind === "phone" && !inUse) explain(WORDS.phoneHint);
  else {
    fetch(`/api/cameras/preview?${new URLSearchParams(camera)}`)
      .then(async (response) => {
        if (!response.ok) return explain((await response.json()).detail);
        const src = URL.createObjectURL(await response.blob());
        preview.replaceChildren(h("img", { src, alt: WORDS.previewAlt(name), onload: () => URL.revokeObjectURL(src) }));
      })
      .catch(() => explain(WORDS.offline));
  }
  return h("button.button.camera-tile", { type: "button", "aria-pressed": String(inUse), onclick }, preview, h("bdi", {}, name), inUse && h("small.hint", {}, WORDS.inUse));
}

const isPhoneSending = async () => (await request("GET", "/api/cameras")).in_use?.kind === "phone" && (await request("GET", "/api/health")).camera === "running";

/** Shows the code until a phone sends pictures. The camera in use goes on meanwhile. False if the sheet was closed. */
async function awaitPhone() {
  if (await isPhoneSending()) return true;
  const code = invitation();
  openSheet(WORDS.inviteTitle, code);
  while (code.closest("dialog")?.open) {
    if (await isPhoneSending().catch(() => false)) return true;
    await new Promise((resolve) => setTimeout(resolve, WAIT_MS));
  }
  return false;
}

async function chooseCamera(onchange) {
  const offered = await request("GET", "/api/cameras").catch((error) => note(error.message));
  if (!offered) return;
  if (!offered.cameras.length) return note(WORDS.recording);
  async function choose(camera) {
    if (camera.kind !== "phone") await request("PUT", "/api/cameras/in-use", camera);
    else if (!(await awaitPhone())) return;
    closeSheet();
    onchange();
  }
  const tiles = offered.cameras.map((camera) => tile(camera, same(camera, offered.in_use), () => choose(camera).catch((error) => note(error.message))));
  openSheet(WORDS.chooseTitle, h(".camera-tiles", {}, tiles));
}

/** `onchange` is called once another camera is in use. */
export const cameraButton = (onchange) => button("search", WORDS.choose, () => chooseCamera(onchange), ".minor");
