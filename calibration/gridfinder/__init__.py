"""Finds a grid of crates in a picture, without markers.

1. `seeds`: long straight lines that cross like a # sign give guesses at one inner crate.
2. `growth`: each good guess is settled on the walls and grown by a row or column for as long as `survey` sees
   walls of the same colour go on. A pattern that runs past the picture's edge is taken for a tablecloth.
3. `holes`: evenly spaced round or rounded shapes stand in for walls on a board that has none.
4. `tops`: the best grid is fitted, with the lens bend, to the middle of the inner walls' tops. The outer walls are
   one pitch further out, wherever the box's rim is.
5. `rim`: if the tops are unclear, a grid that fills the box's rim is tried too.
"""

import cv2
import numpy as np

from calibration.gridfinder.counting import count_between
from calibration.gridfinder.growth import Candidate, candidates
from calibration.gridfinder.holes import find_holes
from calibration.gridfinder.lattice import is_sound, upright
from calibration.gridfinder.rim import borne_out_by_rim
from calibration.gridfinder.tops import NEAR_REACH, WIDE_REACH, settle
from calibration.gridfinder.wall_survey import survey
from calibration.gridfinder.working_picture import WorkingPicture
from referee.imaging.arrays import Image, Points
from referee.imaging.grid import Grid

__all__ = ["count_crates", "find_grid"]

# Crates to a side, as on a chess board.
MOST_CRATES = 8
# Crates: how far a corner may lie outside the picture.
CUT_OFF = 0.3
# Pixels: a narrower picture cannot show three crates and their walls.
SMALLEST_PICTURE = 32
# Of another grid's pitch: half, with room for error. Such a grid has walls that the other skipped.
FINER_PITCH = 0.6
# Of the walled grid's area: a board of holes with more has at least one more row.
LARGER_AREA = 1.1


def find_grid(image: Image, shape: tuple[int, int] | None = None) -> Grid | None:
    """The grid of 3 to 8 crates a side in the picture, if there is one.

    With `shape`, only a grid of that many rows and columns is accepted, and it may be larger than 8 a side.
    """
    if min(image.shape[:2]) < SMALLEST_PICTURE:
        return None
    picture = WorkingPicture(image)
    most = max(MOST_CRATES, *shape) if shape else MOST_CRATES

    def is_wanted(grid: Grid) -> bool:
        turned = upright(grid)
        whole = picture.shows(grid.corners, CUT_OFF * grid.pitch).all()
        return bool(whole) and max(grid.rows, grid.cols) <= most and shape in (None, (turned.rows, turned.cols))

    lattices = list(candidates(picture, most))
    walled = [found for found in lattices if found.ends and is_wanted(found.grid)]
    walled = [found for found in walled if not any(_divides(other, found) for other in lattices)]
    winner = max(walled, key=lambda found: found.merit, default=None)
    best = winner.grid if winner else None
    # Plain walls that plainly end need no second opinion: the table beside a rim can pass for a row of holes.
    holes = None if winner and winner.is_clear else find_holes(picture, most)
    if holes and is_wanted(holes) and (best is None or _outgrows(holes, best)):
        best = _on_tops(picture, holes) if Candidate(holes, survey(picture, holes)).is_walled else holes
    elif best:
        best = _on_tops(picture, best)
        best = by_rim if is_wanted(by_rim := borne_out_by_rim(picture, best)) else best
    return upright(picture.in_photo(best)) if best else None


def count_crates(image: Image, corners: Points) -> tuple[int, int] | None:
    """The rows and columns, 2 to 8 of each, between these outer corners (clockwise from the top left)."""
    corners = np.asarray(corners, np.float32)
    if min(image.shape[:2]) < SMALLEST_PICTURE or not cv2.isContourConvex(corners):
        return None
    return count_between(image, corners, MOST_CRATES)


def _divides(fine: Candidate, coarse: Candidate) -> bool:
    """Whether `coarse` is only every second or third wall of `fine`."""
    shared, _ = cv2.intersectConvexConvex(fine.grid.corners.astype(np.float32), coarse.grid.corners.astype(np.float32))
    return fine.is_clear and fine.grid.pitch < FINER_PITCH * coarse.grid.pitch and shared > _area(coarse.grid) / 2


def _outgrows(holes: Grid, walled: Grid) -> bool:
    """Whether the walls found are only a part of the board of holes. Smaller holes are a print in the crates."""
    return holes.rows * holes.cols > walled.rows * walled.cols and _area(holes) > LARGER_AREA * _area(walled)


def _area(grid: Grid) -> float:
    return grid.rows * grid.cols * grid.pitch**2


def _on_tops(picture: WorkingPicture, grid: Grid) -> Grid:
    """The final fit, first from further off and then close by."""
    steps = 96 if max(grid.rows, grid.cols) < 6 else 64

    def settled(start: Grid, reach: float) -> Grid:
        moved = settle(picture, start, reach=reach, steps=steps, lens=True)
        return moved if is_sound(moved) else start

    return settled(settled(grid, WIDE_REACH), NEAR_REACH)
