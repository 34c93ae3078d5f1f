"""Notices when the whole picture turns, as that of a phone which lies flat does at the slightest tilt."""

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image

# A turned picture correlates at least this well with the one before, whatever has flown or landed meanwhile.
ALIKE = 0.7
# It is this many times nearer to a perfect match than it is as it comes, however symmetrical the table.
NEARER = 3.0
# Pixels along each side of the copies that are compared.
SIDE = 48

_TURNS = cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE


def turn_between(before: Image, now: Image) -> int:
    """The quarter turns, as `np.rot90` counts them, that take one thumbnail to the next. It may be of another size."""
    was, is_now = _pattern(before), _pattern(now)
    turned = (was, *(cv2.rotate(was, turn) for turn in _TURNS))
    misses = [cv2.norm(each, is_now, cv2.NORM_L2SQR) / 2 for each in turned]  # One less their correlation.
    least = min(misses)
    return misses.index(least) if least < min(1 - ALIKE, misses[0] / NEARER) else 0


def turned_pixels(before: Image, now: Image, quarters: int) -> Floats:
    """The homography from one picture to the same one, turned and perhaps of another size."""
    old, new = (_corners(image) for image in (before, now))
    return cv2.getPerspectiveTransform(old, np.roll(new, quarters, axis=0))


def _corners(image: Image) -> Floats:
    height, width = image.shape[:2]
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32) - 0.5


def _pattern(thumbnail: Image) -> Floats:
    small = cv2.resize(cv2.blur(thumbnail, (3, 3)), (SIDE, SIDE)).astype(np.float32)
    return cv2.normalize(cv2.subtract(small, np.array(cv2.mean(small))), small)
