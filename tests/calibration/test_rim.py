"""A box whose walls are one dark colour, seen at a slant, so that each level wall shows as one band."""

import cv2
import numpy as np
import pytest

from calibration.gridfinder.lattice import window
from calibration.gridfinder.rim import borne_out_by_rim
from calibration.gridfinder.working_picture import WorkingPicture
from referee.imaging.grid import Grid

PITCH, CORNER, FACE = 120, 160, 0.25
TOPS = Grid(4, 4, np.array([[PITCH, 0, CORNER - 0.5], [0, PITCH, CORNER - 0.5], [0, 0, 1]]), (399.5, 399.5))


def box(gap=0.0):
    """The rim begins `gap` crates beyond the outer walls."""
    image = np.full((800, 800, 3), (150, 150, 150), np.uint8)

    def fill(left, top, right, bottom, color):
        x0, y0, x1, y1 = (round(CORNER + PITCH * at) for at in (left, top, right, bottom))
        image[y0:y1, x0:x1] = color

    fill(-0.4, -0.4, 4.4, 4.4, (90, 190, 140))
    fill(-0.02 - gap, -0.02 - gap, 4.02 + gap, 4.02 + gap, (170, 200, 225))
    for wall in range(5):
        fill(wall - 0.02, -0.02, wall + 0.02, 4.02, (45, 50, 60))
        fill(-0.02, wall - 0.02, 4.02, min(wall + FACE, 4.02), (45, 50, 60))
    grain = np.random.default_rng(0).normal(0, 3, image.shape)
    return WorkingPicture(np.uint8(np.clip(cv2.GaussianBlur(image, (0, 0), 0.8) + grain, 0, 255)))


@pytest.mark.parametrize(("top", "rows"), [(FACE / 2, 4), (FACE, 4), (FACE - 0.9, 5)])
def test_a_grid_on_the_walls_faces_or_feet_is_moved_to_their_tops(top, rows):
    found = borne_out_by_rim(box(), window(TOPS, 0, top, rows, 4))

    assert (found.rows, found.cols) == (4, 4)
    assert np.abs(found.corners - TOPS.corners).max() < 0.025 * PITCH


def test_a_rim_that_stands_apart_from_the_walls_moves_nothing():
    assert borne_out_by_rim(box(gap=0.15), TOPS) is TOPS
