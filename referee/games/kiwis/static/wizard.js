// Flying Kiwis in the wizard: what each step asks for, in words and as a picture.

import { tr } from "../common/language.js";
import { bird, BLUE, box, catapult, circle, flight, fruit, INK, inked, path, phone, PINK, rect, stand, tick, use, YELLOW } from "../wizard/pictures.js";

export const mascot = "kiwi";
export const piece = "kiwi";
export const words = {
  empty: [tr("Aim at the empty box"), tr("Point the camera straight down, with the whole box in view.")],
  photo: [tr("Photograph the empty box"), tr("From straight above, with the whole box in view.")],
  taken: tr("The box is empty"),
  lay: tr("Lay four kiwis of one colour flat in crates, two each way up."),
  missing: tr("Where is the box?"),
};

const lyingBox = () => [
  inked(path("M39 85h62v8H39Z", "#c88f4c"), path("M47 62h46l8 23H39Z", "#fbeccb")),
  path("M58.5 62 54.5 85M70 62v23M81.5 62l4 23M45.5 67h49M43.5 72.5h53M41.5 78.5h57", "none", { stroke: "#c88f4c", "stroke-width": 2 }),
  inked(path("M47 62h46l8 23H39Z")),
];

export const scenes = {
  empty: () => stand(lyingBox()),
  photo: () => phone(lyingBox()),
  grid: () => [
    box(22, 10, 20, 4),
    rect(25.5, 13.5, 80, 80, 0, "none", { stroke: PINK, "stroke-width": 2.4 }),
    inked([[25.5, 13.5], [105.5, 13.5], [25.5, 93.5], [105.5, 93.5]].map(([x, y]) => circle(x, y, 6, YELLOW))),
    use("hand", 119, 90, 36, INK, -50),
  ],
  colors: () => [
    box(8, 14, 28, 3),
    bird(25.5, 31.5, 11, PINK), fruit(53.5, 59.5, 11, PINK), bird(81.5, 87.5, 11, PINK),
    flight("M108 26Q88 18 82 34"), fruit(119, 30, 12, PINK),
    use("hand", 122, 62, 34, INK, -14),
  ],
  check: () => [
    box(52, 26, 24, 3), bird(67.5, 89.5, 9.5, BLUE), fruit(115.5, 65.5, 9.5, YELLOW),
    flight("M14 88Q16 30 48 20"), bird(62, 18, 13, PINK), catapult(), tick(124, 22),
  ],
};
