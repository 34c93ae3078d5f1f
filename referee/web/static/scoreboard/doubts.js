// A doubt's answers, and a closer look at it.

import { exhibits } from "../evidence/pictures.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button, openSheet } from "../common/widgets.js";
import { answer } from "./corrections.js";

export const answers = (id) => h(".answers", {}, button("yes", tr("Yes"), answer(id, true), ".go"), button("no", tr("No"), answer(id, false), ".stop"));

export const lookCloser = (scene, { id, message }) => openSheet(message, h(".doubted", {}, exhibits(scene, id)), answers(id));
