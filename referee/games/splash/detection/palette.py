"""Tells the balloons' colours apart, ring by ring, so that it matters neither how one is turned nor what it shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from calibration.self_test import SampleReading
from referee.games.splash.outlines.contrast import BURNT_OUT, floored, sample, tone_steps
from referee.games.splash.outlines.edges import TINY
from referee.games.splash.outlines.footprint import RAYS, Footprint
from referee.imaging.arrays import Floats, Image, Mask

# Where a balloon is sampled: rings that stop short of the blurred rim, each turned a little from the one inside it.
RINGS = np.array([fraction * RAYS[turn::5] for turn, fraction in enumerate((0.25, 0.48, 0.68, 0.84))])
# How much darker or brighter one balloon can be than the table as a whole, as log factors: a shadow, a lamp's fall-off.
BRIGHTNESSES = np.linspace(-0.4, 0.4, 9, dtype=np.float32)
# In tones: what each unit of that counts against a match.
BRIGHTNESS_COST = 0.2
# The sheen of a lamp on glossy card, as white light added in units of the balloon's own. A sample may have had it too.
SHEENS = np.array([-0.3, -0.15, -0.06, 0, 0.08, 0.2, 0.45], np.float32)
# In tones: what each unit of that counts against a match.
SHEEN_COST = 0.1
# Print of two colours can average to a third. Being more or less patterned than the samples counts this much.
PATTERN_COST = 0.7
# In tones: what a channel that is burnt out only in the sample counts against it, since it matches anything bright.
BURNT_COST = 0.03
# A ring's channel that is under this share of its brightest holds only glare and the camera's sharpening of colour.
RING_FLOOR = 0.15
# A balloon is compared with this many examples of each colour.
MOST_EXAMPLES = 3
# In tones: vivid colours vary more than pale ones and lie further apart. Their spacing is allowed for in this range.
SPACING_RANGE = (0.16, 0.5)

_EVENLY = np.full((len(RINGS), 1, RINGS.shape[1]), 1 / RINGS.shape[1], np.float32)


@dataclass(frozen=True)
class ColorReading:
    """The two colours that a balloon is most like, and how far in tone it is from each."""

    color: str
    distance: float
    runner_up: str | None
    runner_up_distance: float
    strangeness: float
    """The distance as a share of the way to the next colour: near 0 for a balloon, near 1 for anything else."""
    most_log_odds: float = 100.0
    """That the colour is right, however near it is."""
    is_taught: bool = False
    """It is more like a lesson than like any sample."""


class Palette:
    def __init__(self, examples: Mapping[str, Sequence[Floats]]) -> None:
        """Takes `ring_samples` of each colour, all in one light."""
        chosen = {color: _spread(list(seen)) for color, seen in examples.items()}
        self.colors = list(chosen)
        self._owners = np.array([index for index, seen in enumerate(chosen.values()) for _ in seen])
        self._examples = np.array([one for seen in chosen.values() for one in seen], np.float32)
        self._burnt = (self._examples > BURNT_OUT).mean(axis=(1, 2)).sum(axis=1)
        self._is_burnt = (self._examples > BURNT_OUT).mean(axis=2) > 0.5
        self._rings = _rings(self._examples, _EVENLY)
        spacings = [
            min((tone_apart(seen, other) for other in chosen.values() if other is not seen), default=np.inf)
            for seen in chosen.values()
        ]
        self._spacings = np.clip(spacings, *SPACING_RANGE)

    def read(self, seen: Floats, light: Floats, visible: Mask | None = None) -> ColorReading:
        """Which colour `ring_samples` show, when `light` is how much brighter each channel is than in the examples."""
        distances = self.distances(seen, light, visible)
        best, *others = np.argsort(distances)
        second, further = (self.colors[others[0]], float(distances[others[0]])) if others else (None, np.inf)
        nearest = float(distances[best])
        return ColorReading(self.colors[best], nearest, second, further, nearest / float(self._spacings[best]))

    def distances(self, seen: Floats, light: Floats, visible: Mask | None = None) -> Floats:
        weights = (np.ones(seen.shape[:2]) if visible is None else visible.reshape(seen.shape[:2]) + TINY).astype("f")
        ring_weights = weights.sum(axis=1) / weights.sum()
        weights = (weights / weights.sum(axis=1, keepdims=True))[:, None]
        # What is burnt out in one picture is compared only up to that level. Elsewhere, too bright is unlike.
        gains = (np.exp(BRIGHTNESSES)[:, None] * light).astype(np.float32)[:, None, None]
        ceiling, levels = 255 / gains, seen / gains
        clipped, observed_pattern = _rings(np.minimum(levels, 255), weights)
        observed = np.where(self._is_burnt, clipped[:, None], (weights @ levels)[:, None, :, 0])
        if (self._examples <= ceiling.min(axis=0)).all():
            expected, expected_pattern = self._rings
        else:
            expected, expected_pattern = _rings(np.minimum(self._examples, ceiling[:, None]), _EVENLY)
        sheens = SHEENS[:, None, None, None, None] * (expected**2).mean(axis=(-2, -1), keepdims=True)
        ceiling = np.where(self._is_burnt, np.minimum(ceiling, 255), ceiling)
        observed = np.minimum(np.sqrt(observed**2 + np.maximum(-sheens, 0)), ceiling)
        expected = np.minimum(np.sqrt(expected**2 + np.maximum(sheens, 0)), ceiling)
        patterns = (PATTERN_COST * (observed_pattern[:, None] - expected_pattern)) ** 2
        steps = tone_steps(floored(observed, RING_FLOOR), floored(expected, RING_FLOOR))
        costs = (steps**2 + patterns) @ ring_weights
        costs += ((SHEEN_COST * SHEENS[:, None]) ** 2 + (BRIGHTNESS_COST * BRIGHTNESSES) ** 2)[..., None]
        as_bright = (np.maximum(seen, seen / light) > BURNT_OUT).mean(axis=(0, 1)).sum()
        costs += BURNT_COST**2 * np.maximum(self._burnt - max(as_bright, self._burnt.min()), 0)
        nearest = np.sqrt(costs.min(axis=(0, 1)))
        return np.array([nearest[self._owners == index].min() for index in range(len(self.colors))])

    def swatch(self, color: str) -> tuple[int, int, int]:
        """Red, green and blue of the ring that differs most between the colours."""
        rings = np.array([self._examples[self._owners == index].mean(axis=(0, 2)) for index in range(len(self.colors))])
        blue, green, red = np.clip(rings[self.colors.index(color), rings.std(axis=0).sum(axis=1).argmax()], 0, 255)
        return round(red), round(green), round(blue)


def read_held_out(examples: Mapping[str, Sequence[Floats]], color: str, example: Floats) -> SampleReading:
    """One of a colour's examples, by all the others."""
    others = [other for other in examples[color] if other is not example] or [example]
    read = Palette({**examples, color: others}).read(example, np.ones(3))
    return SampleReading(color, read.color, read.runner_up, 1 - read.distance / max(read.runner_up_distance, TINY))


