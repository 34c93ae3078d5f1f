"""Counting rows and columns between corners that the user gave."""

import cv2
import numpy as np

from calibration.gridfinder.holes import find_holes
from calibration.gridfinder.lattice import upright
from calibration.gridfinder.working_picture import WorkingPicture
from referee.imaging.arrays import Floats, Image, Points
from referee.imaging.grid import Grid

# Pixels: the outline is straightened to a square of this side, which gives each of eight crates 60.
SIDE = 480
# The square is read in this many bands, so that a piece on a wall spoils only a few.
BANDS = 24
# An edge is as strong as this percentile of the bands: it must run along most of the wall.
EDGE_PERCENTILE = 35
# The share of the outline that is kept round it, so that a board of holes is seen to end.
MARGIN = 0.3
# How far inside or outside the true outer walls the corners may be, as a share of the outline...
CORNER_SLIP = 0.05
# ...and at most, in crates.
MOST_SLIP = 0.3
# Crates: a board of holes whose corners are further from those given is something else.
HOLES_SLIP = 0.6
# The least ratio of the outline's sides, which bounds the straightened picture.
NARROWEST = 0.2
# Crates: a wall's edges lie this near its line.
WALL_REACH = 0.12
# The log of the ratio by which edges on the weaker walls must exceed those between walls.
CLEAR = 0.3
# The same log, from which the edges cannot be the rims of round holes.
CERTAIN = 1.0
# A finer division wins while it is this share as clear as the best, since every second wall fits too.
FINER = 0.6
# A slope of log brightness, a pixel, that is only noise.
NOISE = 0.002


def count_between(image: Image, corners: Points, most_crates: int) -> tuple[int, int] | None:
    """Rows and columns, from where straight edges repeat across the outline or, failing that, from holes."""
    picture = WorkingPicture(image)
    view = picture.from_above(Grid.from_corners(picture.from_photo(corners), 1, 1), 0, SIDE)
    (rows, down), (cols, across) = (_count(_edges(turned), most_crates) for turned in (cv2.transpose(view), view))
    clarity = min(down, across)
    holes = _count_holes(image, corners, most_crates) if clarity < CERTAIN else None
    return holes or ((rows, cols) if clarity > CLEAR else None)


def _count_holes(image: Image, corners: Points, most_crates: int) -> tuple[int, int] | None:
    """Rows and columns of a board of holes that fills the outline."""
    size = SIDE * _proportions(corners, image.shape[1], image.shape[0])
    wanted = (np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) + MARGIN) * size
    straighten = cv2.getPerspectiveTransform(corners, wanted.astype(np.float32))
    picture = WorkingPicture(cv2.warpPerspective(image, straighten, (size * (1 + 2 * MARGIN)).astype(int).tolist()))
    holes = find_holes(picture, most_crates)
    if holes is None:
        return None
    holes = upright(picture.in_photo(holes))
    return (holes.rows, holes.cols) if np.abs(holes.corners - wanted).max() < HOLES_SLIP * holes.pitch else None


def _proportions(corners: Points, width: int, height: int) -> Floats:
    """The outline's true width and height, as shares of the longer, if the lens has a usual angle of view."""
    focal = max(width, height)
    camera = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    sides = np.linalg.norm(np.linalg.solve(camera, Grid.from_corners(corners, 1, 1).homography[:, :2]), axis=0)
    shares: Floats = np.maximum(sides / sides.max(), NARROWEST)
    return shares


def _edges(view: Floats) -> Floats:
    """How strong an upright edge is at each place across the view, along most of its height."""
    bands = cv2.GaussianBlur(view.reshape(BANDS, -1, SIDE, 3).mean(axis=1), (0, 1), 1.0)
    slopes = np.linalg.norm(np.gradient(bands, axis=1), axis=2)
    # Spread a little, since the lens bends walls and corners are picked by hand.
    spread = cv2.dilate(slopes, np.ones((1, 5), np.uint8))
    edges: Floats = np.percentile(spread, EDGE_PERCENTILE, axis=0) + NOISE
    return edges


def _count(edges: Floats, most_crates: int) -> tuple[int, float]:
    """The number of crates that fits these edges best, and how clearly."""
    clarity = {count: _clarity(edges, count) for count in range(2, most_crates + 1)}
    best = max(clarity, key=clarity.__getitem__)
    finer = [count for count in clarity if count % best == 0 and clarity[count] > FINER * clarity[best]]
    return max(finer, default=best), clarity[best]


def _clarity(edges: Floats, count: int) -> float:
    """How far, as a log, the weaker walls of this division stand above the crates between them, at the best slip."""
    slips = np.linspace(-1, 1, 7) * min(CORNER_SLIP, MOST_SLIP / count)
    start, end = (slip.reshape(-1, 1, 1) for slip in np.meshgrid(slips, 1 + slips))

    def strongest(centres: Floats, reach: float) -> Floats:
        places = start + (end - start) * (centres[:, None] + np.linspace(-reach, reach, 25)) / count
        peaks: Floats = np.interp(places * SIDE - 0.5, np.arange(SIDE), edges).max(axis=2)
        return peaks

    walls = np.log(strongest(np.arange(1, count), WALL_REACH))
    crates = np.log(strongest(np.arange(count) + 0.5, 0.5 - 2 * WALL_REACH))
    return float(((walls.mean(axis=1) + walls.min(axis=1)) / 2 - crates.mean(axis=1)).max())
