// The other pages, sound, full screen and the guests' QR code.

import { reportButton } from "../evidence/pictures.js";
import { request } from "../common/api.js";
import { icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, closeSheet, group, more, note, openSheet } from "../common/widgets.js";
import { connectTv } from "../tv/connect.js";
import { change } from "./corrections.js";
import { openGuestList } from "./guest-list.js";
import { openHowToPlay } from "./how-to-play.js";
import { canSpeak, isSpeaking, setSpeaking } from "./speech.js";

const post = (path, body) => request("POST", path, body).catch((error) => note(error.message));
const toggle = (label, checked, set) =>
  h("label.line", {}, h("input", { type: "checkbox", checked, onchange: ({ target }) => set(target.checked) }), label);
const link = (href, picture, label) => h("a.button.tile", { href }, icon(picture), h("span.label", {}, label));

function askToGiveUp() {
  const choices = [button("undo", tr("Play on"), closeSheet, ".tile"), button("bin", tr("Give up"), change("abandon"), ".tile.stop")];
  openSheet(tr("Give this round up?"), h("p", {}, tr("Nobody wins it.")), h(".row", {}, choices));
}

export async function openMenu(scene) {
  const { voice, game, party, phase } = scene.screen;
  const access = await request("GET", "/api/access").catch(() => ({}));
  const isOwner = access.role === "owner";
  const isUndecided = phase === "over" ? game.unconfirmed : phase !== "waiting";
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
      button("question", tr("How to play"), () => openHowToPlay(scene), ".tile"),
      link("/history", "clock", tr("History")),
      isOwner && button("people", tr("Guest list"), () => openGuestList(party), ".tile"),
      isOwner && link("/calibrate", "search", tr("Calibrate")),
      isUndecided && button("bin", tr("Give up"), askToGiveUp, ".tile"),
    ),
    group(
      tr("Voice"),
      toggle(tr("Speak at the table"), !voice.mute, (on) => post("/api/voice", { mute: !on })),
      canSpeak && toggle(tr("Speak on this device"), isSpeaking(), setSpeaking),
      h("label.line", {}, tr("Table volume"), volume),
      voice.problem && h("p.hint", {}, voice.problem),
    ),
    access.keyed && isOwner &&
      group(tr("Invite a guest"), h("img.code", { src: `/api/guest-link.svg?party=${party.id}`, alt: tr("QR code of the guest link") }), h("p.hint", {}, tr("Guests can play and correct until the party ends. They see only its games."))),
    more(
      h(
        ".row.pages",
        {},
        isOwner && [
          link("/settings", "sliders", tr("Settings")),
          button("tv", tr("Connect a TV"), () => connectTv(access.keyed), ".tile"),
          link("/check", "eye", tr("Check my table")),
          link("/camera", "camera", tr("Use a phone")),
          link("/score", "film", tr("Score a recording")),
        ],
        button("sound", tr("Test the sound"), () => post("/api/voice/test"), ".tile"),
        document.fullscreenEnabled && button("expand", tr("Full screen"), fillScreen, ".tile"),
      ),
      reportButton(game),
    ),
  );
}
