"""Works out from the rabbits how the camera has moved."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, pairwise, permutations, product

import cv2
import numpy as np
from scipy.spatial.distance import cdist
from skimage.transform import estimate_transform

from referee.games.splash.registration.portraits import FINE
from referee.games.splash.registration.rabbits import RECOGNISED, Rabbit
from referee.imaging.arrays import Floats, Image

# In radii: how far a rabbit can be from where the camera's move puts the others, through the lens's distortion.
AGREEMENT = 0.04
# Two fits of a rabbit that has not moved agree to within this many pixels.
UNMOVED_PIXELS = 1.0
# A change of slant leaves a rabbit within this many radii of where a shift, turn and zoom would put it.
SAME_LAYOUT = 0.4


def lie_still(rabbits: Sequence[Rabbit], image: Image) -> bool:
    """Whether two of the rabbits are just where they were, so that the camera cannot have moved."""
    fits = ((one.pictured, *one.portrait.fit(image, one.pictured, FINE)) for one in rabbits)
    unmoved = (now for then, now, likeness in fits if likeness > RECOGNISED and now.distance(then) < UNMOVED_PIXELS)
    return len(list(islice(unmoved, 2))) == min(2, len(rabbits))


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
    old, new = (np.array([one.footprint.centre for one in rabbits]) for rabbits in (before, now))
    pairings = product(pairwise(old), permutations(new, 2))
    moves = (estimate_transform("similarity", np.array(starts), np.array(ends)) for starts, ends in pairings)
    furthest = SAME_LAYOUT * now[0].footprint.radius
    best = min(moves, key=lambda move: cdist(move(old), new).min(axis=1).clip(max=furthest).sum())
    guesses = (replace(one, pictured=one.pictured.carried(best)) for one in before)
    return [found for guess in guesses if (found := guess.followed(image, ()))]
