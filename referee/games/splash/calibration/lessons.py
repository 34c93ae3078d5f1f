"""Reads the balloon in each of a calibration's lessons, by the samples alone, and adds it to the palette."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.special import logit

from calibration.file import Calibration, Lesson
from referee.games.splash.calibration.appearance import Appearance
from referee.games.splash.detection.balloons import PicturePair
from referee.games.splash.detection.palette import ColorReading, Palette, resaturated, ring_samples
from referee.games.splash.detection.survey import Surveyor
from referee.games.splash.outlines.contrast import BURNT_OUT, DRAWN_DIFFERENCE, difference
from referee.games.splash.outlines.edges import TINY
from referee.games.splash.registration.alignment import size_of
from referee.games.splash.registration.rabbits import light_on, plane_under
from referee.imaging.arrays import Floats, Mask
from referee.vision.glance.noise import smoothed
from referee.vision.lessons import TRIAL_CHANCE, Likeness, Standing, lead_of, weigh_colors
from referee.vision.watcher import Region

# In radii: a balloon whose middle is this near the lesson's mark is its balloon.
SAME_BALLOON = 0.5
# In radii: how far a balloon reaches from its middle, with its knot and its shade.
REACH = 1.5
# The search gives up after this many places that hold no balloon.
TRIES = 4
# In tones: sheen and shade alone put a balloon this far from its samples.
USUAL_DISTANCE = 0.045
_EVEN_LIGHT = np.ones(3)


@dataclass(frozen=True, eq=False)
class _Piece:
    levels: Floats
    """Its `ring_samples`, in the calibration's light."""
    likeness: Likeness


class _TaughtPalette(Palette):
    """The swatches, and how far apart the colours are, remain those of the samples."""

    def __init__(self, appearance: Appearance, pieces: Sequence[_Piece], standings: Mapping[str, Standing]) -> None:
        super().__init__(appearance.examples)
        self._lessons, self._standings = [piece.likeness.lesson for piece in pieces], standings
        self._taught = Palette({piece.likeness.lesson.id: [piece.levels] for piece in pieces})

    def read(self, seen: Floats, light: Floats, visible: Mask | None = None) -> ColorReading:
        plain = super().read(seen, light, visible)
        taught = list(zip(self._taught.distances(seen, light, visible).tolist(), self._lessons, strict=True))
        ranked = [(plain.distance, plain.color), *((distance, lesson.color) for distance, lesson in taught)]
        ranked += [(plain.runner_up_distance, plain.runner_up)] if plain.runner_up else []
        distance, color = min(ranked)
        further, rival = min((each for each in ranked if each[1] != color), default=(np.inf, None))
        reading = color, distance, rival, further, plain.strangeness * distance / max(plain.distance, TINY)
        if distance == plain.distance:
            return ColorReading(*reading)
        lesson = min(taught, key=lambda each: each[0])[1]
        taught_reading = ColorReading(*reading, is_taught=True)
        is_on_trial = self._standings[lesson.id] == Standing.ON_TRIAL
        return replace(taught_reading, most_log_odds=float(logit(TRIAL_CHANCE))) if is_on_trial else taught_reading


class BalloonLessons:
    def __init__(self, surveyor: Surveyor, appearance: Appearance) -> None:
        """It changes the palette of this `surveyor`, which the table's watchers share."""
        self._rabbits, self._finder, self._appearance = surveyor.rabbits, surveyor.balloons, appearance
        self._untaught = copy(surveyor.balloons)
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
        palette = _TaughtPalette(self._appearance, in_use, standings) if in_use else self._untaught.palette
        self._finder.palette, self.standings = palette, standings

    def _piece_of(self, lesson: Lesson) -> _Piece | None:
        image = smoothed(lesson.photo.decode())
        if lesson.flat is not None or not (rabbits := self._rabbits.find(image)):
            return None
        light, saturation = light_on(rabbits, image)
        plane, mark = plane_under(rabbits, self._rabbits.plane.resized(image)), np.multiply(lesson.at, size_of(image))
        radius = self._untaught.shape_at(plane, mark).radius
        # The photo is blurred outside the play area, so the balloon is found against its own place painted over.
        place = cv2.circle(np.zeros(image.shape[:2], np.uint8), mark.astype(int).tolist(), round(REACH * radius), 1, -1)
        before = cv2.inpaint(image, place, 3, cv2.INPAINT_TELEA)
        unlike, region = difference(before, image) / DRAWN_DIFFERENCE, Region.around(mark[None], 2 * REACH * radius)
        balloons = self._untaught.find(PicturePair(before, image, unlike, light, saturation, plane, region), TRIES)
        balloon = min(balloons, key=lambda one: math.dist(one.footprint.centre, mark), default=None)
        if balloon is None or math.dist(balloon.footprint.centre, mark) > SAME_BALLOON * radius:
            return None
        seen, palette = resaturated(ring_samples(image, balloon.footprint), saturation), self._untaught.palette
        distances = dict(zip(palette.colors, palette.distances(seen, light).tolist(), strict=True))
        likest = np.median(self._appearance.examples[min(distances, key=distances.__getitem__)], axis=0)
        between = float(palette.distances(likest, _EVEN_LIGHT)[palette.colors.index(lesson.color)])
        lead = lead_of(min(distances.values()), distances[lesson.color], between)
        levels = np.where(seen > BURNT_OUT, 255, np.minimum(seen / light, 255)).astype(np.float32)
        return _Piece(levels, Likeness(lesson, distances, lead, USUAL_DISTANCE))
