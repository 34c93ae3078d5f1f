"""Where a thumbnail of the table last moved. Cheap enough for every frame."""

from collections.abc import Iterable

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask

# Longer than a bounce, shorter than the gap between two shots at one place.
REST_SECONDS = 0.095
# A change between frames, in natural logarithms of brightness, that noise, mains flicker and a passing shadow stay
# under and the edge of a moving piece does not.
MOVED = 0.11
# The mean of a thumbnail, out of 255, below which there is too little light to tell colours apart.
DARK = 14

# A camera that hunts for focus finds it within this long. After that, a blurred picture is read as it is.
FOCUS_SECONDS = 2.0
# A picture with less than this share of its usual detail is out of focus.
IN_FOCUS = 0.5

LONG_AGO = -1e12

_STEPS = 80
_LOGARITHM = np.round(np.log1p(np.arange(256) / 20) * _STEPS).astype(np.uint8)


def is_dark(thumbnail: Image) -> bool:
    return sum(cv2.mean(thumbnail)[:3]) / 3 < DARK


class Focus:
    def __init__(self) -> None:
        self._blurred_since: float | None = None

    def is_awaited(self, is_blurred: bool, time: float) -> bool:
        """Whether a picture is to be passed over because a sharper one may follow."""
        if not is_blurred:
            self._blurred_since = None
        elif self._blurred_since is None:
            self._blurred_since = time
        return self._blurred_since is not None and time - self._blurred_since < FOCUS_SECONDS


class Motion:
    def __init__(self, shape: tuple[int, int]) -> None:
        self.last_moved: Floats = np.full(shape, LONG_AGO)
        """For each pixel, the time of the last frame in which it differed from the frame before."""
        self._previous: Image | None = None
        self._latest: Image | None = None
        self._marked = np.zeros((*shape, 3), np.uint8)

    def compare(self, thumbnail: Image) -> Mask:
        """The pixels that differ from the last accepted frame by more than the light did as a whole."""
        self._latest = cv2.LUT(thumbnail, _LOGARITHM)
        if self._previous is None:
            return np.zeros(self.last_moved.shape, np.uint8)
        light = np.subtract(cv2.mean(self._previous), cv2.mean(self._latest))
        latest = cv2.add(self._latest, tuple(light)) if np.abs(light).max() > 2 else self._latest
        limit = np.full(3, MOVED * _STEPS)
        return cv2.bitwise_not(cv2.inRange(cv2.absdiff(latest, self._previous), 0 * limit, limit))

    def accept(self, moved: Mask, time: float) -> bool:
        """Makes the thumbnail last compared the one to compare with, and says whether anything moved."""
        self._previous = self._latest
        if not cv2.countNonZero(moved):
            return False
        self.last_moved[moved > 0] = time
        return True

    def mark(self, windows: Iterable[tuple[slice, slice]]) -> None:
        """Remembers how these parts of the last accepted frame look."""
        if self._previous is not None:
            for window in windows:
                self._marked[window] = self._previous[window]

    def is_as_marked(self, window: tuple[slice, slice]) -> bool:
        if self._previous is None:
            return False
        return cv2.norm(self._previous[window], self._marked[window], cv2.NORM_INF) < 0.7 * MOVED * _STEPS
