"""What has been learned about one table of Splish Splash Catapult, and what `inspect` says of a photo of it."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

from calibration.file import Calibration
from calibration.self_test import SampleReading
from referee.errors import tr_error
from referee.games.splash.calibration.appearance import learn_appearance
from referee.games.splash.calibration.lessons import BalloonLessons
from referee.games.splash.detection.gaps import nearest_gap
from referee.games.splash.detection.palette import read_held_out
from referee.games.splash.detection.survey import Surveyor
from referee.games.splash.outlines.footprint import Footprint
from referee.games.splash.overlay import gap_marks
from referee.games.splash.registration.rabbits import Rabbit
from referee.games.splash.watcher import splash_watcher
from referee.imaging.arrays import Image
from referee.language import listed, tr, tr_count
from referee.rules.words import capital
from referee.vision.glance.noise import smoothed
from referee.vision.watcher import Mark, Reading, Rgb, Watcher


class SplashTable:
    def __init__(self, calibration: Calibration) -> None:
        self._surveyor = Surveyor(appearance := learn_appearance(calibration))
        self._finder, self._palette = self._surveyor.rabbits, self._surveyor.balloons.palette
        self.lessons = BalloonLessons(self._surveyor, appearance)
        self.lessons.learn(calibration)
        self._examples = appearance.examples

    @cached_property
    def sample_readings(self) -> list[SampleReading]:
        return [read_held_out(self._examples, color, one) for color, seen in self._examples.items() for one in seen]

    @cached_property
    def swatches(self) -> Mapping[str, Rgb]:
        return {color: self._palette.swatch(color) for color in self._palette.colors}

    def watcher(self) -> Watcher:
        if not self._finder.portraits:
            raise tr_error("This calibration can only count balloons", "calibrate again with a photo of the rabbits.")
        return splash_watcher(self._surveyor)

    def is_set_up(self, image: Image) -> bool:
        return self._finder.are_enough(self._finder.find(image))

    def inspect(self, image: Image, scale: float = 1.0) -> Reading:
        image = smoothed(image)
        return self._reading(image, self._finder.find(image), scale)

    def inspect_sample(self, image: Image) -> Reading:
        return self._reading(smoothed(image), [], 1.0)

    def _reading(self, image: Image, found: list[Rabbit], scale: float) -> Reading:
        found, balloons, _ = self._surveyor.survey(image, found)
        rabbits = sorted((rabbit.footprint for rabbit in found), key=_reading_order)
        marks, facts, touching = [Mark(rabbit.points) for rabbit in rabbits], [], []
        for balloon in sorted(balloons, key=lambda balloon: _reading_order(balloon.footprint)):
            gap = nearest_gap(balloon, rabbits) if rabbits else None
            touches = gap is not None and gap.touch > 0
            facts.append({"color": balloon.color, **_place(balloon.footprint, scale), "touching": touches})
            marks.append(Mark(balloon.card.points, balloon.color, "hit" if touches else ""))
            marks += gap_marks(gap, touches) if gap else []
            touching += [balloon.color] * touches
        counts = Counter(balloon.color for balloon in balloons)
        tally = listed([tr("{count} {color}", count=counts[one], color=one) for one in self.swatches if counts[one]])
        lines = [tr_count("{count} balloon", "{count} balloons", len(balloons)) + (f": {tally}." if tally else ".")]
        if self._finder.portraits:
            lines.append(tr_count("{count} rabbit.", "{count} rabbits.", len(rabbits)))
        lines += [capital(tr("{color} touches a rabbit.", color=color)) for color in touching]
        return Reading({"balloons": facts, "rabbits": [_place(rabbit, scale) for rabbit in rabbits]}, lines, marks)


def _reading_order(tile: Footprint) -> tuple[float, float]:
    return tile.centre[1], tile.centre[0]


def _place(tile: Footprint, scale: float) -> dict[str, int]:
    return {"x": round(tile.centre[0] * scale), "y": round(tile.centre[1] * scale)}
