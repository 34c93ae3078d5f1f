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


def turn_between(before: Image, now: Image) -> int:
    """The quarter turns, as `np.rot90` counts them, that take one thumbnail to the next. It may be of another size."""
    was, is_now = _pattern(before), _pattern(now)
    misses = [1 - float(np.vdot(np.rot90(was, quarters), is_now)) for quarters in range(4)]
    best = int(np.argmin(misses))
    return best if misses[best] < min(1 - ALIKE, misses[0] / NEARER) else 0


def turned_pixels(before: Image, now: Image, quarters: int) -> Floats:
    """The homography from one picture to the same one, turned and perhaps of another size."""
    old, new = (_corners(image) for image in (before, now))
    return cv2.getPerspectiveTransform(old, np.roll(new, quarters, axis=0))


def _corners(image: Image) -> Floats:
    height, width = image.shape[:2]
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32) - 0.5


def _pattern(thumbnail: Image) -> Floats:
    small = cv2.resize(cv2.blur(thumbnail, (3, 3)), (SIDE, SIDE)).astype(np.float32)
    small -= small.mean(axis=(0, 1))
    pattern: Floats = small / (np.linalg.norm(small) + 1e-6)
    return pattern
