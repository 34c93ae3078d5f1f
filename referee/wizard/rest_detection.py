"""Decides when the camera's picture is worth reading: something has changed, all is at rest, and the hands are gone."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import cv2
import numpy as np

from calibration.arrays import Image, Mask, Points
from calibration.light import gains_between, tones

RestState: TypeAlias = Literal["moving", "hand", "bare", "same", "new"]

THUMBNAIL = (192, 144)
# In tones: more than a camera's noise and a soft shadow, less than the dullest piece differs from a table.
CHANGED = 0.07
# The share of the picture that one small piece covers.
LEAST_CHANGE = 0.0006
# An arm is thicker than this many thumbnail pixels, and the doubled walls of a nudged box are not.
THINNEST_ARM = 7
# The share of the picture that a child's hand and wrist cover.
SMALLEST_ARM = 0.012
# With no grid to go by, the pieces lie within this middle part of the picture.
MIDDLE = np.array([[0.15, 0.15], [0.85, 0.15], [0.85, 0.85], [0.15, 0.85]])
# A piece of which less than this share has changed is still lying there.
UNTOUCHED = 0.15


def thumbnail(image: Image) -> Image:
    return cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_AREA)


def changes(now: Image, before: Image) -> Mask:
    """Where two thumbnails differ by more than the light did as a whole."""
    gains = gains_between(now[::4, ::4].reshape(-1, 3), before[::4, ::4].reshape(-1, 3))
    changed: Mask = np.linalg.norm(tones(now, gains) - tones(before), axis=-1) > CHANGED
    return changed


def differs(now: Image, before: Image, within: Mask | None = None) -> bool:
    changed = changes(now, before)
    return bool((changed if within is None else changed & within).mean() > LEAST_CHANGE)


def still_lie(pieces: Sequence[Points], then: Image, now: Image) -> bool:
    """Whether any of the pieces that were outlined in one picture is untouched in another."""
    changed, size = changes(thumbnail(now), thumbnail(then)), then.shape[1::-1]
    places = (inside(piece / size, THUMBNAIL) for piece in pieces)
    return any(changed[place].sum() < UNTOUCHED * place.sum() for place in places)


class RestDetector:
    """Is shown a few pictures a second, and says "new" once for each new arrangement."""

    def __init__(self, empty: Image, area: Points | None, rest_seconds: float) -> None:
        """`area` outlines where the pieces go, in the pixels of `empty`."""
        self._handless, self._rest_seconds = [thumbnail(empty)], rest_seconds
        self._area = inside(MIDDLE if area is None else area / empty.shape[1::-1], THUMBNAIL)
        self._watched = None if area is None else self._area
        self._resting: tuple[Image, float] | None = None
        self._read: Image | None = None

    def start_from(self, image: Image) -> None:
        """This picture is not wanted, and what has changed in it since the empty one is no hand."""
        self._read = thumbnail(image)
        self._handless.append(self._read)

    def see(self, image: Image, now: float) -> RestState:
        """A person who moves about beside the box does not hold the picture up."""
        small = thumbnail(image)
        if self._resting is None or differs(small, self._resting[0], self._area):
            self._resting = (small, now)
        if all(self._has_arm(changes(small, before)) for before in self._handless):
            self._resting = None
            return "hand"
        if now - self._resting[1] < self._rest_seconds:
            return "moving"
        unread = self._read is None or differs(small, self._read, self._watched)
        if unread:
            self._read = small
        if not differs(small, self._handless[0], self._watched):
            return "bare"
        return "new" if unread else "same"

    def _has_arm(self, changed: Mask) -> bool:
        """An arm of any skin or sleeve is one thick patch that reaches from the picture's edge to the pieces."""
        closed = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3)))
        solid = cv2.morphologyEx(closed, cv2.MORPH_OPEN, np.ones((THINNEST_ARM, THINNEST_ARM)))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(solid)
        at_edge = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        reaching = np.intersect1d(at_edge, labels[self._area])
        return bool((stats[reaching[reaching > 0], cv2.CC_STAT_AREA] > SMALLEST_ARM * labels.size).any())


def inside(outline: Points, size: Sequence[int]) -> Mask:
    """`outline` is in shares of the picture's width and height."""
    mask = np.zeros((size[1], size[0]), np.uint8)
    cv2.fillPoly(mask, [np.round(outline * size).astype(np.int32)], (1,))
    return mask.view(bool)
