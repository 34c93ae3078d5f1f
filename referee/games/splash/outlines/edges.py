"""Fits an outline to a tile in a picture, to a fraction of a pixel.

Across a tile's rim, each pixel is a mixture of the tile and of what lies under it, which may be in the tile's shade.
The share of tile, summed along a line across the rim, says where the edge is, however blurred the picture.

Arrays are channels × steps outwards × lines round the rim, since numpy is slow when the last axis is short.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from referee.games.splash.outlines.contrast import BLACK_LEVELS, BURNT_OUT, OPPONENTS, floored, sample
from referee.games.splash.outlines.footprint import BESIDE, RAY_COUNT, RAYS, Footprint, radii_of, uncovered
from referee.imaging.arrays import Floats, Image, Mask, Points

# A step in tone of this size, over two pixels, is as likely to be an edge as the grain of the picture.
FAINT_EDGE = 0.04
# A lens and a codec spread an edge over about this many pixels to each side.
BLUR_PIXELS = 3.25
# Colours mix in proportion to this power of their levels: a lens mixes light (2.2) and a codec mixes levels (1).
GAMMA = 1.7
# How much a difference counts for if deeper or lighter shade could explain it.
SHADE_WEIGHT = 0.015
# The least share of the light that reaches the table beside a tile.
DEEPEST_SHADE = 0.4
# How much a channel counts for if the tile is burnt out in it, which swells the tile.
BURNT_WEIGHT = 0.15
# A tile this many levels from what is under it gives half as sure an edge as a vivid one.
FAINT_LEVELS = 15.0
# A pixel that no mixture of tile and table explains, by this many levels, is only grain.
GRAIN_LEVELS = 16.0
# By this many more, it is print on the tile.
PRINT_LEVELS = 50.0
# Beside a tile, the table is at most this many times as bright as it was.
BRIGHTEST_TABLE = 1.05
# How much a line counts for that crosses no edge.
ENDLESS_WEIGHT = 0.05
# A line counts fully if at most this share of its outer end is tile.
CLEAR_END = 1 / 3
# An outline whose edge is this sure on average needs no help from steps in brightness, which shade also makes.
VIVID = 0.6
# How much the colour of a faint tile counts for, beside those steps.
FAINT_WEIGHT = 0.1
# In pixels: a tile with a larger radius has a blur that grows with it.
SHARP_RADIUS = 100
# How many points of the outline it takes to outvote a guess at its place, size, turn and foreshortening.
STIFFNESS = np.diag([0.1, 0.1, 0.5, 0.1, 10, 10])
# In pixels: points this far from where the rest put the edge count half, in a first pass and a second.
STRAY_PIXELS = (3.0, 1.0)
# A fit ends when it moves the outline by fewer pixels than this.
SETTLED_PIXELS = 0.25
# In radii: the edges that an outline must stand out from are this far to its sides, beyond the blur.
ASIDE = 0.05
# In radii: a silhouette is sought this far within and beyond the outline's nearest and furthest points.
SILHOUETTE_MARGIN = 0.1
# A knot is often darker than the face, so a pixel begins to count as tile from this share of it on.
KNOT_SHARE = 0.2
# Keeps a division from being by zero.
TINY = 1e-6

# The ways an outline's axes can change: larger, turned, and squashed in two directions.
_WAYS = np.array([[[1, 0], [0, 1]], [[0, -1], [1, 0]], [[1, 0], [0, -1]], [[0, 1], [1, 0]]], float)


def steps_along(lines: Points, now: Image, before: Image | None = None) -> Floats:
    """The step in tone at each inner point of lines that run side by side across a closed outline.

    With `before`, only edges that are new count: neither the table's pattern nor the print that a tile hides.
    """
    seen = sample(now, lines)
    level = _planes(floored(cv2.blur(seen, (1, 7), borderType=cv2.BORDER_REPLICATE)[1:-1])) + BLACK_LEVELS

    def steps(values: Floats) -> Floats:
        ratios = _smoothed(_planes(values[2:] - values[:-2]) / level)
        tones = (OPPONENTS @ ratios.reshape(3, -1)).reshape(ratios.shape)
        return _dot(tones, tones)

    return np.sqrt(steps(seen) if before is None else np.minimum(steps(seen), steps(seen - sample(before, lines))))


def clearness(footprint: Footprint, now: Image, before: Image | None = None) -> Floats:
    """For each point of an outline, from 0 to 1, how clearly an edge runs through it."""
    steps = steps_along(across(footprint, np.arange(-2.0, 3)), now, before).max(axis=0)
    return np.asarray(steps / (steps + FAINT_EDGE))


def prominence(footprint: Footprint, now: Image, before: Image | None = None) -> Floats:
    """As `clearness`, against the edges to both sides of it. In a fine pattern, any outline has an edge all round."""
    aside = round(2 * BLUR_PIXELS + ASIDE * footprint.radius)
    offsets = np.add.outer([-aside, 0, aside], np.arange(-2.0, 3)).ravel()
    every = steps_along(across(footprint, offsets), now, before)
    inside, steps, outside = (every[start : start + 3].max(axis=0) for start in (0, 5, 10))
    return np.asarray(steps / (steps + np.maximum(FAINT_EDGE, np.minimum(inside, outside))))


def tile_shares(lines: Points, face: Points, now: Image, before: Image | None) -> tuple[Floats, Floats]:
    """The share of tile at each point of lines that run outwards, and from 0 to 1 how sure that is.

    `face` has a point on the tile for each line. Without `before`, what is at a line's end is taken to be under it all.
    """
    seen, tile = _planes(sample(now, lines)), _smoothed(_planes(sample(now, face[None])))
    under = _smoothed(seen[:, -1:]) if before is None else _planes(sample(before, lines))
    # Back from mixed light to the picture's own levels, in which its noise is even.
    slope = GAMMA * ((tile + under[:, -1:]) / 2 + BLACK_LEVELS) ** (GAMMA - 1)
    scale = np.where(tile > BURNT_OUT, np.float32(BURNT_WEIGHT), 1) / slope
    seen, tile, under = (levels**GAMMA * scale for levels in (seen, tile, under))
    power = _dot(under, under) + TINY
    shade = (_dot(seen[:, -1], under[:, -1]) / power[-1]).clip(DEEPEST_SHADE, BRIGHTEST_TABLE)
    seen, tile = seen - shade * under, tile - shade * under
    darkening = _dot(tile, under)
    discounted = (1 - SHADE_WEIGHT) * darkening / power
    contrast = _dot(tile, tile) - discounted * darkening + TINY
    darker = _dot(seen, under)
    shares = (_dot(tile, seen) - discounted * darker) / contrast
    # Print near the rim has another colour than the face, and is tile all the same.
    unexplained = _dot(seen, seen) - (1 - SHADE_WEIGHT) * darker**2 / power - shares**2 * contrast
    other_print = np.maximum(unexplained - GRAIN_LEVELS**2, 0) / np.minimum(contrast, PRINT_LEVELS**2)
    sure = np.broadcast_to(contrast / (contrast + FAINT_LEVELS**2), shares.shape)
    return np.maximum(shares, 0) + np.sqrt(other_print), sure


def edge_offsets(
    footprint: Footprint, now: Image, before: Image | None, reach: float = 1.0, faint: bool = False
) -> tuple[Floats, Floats]:
    """How many pixels outside each point of an outline the tile's edge is, and from 0 to 1 how sure that is."""
    offsets = np.arange(-3, 4) * (BLUR_PIXELS / 3 * reach * max(1.0, footprint.radius / SHARP_RADIUS))
    lines = across(footprint, offsets)
    shares, sure = tile_shares(lines, lines[0], now, before)
    mixed = (np.minimum(shares[1:-1], 1) - 0.5).sum(axis=0) * (offsets[1] - offsets[0])
    sure = sure[2:-1].min(axis=0)
    # A line that is tile from end to end has run into a neighbour of the same colour, or starts too far in.
    has_edge = ((1 - np.minimum(shares[-2], shares[-1])) / (1 - CLEAR_END)).clip(ENDLESS_WEIGHT, 1)
    if sure.mean() > VIVID and not faint:
        return mixed, sure * has_edge
    # Where the tile has the colour of what is under it, only a step in brightness shows its edge.
    steps = steps_along(lines, now, before)
    peaks, step = (steps**2) ** 2 + TINY**2, steps.max(axis=0) ** 2
    weight = (1 - sure) * step / (step + FAINT_EDGE**2) / 2
    sure = sure * has_edge * (FAINT_WEIGHT if faint else 1)
    return (mixed * sure + offsets[1:-1] @ peaks / peaks.sum(axis=0) * weight) / (sure + weight + TINY), sure + weight