def resaturated(levels: Floats, matrix: Floats) -> Floats:
    """What was burnt out stays so."""
    return np.where(levels > BURNT_OUT, levels, np.clip(levels @ matrix.T, 0, 255)).astype(np.float32)


def ring_samples(image: Image, footprint: Footprint) -> Floats:
    return sample(image, footprint.inside(RINGS.reshape(-1, 2))).reshape(*RINGS.shape[:2], 3)


def tone_apart(one: Sequence[Floats], other: Sequence[Floats]) -> float:
    """How unlike two colours' `ring_samples` are, in the same light."""
    first, second = (np.median(np.mean(seen, axis=2), axis=0) for seen in (one, other))
    return float(np.sqrt((tone_steps(first, second) ** 2).mean()))


def _rings(samples: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each ring's average levels, and how far in tone its points typically are from that."""
    means = weights @ samples
    return means[..., 0, :], (weights @ tone_steps(samples, means)[..., None])[..., 0, 0]


def _spread(examples: list[Floats]) -> list[Floats]:
    """A few examples from dark to bright, leaving out the extremes when there are many."""
    examples.sort(key=lambda example: float(example.mean()))
    places = ((np.arange(MOST_EXAMPLES) + 0.5) * len(examples) / MOST_EXAMPLES).astype(int)
    return [examples[place] for place in sorted(set(places))]
