"""Placing a grid by the inside of the box's rim.

A wall whose top has the colour of its faces shows as one band, and a grid can settle anywhere between its top and its
foot. The rim's edge has no such doubt. But a rim need not be level with the walls, or one crate from the last of them,
so its grid is only taken if the inner walls bear it out.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from calibration.gridfinder.lattice import Sightings, fit, is_sound, window
from calibration.gridfinder.tops import LAST_REACH, settle
from calibration.gridfinder.wall_survey import without_glare
from calibration.gridfinder.working_picture import WorkingPicture
from referee.imaging.arrays import Floats
from referee.imaging.grid import Grid

# Pixels to a crate in the view from above.
STEPS = 96
# Crates from the outer walls in which the rim is first sought: the grid may have a row too many.
FAR = 0.75
# Crates, for a grid that is about right.
NEAR = 0.25
# Steps: half the width of a wall's top, from card to plywood.
HALF_WIDTHS = np.arange(2, 7)
# The clarity of inner walls that are barely to be seen.
FAINT = 0.08
# The clarity of inner walls that need no second opinion.
CLEAR = 0.5
# By how much clarity another grid must be better.
CLEARER = 0.03
# Steps: how far the rim's colour bleeds inwards.
BLUR = 2
# Log units: colours are told apart in steps of this.
SHADE = 0.06
# Each crate's side is read in this many stretches.
STRETCHES = 3


class Clarity(NamedTuple):
    """How well sharp edges, however faint, run along both sides of the walls' tops."""

    overall: float
    inner: float
    """Of the inner walls in their less clear direction."""


def borne_out_by_rim(picture: WorkingPicture, grid: Grid) -> Grid:
    """This grid, or one that fills the rim and lies more clearly on the walls' tops."""
    best = _clarity(picture, grid)
    if best.inner > CLEAR:
        return grid
    needed, least = best.overall + CLEARER, max(FAINT, best.inner - CLEARER)
    for rough in _inside_rim(picture, grid, FAR), _inside_rim(picture, grid, NEAR):
        if (close := rough and _inside_rim(picture, rough, NEAR)) is None:
            continue
        for other in filter(is_sound, (close, settle(picture, close, reach=LAST_REACH, steps=STEPS, lens=True))):
            if (clarity := _clarity(picture, other)).overall > needed and clarity.inner > least:
                needed, grid = clarity.overall, other
    return grid


def _inside_rim(picture: WorkingPicture, grid: Grid, reach: float) -> Grid | None:
    """The grid of about this pitch that fills the rim. A row or column that is mostly rim is left out."""
    sides = _rim_beyond(picture, grid, reach)
    left, right, top, bottom = (float(np.median(side)) for side in sides)
    rows, cols = round(grid.rows + top + bottom), round(grid.cols + left + right)
    if rows < grid.rows or cols < grid.cols:
        fewer = window(grid, (right - left + grid.cols - cols) / 2, (bottom - top + grid.rows - rows) / 2, rows, cols)
        return _inside_rim(picture, fewer, reach) if min(rows, cols) >= 3 else None
    seen = []
    for side, beyond in enumerate(sides):
        axis, is_far = divmod(side, 2)
        line, outward = (grid.cols, grid.rows)[axis] * is_far, 2 * is_far - 1
        for along, miss in enumerate(beyond - HALF_WIDTHS[0] / STEPS):
            seen.append((*(line, (along + 0.5) / STRETCHES)[:: 1 - 2 * axis], axis, outward * miss))
    table = np.array(seen)
    grid = fit(grid, Sightings(table[:, :2], table[:, 2].astype(int), table[:, 3], np.ones(len(table))), lens=True)
    return grid if is_sound(grid) else None


def _clarity(picture: WorkingPicture, grid: Grid) -> Clarity:
    """At the width of top that suits the grid best."""
    view, inner, outer = picture.from_above(grid, 0.5, STEPS), [], []
    for turned in (view, cv2.transpose(view)):
        steps = _steps(_stretches(turned[STEPS // 2 : -STEPS // 2]))
        steps = np.log(steps + 4 * np.median(steps))
        peaks = (gaussian_filter1d(steps, 0.6) - gaussian_filter1d(steps, 4)).mean(axis=0).reshape(-1, STEPS)
        by_width = (peaks[:, STEPS // 2 - HALF_WIDTHS] + peaks[:, STEPS // 2 + HALF_WIDTHS]) / 2
        inner.append(by_width[1:-1].mean(axis=0))
        outer.append(by_width[[0, -1]].mean(axis=0))
    overall = (2 * np.mean(inner, axis=0) + np.mean(outer, axis=0)) / 3
    return Clarity(float(overall.max()), float(np.min(inner, axis=0)[overall.argmax()]))


def _rim_beyond(picture: WorkingPicture, grid: Grid, reach: float) -> list[Floats]:
    """For the left, right, top and bottom: how many crates beyond the grid the rim begins, stretch by stretch."""
    view, span = picture.from_above(grid, reach, STEPS), round(reach * STEPS)
    both, found = np.dstack([view, _outsideness(view, span)]), []
    for turned in (both, both.swapaxes(0, 1)):
        for outward in (turned[span:-span, 2 * span :: -1], turned[span:-span, -2 * span - 1 :]):
            stretches = _stretches(outward)
            first = np.cumsum(stretches[..., 3], axis=1).argmin(axis=1)[:, None] + 1
            # The colours say about where, and the sharpest edge there says exactly.
            near = np.exp(-(((np.arange(2 * span + 1) - first - BLUR) / BLUR) ** 2))
            weights = (_steps(stretches[..., :3]) * near) ** 3 + 1e-12 * near
            found.append((weights @ np.arange(2 * span + 1) / weights.sum(axis=1) - span - 1) / STEPS)
    return found


def _outsideness(view: Floats, span: int) -> Floats:
    """From -1 for a colour that only the crates have to 1 for one that only their surroundings have."""
    shades = np.floor(without_glare(cv2.blur(view, (3, 3))) / SHADE).astype(int) % 32 @ (32 * 32, 32, 1)
    inset = span + STEPS // 2
    inner, around = shades[inset:-inset, inset:-inset], np.ones(shades.shape, bool)
    around[span:-span, span:-span] = False
    inside, outside = (np.bincount(each.ravel(), minlength=32**3) / each.size for each in (inner, shades[around]))
    # The outer crates spill into the surroundings, whereas the rim never shows in the middle.
    share: Floats = ((outside - 4 * inside) / (outside + 4 * inside + 1e-4))[shades]
    return share


def _stretches(view: Floats) -> Floats:
    return np.median(view.reshape(-1, STEPS // STRETCHES, *view.shape[1:])[:, ::4], axis=1)


def _steps(profiles: Floats) -> Floats:
    """The change of colour into each place from the one before."""
    steps: Floats = np.linalg.norm(np.diff(profiles, axis=1, prepend=profiles[:, :1]), axis=-1)
    return steps