class OutlineFit(NamedTuple):
    footprint: Footprint
    misfit: float
    """The typical distance from the outline to its edge, in pixels."""


def snap(
    footprint: Footprint,
    now: Image,
    before: Image | None = None,
    over: Sequence[Footprint] = (),
    rounds: int = 3,
    reach: float = 1.0,
    faint: bool = False,
) -> OutlineFit:
    """Moves an outline that is within a few pixels onto the tile's edge, leaving out what lies `over` it.

    It is Gauss-Newton with Cauchy weights, written out since it runs many times in each reading.
    `reach` widens the search. For a `faint` tile, steps in brightness count for more than its colour.
    """
    visible: Mask = uncovered(footprint.points, over, BESIDE)
    moved = np.zeros(6)
    for _ in range(rounds):
        offsets, sure = edge_offsets(footprint, now, before, reach, faint)
        sure, ways = sure * visible, _WAYS @ footprint.axes / footprint.radius
        shifts = ways @ (RAYS * footprint.radii[:, None]).T
        slopes = np.concatenate([footprint.normals.T, np.einsum("wxp,px->wp", shifts, footprint.normals)])
        left = offsets
        for scale in STRAY_PIXELS:
            weighted = slopes * (sure / (1 + (left / scale) ** 2))
            change = solved(weighted @ slopes.T + STIFFNESS, weighted @ offsets - STIFFNESS @ moved)
            left = offsets - change @ slopes
        moved += change
        stretch = (change[2:] @ ways.reshape(4, 4)).reshape(2, 2)
        footprint = Footprint(footprint.radii, footprint.centre + change[:2], footprint.axes + stretch)
        if np.abs(change).max() < SETTLED_PIXELS:
            break
    return OutlineFit(footprint, float(np.abs(left) @ (sure + TINY) / (sure + TINY).sum()))


