"""The small picture that every frame is watched in."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import cv2
import numpy as np

from referee.imaging.arrays import Mask, Points

Window: TypeAlias = tuple[slice, slice]
EVERYWHERE: Window = slice(None), slice(None)
NEIGHBOURS = np.ones((3, 3), np.uint8)

# Pixels across a piece: enough to see it stir, and few enough to afford on every frame.
PIECE_PIXELS = 9


@dataclass(frozen=True)
class Scale:
    factor: int
    """How many of a frame's pixels go across one of the thumbnail's."""
    piece: float
    """The width of a piece, in the thumbnail's pixels."""

    @classmethod
    def for_pieces(cls, width: float, pixels: float = PIECE_PIXELS) -> "Scale":
        factor = 2 ** max(0, round(math.log2(width / pixels)))
        return cls(factor, width / factor)

    @cached_property
    def piece_area(self) -> float:
        return math.pi * self.piece**2 / 4

    def to_thumbnail(self, points: Points) -> Points:
        small: Points = (np.asarray(points) + 0.5) / self.factor - 0.5
        return small

    def to_frame(self, points: Points) -> Points:
        large: Points = (np.asarray(points) + 0.5) * self.factor - 0.5
        return large

    def mask(self, outline: Points, shape: tuple[int, ...]) -> Mask:
        """The thumbnail's pixels inside an outline that is given in the frame's."""
        corners = np.round(self.to_thumbnail(outline) * 8).astype(np.int32)
        return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [corners], (1,), shift=3).view(bool)

    def grown(self, mask: Mask, pieces: float) -> Mask:
        """Wider by this many widths of a piece on every side, or narrower if that is negative."""
        side = 2 * max(1, round(abs(pieces) * self.piece)) + 1
        change = cv2.dilate if pieces > 0 else cv2.erode
        return change(mask.view(np.uint8), np.ones((side, side), np.uint8)).view(bool)


def window_around(mask: Mask, margin: int) -> Window | None:
    """The rectangle that holds a mask with a margin, unless it is empty."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    rows, columns = (slice(max(0, start - margin), start + size + margin) for start, size in ((y, height), (x, width)))
    return (rows, columns) if width else None


def patches(mask: Mask, least_area: float, touching: Mask | None = None) -> Mask:
    """The connected parts of a mask that are large enough, and that reach into a region."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    wanted = np.bincount(labels[mask], minlength=count) >= max(1, least_area)
    if touching is not None:
        wanted &= np.bincount(labels[touching & mask], minlength=count) > 0
    return wanted.take(np.asarray(labels, np.intp)) if wanted.any() else np.zeros_like(mask)
