"""Passes over the frames between throws, on the strength of a glance."""

import cv2

from calibration.arrays import Image
from referee.sources.frame import Frame

# However alike the frames look, one is read this often: a balloon can be too near the table's colour for a glance.
LONGEST_SECONDS = 0.25
# A glance averages four of every so many pixels, and two differ if any part does by this many levels.
STEP, LEVELS = 4, 14


class Lull:
    def __init__(self) -> None:
        self._began: tuple[float, Image] | None = None

    def begin(self, frame: Frame) -> None:
        """Nothing was happening in this frame."""
        self._began = frame.time, _glance(frame)

    def goes_on(self, frame: Frame) -> bool:
        if self._began and not frame.still and 0 <= frame.time - self._began[0] < LONGEST_SECONDS:
            now, then = _glance(frame), self._began[1]
            if now.shape == then.shape and cv2.norm(now, then, cv2.NORM_INF) < LEVELS:
                return True
        self._began = None
        return False


def _glance(frame: Frame) -> Image:
    return cv2.resize(frame.sparse(STEP), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
