// What the owner's corrections have added to one calibration, newest first.

import { icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button } from "../common/widgets.js";

const STANDINGS = {
  in_use: tr("In use."),
  on_trial: tr("In use, but I will ask about the next one like it, to be sure."),
  contradicted: tr("Not used: the calibration’s samples say otherwise. If you were right, calibrate again in this light."),
  overruled: tr("Not used: a later correction says otherwise."),
  needless: tr("Not needed: the samples show as much."),
  unreadable: tr("Not used: I cannot make the piece out well enough in this picture."),
};

function said({ color, flat }) {
  if (flat === null) return tr("This one is {color}", { color });
  return flat ? tr("This one lies flat") : tr("This one does not lie flat");
}

/** `forget(path)` and `forgetBox` give and are click handlers. */
export function lessonList({ game, lessons, box_confirmed, unsaved }, { most_lessons, keeps_pictures }, forget, forgetBox) {
  const remove = (handler) => button("bin", tr("Forget this"), handler, ".round");
  function row(lesson) {
    const path = `/api/learned/${game}/lessons/${lesson.id}`;
    const words = h("div", {}, h("h3", {}, said(lesson)), h("p.hint", {}, STANDINGS[lesson.standing]));
    return h("li.lesson", { "data-standing": lesson.standing }, h("img", { src: path, alt: "" }), words, remove(forget(path)));
  }
  const box = h("li.lesson", {}, h("span.badge.ok", {}, icon("yes")), h("div", {}, h("h3", {}, tr("This is my box")), h("p.hint", {}, tr("No box is refused."))), remove(forgetBox));
  const how = keeps_pictures
    ? tr("When you correct a colour or a posture, or answer a question about one, I keep that picture, up to {most}. Guests’ corrections teach me nothing.", { most: most_lessons })
    : tr("No pictures of play are kept, so corrections teach me nothing.");
  return [
    unsaved && h("p.remedy", {}, tr("The calibration’s file cannot be written, so this lasts only until a restart.")),
    box_confirmed || lessons.length ? h("ul.rows", {}, box_confirmed && box, lessons.map(row)) : h("p", {}, tr("Nothing yet.")),
    h("p.hint", {}, how),
  ];
}
