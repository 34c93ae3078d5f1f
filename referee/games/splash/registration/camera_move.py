"""Works out from the rabbits how the camera has moved."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import cv2
import numpy as np

from referee.games.splash.registration.portraits import FINE
from referee.games.splash.registration.rabbits import RECOGNISED, Rabbit
from referee.imaging.arrays import Floats, Image, Points

# How far a rabbit can be from where the camera's move puts the others, in radii, through the lens's distortion.
AGREEMENT = 0.04
# Two fits of a rabbit that has not moved agree to within this.
UNMOVED_PIXELS = 1.0
# A change of slant leaves a rabbit within this many radii of where a shift, turn and zoom would put it.
SAME_LAYOUT = 0.4


def lie_still(rabbits: Sequence[Rabbit], image: Image) -> bool:
    """Whether two of the rabbits are just where they were, so that the camera cannot have moved."""
    unmoved = 0
    for rabbit in rabbits:
        footprint, likeness = rabbit.portrait.fit(image, rabbit.pictured, FINE)
        unmoved += likeness > RECOGNISED and footprint.distance(rabbit.pictured) < UNMOVED_PIXELS
        if unmoved >= min(2, len(rabbits)):
            return True
    return False


def camera_move(before: Sequence[Rabbit], now: Sequence[Rabbit], image: Image) -> Floats | None:
    """The homography that takes most of the rabbits from where they were to where they are, if there is one."""
    homography = _by_portraits(before, now)
    return _by_portraits(before, _by_layout(before, now, image)) if homography is None else homography


def _by_portraits(before: Sequence[Rabbit], now: Sequence[Rabbit]) -> Floats | None:
    pairs = [(old.pictured, new.pictured) for old in before for new in now if old.portrait is new.portrait]
    if not pairs:
        return None
    starts, ends = (np.concatenate([pair[side].points[::20] for pair in pairs]) for side in (0, 1))
    radius = now[0].footprint.radius
    homography, _ = cv2.findHomography(starts, ends, cv2.RANSAC, AGREEMENT * radius)
    if homography is None:
        return None
    expected = cv2.perspectiveTransform(np.array([[old.pictured.centre for old in before]]), homography)[0]
    agreeing = sum(np.hypot(*(expected - new.pictured.centre).T).min() < 3 * AGREEMENT * radius for new in now)
    return homography if 2 * agreeing > max(len(now), len(before) - 2) else None


def _by_layout(before: Sequence[Rabbit], now: Sequence[Rabbit], image: Image) -> list[Rabbit]:
    """Each earlier rabbit where their layout puts it now. A search mixes up rabbits that are drawn alike."""
    if min(len(before), len(now)) < 3:
        return []
    old, new = (np.array([complex(*one.footprint.centre) for one in rabbits]) for rabbits in (before, now))
    start, end = np.array(list(permutations(new, 2))).T
    first, second = np.array([(index, (index + 1) % len(old)) for index in range(len(old))]).T[..., None]
    factors = (end - start) / (old[second] - old[first])
    shifts = start - factors * old[first]
    misses = np.abs((factors[..., None] * old + shifts[..., None])[..., None] - new).min(axis=-1)
    best = np.minimum(misses, SAME_LAYOUT * now[0].footprint.radius).sum(axis=-1).argmin()

    def moved(points: Points) -> Points:
        places = points @ (1, 1j) * factors.flat[best] + shifts.flat[best]
        return np.column_stack([places.real, places.imag])

    guesses = (replace(one, pictured=one.pictured.carried(moved)) for one in before)
    return [found for guess in guesses if (found := guess.followed(image, ()))]
