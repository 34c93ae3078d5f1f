"""Finding a board that has no straight walls, such as a rack of round holes, by its evenly spaced shapes."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from calibration.gridfinder.lattice import LONGEST_ASPECT, Sightings, fit, is_sound, window
from calibration.gridfinder.seeds import CROSSING, LARGEST_PITCH, SMALLEST_PITCH
from calibration.gridfinder.working_picture import WorkingPicture
from referee.imaging.arrays import Floats, Points
from referee.imaging.grid import Grid

# For crisp holes and for faint ones: the blur in pixels, and the slope of log brightness at which an outline starts.
EDGE_LEVELS = ((1.2, 0.06), (2.2, 0.024))
# Holes of one board differ by less than this in roundness, which tells them from the checks of a cloth.
SAME_SHAPE = 0.17
# Area as a share of the enclosing circle's: a square, or a circle seen at 50 degrees, is just above it.
COMPACT = 0.55
# Area as a share of the convex hull's, which allows for a ragged outline.
CONVEX = 0.88
# Outlines whose centres are nearer than this share of their width are one hole's.
NESTED = 0.2
# A hole's width as a share of the pitch. Smaller marks are dots, with no room for a piece.
SMALLEST_HOLE = 0.5
# In widths of a hole. It is under 1, since a slant shortens the step one way.
LEAST_PITCH = 0.8
# The largest cosine between a board's two directions. Its diagonals must not pass.
SQUARE = 0.7 * CROSSING
# Crates: how far a hole may be from its place.
MATCH = 0.15
# Crates: how far they may be on average. A machine made the board, and things laid out by hand are less even.
EVEN = 0.04
# The share of places with a well-formed hole; the others are judged by their likeness to these.
FILLED = 0.55
# The correlation of a row's outlines with the usual hole's, above which it is a row of holes.
ALIKE = 0.45
# A further row must have this share of the other rows' correlation, or the board's end is in doubt.
SAME = 0.8
# How much of the next crate must be in the picture to tell that it has no hole.
PAST_END = 0.6
# Crates: a board whose corners are all this near the picture's is not there by chance.
CROPPED = 0.2
# Outlines that are kept, which bounds the work in a busy picture.
MOST_HOLES = 1200
# Holes from which a board is grown, for the same reason.
MOST_TRIES = 30
# Pixels to a crate, when holes are compared.
STEPS = 24


def find_holes(picture: WorkingPicture, most_crates: int) -> Grid | None:
    """The largest even rectangle of holes that ends inside the picture, with a hole in the middle of each crate."""
    centres, widths, roundness = _holes(picture)
    untried = np.ones(len(centres), bool)
    boards, tries = [], 0
    for index in range(len(centres)):
        if not untried[index] or tries == MOST_TRIES:
            continue
        same_size = np.abs(np.log(widths / widths[index])) < np.log(LONGEST_ASPECT)
        similar = np.flatnonzero(same_size & (np.abs(roundness - roundness[index]) < SAME_SHAPE))
        start = _start(centres[similar], centres[index], widths[index])
        if start is None:
            continue
        tries += 1
        grid, members = _spread(replace(start, lens_centre=picture.centre), centres[similar], most_crates)
        untried[similar[members]] = False
        if grid is not None:
            boards.append(_bounded(picture, grid, most_crates))
    return max(filter(None, boards), key=lambda board: board.rows * board.cols, default=None)


def _holes(picture: WorkingPicture) -> tuple[Points, Floats, Floats]:
    """The centres, widths and roundness of compact, convex outlines, roundest first; the outermost where they nest."""
    found = []
    for outline in _outlines(picture):
        area = cv2.contourArea(outline)
        if not (SMALLEST_HOLE * SMALLEST_PITCH) ** 2 < area < LARGEST_PITCH**2:
            continue
        hull = cv2.moments(cv2.convexHull(outline))
        roundness = area / (np.pi * cv2.minEnclosingCircle(outline)[1] ** 2)
        if area > CONVEX * hull["m00"] and roundness > COMPACT:
            found.append((2 * np.sqrt(area / np.pi), hull["m10"] / hull["m00"], hull["m01"] / hull["m00"], roundness))
    table = np.array(sorted(found, reverse=True)[:MOST_HOLES]).reshape(-1, 4)
    apart = np.linalg.norm(table[:, None, 1:3] - table[:, 1:3], axis=2)
    table = table[~np.triu(apart < NESTED * table[:, 0], 1).any(axis=0)]
    table = table[np.argsort(-table[:, 3], kind="stable")]
    return table[:, 1:3], table[:, 0], table[:, 3]


def _outlines(picture: WorkingPicture) -> Iterator[Points]:
    for blur, slope in EDGE_LEVELS:
        smooth = cv2.GaussianBlur(picture.tones, (0, 0), blur)
        # Canny takes whole numbers, so slopes are in twentieths of the threshold. Sobel's kernel sums to eight.
        scale = 20 * picture.softness / slope / 8
        dx, dy = (cv2.Sobel(smooth, -1, x, 1 - x, scale=scale).astype(np.int16) for x in (1, 0))
        edges = cv2.dilate(cv2.Canny(dx, dy, 10, 20, L2gradient=True), np.ones((3, 3), np.uint8))
        yield from cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]


def _start(centres: Points, centre: Points, width: float) -> Grid | None:
    """One crate round this hole, if like holes lie to both sides of it in two directions."""
    offsets = centres - centre
    offsets = offsets[np.argsort(np.linalg.norm(offsets, axis=1), kind="stable")[1:9]]
    lengths = np.linalg.norm(offsets, axis=1)
    mirrored = (np.linalg.norm(offsets[:, None] + offsets, axis=2) < MATCH * lengths).any(axis=0)
    steps = offsets[mirrored & (lengths * SMALLEST_HOLE < width) & (lengths > LEAST_PITCH * width)]
    for down in steps[1:]:
        across = steps[0]
        short, long = np.linalg.norm([across, down], axis=1)
        if abs(across @ down) < SQUARE * short * long and long < LONGEST_ASPECT * short:
            return Grid(1, 1, np.vstack([np.column_stack([across, down, centre - (across + down) / 2]), [0, 0, 1]]))
    return None


def _spread(grid: Grid, centres: Points, most_crates: int) -> tuple[Grid | None, Floats]:
    """Take in the holes that lie on the lattice, ring by ring. Gives the grid round them, and which they are."""
    members = np.zeros(len(centres), bool)
    for _ in range(most_crates + 1):
        seen = cv2.perspectiveTransform(centres[None], np.linalg.inv(grid.homography))[0]
        places = np.floor(seen) + 0.5
        misses = np.linalg.norm(seen - places, axis=1)
        members = (misses < MATCH) & ((places > -1) & (places < (grid.cols + 1, grid.rows + 1))).all(axis=1)
        homography = cv2.findHomography(places[members], centres[members])[0] if members.sum() > 5 else None
        if homography is None:
            return None, members
        first, (cols, rows) = places[members].min(axis=0) - 0.5, np.ptp(places[members], axis=0) + 1
        grid = window(replace(grid, homography=homography), first[0], first[1], int(rows), int(cols))
        if not is_sound(grid):
            return None, members
    if members.sum() < FILLED * grid.rows * grid.cols:
        return None, members
    return _through_lens(grid, places[members] - first, centres[members]), members


def _through_lens(grid: Grid, places: Points, centres: Points) -> Grid | None:
    """The grid with the lens bend that puts these places on these centres, if the holes are then even."""
    straighten = np.linalg.inv(grid.homography)
    seen = cv2.perspectiveTransform(centres[None], straighten)[0]
    axes = np.tile([0, 1], len(places))
    grid = fit(grid, Sightings(places.repeat(2, axis=0), axes, (seen - places).ravel(), np.ones(len(axes))), lens=True)
    return grid if np.linalg.norm(grid.to_pixels(places) - centres, axis=1).mean() < EVEN * grid.pitch else None


def _bounded(picture: WorkingPicture, grid: Grid, most_crates: int) -> Grid | None:
    """The grid with the rows and columns that look like its holes, unless they run out of the picture."""
    for _ in range(4):
        if min(grid.rows, grid.cols) < 3 or max(grid.rows, grid.cols) > most_crates or not is_sound(grid):
            return None
        likeness = _likeness(picture, grid)
        by_col, by_row = likeness[1:-1].mean(axis=0), likeness[:, 1:-1].mean(axis=1)
        beyond = np.array([by_col[0], by_col[-1], by_row[0], by_row[-1]])
        if ((beyond > ALIKE) & (beyond < SAME * likeness[1:-1, 1:-1].mean())).any():
            return None
        left, right, top, bottom = (
            -1 if means[last] < ALIKE else int(means[following] > ALIKE)
            for means in (by_col, by_row)
            for following, last in ((0, 1), (-1, -2))
        )
        if not (left or right or top or bottom):
            return grid if _seen_to_end(picture, grid) and min(*by_col[1:-1], *by_row[1:-1]) > ALIKE else None
        grid = window(grid, -left, -top, grid.rows + top + bottom, grid.cols + left + right)
    return None


def _seen_to_end(picture: WorkingPicture, grid: Grid) -> bool:
    """Whether the picture goes on past two opposite sides, or was cropped to the board.

    A pattern that fills the picture stops only because the picture does.
    """
    if np.abs(np.abs(grid.corners - picture.centre) - picture.centre).max() < CROPPED * grid.pitch:
        return True
    sides = np.array([[-1, 0], [1, 0], [0, -1], [0, 1]])
    middle = np.array([grid.cols, grid.rows]) / 2
    return bool(picture.shows(grid.to_pixels(middle + sides * (middle + PAST_END))).reshape(2, 2).all(axis=1).any())


def _likeness(picture: WorkingPicture, grid: Grid) -> Floats:
    """How well the edges in each crate, and in a ring of crates beyond, correlate with those of the usual crate."""
    view = cv2.GaussianBlur(picture.from_above(grid, 1, STEPS), (0, 0), 0.8)
    edges = np.sqrt(np.linalg.norm(np.concatenate(np.gradient(view, axis=(0, 1)), axis=2), axis=2))
    crates = (
        edges.reshape(grid.rows + 2, STEPS, grid.cols + 2, STEPS).swapaxes(1, 2).reshape(grid.rows + 2, -1, STEPS**2)
    )
    crates = crates - crates.mean(axis=2, keepdims=True)
    crates /= np.linalg.norm(crates, axis=2, keepdims=True) + 1e-9
    usual = np.median(crates[1:-1, 1:-1], axis=(0, 1))
    likeness: Floats = crates @ usual / (np.linalg.norm(usual) + 1e-9)
    return likeness
