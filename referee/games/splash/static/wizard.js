// Splish Splash Catapult in the wizard: what each step asks for, in words and as a picture.

import { tr } from "../common/language.js";
import { BLUE, catapult, flight, INK, inked, phone, PINK, rect, sparkle, stand, tick, use, YELLOW } from "../wizard/pictures.js";

export const mascot = "rabbit";
export const piece = "balloon";
export const words = {
  empty: [tr("Aim at the bare table"), tr("Point the camera straight down at where the rabbits will lie.")],
  photo: [tr("Photograph the bare table"), tr("From straight above, where the rabbits will lie.")],
  taken: tr("The table is bare"),
  lay: tr("Lay three or four balloons apart, all with the same colour up."),
  missing: tr("Where are the rabbits?"),
};

const lawn = () => inked(rect(10, 22, 120, 80, 12, "#bfe89a"));
const wipedClean = () => [sparkle(58, 84, 11), sparkle(84, 80, 8), sparkle(74, 91, 6)];

export const scenes = {
  empty: () => stand(wipedClean()),
  photo: () => phone(wipedClean()),
  colors: () => [
    lawn(), use("balloon", 34, 52, 30, BLUE, -20), use("balloon", 62, 80, 30, BLUE, 25), use("balloon", 78, 44, 30, BLUE, 8),
    use("balloon", 118, 20, 28, BLUE, 20), use("hand", 119, 52, 34, INK, -14),
  ],
  rabbits: () => [
    inked(rect(6, 4, 128, 102, 14, "#bfe89a")),
    [[51, 26], [89, 26], [30, 54], [70, 54], [110, 54], [51, 84], [89, 84]].map(([x, y], n) => use("rabbit", x, y, 31, [BLUE, PINK, YELLOW][n % 3])),
  ],
  check: () => [
    inked(rect(48, 40, 88, 64, 12, "#bfe89a")), use("splash", 92, 66, 56, BLUE), use("rabbit", 78, 74, 36, PINK), use("rabbit", 110, 76, 36, YELLOW),
    flight("M14 88Q16 30 48 20"), use("balloon", 64, 20, 30, PINK, 70), catapult(), tick(124, 22),
  ],
};
