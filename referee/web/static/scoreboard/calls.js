// The open questions and the calls so far, newest first. Tapping one opens its answers or its corrections.

import { icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { lookCloser } from "./doubts.js";

export function calls(scene) {
  const { game, view, live } = scene;
  const question = (doubt) => h("li", {}, h("button.call.open", { type: "button", onclick: () => lookCloser(scene, doubt) }, h("span.figure.plain", {}, icon("question")), h("span", {}, doubt.message)));
  const made = [...game.events].reverse().map((event) => {
    const open = live && view.callTypes.includes(event.type) && (() => view.callSheet(scene, event));
    const attributes = { type: "button", "data-call": event.id, onclick: open, disabled: !open };
    return h("li", {}, h("button.call", attributes, view.callPicture(scene, event), h("span", {}, event.text)));
  });
  return [[...game.doubts].reverse().map(question), made];
}
