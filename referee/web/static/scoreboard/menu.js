// The other pages, sound, full screen and the guests' QR code.

import { reportButton } from "../evidence/pictures.js";
import { request } from "../common/api.js";
import { icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, closeSheet, group, note, openSheet } from "../common/widgets.js";
import { openGuestList } from "./guest-list.js";
import { canSpeak, isSpeaking, setSpeaking } from "./speech.js";

const post = (path, body) => request("POST", path, body).catch((error) => note(error.message));
const toggle = (label, checked, set) =>
  h("label.line", {}, h("input", { type: "checkbox", checked, onchange: ({ target }) => set(target.checked) }), label);
const link = (href, picture, label) => h("a.button.tile", { href }, icon(picture), h("span.label", {}, label));

async function connectTv(keyed) {
  const address = `${location.host}/tv`;
  if (!keyed) return openSheet(tr("Connect a TV"), h("p", {}, tr("Only this computer is served. Open this on a screen that is plugged into it:")), h("p.pairing", {}, h("a", { href: "/tv" }, address)));
  const answer = await post("/api/tv/code");
  if (!answer) return;
  const steps = [h("p", {}, tr("Open this in the TV’s browser:")), h("p.pairing", {}, address), h("p", {}, tr("Then type this code:")), h("p.pairing.digits", {}, answer.code.replace(/^(...)/, "$1 "))];
  openSheet(tr("Connect a TV"), steps, h("p.hint", {}, tr("It works once, for five minutes. The TV can only watch.")));
}

export async function openMenu({ voice, game, party }) {
  const access = await request("GET", "/api/access").catch(() => ({}));
  const volume = h("input", { type: "range", min: 0, max: 100, step: 10, value: voice.volume, onchange: () => post("/api/voice", { volume: Number(volume.value) }) });
  const fillScreen = () => {
    closeSheet();
    return document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
  };
  openSheet(
    tr("Menu"),
    h(
      ".row.pages",
      {},
      access.role === "owner" && button("people", tr("Guest list"), () => openGuestList(party), ".tile"),
      link("/history", "clock", tr("History")),
      access.role === "owner" && [
        link("/settings", "sliders", tr("Settings")),
        button("tv", tr("Connect a TV"), () => connectTv(access.keyed), ".tile"),
        link("/calibrate", "search", tr("Calibrate")),
        link("/camera", "camera", tr("Use a phone")),
        link("/score", "film", tr("Score a recording")),
      ],
    ),
    group(
      tr("Voice"),
      toggle(tr("Speak at the table"), !voice.mute, (on) => post("/api/voice", { mute: !on })),
      canSpeak && toggle(tr("Speak on this device"), isSpeaking(), setSpeaking),
      h("label.line", {}, tr("Table volume"), volume),
      voice.problem && h("p.hint", {}, voice.problem),
    ),
    h(".row", {}, button("sound", tr("Test the sound"), () => post("/api/voice/test")), document.fullscreenEnabled && button("expand", tr("Full screen"), fillScreen)),
    reportButton(game),
    access.keyed && access.role === "owner" &&
      group(tr("Invite a guest"), h("img.code", { src: `/api/guest-link.svg?party=${party.id}`, alt: tr("QR code of the guest link") }), h("p.hint", {}, tr("Guests can play and correct until the party ends. They see only its games."))),
  );
}
