// What the wizard's pictures are drawn with. Each is 140 by 110, and borrows the scoreboard's figures.

import { nodes, times } from "../common/dom.js";

export const INK = "#3a2a22";
export const [PINK, BLUE, YELLOW, GREEN] = ["#f56fa1", "#3fa9f0", "#ffd23e", "#6fce62"];

export function s(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...nodes(children));
  return element;
}

export const inked = (...parts) => s("g", { stroke: INK, "stroke-width": 1.8, "stroke-linejoin": "round", "stroke-linecap": "round" }, parts);
export const path = (d, fill = "none", more = {}) => s("path", { d, fill, ...more });
export const rect = (x, y, width, height, rx, fill, more = {}) => s("rect", { x, y, width, height, rx, fill, ...more });
export const circle = (cx, cy, r, fill, more = {}) => s("circle", { cx, cy, r, fill, ...more });
export const use = (name, x, y, size, color, turn = 0) =>
  s("use", { href: `/static/common/art.svg#${name}`, x: x - size / 2, y: y - size / 2, width: size, height: size, color, transform: `rotate(${turn} ${x} ${y})` });
export const flight = (d) => path(d, "none", { stroke: INK, "stroke-width": 1.8, "stroke-dasharray": "0.5 5", "stroke-linecap": "round" });
export const sparkle = (x, y, size) => use("star", x, y, size, "#ffb800", 14);
export const tick = (x, y) => [inked(circle(x, y, 11, "#1e8040")), path(`M${x - 5} ${y}l4 4 6-8`, "none", { stroke: "#fff", "stroke-width": 3, "stroke-linecap": "round", "stroke-linejoin": "round" })];

export const bird = (x, y, r, color) => [inked(circle(x, y, r, color)), circle(x, y, r * 0.76, "#fff", { opacity: 0.6 }), use("kiwi", x, y, r * 1.35, color)];
export const fruit = (x, y, r, color) => [
  inked(circle(x, y, r, color)),
  circle(x, y, r * 0.62, "#9bd650"),
  circle(x, y, r * 0.22, "#fffbe0"),
  times(8, (n) => circle(x + Math.cos(n * 0.785) * r * 0.4, y + Math.sin(n * 0.785) * r * 0.4, r * 0.06, INK)),
];

/** The box from above, with its top left at x, y. */
export function box(x, y, crate, count) {
  const floor = (n) => rect(x + 5 + (n % count) * crate, y + 5 + Math.floor(n / count) * crate, crate - 3, crate - 3, 3, "#fbeccb", { stroke: "#a9743c", "stroke-width": 1 });
  return [inked(rect(x, y, crate * count + 7, crate * count + 7, 6, "#dfa968")), times(count * count, floor)];
}

/** A table in a camera's view. */
const table = (onTable) => [
  inked(path("M14 72h112l10 27H4Z", "#bfe89a"), rect(4, 99, 132, 6, 2, "#8fc96c")),
  path("M66 30 26 94h88L74 30Z", YELLOW, { opacity: 0.38 }),
  onTable,
];

export const phone = (onTable) => [
  table(onTable),
  use("hand", 105, 21, 36, INK, -80),
  inked(path("M50 8h40l7 17H43Z", "#56616d"), rect(43, 25, 54, 5, 2.5, "#3d4650"), path("M53 11.5h34l4.5 10h-43Z", "#d9f3ff", { "stroke-width": 0 })),
  sparkle(30, 18, 13),
];

export const stand = (onTable) => [
  table(onTable),
  path("M19 78V20q0-7 7-7h30", "none", { stroke: INK, "stroke-width": 6, "stroke-linecap": "round" }),
  path("M19 78V20q0-7 7-7h30", "none", { stroke: "#c9d3dc", "stroke-width": 2.6, "stroke-linecap": "round" }),
  inked(rect(12, 77, 15, 5, 2.5, "#c9d3dc"), rect(62, 21, 16, 10, 3, "#56616d"), rect(53, 4, 34, 19, 6, BLUE), circle(79, 11, 2.4, YELLOW, { "stroke-width": 1.2 })),
  path("M59 10h9", "none", { stroke: "#fff", "stroke-width": 2.4, "stroke-linecap": "round", opacity: 0.7 }),
];

const SCENES = {
  done: () => [
    use("kiwi", 42, 68, 72, "#b07a4c"), use("wing", 42, 68, 72), use("rabbit", 104, 66, 70, BLUE), use("crown", 52, 24, 26, INK, 8),
    sparkle(12, 24, 14), sparkle(80, 14, 11), sparkle(132, 18, 9),
  ],
  score: () => [
    inked(rect(38, 4, 58, 102, 10, "#56616d"), rect(43, 13, 48, 84, 4, "#d9f3ff")),
    box(45.5, 22, 18, 2), bird(58, 34.5, 6.5, PINK), fruit(76, 52.5, 6.5, GREEN),
    inked(circle(67, 82, 9, "#f2557a")), path("M64 77.5v9l8-4.5Z", "#fff"),
    use("crown", 116, 36, 34, INK, 12), sparkle(20, 30, 16), sparkle(116, 76, 12), sparkle(24, 78, 9),
  ],
};

export function catapult() {
  return inked(path("M18 103l7-11 7 11Z", "#f2557a"), path("M7 86l35 13-1.5 4-35-13Z", "#dfa968"));
}

/** `scene` is one of those, or one of a game's `scenes`. */
export const picture = (scene) => s("svg", { class: "scene", viewBox: "0 0 140 110", "aria-hidden": "true" }, (SCENES[scene] ?? scene)());
