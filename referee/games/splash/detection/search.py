"""Where on a changed patch a balloon's outline is worth fitting, and at which size and turn."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from referee.games.splash.outlines.contrast import tones
from referee.games.splash.outlines.footprint import Footprint, disc_points, turned
from referee.imaging.arrays import Floats, Image, Points
from referee.vision.watcher import Region

# The search looks at a copy in which a balloon has this radius in pixels.
SEARCH_RADIUS = 12
# In its pixels: the copy has a blank margin this wide, so that no outline that is tried leaves it.
MARGIN = 3 * SEARCH_RADIUS
# An outline is tried at these sizes.
SIZES = (0.89, 1.0, 1.12)
# What is taken off the score of the smaller and the larger, which a faint rim would otherwise favour.
ODD_SIZE_COST = 0.05
# It is turned this many ways.
TURNS = 24
# It is tried at these pixels round each patch of change, which reach half a radius.
PLACES = np.rint(disc_points(4) * SEARCH_RADIUS / 2).astype(int)
# Edges are measured in this many directions.
EDGE_DIRECTIONS = 6
# In its pixels: enough blur that an edge between two of them still counts.
EDGE_BLUR = 0.6
# A step in tone, from one of its pixels to the next but one, that counts as half an edge.
HALF_EDGE = 0.1
# A balloon changes at least this share of the table under it. It can land on its own colour, so not all of it.
LEAST_CHANGE = 0.3
# How much that share counts for, beside the edge.
CHANGE_WEIGHT = 0.5
# How much the change around a place counts against trying it early: a card or a sleeve is wider than a balloon.
SURROUNDINGS = 0.5
# In radii: no place is tried that is this near to one that was.
SEED_SPACING = 0.6

POSES = np.array([size * turned(turn * 2 * np.pi / TURNS) for size in SIZES for turn in range(TURNS)])


class Guess(NamedTuple):
    footprint: Footprint
    edge: float


class Search:
    """Small maps of what changed and of the new edges, on which outlines are tried wholesale."""

    def __init__(self, before: Image, now: Image, unlike: Floats, region: Region, radius: float) -> None:
        self._shrink, self._region = SEARCH_RADIUS / radius, region
        self._origin = np.array(region[:2]) + (0.5 - MARGIN) / self._shrink - 0.5
        now, before = (tones(self._small(image)) for image in (now, before))
        edges = np.minimum(_edges(now), _edges(now - before))
        edges = cv2.GaussianBlur(edges / (edges + HALF_EDGE), (3, 3), EDGE_BLUR)
        self._edges = cv2.copyMakeBorder(edges, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT)
        change = 1 - 1 / (1 + cv2.pow(self._small(unlike), 3))
        self._change = cv2.copyMakeBorder(change, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT)
        self._tried = np.zeros(self._change.shape, np.uint8)
        self._filled, self._apart = self._fill(self._change)

    def seeds(self) -> Iterator[Points]:
        """The middles of the patches of change that are not yet explained, those of a balloon's size first."""
        while (untried := (self._filled > LEAST_CHANGE) & (self._tried == 0)).any():
            peak = cv2.minMaxLoc(self._apart, untried.view(np.uint8))[3]
            cv2.circle(self._tried, peak, round(SEED_SPACING * SEARCH_RADIUS), (1,), -1)
            yield self._origin + np.array(peak) / self._shrink

    def guess(self, shape: Footprint, least_edge: float) -> Guess | None:
        """The size, turn and place near this one at which an outline fits best."""
        x, y, direction = _rims(shape.radii, shape.axes * self._shrink)
        steps = (y * self._edges.shape[1] + x) * EDGE_DIRECTIONS + direction
        x, y = (np.rint((shape.centre - self._origin) * self._shrink).astype(int) + PLACES).T
        starts = (y * self._edges.shape[1] + x) * EDGE_DIRECTIONS
        rims = self._edges.take(starts[:, None, None] + steps, mode="clip").mean(axis=2)
        if rims.max() < least_edge:
            return None
        scores = rims + CHANGE_WEIGHT * self._filled[y, x][:, None] - ODD_SIZE_COST * (np.repeat(SIZES, TURNS) != 1)
        place, pose = np.unravel_index(scores.argmax(), scores.shape)
        centre = shape.centre + PLACES[place] / self._shrink
        return Guess(Footprint(shape.radii, centre, shape.axes @ POSES[pose]), rims[place, pose])

    def explain(self, footprint: Footprint) -> None:
        centre = (footprint.centre - self._origin) * self._shrink
        Footprint(footprint.radii, centre, footprint.axes * self._shrink).paint(self._change, 0, grow=1)
        left, top = np.maximum(centre.astype(int) - MARGIN, 0)
        around = np.s_[top : top + 2 * MARGIN, left : left + 2 * MARGIN]
        filled, apart = self._fill(self._change[around])
        self._filled[around], self._apart[around] = np.minimum(self._filled[around], filled), apart

    def is_explained(self) -> bool:
        return bool(self._filled.max() < LEAST_CHANGE)

    def _small(self, image: Image) -> Image:
        width = int(0.5 / self._shrink) * 2 + 1
        blurred = cv2.blur(self._region.cut_from(image), (width, width))
        return cv2.resize(blurred, None, fx=self._shrink, fy=self._shrink)

    @staticmethod
    def _fill(change: Floats) -> tuple[Floats, Floats]:
        """The share of a balloon at each place that would lie on change, and that less a part of the change around."""
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * SEARCH_RADIUS - 3,) * 2).astype(np.float32)
        filled = cv2.filter2D(change, -1, disc / disc.sum())
        return filled, filled - SURROUNDINGS * cv2.blur(change, (4 * SEARCH_RADIUS + 1,) * 2)


def _rims(radii: Floats, axes: Floats) -> tuple[Floats, Floats, Floats]:
    """For each pose, how far across and down the points of an outline are, and which way each faces."""
    moves, upright = axes @ POSES, Footprint(radii, np.zeros(2), np.eye(2))
    x, y = np.rint(upright.points[::3] @ moves.transpose(0, 2, 1)).astype(int).transpose(2, 0, 1)
    across, down = (upright.normals[::3] @ np.linalg.inv(moves)).transpose(2, 0, 1)
    return x, y, np.rint(np.arctan2(down, across) / np.pi * EDGE_DIRECTIONS).astype(int) % EDGE_DIRECTIONS


def _edges(picture: Floats) -> Floats:
    """The step in tone at each pixel, in each of `EDGE_DIRECTIONS`."""
    across, down = cv2.Sobel(picture, -1, 1, 0, scale=0.25), cv2.Sobel(picture, -1, 0, 1, scale=0.25)
    products = cv2.merge([cv2.transform(one, np.ones((1, 3))) for one in (across * across, across * down, down * down)])
    angles = np.arange(EDGE_DIRECTIONS) * np.pi / EDGE_DIRECTIONS
    weights = np.array([np.cos(angles) ** 2, np.sin(2 * angles), np.sin(angles) ** 2], np.float32)
    return np.asarray(np.sqrt(np.abs(products.reshape(-1, 3) @ weights))).reshape(*picture.shape[:2], -1)
