"""Settling a grid onto the middle of its walls' tops.

A wall's top is a stripe of one width and one polarity (brighter or darker than both its sides) all over the box,
while the wall's faces and shadows change from wall to wall. So the stripe that fits all inner walls best is chosen
first, and then sought along each. A chequered board has no stripes, and is settled on its edges.
"""

import cv2
import numpy as np

from calibration.gridfinder.lattice import Sightings, fit
from calibration.gridfinder.working_picture import WorkingPicture
from referee.imaging.arrays import Floats
from referee.imaging.grid import Grid

# The widest top, in crates: the gaps between a puzzle cube's stickers come close to it.
WIDEST_TOP = 0.3
# Tops catch more light than faces and shadows, so a dark stripe has to be this much clearer than a bright one.
DARK_HANDICAP = 1.35
# A stripe's weaker edge is less than a lone edge, which is only chosen when it is this much clearer.
EDGE_HANDICAP = 2.6
# Crates: how far to each side of a crossing a line is watched for a break.
CROSSING_REACH = 0.17
# A change of log brightness at a crossing that is too slight to tell a top from a face.
SLIGHT_BREAK = 0.1
# Crates: how far the stretches of one wall may disagree about its place.
WALL_SLACK = 0.03
# Crates: how far tops are sought from a grid that has just been grown...
WIDE_REACH = 0.15
# ...from one that has been settled once...
NEAR_REACH = 0.06
# ...and from one that must not slip back onto a wall's face.
LAST_REACH = 0.03
# Each crate's side is read in two stretches, clear of the crossings.
STRETCHES = ((0.12, 0.5), (0.5, 0.88))


def settle(picture: WorkingPicture, grid: Grid, *, reach: float, steps: int, lens: bool = False) -> Grid:
    """The grid moved onto tops up to `reach` crates away, looking at `steps` pixels a crate."""
    view = picture.from_above(grid, 0, steps)
    views = (view, cv2.transpose(view))
    slopes = np.concatenate([_slopes(turned, steps) for turned in views])
    unbroken = np.concatenate([_unbroken(turned, steps) for turned in views])
    expected, axes = _places(grid)
    span = round(reach * steps)
    response, favoured = _clearest_response(
        slopes, unbroken, expected[np.arange(len(axes)), axes] * 2 + axes, span, steps
    )
    # The weighted response chooses among a stretch's peaks, and the plain one places the peak between two steps.
    summits = (response[:, 1:-1] >= response[:, :-2]) & (response[:, 1:-1] >= response[:, 2:])
    peaks = (favoured[:, 1:-1] * summits).argmax(axis=1) + 1
    before, height, after = (response[np.arange(len(peaks)), peaks + shift] for shift in (-1, 0, 1))
    between = np.clip((after - before) / np.maximum(2 * (2 * height - before - after), 1e-9), -0.5, 0.5)
    height = favoured[np.arange(len(peaks)), peaks]
    weights = np.minimum(height / (np.median(height) + 1e-9), 1)
    return fit(grid, Sightings(expected, axes, (peaks + between - span) / steps, weights), lens=lens)


def _slopes(view: Floats, steps: int) -> Floats:
    """The slope of each colour across every stretch of the inner upright walls, half a crate to either side."""
    crates = view.reshape(-1, steps, *view.shape[1:])
    means = np.stack([crates[:, round(a * steps) : round(b * steps)].mean(axis=1) for a, b in STRETCHES], axis=1)
    slopes = np.diff(means, axis=2)[:, :, steps // 2 - 1 : -(steps // 2)]
    return slopes.reshape(-1, steps, 3)


def _unbroken(view: Floats, steps: int) -> Floats:
    """From 0 to 1, in the shape of `_slopes`: how little a line at each offset changes as it passes the crossings."""
    inner = view[steps // 2 : -(steps // 2), steps // 2 : -(steps // 2)]
    smooth = cv2.blur(inner, (1, 3)).reshape(-1, steps, inner.shape[1], 3)
    near = smooth[:, round((0.5 - CROSSING_REACH) * steps) : round((0.5 + CROSSING_REACH) * steps)]
    breaks = np.ptp(near, axis=1).mean(axis=(0, 2)).reshape(-1, steps) + SLIGHT_BREAK
    return np.tile((breaks.min(axis=1, keepdims=True) / breaks) ** 2, (len(view) // steps * len(STRETCHES), 1))


def _places(grid: Grid) -> tuple[Floats, Floats]:
    """The middle of every stretch, in the order of `_slopes`, and the axis across its wall."""
    upright, level = (
        [(wall, crate + (a + b) / 2) for crate in range(along) for a, b in STRETCHES for wall in range(1, across)]
        for across, along in ((grid.cols, grid.rows), (grid.rows, grid.cols))
    )
    return np.array(upright + [place[::-1] for place in level]), np.repeat([0, 1], [len(upright), len(level)])


def _clearest_response(slopes: Floats, unbroken: Floats, walls: Floats, span: int, steps: int) -> tuple[Floats, Floats]:
    """For each stretch and each offset within `span` steps, how clearly the best kind of top is there.

    The second array is the first, favouring offsets at which the line is unbroken and the whole wall agrees.
    """
    middle = steps // 2
    on_wall = (np.unique(walls)[:, None] == walls).astype(np.float32)
    offsets = np.arange(middle - span, middle + span + 1)
    halves = np.arange(1, min(round(WIDEST_TOP * steps / 2), middle - span - 1) + 1)[:, None]
    rising, falling = np.maximum(slopes, 0).mean(axis=2), np.maximum(-slopes, 0).mean(axis=2)
    plain = np.concatenate(
        [
            _stripe(rising[:, offsets - halves], falling[:, offsets + halves]),
            _stripe(falling[:, offsets - halves], rising[:, offsets + halves]) / DARK_HANDICAP,
            _edges(slopes, on_wall)[:, None, offsets] / EDGE_HANDICAP,
        ],
        axis=1,
    )
    kinds = np.concatenate([plain[:, :-1] * unbroken[:, None, offsets], plain[:, -1:]], axis=1)
    # A top runs the whole length of its wall, and roots keep a few strong stretches from outvoting the rest.
    along = (on_wall @ np.sqrt(kinds).reshape(len(walls), -1)).reshape(len(on_wall), *kinds.shape[1:])
    best = int((along.max(axis=2).sum(axis=0) + np.sqrt(kinds.max(axis=2)).sum(axis=0)).argmax())
    whole = on_wall.T @ (along[:, best] / along[:, best].max(axis=1, keepdims=True).clip(1e-9))
    return plain[:, best], kinds[:, best] * cv2.GaussianBlur(whole, (0, 1), WALL_SLACK * steps) ** 2


def _edges(slopes: Floats, on_wall: Floats) -> Floats:
    """The edges between squares, which change sides along a line as a wall's foot or shadow does not."""
    # The logarithm is undone, since it would pull a lone edge towards its dark side.
    tones = np.exp(np.cumsum(slopes, axis=1) - slopes / 2)
    linear = (slopes * tones / tones.mean(axis=1, keepdims=True)).reshape(len(slopes), -1)
    steady = on_wall.T @ (on_wall @ linear / on_wall.sum(axis=1, keepdims=True))
    sizes: Floats = np.maximum(np.abs(linear) - np.abs(steady), 0).reshape(slopes.shape).mean(axis=2)
    return sizes


def _stripe(one_edge: Floats, other_edge: Floats) -> Floats:
    """Nothing unless both edges are there: their harmonic mean."""
    mean: Floats = 2 * one_edge * other_edge / (one_edge + other_edge + 1e-9)
    return mean
