// The drawings in art.svg, and the paint and mark that stand for each learned colour.

import { h } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const MARKS = ["heart", "star", "triangle", "moon", "flower", "bolt", "diamond", "square", "ring", "cross", "drop", "house"];
const CRAYONS = [[255, 122, 69], [124, 104, 238], [20, 150, 140], [245, 95, 160], [250, 200, 40]];
// A swatch with less between its strongest and weakest channel is white, grey or black, and is left so.
const GREY_CHROMA = 28;

export function art(name, kind = "art") {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", `${kind} is-${name}`);
  svg.setAttribute("viewBox", "0 0 100 100");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `/static/common/art.svg#${name}`);
  return svg;
}

export const icon = (name) => art(name, "icon");

/** A camera sees cardboard duller than children do, so a swatch is brightened, keeping its hue. */
function look(swatch, position, brightest = 255) {
  const [low, high] = [Math.min(...swatch), Math.max(...swatch)];
  const top = 110 + (142 * high) / brightest;
  const bottom = top * (low / high) * 0.85;
  const rgb = high - low < GREY_CHROMA ? swatch : swatch.map((c) => bottom + ((c - low) / (high - low)) * (top - bottom));
  const light = 0.3 * rgb[0] + 0.59 * rgb[1] + 0.11 * rgb[2] > 165;
  const vars = { paint: `rgb(${rgb.map(Math.round)})`, "on-paint": light ? "#3a2a22" : "#fff" };
  return { vars, mark: MARKS[position % MARKS.length] };
}

/** Gives the look of a colour by its name. */
export function palette(swatches) {
  const names = Object.keys(swatches);
  const brightest = Math.max(...Object.values(swatches).flat());
  return (color) => (names.includes(color) ? look(swatches[color], names.indexOf(color), brightest) : look([190, 185, 180], 8));
}

/** The look of a player who has no colour. */
export const crayon = (position) => look(CRAYONS[position % CRAYONS.length], position);

/** A kiwi, balloon or rabbit in a colour, wearing that colour's mark. */
export const figure = (name, { vars, mark }) => h(`span.figure.${name}`, { vars }, art(name), art(mark, "mark"));
