"""Guesses at one inner crate, from long straight lines that cross like a # sign."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.gridfinder.lattice import LONGEST_ASPECT
from calibration.gridfinder.working_picture import WORKING_SIDE, WorkingPicture
from referee.imaging.arrays import Floats, Mask, Points

# A third of the picture's height shared between eight crates, and all of it between three, each with some to spare.
SMALLEST_PITCH = WORKING_SIDE / 42
LARGEST_PITCH = WORKING_SIDE / 2.7
# Grey levels for one unit of log brightness: the segment detector then sees a step of about 6%.
SEGMENT_GAIN = 110
# How far, in pixels, a segment's ends may lie from a line that it continues.
OFF_LINE = 1.8
# Cosine: segments of one line differ by under 6 degrees.
IN_LINE = 0.995
# Pixels that a line may bend for each pixel of its length, as a lens bends it.
BEND = 0.02
# The longest gap in a line, in lengths of its longest segment: a piece may hide a whole crate's side.
LONGEST_GAP = 1.3
# Crates: a line reaches at least this far each way from its middle, so that it runs on past a crossing.
LEAST_REACH = 0.75
# Cosine: walls of one direction converge by under 16 degrees.
PARALLEL = 0.96
# Cosine: walls of two directions cross at more than 55 degrees.
CROSSING = 0.57
# These three bound the work in a busy picture. The longest segments and lines are kept.
MOST_SEGMENTS = 1500
MOST_LINES = 260
MOST_GUESSES = 6000
# The slope of log brightness, a pixel, that counts as half an edge when guesses are ranked.
HALF_EDGE = 0.015


@dataclass(frozen=True)
class Lines:
    middles: Points
    directions: Points
    reaches: Floats
    """Half of each line's length."""


def seed_crates(picture: WorkingPicture) -> Points:
    """The four corners of each guess, in order round the crate, the most promising guess first."""
    grey = cv2.transform(picture.tones, np.full((1, 3), 1 / 3))
    crates = _crates_between(_join(_segments(grey, picture.softness), OFF_LINE * picture.softness))
    if not len(crates):
        return crates
    ranked: Points = crates[np.argsort(-_promise(grey, crates), kind="stable")]
    return ranked


def _segments(grey: Floats, softness: float) -> Points:
    """The ends of the straight pieces of edge, longest first."""
    levels = np.clip((grey - np.percentile(grey[::8, ::8], 99.5)) * SEGMENT_GAIN + 240, 0, 255).astype(np.uint8)
    found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_STD, 0.7, 0.7, 1.5 / softness).detect(levels)[0]
    ends = np.zeros((0, 2, 2)) if found is None else np.asarray(found, float).reshape(-1, 2, 2)
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    longest = np.argsort(-lengths, kind="stable")[:MOST_SEGMENTS]
    kept: Points = ends[longest[lengths[longest] > SMALLEST_PITCH / 2]]
    return kept


def _join(ends: Points, slack: float) -> Lines:
    """Join segments that continue each other, since every crossing breaks a wall's edge."""
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    directions = (ends[:, 1] - ends[:, 0]) / lengths[:, None]
    free = np.ones(len(ends), bool)
    lines = []
    for first in range(len(ends)):
        if not free[first]:
            continue
        alike = np.flatnonzero(free & (np.abs(directions @ directions[first]) > IN_LINE))
        members, middle, direction, reach = _extend(ends[alike], lengths[alike], alike == first, slack)
        free[alike[members]] = False
        if reach > SMALLEST_PITCH * LEAST_REACH:
            lines.append([lengths[alike[members]].sum(), *middle, *direction, reach])
    table = np.array(sorted(lines, reverse=True)[:MOST_LINES]).reshape(-1, 6)
    return Lines(table[:, 1:3], table[:, 3:5], table[:, 5])


def _extend(ends: Points, lengths: Floats, members: Mask, slack: float) -> tuple[Mask, Points, Points, float]:
    """The segments in line with the one in `members`, and the middle, direction and reach of their line."""
    first = members.argmax()
    middle, direction = ends[first].mean(axis=0), (ends[first, 1] - ends[first, 0]) / lengths[first]
    reach = lengths[first] / 2
    while True:
        offsets = ends - middle
        gaps = np.abs(offsets @ direction).min(axis=1) - reach
        off_line = np.abs(offsets @ (-direction[1], direction[0])).max(axis=1)
        near = (off_line < slack + BEND * np.maximum(gaps + lengths, 0)) & (gaps < LONGEST_GAP * lengths[first])
        if not (near & ~members).any():
            return members, middle, direction, reach
        members |= near
        points = ends[members].reshape(-1, 2)
        direction, middle = cv2.fitLine(points.astype(np.float32), cv2.DIST_L2, 0, 0.01, 0.01).reshape(2, 2)
        along = (points - middle) @ direction
        middle, reach = middle + direction * (along.max() + along.min()) / 2, np.ptp(along) / 2


