// The picture of what to do at each step. Each is 140 by 110, and borrows the scoreboard's figures.

import { nodes, times } from "../common/dom.js";

const INK = "#3a2a22";
const [PINK, BLUE, YELLOW, GREEN] = ["#f56fa1", "#3fa9f0", "#ffd23e", "#6fce62"];

export function s(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...nodes(children));
  return element;
}

const inked = (...parts) => s("g", { stroke: INK, "stroke-width": 1.8, "stroke-linejoin": "round", "stroke-linecap": "round" }, parts);
const path = (d, fill = "none", more = {}) => s("path", { d, fill, ...more });
const rect = (x, y, width, height, rx, fill, more = {}) => s("rect", { x, y, width, height, rx, fill, ...more });
const circle = (cx, cy, r, fill, more = {}) => s("circle", { cx, cy, r, fill, ...more });
const use = (name, x, y, size, color, turn = 0) =>
  s("use", { href: `/static/common/art.svg#${name}`, x: x - size / 2, y: y - size / 2, width: size, height: size, color, transform: `rotate(${turn} ${x} ${y})` });
const flight = (d) => path(d, "none", { stroke: INK, "stroke-width": 1.8, "stroke-dasharray": "0.5 5", "stroke-linecap": "round" });
const sparkle = (x, y, size) => use("star", x, y, size, "#ffb800", 14);
const tick = (x, y) => [inked(circle(x, y, 11, "#1e8040")), path(`M${x - 5} ${y}l4 4 6-8`, "none", { stroke: "#fff", "stroke-width": 3, "stroke-linecap": "round", "stroke-linejoin": "round" })];

const bird = (x, y, r, color) => [inked(circle(x, y, r, color)), circle(x, y, r * 0.76, "#fff", { opacity: 0.6 }), use("kiwi", x, y, r * 1.35, color)];
const fruit = (x, y, r, color) => [
  inked(circle(x, y, r, color)),
  circle(x, y, r * 0.62, "#9bd650"),
  circle(x, y, r * 0.22, "#fffbe0"),
  times(8, (n) => circle(x + Math.cos(n * 0.785) * r * 0.4, y + Math.sin(n * 0.785) * r * 0.4, r * 0.06, INK)),
];

/** The box from above, with its top left at x, y. */
function box(x, y, crate, count) {
  const floor = (n) => rect(x + 5 + (n % count) * crate, y + 5 + Math.floor(n / count) * crate, crate - 3, crate - 3, 3, "#fbeccb", { stroke: "#a9743c", "stroke-width": 1 });
  return [inked(rect(x, y, crate * count + 7, crate * count + 7, 6, "#dfa968")), times(count * count, floor)];
}

const lawn = () => inked(rect(10, 22, 120, 80, 12, "#bfe89a"));

/** A table in a camera's view. */
const table = (onTable) => [
  inked(path("M14 72h112l10 27H4Z", "#bfe89a"), rect(4, 99, 132, 6, 2, "#8fc96c")),
  path("M66 30 26 94h88L74 30Z", YELLOW, { opacity: 0.38 }),
  onTable,
];

const phone = (onTable) => [
  table(onTable),
  use("hand", 105, 21, 36, INK, -80),
  inked(path("M50 8h40l7 17H43Z", "#56616d"), rect(43, 25, 54, 5, 2.5, "#3d4650"), path("M53 11.5h34l4.5 10h-43Z", "#d9f3ff", { "stroke-width": 0 })),
  sparkle(30, 18, 13),
];

const stand = (onTable) => [
  table(onTable),
  path("M19 78V20q0-7 7-7h30", "none", { stroke: INK, "stroke-width": 6, "stroke-linecap": "round" }),
  path("M19 78V20q0-7 7-7h30", "none", { stroke: "#c9d3dc", "stroke-width": 2.6, "stroke-linecap": "round" }),
  inked(rect(12, 77, 15, 5, 2.5, "#c9d3dc"), rect(62, 21, 16, 10, 3, "#56616d"), rect(53, 4, 34, 19, 6, BLUE), circle(79, 11, 2.4, YELLOW, { "stroke-width": 1.2 })),
  path("M59 10h9", "none", { stroke: "#fff", "stroke-width": 2.4, "stroke-linecap": "round", opacity: 0.7 }),
];

const lyingBox = () => [
  inked(path("M39 85h62v8H39Z", "#c88f4c"), path("M47 62h46l8 23H39Z", "#fbeccb")),
  path("M58.5 62 54.5 85M70 62v23M81.5 62l4 23M45.5 67h49M43.5 72.5h53M41.5 78.5h57", "none", { stroke: "#c88f4c", "stroke-width": 2 }),
  inked(path("M47 62h46l8 23H39Z")),
];

const wipedClean = () => [sparkle(58, 84, 11), sparkle(84, 80, 8), sparkle(74, 91, 6)];

const SCENES = {
  "kiwis-empty": () => stand(lyingBox()),
  "kiwis-photo": () => phone(lyingBox()),
  "splash-empty": () => stand(wipedClean()),
  "splash-photo": () => phone(wipedClean()),
  "kiwis-grid": () => [
    box(22, 10, 20, 4),
    rect(25.5, 13.5, 80, 80, 0, "none", { stroke: PINK, "stroke-width": 2.4 }),
    inked([[25.5, 13.5], [105.5, 13.5], [25.5, 93.5], [105.5, 93.5]].map(([x, y]) => circle(x, y, 6, YELLOW))),
    use("hand", 119, 90, 36, INK, -50),
  ],
  "kiwis-colors": () => [
    box(8, 14, 28, 3),
    bird(25.5, 31.5, 11, PINK), fruit(53.5, 59.5, 11, PINK), bird(81.5, 87.5, 11, PINK),
    flight("M108 26Q88 18 82 34"), fruit(119, 30, 12, PINK),
    use("hand", 122, 62, 34, INK, -14),
  ],
  "splash-colors": () => [
    lawn(), use("balloon", 34, 52, 30, BLUE, -20), use("balloon", 62, 80, 30, BLUE, 25), use("balloon", 78, 44, 30, BLUE, 8),
    use("balloon", 118, 20, 28, BLUE, 20), use("hand", 119, 52, 34, INK, -14),
  ],
  "splash-rabbits": () => [
    inked(rect(6, 4, 128, 102, 14, "#bfe89a")),
    [[51, 26], [89, 26], [30, 54], [70, 54], [110, 54], [51, 84], [89, 84]].map(([x, y], n) => use("rabbit", x, y, 31, [BLUE, PINK, YELLOW][n % 3])),
  ],
  "kiwis-check": () => [
    box(52, 26, 24, 3), bird(67.5, 89.5, 9.5, BLUE), fruit(115.5, 65.5, 9.5, YELLOW),
    flight("M14 88Q16 30 48 20"), bird(62, 18, 13, PINK), catapult(), tick(124, 22),
  ],
  "splash-check": () => [
    inked(rect(48, 40, 88, 64, 12, "#bfe89a")), use("splash", 92, 66, 56, BLUE), use("rabbit", 78, 74, 36, PINK), use("rabbit", 110, 76, 36, YELLOW),
    flight("M14 88Q16 30 48 20"), use("balloon", 64, 20, 30, PINK, 70), catapult(), tick(124, 22),
  ],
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

function catapult() {
  return inked(path("M18 103l7-11 7 11Z", "#f2557a"), path("M7 86l35 13-1.5 4-35-13Z", "#dfa968"));
}

export const picture = (name) => s("svg", { class: "scene", viewBox: "0 0 140 110", "aria-hidden": "true" }, SCENES[name]());
