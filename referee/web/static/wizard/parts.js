// What the wizard and "Score a recording" are both built from.

import { icon } from "../common/art.js";
import { h, nodes } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button } from "../common/widgets.js";
import { picture } from "./pictures.js";

export const PHOTOS = "image/*,.heic,.heif";

export function show(...content) {
  document.querySelector("main").replaceChildren(...nodes(content));
  scrollTo(0, 0);
  document.querySelector("main h2")?.focus({ preventScroll: true });
}

export const link = (href, drawing, label, kind = "") => h(`a.button${kind}`, { href }, icon(drawing), h("span.label", {}, label));
export const heading = (title, ...tools) => h("header.heading", {}, h("h1", {}, title), tools);
export const lesson = (scene, title, text) => h(".card.lesson", {}, picture(scene), h("", {}, h("h2", { tabindex: -1 }, title), h("p", {}, text)));
export const bar = (...buttons) => h("nav.bar", { "aria-label": tr("What next") }, buttons);

/** `mood` is good, busy, ask or trouble. */
export const remark = (mood, drawing, text) => h(`p.remark.${mood}`, {}, typeof drawing === "string" ? icon(drawing) : drawing, h("span", {}, text));

/** A button that opens the phone's camera or its files. */
export function picker(drawing, label, onfiles, kind = "", { accept = PHOTOS, multiple = false } = {}) {
  const onchange = ({ target }) => {
    const files = [...target.files];
    target.value = "";
    if (files.length) onfiles(files);
  };
  return h(`label.button.picker${kind}`, {}, icon(drawing), h("span.label", {}, label), h("input.unseen", { type: "file", accept, multiple, onchange }));
}

/** Refuses here what the referee would refuse, before a slow network has carried it there. */
export function checkSize(file, mostMb) {
  if (file.size > mostMb * 2 ** 20) throw new Error(tr("{name} is over the limit of {most} MB; use a smaller file, or raise max_upload_mb in the settings.", { name: file.name, most: mostMb }));
}

/** Sends a file as the request's body. `fetch` cannot tell how much has gone. An error's `status` is 0 if no answer came. */
export function upload(path, file, query = {}, onsent = () => {}) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", `${path}?${new URLSearchParams({ name: file.name, ...query })}`);
    sending.responseType = "json";
    sending.upload.onprogress = ({ loaded }) => onsent(loaded);
    const fail = (text) => reject(Object.assign(new Error(text), { status: sending.status }));
    sending.onerror = () => fail(tr("{name} could not be sent; check the Wi-Fi.", { name: file.name }));
    sending.onload = () => (sending.status < 300 ? resolve(sending.response) : fail(sending.response?.detail ?? tr("That did not work; try again.")));
    sending.send(file);
  });
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function stepper(shown, fewer, more, change, { least = false } = {}) {
  return h(".stepper", {}, button(h("b.minus"), fewer, () => change(-1), ".round", { disabled: least }), shown, button("plus", more, () => change(1), ".round"));
}