def _crates_between(lines: Lines) -> Points:
    """Every roughly square space between two pairs of lines that run on past it."""
    cosines = np.abs(lines.directions @ lines.directions.T)
    normals = lines.directions @ np.array([[0, 1], [-1, 0]])
    # along[i, j] is how far from its middle line i meets line j.
    sines = np.where(cosines < CROSSING, lines.directions @ normals.T, 1)
    along = ((lines.middles * normals).sum(axis=1) - lines.middles @ normals.T) / sines
    reached = np.abs(along) < lines.reaches[:, None] + SMALLEST_PITCH / 2
    cross = (cosines < CROSSING) & reached & reached.T
    shared = cross.astype(np.float32) @ cross.astype(np.float32)
    found = [np.zeros((0, 4), int)]
    for a in range(len(cross)):
        # Line `a` is the longest of the four; `b` is opposite, and `c` and `d` cross both.
        others = a + 1 + np.flatnonzero(cross[a, a + 1 :])
        opposite = a + 1 + np.flatnonzero((cosines[a, a + 1 :] > PARALLEL) & (shared[a, a + 1 :] >= 2))
        width = along[a, others] - along[a, others, None]
        fits = (width > SMALLEST_PITCH) & (width < LARGEST_PITCH) & (cosines[np.ix_(others, others)] > PARALLEL)
        c, d = (others[index] for index in np.nonzero(fits))
        height = np.abs(along[np.ix_(c, opposite)] - along[c, a, None])
        width = width[fits][:, None]
        square = (height < width * LONGEST_ASPECT) & (width < height * LONGEST_ASPECT)
        long_enough = (lines.reaches[opposite] > LEAST_REACH * width) & (lines.reaches[a] > width)
        long_enough &= np.minimum(lines.reaches[c], lines.reaches[d])[:, None] > LEAST_REACH * height
        pair, b = np.nonzero(square & long_enough & cross[np.ix_(c, opposite)] & cross[np.ix_(d, opposite)])
        found.append(np.column_stack([np.full(len(b), a), opposite[b], c[pair], d[pair]]))
    fours = np.concatenate(found)
    fours = fours[:: len(fours) // MOST_GUESSES + 1]
    on, at = fours[:, [0, 0, 1, 1]], fours[:, [2, 3, 3, 2]]
    corners: Points = lines.middles[on] + lines.directions[on] * along[on, at, None]
    return corners


def _promise(grey: Floats, crates: Points) -> Floats:
    """How much better edges follow the walls of the nine crates round each guess than the crates' middles."""
    smooth = cv2.GaussianBlur(grey, (0, 0), 1.0)
    dx, dy = cv2.Sobel(smooth, -1, 1, 0, scale=1 / 8), cv2.Sobel(smooth, -1, 0, 1, scale=1 / 8)
    weight = 1 / (dx * dx + dy * dy + HALF_EDGE**2)
    # Doubling the angle makes an edge's direction the same whichever side is the brighter.
    doubled = cv2.GaussianBlur(cv2.merge([(dx * dx - dy * dy) * weight, 2 * dx * dy * weight]), (0, 0), 2.0)
    across = np.array([-1, 0, 1, 2, -0.5, 0.5, 1.5], np.float32)[:, None, None]
    along = (np.arange(-1, 2)[:, None] + [0.2, 0.5, 0.8]).astype(np.float32).reshape(-1, 1)
    scores = []
    for order in ([0, 1, 2, 3], [0, 3, 2, 1]):
        a, b, c, d = crates.astype(np.float32)[:, order, None, None].swapaxes(0, 1)
        start, run = a + (b - a) * across, (d - a) + (c - b - d + a) * across
        where = (start + run * along).reshape(len(crates), -1, 2)
        seen = cv2.remap(doubled, where[..., 0], where[..., 1], cv2.INTER_NEAREST).reshape(len(crates), 7, -1, 2)
        angle = 2 * np.arctan2(run[..., 1], run[..., 0])
        follows = -(seen[..., 0] * np.cos(angle) + seen[..., 1] * np.sin(angle)).mean(axis=2)
        walls = follows[:, :4].mean(axis=1) + follows[:, :4].min(axis=1)
        scores.append(walls - np.maximum(follows[:, 4:].mean(axis=1), 0))
    promise: Floats = np.minimum(*scores) + np.mean(scores, axis=0)
    return promise
