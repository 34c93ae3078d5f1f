// The other pages, sound, full screen and the guests' QR code.

import { reportButton } from "../evidence/pictures.js";
import { request } from "../common/api.js";
import { icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { button, closeSheet, group, note, openSheet } from "../common/widgets.js";
import { canSpeak, isSpeaking, setSpeaking } from "./speech.js";

const post = (path, body) => request("POST", path, body).catch((error) => note(error.message));
const toggle = (label, checked, set) =>
  h("label.line", {}, h("input", { type: "checkbox", checked, onchange: ({ target }) => set(target.checked) }), label);
const link = (href, picture, label) => h("a.button.tile", { href }, icon(picture), h("span.label", {}, label));

export async function openMenu({ voice, game }) {
  const access = await request("GET", "/api/access").catch(() => ({}));
  const volume = h("input", { type: "range", min: 0, max: 100, step: 10, value: voice.volume, onchange: () => post("/api/voice", { volume: Number(volume.value) }) });
  const fillScreen = () => {
    closeSheet();
    return document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
  };
  openSheet(
    "Menu",
    h(".row", {}, link("/history", "clock", "History"), access.role === "owner" && [link("/calibrate", "search", "Calibrate"), link("/camera", "camera", "Use a phone"), link("/score", "film", "Score a recording")]),
    group(
      "Voice",
      toggle("Speak at the table", !voice.mute, (on) => post("/api/voice", { mute: !on })),
      canSpeak && toggle("Speak on this device", isSpeaking(), setSpeaking),
      h("label.line", {}, "Table volume", volume),
      voice.problem && h("p.hint", {}, voice.problem),
    ),
    h(".row", {}, button("sound", "Test the sound", () => post("/api/voice/test")), document.fullscreenEnabled && button("expand", "Full screen", fillScreen)),
    reportButton(game),
    access.keyed && access.role === "owner" &&
      group("Invite a guest", h("img.code", { src: "/api/guest-link.svg", alt: "QR code of the guest link" }), h("p.hint", {}, "Guests can play and correct, but not calibrate or delete.")),
  );
}
