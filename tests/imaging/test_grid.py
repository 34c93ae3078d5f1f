from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from calibration.gridfinder.lattice import Sightings, fit, quarter_turn, upright, window
from referee.imaging.grid import Grid

CORNERS = np.array([[110.0, 90], [520, 120], [500, 410], [90, 380]])
GRID = Grid.from_corners(CORNERS, 3, 4)


def test_a_grid_from_corners_has_those_corners():
    assert np.allclose(GRID.corners, CORNERS, atol=1e-3)


def test_pitch_is_the_side_of_a_crate():
    assert np.isclose(Grid.from_corners(np.array([[0, 0], [200, 0], [200, 150], [0, 150]]), 3, 4).pitch, 50)


def test_barrel_distortion_pulls_points_towards_the_lens_centre():
    barrel = Grid(1, 1, np.eye(3), lens_centre=(10, 10), lens_bend=-1e-5)
    assert np.allclose(barrel.to_pixels(np.array([[110, 10], [10, 10]])), [[100, 10], [10, 10]])


def test_a_window_keeps_the_lattice():
    assert np.allclose(window(GRID, 1, 2, 1, 3).corners, GRID.to_pixels(np.array([[1, 2], [4, 2], [4, 3], [1, 3]])))


@settings(derandomize=True, deadline=None)
@given(turns=st.integers(0, 3), mirrored=st.booleans())
def test_any_numbering_is_turned_upright(turns, mirrored):
    grid = Grid.from_corners(CORNERS[[0, 3, 2, 1]], 4, 3) if mirrored else GRID
    for _ in range(turns):
        grid = quarter_turn(grid)
    turned = upright(grid)
    assert (turned.rows, turned.cols) == (3, 4)
    assert np.allclose(turned.corners, CORNERS, atol=1e-3)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(right=st.floats(-0.1, 0.1), down=st.floats(-0.1, 0.1), stray=st.integers(0, 39))
def test_a_fit_follows_the_sightings_and_ignores_a_stray(right, down, stray):
    grid = replace(GRID, lens_centre=(320, 240))
    places = np.argwhere(np.ones((5, 4))).repeat(2, axis=0).astype(float)
    misses = np.tile([right, down], 20)
    misses[stray] += 0.2
    moved = fit(grid, Sightings(places, np.tile([0, 1], 20), misses, np.ones(40)), lens=True)
    assert np.allclose(moved.corners, window(grid, right, down, 3, 4).corners, atol=0.5)
