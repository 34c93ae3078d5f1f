"""Reads the balloon in each of a calibration's lessons, by the samples alone, and adds it to the palette."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.file import Calibration, Lesson
from calibration.splash.contrast import BURNT_OUT
from calibration.splash.look import RINGS, Look, ring_samples
from calibration.splash.outline import uncovered
from referee.vision.core.noise import smoothed
from referee.vision.lessons import Likeness, Standing, lead_of, usual_distance, weigh_colors
from referee.vision.splash.palette import ColorReading, Palette, resaturated
from referee.vision.splash.rabbits import light_on
from referee.vision.splash.survey import Surveyor

# In radii: a balloon whose middle is this near the lesson's mark is its balloon.
SAME_BALLOON = 0.5
# The share of a balloon that must be in sight, since whatever lies on it would be learned too.
WELL_SEEN = 0.95
# In tones: sheen and shade alone put a balloon this far from its samples.
LEAST_DISTANCE = 0.045
_EVEN_LIGHT = np.ones(3)


@dataclass(frozen=True)
class TaughtReading(ColorReading):
    """Of a balloon that is more like a lesson than like any sample."""

    on_trial: bool


@dataclass(frozen=True, eq=False)
class _Piece:
    levels: Floats
    """Its `ring_samples`, in the calibration's light."""
    likeness: Likeness


class _TaughtPalette(Palette):
    """The swatches, and how far apart the colours are, remain those of the samples."""

    def __init__(self, look: Look, pieces: Sequence[_Piece], standings: Mapping[str, Standing]) -> None:
        super().__init__(look.examples)
        self._lessons, self._standings = [piece.likeness.lesson for piece in pieces], standings
        self._taught = Palette({piece.likeness.lesson.id: [piece.levels] for piece in pieces})

    def read(self, seen: Floats, light: Floats, visible: Mask | None = None) -> ColorReading:
        plain = super().read(seen, light, visible)
        taught = list(zip(self._taught.distances(seen, light, visible).tolist(), self._lessons, strict=True))
        ranked = [(plain.distance, plain.color), *((distance, lesson.color) for distance, lesson in taught)]
        ranked += [(plain.runner_up_distance, plain.runner_up)] if plain.runner_up else []
        distance, color = min(ranked)
        further, rival = min((each for each in ranked if each[1] != color), default=(np.inf, None))
        reading = color, distance, rival, further, plain.strangeness * distance / max(plain.distance, 1e-6)
        if distance == plain.distance:
            return ColorReading(*reading)
        lesson = min(taught, key=lambda each: each[0])[1]
        return TaughtReading(*reading, self._standings[lesson.id] == Standing.ON_TRIAL)


class BalloonLessons:
    def __init__(self, surveyor: Surveyor, look: Look) -> None:
        """It changes the palette of this `surveyor`, which the table's watchers share."""
        self._finder, self._look = surveyor.balloons, look
        self._untaught = copy(surveyor)
        self._untaught.balloons = copy(surveyor.balloons)
        self._read: dict[Lesson, _Piece | None] = {}
        self.standings: Mapping[str, Standing] = {}

    def learn(self, calibration: Calibration) -> None:
        known = self._read
        self._read = {one: known[one] if one in known else self._piece_of(one) for one in calibration.lessons}
        pieces = {lesson: piece for lesson, piece in self._read.items() if piece}

        def apart(one: Lesson, other: Lesson) -> float:
            return Palette({one.id: [pieces[one].levels]}).read(pieces[other].levels, _EVEN_LIGHT).distance

        standings = {lesson.id: Standing.UNREADABLE for lesson in calibration.lessons}
        standings |= weigh_colors([piece.likeness for piece in pieces.values()], apart)
        in_use = [piece for lesson, piece in pieces.items() if standings[lesson.id].counts]
        palette = _TaughtPalette(self._look, in_use, standings) if in_use else self._untaught.balloons.palette
        self._finder.palette, self.standings = palette, standings

    def _piece_of(self, lesson: Lesson) -> _Piece | None:
        image, surveyor = smoothed(lesson.photo.decode()), self._untaught
        if lesson.flat is not None or not (rabbits := surveyor.rabbits.find(image)):
            return None
        rabbits, balloons, _ = surveyor.survey(image, rabbits)
        mark = np.multiply(lesson.at, image.shape[1::-1])
        offsets = {one: np.linalg.norm(one.footprint.centre - mark) / one.footprint.radius for one in balloons}
        balloon = min(offsets, key=offsets.__getitem__, default=None)
        if balloon is None or offsets[balloon] > SAME_BALLOON:
            return None
        over = [one.footprint for one in balloons[: balloons.index(balloon)]]
        if over and uncovered(balloon.footprint.inside(RINGS.reshape(-1, 2)), over).mean() < WELL_SEEN:
            return None
        light, saturation = light_on(rabbits, image)
        seen, palette = resaturated(ring_samples(image, balloon.footprint), saturation), surveyor.balloons.palette
        distances = dict(zip(palette.colors, palette.distances(seen, light).tolist(), strict=True))
        likest = np.median(self._look.examples[min(distances, key=distances.__getitem__)], axis=0)
        between = float(palette.distances(likest, _EVEN_LIGHT)[palette.colors.index(lesson.color)])
        lead = lead_of(min(distances.values()), distances[lesson.color], between)
        usual = usual_distance(balloon.color, [(one.color, one.verdict.distance) for one in balloons], LEAST_DISTANCE)
        levels = np.where(seen > BURNT_OUT, 255, np.minimum(seen / light, 255)).astype(np.float32)
        return _Piece(levels, Likeness(lesson, distances, lead, usual))
