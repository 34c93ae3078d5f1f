// What a parent changes. Each choice is sent, and kept, as soon as it is made.

import { request } from "../common/api.js";
import { icon } from "../common/art.js";
import { capital, h, nodes } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, note } from "../common/widgets.js";

// Long enough for the loudspeaker to have failed, if it is going to.
const HELLO_MS = 1500;

const heading = () => h("header.heading", {}, h("a.button.round", { href: "/?play" }, icon("back"), h("span.label", {}, tr("Scoreboard"))), h("h1", {}, tr("Settings")));
const show = (...content) => document.querySelector("main").replaceChildren(heading(), ...nodes(content));
const card = (title, ...content) => h("section.card", {}, h("h2", {}, title), content);

function form(now) {
  const problem = h("p.hint", { role: "status" }, now.problem);
  const send = (method, changes) => request(method, "/api/settings", changes).then(saved, (error) => note(error.message));
  function saved(answer) {
    if (answer.language !== now.language) return location.reload();
    problem.textContent = answer.problem ?? "";
    note(tr("Saved."));
  }
  const line = (label, control) => h("label.setting", {}, h("span", {}, label), control);
  const choice = (name, titleOf) =>
    h("select", { onchange: ({ target }) => send("PATCH", { [name]: target.value }) }, now.choices[name].map((value) => h("option", { value, selected: value === now[name] }, titleOf(value))));
  const number = (name, attributes) =>
    h("input", { ...attributes, value: now[name], onchange: ({ target }) => target.reportValidity() && send("PATCH", { [name]: Number(target.value) }) });
  const seconds = (name) => number(name, { type: "number", min: 1, max: 3600, step: "any", required: true, inputmode: "numeric" });
  const toggle = (checked, changes) => h("input", { type: "checkbox", checked, onchange: ({ target }) => send("PATCH", changes(target.checked)) });
  async function test() {
    await request("POST", "/api/voice/test");
    await new Promise((resolve) => setTimeout(resolve, HELLO_MS));
    problem.textContent = (await request("GET", "/api/settings")).problem ?? tr("Heard nothing? Check the loudspeaker’s plug and volume.");
  }
  const reset = () => request("DELETE", "/api/settings").then(() => location.reload(), (error) => note(error.message));
  show(
    card(tr("Language"), line(tr("Pages and voice"), choice("language", (code) => capital(now.languages[code] ?? code)))),
    card(
      tr("Sound"),
      line(tr("Speak at the table"), toggle(!now.mute, (on) => ({ mute: !on }))),
      line(tr("Plops and fanfares"), toggle(now.effects, (effects) => ({ effects }))),
      line(tr("Volume"), number("volume", { type: "range", min: 0, max: 100, step: 10 })),
      line(tr("Voice"), choice("name", (name) => name || tr("Automatic"))),
      line(tr("Loudspeaker"), choice("device", (device) => device.replace("sysdefault:CARD=", "") || tr("The usual one"))),
      button("sound", tr("Test the sound"), () => test().catch((error) => note(error.message)), ".sunny"),
      problem,
    ),
    card(tr("Waits, in seconds"), line(tr("After the last shot, before I ask"), seconds("quiet_seconds")), line(tr("A question stays on the screen"), seconds("doubt_seconds"))),
    button("undo", tr("Forget these choices"), reset),
  );
}

request("GET", "/api/settings").then(form, (error) => show(h("p.card", {}, error.message)));