def silhouette(
    footprint: Footprint, upright: Floats, now: Image, before: Image, over: Sequence[Footprint] = ()
) -> Footprint:
    """The shape of the tile that an outline lies on, knots and ears included, however that outline is turned.

    Its axes are `upright`, scaled. Where the picture does not tell, it follows the outline.
    """
    axes = upright * footprint.radius / np.sqrt(np.linalg.det(upright))
    plain = Footprint(np.ones(RAY_COUNT), footprint.centre, axes)
    guess = radii_of(plain.unplace(footprint.points))
    nearest, furthest = (1 - SILHOUETTE_MARGIN) * footprint.radii.min(), (1 + SILHOUETTE_MARGIN) * footprint.radii.max()
    steps, step = np.linspace(nearest, furthest, 14, retstep=True)
    face = plain.place(RAYS * (np.minimum(guess, np.median(guess)) - BLUR_PIXELS / plain.radius)[:, None])
    lines = plain.place(RAYS * np.append(steps, steps[-1] + 2 * SILHOUETTE_MARGIN)[:, None, None])
    shares, sure = (values[:-1] for values in tile_shares(lines, face, now, before))
    sure = sure * uncovered(lines[:-1].reshape(-1, 2), over, BESIDE / 2).reshape(sure.shape)
    guessed = np.clip((guess - steps[:, None]) / step + 0.5, 0, 1)
    filled = sure * np.clip(2 * (shares - KNOT_SHARE), 0, 1) + (1 - sure) * guessed
    return Footprint(steps[0] + (filled.sum(axis=0) - 0.5) * step, footprint.centre, axes)


def across(footprint: Footprint, offsets: Floats) -> Points:
    """A line across each point of an outline, at these distances outwards in pixels."""
    return np.asarray(footprint.points + footprint.normals * offsets[:, None, None])


def solved(matrix: Floats, vector: Floats) -> Floats:
    """As `np.linalg.solve`, whose checks cost many times what a small system does."""
    return cv2.solve(matrix.astype(float), vector.astype(float)[:, None])[1][:, 0]


def _planes(values: Floats) -> Floats:
    return values.transpose(2, 0, 1).copy()


def _smoothed(values: Floats) -> Floats:
    """Averaged with the neighbouring lines."""
    around = np.concatenate([values[..., -1:], values, values[..., :1]], axis=-1)
    return np.asarray((around[..., :-2] + around[..., 1:-1] + around[..., 2:]) / 3)


def _dot(one: Floats, other: Floats) -> Floats:
    blue, green, red = one * other
    return np.asarray(blue + green + red)
