"""Moving, resizing, turning and fitting a grid."""

from dataclasses import dataclass, replace

import numpy as np

from referee.imaging.arrays import Floats, Points
from referee.imaging.grid import Grid

# The ratio of a crate's sides as seen. A square at 45 degrees of tilt is just inside it.
LONGEST_ASPECT = 1.45
# A sighting this far from the fitted wall, in crates, counts half: it is more likely a shadow or a piece.
STRAY = 0.012
# The share by which a usual lens moves the picture's corner. It is set low, since neighbouring sightings err together.
USUAL_BEND = 0.03
# Crates. The lens is held to be straight as firmly as the sightings scatter, which is by at least this much.
LEAST_SCATTER = 0.0005
# Keeps the fit where it was in any respect that the sightings leave open.
INERTIA = 1e-3


@dataclass(frozen=True)
class Sightings:
    """Places where something was seen a little off from where a grid expects it, all in crate units."""

    expected: Points
    axes: Floats
    """0 where the miss is measured along x, 1 along y."""
    misses: Floats
    weights: Floats


def window(grid: Grid, left: float, top: float, rows: int, cols: int) -> Grid:
    """Another part of the same lattice, whose top left corner is at (`left`, `top`)."""
    shift = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
    return replace(grid, rows=rows, cols=cols, homography=grid.homography @ shift)


def upright(grid: Grid) -> Grid:
    """The same crates, numbered so that rows run as nearly as they can from left to right, and follow down."""
    a, b, _, d = grid.corners
    if np.linalg.det([b - a, d - a]) < 0:
        grid = replace(grid, rows=grid.cols, cols=grid.rows, homography=grid.homography[:, [1, 0, 2]])
    turns = [grid]
    for _ in range(3):
        turns.append(quarter_turn(turns[-1]))
    return max(turns, key=_uprightness)


def quarter_turn(grid: Grid) -> Grid:
    """The same crates, numbered from what was the top right corner."""
    turn = np.array([[0, -1, grid.cols], [1, 0, 0], [0, 0, 1]])
    return replace(grid, rows=grid.cols, cols=grid.rows, homography=grid.homography @ turn)


def _uprightness(grid: Grid) -> float:
    a, b, c, d = grid.corners
    return float((b - a + c - d)[0] / grid.cols + (d - a + c - b)[1] / grid.rows)


def is_sound(grid: Grid) -> bool:
    """Whether a camera could see square crates so: none is long, or three times as far away as another."""
    around = np.array([[x, y, 1] for x in (-1, grid.cols + 1) for y in (-1, grid.rows + 1)])
    depths = around @ grid.homography[2]
    ratios = depths / depths[0]
    if ratios.min() < ratios.max() / 3:
        return False
    a, b, c, d = grid.corners
    narrow, wide = sorted(np.linalg.norm([(b - a + c - d) / grid.cols, (d - a + c - b) / grid.rows], axis=1))
    return bool(wide < LONGEST_ASPECT * narrow and grid.pitch > 1)


def fit(grid: Grid, seen: Sightings, *, lens: bool) -> Grid:
    """The grid moved onto the sightings by reweighted least squares, with its lens bend too if `lens`.

    SciPy's robust losses cannot spare the priors, and with them the grid of a real photo slipped off its walls.
    """
    middle = np.array([grid.cols, grid.rows]) / 2
    x, y = (seen.expected - middle).T
    own = np.where(seen.axes == 0, x, y)
    affine = np.column_stack([x, y, np.ones_like(x)])
    corner = float(np.sum(np.square(grid.lens_centre)))
    bend = _bend_effect(grid, seen) / corner if lens else np.zeros_like(x)
    effects = np.column_stack(
        [affine * (seen.axes == 0)[:, None], affine * (seen.axes == 1)[:, None], -own * x, -own * y, bend]
    )
    weights, scatter = seen.weights, STRAY
    for stray in STRAY * np.array([8, 4, 2, 1, 1, 1]):
        straight = (scatter / USUAL_BEND) ** 2
        prior = np.diag([INERTIA] * 8 + [straight])
        pull = np.append(np.zeros(8), -straight * grid.lens_bend * corner * lens)
        step = np.linalg.solve(effects.T * weights @ effects + prior, effects.T * weights @ seen.misses + pull)
        left = np.abs(seen.misses - effects @ step)
        weights, scatter = seen.weights / (1 + (left / stray) ** 2), max(float(np.median(left)), LEAST_SCATTER)
    centred = np.array([[1, 0, middle[0]], [0, 1, middle[1]], [0, 0, 1]])
    change = centred @ (np.eye(3) + np.append(step[:8], 0).reshape(3, 3)) @ np.linalg.inv(centred)
    return replace(grid, homography=grid.homography @ change, lens_bend=grid.lens_bend + float(step[8]) / corner)


def _bend_effect(grid: Grid, seen: Sightings) -> Floats:
    """How far each sighting's place moves along its axis, in crates, for one unit of lens bend."""
    pixels = grid.to_pixels(seen.expected)
    slopes = np.stack([(grid.to_pixels(seen.expected + step) - pixels) * 100 for step in np.eye(2) / 100], axis=-1)
    offsets = pixels - grid.lens_centre
    moves = np.linalg.solve(slopes, (offsets * (offsets**2).sum(axis=1, keepdims=True))[..., None])[..., 0]
    return np.where(seen.axes == 0, moves[:, 0], moves[:, 1])
