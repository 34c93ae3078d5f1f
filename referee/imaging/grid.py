"""Where the crates are in a picture."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Points


@dataclass(frozen=True, eq=False)
class Grid:
    """A lattice of wall tops, seen through a lens.

    Crate units run from (0, 0) at the top left outer corner to (cols, rows) at the bottom right, along the middle of
    the walls' tops, so the centre of the crate in `row` and `column` is (column + 0.5, row + 0.5).
    """

    rows: int
    cols: int
    homography: Floats
    """From crate units to pixels, before the lens bends them."""
    lens_centre: tuple[float, float] = (0.0, 0.0)
    lens_bend: float = 0.0
    """A point at r pixels from `lens_centre` is seen at r × (1 + lens_bend × r²); barrel distortion is negative."""

    @classmethod
    def from_corners(cls, corners: Points, rows: int, cols: int) -> Self:
        """The grid whose outer corners are these: top left, top right, bottom right, bottom left."""
        outline = np.array([[0, 0], [cols, 0], [cols, rows], [0, rows]], np.float32)
        return cls(rows, cols, cv2.getPerspectiveTransform(outline, np.asarray(corners, np.float32)))

    def to_pixels(self, points: Points) -> Points:
        """Where points in crate units are in the picture."""
        projected = np.asarray(points, float) @ self.homography[:, :2].T + self.homography[:, 2]
        offsets = projected[..., :2] / projected[..., 2:] - self.lens_centre
        bent: Points = offsets * (1 + self.lens_bend * (offsets**2).sum(axis=-1, keepdims=True))
        bent += self.lens_centre
        return bent

    @cached_property
    def corners(self) -> Points:
        return self.to_pixels(np.array([[0, 0], [self.cols, 0], [self.cols, self.rows], [0, self.rows]]))

    @cached_property
    def pitch(self) -> float:
        """The side of an average crate, in pixels."""
        return float(np.sqrt(cv2.contourArea(self.corners.astype(np.float32)) / (self.rows * self.cols)))
