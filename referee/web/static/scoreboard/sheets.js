// A sheet about part of the game, which follows that part while it is open.

import { h, nodes, redraw } from "../common/dom.js";
import { closeSheet, holdTaps, openSheet } from "../common/widgets.js";

let follow = null;

/** `factsOf(scene)` is what the sheet shows, or nothing once that has gone. `build(scene)` gives a title and content. */
export function openFollowing(scene, factsOf, build) {
  const content = h(".fields");
  const draw = (now) => {
    const [title, ...parts] = build(now);
    document.getElementById("sheet-title").textContent = title;
    holdTaps();
    return nodes(parts);
  };
  openSheet("", content);
  follow = (now) => {
    if (!content.closest("dialog[open]")) return;
    const facts = now.live === scene.live && factsOf(now);
    if (facts) redraw(content, facts, () => draw(now));
    else closeSheet();
  };
  follow(scene);
}

export const followSheet = (scene) => follow?.(scene);
