// The calls so far, newest first. Tapping one opens its corrections.

import { h } from "../common/dom.js";

export function calls(scene) {
  const { game, view, live } = scene;
  return [...game.events].reverse().map((event) => {
    const open = live && view.callTypes.includes(event.type) && (() => view.callSheet(scene, event));
    const attributes = { type: "button", "data-call": event.id, onclick: open, disabled: !open };
    return h("li", {}, h("button.call", attributes, view.callPicture(scene, event), h("span", {}, event.text)));
  });
}
