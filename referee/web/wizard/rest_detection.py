"""Decides when the camera's picture is worth reading: something has changed, all is at rest, and the hands are gone."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image, Mask, Points
from referee.imaging.light import gains_between, tones
from referee.vision.glance.arms import arms_in
from referee.vision.glance.monitor import SHADOW_WIDTH, relit
from referee.vision.glance.noise import Noise
from referee.vision.glance.thumbnail import Scale, patches

RestState: TypeAlias = Literal["moving", "hand", "bare", "same", "new"]

# Pixels: enough to show a piece, and quick to compare.
THUMBNAIL = (192, 144)
# No piece has been measured yet, so its width in the thumbnail is that of a small one.
SCALE = Scale(1, 10)
# In areas of such a piece: the least change that may be one.
LEAST_CHANGE = 0.25
# With no grid to go by, the pieces lie within this middle part of the picture.
MIDDLE = np.array([[0.15, 0.15], [0.85, 0.15], [0.85, 0.85], [0.15, 0.85]])
# A piece of which less than this share has changed is still lying there.
UNTOUCHED = 0.15


def thumbnail(image: Image) -> Image:
    """Of one size, since the photo of the empty table may be another camera's."""
    return cv2.GaussianBlur(cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_AREA), (3, 3), 0.6)


def compared(now: Image, before: Image) -> tuple[Floats, Floats, Mask]:
    """Two thumbnails as tones in the same light, and where they differ by more than noise."""
    picture = tones(now, gains_between(now[::4, ::4].reshape(-1, 3), before[::4, ::4].reshape(-1, 3)))
    expected, noise = relit(tones(before), picture, SHADOW_WIDTH * SCALE.piece), Noise(picture)
    noise.measure(picture, expected)
    return picture, expected, noise.changed(picture, expected)


def differs(now: Image, before: Image, within: Mask | None = None) -> bool:
    *_, changed = compared(now, before)
    return bool(patches(changed if within is None else changed & within, LEAST_CHANGE * SCALE.piece_area).any())


def still_lie(pieces: Sequence[Points], then: Image, now: Image) -> bool:
    """Whether any of the pieces that were outlined in one picture is untouched in another."""
    (*_, changed), size = compared(thumbnail(now), thumbnail(then)), then.shape[1::-1]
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
        if all(self._has_arm(small, before) for before in self._handless):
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

    def _has_arm(self, now: Image, before: Image) -> bool:
        return bool((arms_in(*compared(now, before), self._area, SCALE) & self._area).any())


def inside(outline: Points, size: Sequence[int]) -> Mask:
    """`outline` is in shares of the picture's width and height."""
    mask = np.zeros((size[1], size[0]), np.uint8)
    cv2.fillPoly(mask, [np.round(outline * size).astype(np.int32)], (1,))
    return mask.view(bool)
