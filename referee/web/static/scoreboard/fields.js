// Form fields that both games' set-ups use.

import { h } from "../common/dom.js";
import { tr } from "../common/language.js";

export const nameField = (label, value, placeholder) =>
  h("input", { type: "text", maxlength: 40, autocomplete: "off", "aria-label": label, value, placeholder });

export const countField = (label, value) =>
  h("input", { type: "number", min: 1, max: 200, required: true, inputmode: "numeric", "aria-label": label, value });

export const startsField = (who, checked) => h("input", { type: "radio", name: "first", checked, "aria-label": tr("{player} starts", { player: who }) });
