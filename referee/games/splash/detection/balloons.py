"""Finds the balloons that one picture has and an earlier one lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import cv2
import numpy as np

from referee.games.splash.calibration.look import RINGS, Look, ring_samples
from referee.games.splash.detection.palette import ColorReading, Palette, resaturated
from referee.games.splash.outlines.borders import border_width
from referee.games.splash.outlines.contrast import sample, tones
from referee.games.splash.outlines.edges import OutlineFit, prominence, snap
from referee.games.splash.outlines.fitting import fit_outline
from referee.games.splash.outlines.footprint import Footprint, disc_points, turned, uncovered
from referee.games.splash.registration.plane import Plane
from referee.imaging.arrays import Floats, Image, Points
from referee.vision.watcher import Region

# The search looks at a copy in which a balloon has this radius in pixels...
SEARCH_RADIUS = 12
# ...and tries its outline at these sizes, turns and places around each patch of change.
SIZES = (0.89, 1.0, 1.12)
TURNS = 24
POSES = np.array([size * turned(turn * 2 * np.pi / TURNS) for size in SIZES for turn in range(TURNS)])
PLACES = np.rint(disc_points(4) * 4 * 1.5).astype(int)
EDGE_DIRECTIONS = 6
MARGIN = 3 * SEARCH_RADIUS
# How much the change around a place counts against trying it early: a card or a sleeve is wider than a balloon.
SURROUNDINGS = 0.5
# A step in tone, from one search pixel to the next but one, that counts as half an edge.
HALF_EDGE = 0.1
# What the search takes off the score of the smaller and the larger size, which a faint rim would otherwise favour.
ODD_SIZE_COST = 0.05
# A balloon on top of another looks larger or smaller by this share, and one that is propped up by that factor.
USUAL_SIZE, ODDEST_SIZE = 0.1, 1.33
# An outline with less edge than this in the search is no balloon. With less than that, it is fitted only if the
# strangeness of its colour is under `HOPELESS`.
HINT_OF_EDGE, PLAIN_EDGE = 0.25, 0.6
HOPELESS = 0.7

# A balloon changes at least this share of the table under it. It can land on its own colour, so not all of it.
LEAST_CHANGE = 0.3
# A balloon hides the pattern under it. Where that correlates this well with what it was, the change is light or blur.
SHOWS_THROUGH = 0.85
# The clearness of a balloon's edge, averaged around the part of it that can be seen.
LEAST_EDGE = 0.4
# With less `credit` than this, not even a flight that ended there makes it a balloon.
LEAST_CREDIT = 0.33
# An outline with this much is as often a balloon as not, and each step of that size multiplies the odds by e.
EVEN_CREDIT, CREDIT_SPREAD = 0.51, 0.04
# What passes for a balloon is mostly part of a larger change, so one by itself has this much better log odds.
ALONE = 2.5
# Being this share further from the next colour than from its own multiplies the odds of that colour by e.
COLOR_SPREAD = 0.05
# With more credit than this, no other reading of the same place is worth trying.
GOOD_CREDIT = 0.66
# This many poor balloons try the patience as much as one patch that is none.
MOST_POOR = 5
# The share of a balloon that must show for it to be told at all.
LEAST_VISIBLE = 0.3


@dataclass(frozen=True, eq=False)
class Balloon:
    footprint: Footprint
    verdict: ColorReading
    edge: float
    """From 0 to 1, how clear its outline is."""
    misfit: float
    """The typical distance from its outline to the edge in the picture, in pixels."""
    border: float = 0.0
    """How many radii its card reaches beyond its footprint."""
    is_alone: bool = False
    """It is all that has changed there."""

    @property
    def card(self) -> Footprint:
        """Its outline with any border, which is what touches a rabbit."""
        return Footprint(self.footprint.radii + self.border, self.footprint.centre, self.footprint.axes)

    @property
    def credit(self) -> float:
        """The clearness of its edge, less the strangeness of its colour and shape: a faint one must be a true one."""
        return self.edge - self.verdict.strangeness / 2 - self.misfit / self.footprint.radius

    @property
    def log_odds(self) -> float:
        """That it is a balloon, from its look alone."""
        return (self.credit - EVEN_CREDIT) / CREDIT_SPREAD + ALONE * self.is_alone

    @property
    def color_log_odds(self) -> float:
        """That it has this colour and not the next likeliest."""
        return (self.verdict.runner_up_distance / max(self.verdict.distance, 1e-3) - 1) / COLOR_SPREAD

    @property
    def color(self) -> str:
        return self.verdict.color


@dataclass(frozen=True, eq=False)
class Comparison:
    """The table at two moments, lined up, and equally lit within the region."""

    before: Image
    now: Image
    unlike: Floats
    """How much each pixel differs, where 1 is just enough to tell."""
    light: Floats
    """How much brighter blue, green and red are than in the calibration."""
    saturation: Floats
    """The 3×3 matrix that makes this camera's colours as vivid as the calibration's."""
    plane: Plane
    region: Region
    origin: Points = field(default_factory=lambda: np.zeros(2))
    """Where these pictures were cut from the one that `plane` describes."""

    def changed_share(self, footprint: Footprint, over: Sequence[Footprint] = ()) -> float | None:
        """How much has changed of the part of a tile that none of `over` hides; none if that part is too small."""
        points = footprint.face
        points = points[uncovered(points, list(over), 0.1)]
        return float((sample(self.unlike, points) > 1).mean()) if len(points) >= 0.1 * len(footprint.face) else None

    def likeness(self, footprint: Footprint) -> float:
        """The correlation between the pattern that is in a place and the one that was."""
        now, before = (sample(picture, footprint.face) for picture in (self.now, self.before))
        now, before = now - now.mean(axis=0), before - before.mean(axis=0)
        return float(np.vdot(now, before) / np.sqrt(np.vdot(now, now) * np.vdot(before, before) + 1))


class BalloonFinder:
    def __init__(self, look: Look) -> None:
        self.palette, self._shape = Palette(look.examples), look.balloon

    def shape_at(self, plane: Plane, pixel: Points) -> Footprint:
        """The outline of a balloon that lies flat there."""
        return Footprint(self._shape.radii, pixel, plane.axes_at(pixel) @ self._shape.axes)

    def find(self, seen: Comparison, patience: float) -> list[Balloon]:
        """The balloons that have come, upper ones first. Gives up after `patience` patches that are something else."""
        radius = self._shape_in(seen, np.reshape(seen.region, (2, 2)).mean(axis=0)).radius
        if np.count_nonzero(seen.region.cut_from(seen.unlike) > 1) < LEAST_CHANGE * np.pi * radius**2 / 2:
            return []
        search, found, poor = _Search(seen, radius), list[Balloon](), list[tuple[Balloon, _Guess, int]]()

        def keep(balloon: Balloon) -> None:
            found.append(balloon)
            search.explain(balloon.footprint)

        for seed in search.seeds():
            guess = search.guess(self._shape_in(seen, seed))
            balloon = self._examine(seen, guess, found) if guess else None
            if balloon and balloon.credit > GOOD_CREDIT:
                keep(balloon)
                continue
            if balloon and guess:
                poor.append((balloon, guess, len(found)))
            patience -= 1 / MOST_POOR if balloon and balloon.log_odds > 0 else 1
            if patience <= 0:
                break
        # An outline across two balloons makes a poor one, so poor ones get only what the good ones leave.
        for first, guess, known in sorted(poor, key=lambda each: -each[0].credit):
            is_crowded = any(other.footprint.is_near(first.footprint) for other in found[known:])
            if balloon := self._examine(seen, guess, found) if is_crowded else first:
                keep(balloon)
        return [replace(found[0], is_alone=True)] if len(found) == 1 and search.is_explained() else found

    def read(
        self, seen: Comparison, fit: OutlineFit, over: Sequence[Footprint], before: Image | None
    ) -> Balloon | None:
        """The balloon with this outline, if its edge and colour say that there may be one."""
        footprint = fit.footprint
        rim = uncovered(footprint.points, over, 0.05)
        if not rim.any() or (edge := float(prominence(footprint, seen.now, before)[rim].mean())) < LEAST_EDGE:
            return None
        balloon = Balloon(footprint, self._color_of(seen, footprint, over), edge, fit.misfit)
        if balloon.credit > LEAST_CREDIT:
            return replace(balloon, border=border_width(footprint, seen.now, seen.before))
        return None

    def _shape_in(self, seen: Comparison, pixel: Points) -> Footprint:
        return self.shape_at(seen.plane, pixel + seen.origin).shifted(-seen.origin)

    def _color_of(self, seen: Comparison, footprint: Footprint, over: Sequence[Footprint]) -> ColorReading:
        face = uncovered(footprint.inside(RINGS.reshape(-1, 2)), over, 0.1) if over else None
        return self.palette.read(resaturated(ring_samples(seen.now, footprint), seen.saturation), seen.light, face)

    def _examine(self, seen: Comparison, guess: "_Guess", found: Sequence[Balloon]) -> Balloon | None:
        over = [other.footprint for other in found if other.footprint.is_near(guess.footprint)]
        if (seen.changed_share(guess.footprint, over) or 0) < LEAST_CHANGE:
            return None
        if seen.likeness(guess.footprint) > SHOWS_THROUGH:
            return None
        if guess.edge < PLAIN_EDGE and self._color_of(seen, guess.footprint, over).strangeness > HOPELESS:
            return None
        shape = self._shape_in(seen, guess.footprint.centre)
        fit = fit_outline(guess.footprint, shape.axes, seen.now, seen.before, over)
        balloon = self._if_new(seen, fit, shape, over)
        if not (balloon and balloon.credit > GOOD_CREDIT):
            # Bold print can draw an outline off a faint rim, so the guess is tried too, at the size that it should be.
            sized = replace(guess.footprint, axes=guess.footprint.axes * shape.radius / guess.footprint.radius)
            other = self._if_new(seen, snap(sized, seen.now, seen.before, over, 1, 0.6, True), shape, over)
            return max(filter(None, (balloon, other)), key=lambda one: one.credit, default=None)
        return balloon

    def _if_new(self, seen: Comparison, fit: OutlineFit, shape: Footprint, over: Sequence[Footprint]) -> Balloon | None:
        is_of_a_size = 1 / ODDEST_SIZE < fit.footprint.radius / shape.radius < ODDEST_SIZE
        if not is_of_a_size or uncovered(fit.footprint.face, over).mean() < LEAST_VISIBLE:
            return None
        # An outline of the wrong size has missed part of the edge, however well it sits on the rest.
        astray = max(0.0, abs(fit.footprint.radius - shape.radius) - USUAL_SIZE * shape.radius)
        return self.read(seen, OutlineFit(fit.footprint, fit.misfit + astray), over, seen.before)


class _Guess(NamedTuple):
    footprint: Footprint
    edge: float


class _Search:
    """Small maps of what changed and of the new edges, on which outlines are tried wholesale."""

    def __init__(self, seen: Comparison, radius: float) -> None:
        self._shrink, self._region = SEARCH_RADIUS / radius, seen.region
        self._origin = np.array(seen.region[:2]) + (0.5 - MARGIN) / self._shrink - 0.5
        now, before = (tones(self._small(image)) for image in (seen.now, seen.before))
        edges = np.minimum(_edges(now), _edges(now - before))
        edges = cv2.GaussianBlur(edges / (edges + HALF_EDGE), (3, 3), 0.6)
        self._edges = cv2.copyMakeBorder(edges, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT)
        unlike = self._small(seen.unlike)
        # Beside a strong change, a faint one is its shade. A pale balloon's own dark dots cast none.
        solid = cv2.erode(unlike, np.ones((SEARCH_RADIUS // 3,) * 2, np.uint8))
        half = np.maximum(1, 0.15 * cv2.dilate(solid, np.ones((SEARCH_RADIUS * 4 // 3 + 1,) * 2, np.uint8)))
        self._change = cv2.copyMakeBorder(
            1 - 1 / (1 + cv2.pow(unlike / half, 3)), MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT
        )
        self._tried = np.zeros(self._change.shape, np.uint8)
        self._filled, self._apart = self._fill(self._change)

    def seeds(self) -> Iterator[Points]:
        """The middles of the patches of change that are not yet explained, those of a balloon's size first."""
        while (untried := (self._filled > LEAST_CHANGE) & (self._tried == 0)).any():
            peak = cv2.minMaxLoc(self._apart, untried.view(np.uint8))[3]
            cv2.circle(self._tried, peak, round(0.6 * SEARCH_RADIUS), (1,), -1)
            yield self._origin + np.array(peak) / self._shrink

    def guess(self, shape: Footprint) -> _Guess | None:
        """The size, turn and place near this one at which an outline fits best."""
        x, y, direction = _rims(shape.radii, shape.axes * self._shrink)
        steps = (y * self._edges.shape[1] + x) * EDGE_DIRECTIONS + direction
        x, y = (np.rint((shape.centre - self._origin) * self._shrink).astype(int) + PLACES).T
        starts = (y * self._edges.shape[1] + x) * EDGE_DIRECTIONS
        rims = self._edges.take(starts[:, None, None] + steps, mode="clip").mean(axis=2)
        if rims.max() < HINT_OF_EDGE:
            return None
        scores = rims + 0.5 * self._filled[y, x][:, None] - ODD_SIZE_COST * (np.repeat(SIZES, TURNS) != 1)
        place, pose = np.unravel_index(scores.argmax(), scores.shape)
        centre = shape.centre + PLACES[place] / self._shrink
        return _Guess(Footprint(shape.radii, centre, shape.axes @ POSES[pose]), rims[place, pose])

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
        return cv2.resize(
            cv2.blur(self._region.cut_from(image), (width, width)), None, fx=self._shrink, fy=self._shrink
        )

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
    products = cv2.merge(
        [cv2.transform(a * b, np.ones((1, 3))) for a, b in ((across, across), (across, down), (down, down))]
    )
    angles = np.arange(EDGE_DIRECTIONS) * np.pi / EDGE_DIRECTIONS
    weights = np.array([np.cos(angles) ** 2, np.sin(2 * angles), np.sin(angles) ** 2], np.float32)
    return np.asarray(np.sqrt(np.abs(products.reshape(-1, 3) @ weights))).reshape(*picture.shape[:2], -1)
