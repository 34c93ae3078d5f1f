"""Measures the height of the walls, and the camera's lens, in the photo of the empty box."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, map_coordinates

from referee.games.kiwis.registration.plan import Plan, Projector
from referee.games.kiwis.registration.viewpoint import FOCAL_LENGTHS, SIDES, Flatness, Viewpoint, eye_for, wall_middles
from referee.imaging.arrays import Floats, Image
from referee.imaging.grid import Grid
from referee.imaging.light import tones

# In crates: from a printed board to a crate that is nearly as deep as it is wide. The less clear the walls
# are, the more the middle ones are preferred.
DEPTHS = np.linspace(0, 0.7, 57)
# In crates: half the thickness of a cardboard wall.
HALF_THICKNESS = 0.02
# In crates: how close two edges can be and still show as two.
BLUR = 0.018
# Pixels to a crate in the profile beside a wall: enough to part a wall's foot from its top.
DENSITY = 96
# In those pixels: the profile begins this far behind the wall's middle, to take in all of its top.
BEHIND = 12
# In those pixels: the Gaussian blur that takes out noise and keeps an edge.
NOISE_BLUR = 0.6
# The edge strength of the walls' tops where they have the colour of their sides, and where they stand out.
CLARITIES = (0.6, 1.4)
# In crates: the grid's error at each of those. Where a wall shows as one band, only the rim places the grid in it.
GRID_ERRORS = (0.014, 0.007)
# In square crates: divided by the grid's error, it is the width of the prior on the depth.
DEPTH_PRIOR = 0.0008
# In crates: the depths that are measured on a printed board and in the shallowest box.
SHALLOW = (0.1, 0.2)
# The chance, at each of those depths, that there are walls to keep a flat kiwi in and to hold a leaner up.
HAS_WALLS = (0.02, 0.97)


def viewpoint_of(image: Image, grid: Grid) -> Viewpoint:
    """The lens and the depth that put the walls' feet where the photo has edges."""
    edges, middles = _edges_beside_walls(image, grid), wall_middles(grid)

    def edges_at(distances: Floats) -> Floats:
        at = (HALF_THICKNESS + distances) * DENSITY + BEHIND - 1
        found: Floats = map_coordinates(edges, np.broadcast_arrays(np.arange(len(edges)), at), order=1, mode="nearest")
        return found

    error, best = float(np.interp(edges_at(np.zeros(len(edges))).mean(), CLARITIES, GRID_ERRORS)), []
    for focal_length in FOCAL_LENGTHS:
        eye, misfit = eye_for(grid, image.shape, focal_length)
        feet = ((middles - eye[:2]) * SIDES).sum(axis=-1).ravel() * (DEPTHS / (eye[2] + DEPTHS))[:, None]
        # A foot that is hidden, or lost in the blur of the top's edge, says nothing.
        scores = (edges_at(feet) * np.clip(feet / BLUR - 1, 0, 1)).sum(axis=1)
        scores -= ((DEPTHS - DEPTHS.mean()) * error / DEPTH_PRIOR) ** 2
        best.append((scores.max() - misfit, eye, float(DEPTHS[scores.argmax()]), float(focal_length)))
    _, eye, depth, lens = max(best, key=lambda each: each[0])
    return Viewpoint(eye, depth, lens, error, Flatness(float(np.interp(depth, SHALLOW, HAS_WALLS))))


def _edges_beside_walls(image: Image, grid: Grid) -> Floats:
    """For each side of each crate, how much of a sharp edge runs along it at each distance from the wall."""
    plan = Plan.around(grid.rows, grid.cols, BEHIND / DENSITY, DENSITY)
    drawn, profiles = tones(cv2.GaussianBlur(Projector(plan, grid).draw(image), (3, 3), NOISE_BLUR)), []
    for row, column in np.ndindex(grid.rows, grid.cols):
        crate = drawn[row * DENSITY :, column * DENSITY :][: DENSITY + 2 * BEHIND, : DENSITY + 2 * BEHIND]
        middle = slice(BEHIND + DENSITY // 3, -BEHIND - DENSITY // 3, 2)
        across, down = np.median(crate[middle], axis=0), np.median(crate[:, middle], axis=1)
        profiles += [across, across[::-1], down, down[::-1]]
    steps = np.linalg.norm(np.diff(profiles, axis=1), axis=-1)
    steps = np.log(steps + 4 * np.median(steps))
    peaks: Floats = 4 * (gaussian_filter1d(steps, NOISE_BLUR, axis=1) - gaussian_filter1d(steps, 4, axis=1))
    return peaks
