"""Finds a grid of crates in a picture, without markers."""

import cv2
import numpy as np

from calibration.arrays import Image, Points
from calibration.grid import Grid
from calibration.gridfinder.growth import candidates
from calibration.gridfinder.lattice import upright
from calibration.gridfinder.picture import Picture
from calibration.gridfinder.tops import settle

MOST_CRATES = 8


def find_grid(image: Image, shape: tuple[int, int] | None = None) -> Grid | None:
    """The grid in the picture, if there is one; with `shape`, only one of that many rows and columns."""
    picture = Picture(image)
    most = max(shape) if shape else MOST_CRATES
    found = [c for c in candidates(picture, most) if c.ends and max(c.grid.rows, c.grid.cols) <= most]
    if not found:
        return None
    grid = max(found, key=lambda candidate: candidate.merit).grid
    for reach in (0.12, 0.05):
        grid = settle(picture, grid, reach=reach, steps=96, lens=True)
    grid = upright(picture.in_photo(grid))
    return grid if shape in (None, (grid.rows, grid.cols)) else None


def count_crates(image: Image, corners: Points) -> tuple[int, int] | None:
    """The rows and columns between these outer corners."""
    square = np.array([[100, 100], [500, 100], [500, 500], [100, 500]], np.float32)
    straighten = cv2.getPerspectiveTransform(np.asarray(corners, np.float32), square)
    grid = find_grid(cv2.warpPerspective(image, straighten, (600, 600)))
    return (grid.rows, grid.cols) if grid else None
