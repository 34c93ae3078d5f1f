// Puts sentences into the table's language, with the same catalogue and the same blanks as the referee itself.

import catalogue from "../catalogue.js";
import { capital } from "./dom.js";

export const LANGUAGE = catalogue.code;

const [sentences, colors] = [catalogue.sentences, catalogue.colors].map((entries) => new Map(Object.entries(entries)));

export const tr = (sentence, words) => filled(sentences.get(sentence)?.[0] ?? sentence, words);

export function trCount(one, several, count, words) {
  return filled(sentences.get(one)?.[catalogue.pluralOf(count)] ?? (count === 1 ? one : several), { count, ...words });
}

export const colorName = (color) => inflected(color, "");
export const colorTitle = (color) => capital(colorName(color));

/** A name that the players typed is inflected if it ends with a known colour, as "hellblau" does. */
function inflected(color, form) {
  if (form === "title") return colorTitle(color);
  const typed = color.toLowerCase();
  if (colors.has(typed)) return colors.get(typed)[form] ?? colors.get(typed)[""];
  const forms = form && [...colors.values()].find((known) => known[form] && typed.endsWith(known[""]));
  return forms ? typed.slice(0, -forms[""].length) + forms[form] : color;
}

function filled(sentence, words = {}) {
  return sentence.replace(/\{(\w+)(?::([^}]*))?\}/g, (_, name, form = "") => {
    if (/color$|^rival$/.test(name)) return inflected(words[name], form);
    return form === ".1f" ? words[name].toLocaleString(LANGUAGE, { minimumFractionDigits: 1, maximumFractionDigits: 1 }) : words[name];
  });
}
