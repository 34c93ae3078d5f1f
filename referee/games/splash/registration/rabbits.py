"""Finds the rabbits wherever they were laid, and follows them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from referee.games.splash.calibration.look import Look
from referee.games.splash.detection.palette import resaturated
from referee.games.splash.outlines.contrast import BURNT_OUT, sample
from referee.games.splash.outlines.edges import clearness, snap
from referee.games.splash.outlines.footprint import Footprint, disc_points, turned, uncovered
from referee.games.splash.registration.alignment import Move, mapped
from referee.games.splash.registration.plane import Plane
from referee.games.splash.registration.portraits import COARSE, FINE, INNER, Portrait
from referee.imaging.arrays import Floats, Image
from referee.imaging.light import ColorMatch
from referee.rules.setup import RABBITS
from referee.vision.watcher import Region

# The search looks at a copy in which the middle of a rabbit has this radius in pixels, and turns it this many ways.
SEARCH_RADIUS = 5
SEARCH_TURNS = 24
# In the pixels of that copy: enough that a rabbit between two pixels or two turns still matches.
SEARCH_BLUR = 0.7
# A patch that varies by no more levels than this is blank, and matches nothing.
GRAIN_LEVELS = 3
# A match on less than this share of a rabbit's print is marked down.
LEAST_SHOWN = 0.4
# Sizes tried, likeliest first, relative to the calibration's. A fit makes up the difference between two of them.
ZOOMS = tuple(1.16**step for step in (0, -1, 1, -2, 2, -3, 3, -4, 4))
# A search at a size further than this share from the true one mistakes one rabbit for another.
NEAR_ZOOM = 0.08
# Each rabbit is fitted at its best few places that correlate with it at least this well in the search.
TRIES_EACH, WORTH_A_FIT = 3, 0.3
# Correlations with a rabbit's picture: worth a closer look, the rabbit that was there before, and a rabbit anywhere.
PROMISING, RECOGNISED, UNMISTAKABLE = 0.55, 0.7, 0.85
# Rabbits can be drawn much alike. Above this correlation, no other one could fit the place better.
UNRIVALLED = 0.96
# A rabbit's edge is at least this share as clear as it was, or as those of the others, along that share of its rim.
SAME_EDGE, MOST_OF_IT = 0.8, 0.65
# A rabbit is larger or smaller than the plane makes it by less than this share.
SAME_SIZE = 0.15
# Two rabbits do not overlap, so their centres are more than this many radii apart.
LEAST_APART = 1.3
# A rabbit whose rim has moved further than this was pushed, and the table around it looks different.
PUSHED_PIXELS = 2.0


@dataclass(frozen=True, eq=False)
class Rabbit:
    portrait: Portrait
    pictured: Footprint
    """Where its picture puts it."""
    footprint: Footprint
    """Where its edge puts it, which is what a balloon touches."""
    likeness: float
    """The correlation with its picture when it was last measured."""

    def carried(self, move: Move) -> "Rabbit":
        return Rabbit(
            self.portrait, self.pictured.carried(move.points), self.footprint.carried(move.points), self.likeness
        )

    def is_replaced_by(self, found: "Rabbit") -> bool:
        return found.portrait is self.portrait or _overlap(found.footprint, self.footprint)

    def followed(self, image: Image, balloons: Sequence[Footprint]) -> "Rabbit | None":
        """The same rabbit, if it is still at or near this place."""
        over = [balloon for balloon in balloons if balloon.is_near(self.footprint)]
        footprint, likeness = self.portrait.fit(image, self.pictured, FINE, over)
        if likeness < UNMISTAKABLE or footprint.furthest_from(self.pictured) > PUSHED_PIXELS:
            rough, _ = self.portrait.fit(image, self.pictured, COARSE, over)
            again = self.portrait.fit(image, rough, FINE, over)
            footprint, likeness = max((footprint, likeness), again, key=lambda fit: fit[1])
        if likeness < RECOGNISED:
            return None
        return Rabbit(self.portrait, footprint, _snapped(footprint, image, over), likeness)

    def shows(self, now: Image, before: Image) -> bool:
        """Whether most of its edge is as clear as it was, which holds even where the sun burns its picture out."""
        return bool(
            np.mean(clearness(self.footprint, now) > SAME_EDGE * clearness(self.footprint, before)) > MOST_OF_IT
        )

    def traced(self, now: Image, before: Image, balloons: Sequence[Footprint]) -> "Rabbit | None":
        """The same rabbit by its edge alone, for when its picture is hidden."""
        over = [balloon for balloon in balloons if balloon.is_near(self.footprint)]
        place = _snapped(snap(self.footprint, now, over=over, reach=2.5).footprint, now, over)
        rim = uncovered(place.points, over, 0.1)
        if clearness(place, now)[rim].sum() <= SAME_EDGE * clearness(self.footprint, before)[rim].sum():
            return None
        return Rabbit(self.portrait, self.pictured.shifted(place.centre - self.footprint.centre), place, 0.0)


def _snapped(footprint: Footprint, image: Image, balloons: Sequence[Footprint]) -> Footprint:
    return snap(footprint, image, over=balloons, rounds=2).footprint


class _Fit(NamedTuple):
    portrait: Portrait
    place: Footprint
    likeness: float


class RabbitFinder:
    def __init__(self, look: Look) -> None:
        self.plane = look.plane
        self.portraits = [
            Portrait(look.rabbit_photo, place, place.radius / look.plane.zoom_at(place.centre))
            for place in look.rabbits
        ]
        self.most = max(RABBITS, len(look.rabbits))
        inner = [INNER * np.percentile(one.footprint.radii, 15) * one.size for one in self.portraits]
        self._shrink = SEARCH_RADIUS / float(np.median(inner or [1]))
        self._offsets = np.rint(disc_points(SEARCH_RADIUS) * SEARCH_RADIUS).astype(int)
        self._templates = np.array([row for one in self.portraits for row in self._turned_views(one)], np.float32)

    def are_enough(self, rabbits: Sequence[Rabbit]) -> bool:
        """Whether these are most of the rabbits, so that a game is laid out."""
        return 2 * len(rabbits) > len(self.portraits)

    def find(self, image: Image, last: Plane | None = None) -> list[Rabbit]:
        """The rabbits in a picture, trying sizes around those of the `last` view until one shows most of them."""
        found: list[Rabbit] = []
        for factor in ZOOMS if self.portraits else ():
            plane = (last or self.plane).resized(image, factor)
            if found := self.find_at(image, plane):
                if abs(np.median([_oversize(rabbit, plane) for rabbit in found])) > NEAR_ZOOM:
                    found = self.find_at(image, plane_under(found, plane)) or found
                if len(found) >= min(2, len(self.portraits)):
                    break
        if 0 < len(found) < self.most:
            found += self.find_at(image, plane_under(found, plane), known=found)
        return [_at_its_best_turn(rabbit, image) if rabbit.likeness < UNMISTAKABLE else rabbit for rabbit in found]

    def find_at(
        self,
        image: Image,
        plane: Plane,
        known: Sequence[Rabbit] = (),
        balloons: Sequence[Footprint] = (),
        within: Region | None = None,
    ) -> list[Rabbit]:
        """The rabbits on a plane, other than those `known`, in the whole picture or only those `within` a region."""
        fits: list[_Fit] = []
        for portrait, guess in self._guesses(image, plane, known, balloons, within):
            rival = max((fit.likeness for fit in fits if _overlap(guess, fit.place)), default=0.0)
            is_used = any(fit.portrait is portrait and fit.likeness > UNMISTAKABLE for fit in fits)
            is_complete = sum(fit.likeness > UNRIVALLED for fit in fits) + len(known) >= self.most
            if is_complete or rival > (UNMISTAKABLE if is_used else UNRIVALLED):
                continue
            over = [balloon for balloon in balloons if balloon.is_near(guess)]
            place, likeness = portrait.fit(image, guess, COARSE, over)
            if likeness > max(PROMISING, rival) and _is_flat(place, guess):
                fits.append(_Fit(portrait, *portrait.fit(image, place, FINE, over)))
        found = list(known)
        for fit in sorted(fits, key=lambda fit: -fit.likeness):
            if len(found) < self.most and not any(_overlap(fit.place, other.footprint) for other in found):
                over = [balloon for balloon in balloons if balloon.is_near(fit.place)]
                rabbit = Rabbit(fit.portrait, fit.place, _snapped(fit.place, image, over), fit.likeness)
                if fit.likeness > UNMISTAKABLE or (fit.likeness > PROMISING and _belongs(rabbit, found, image, plane)):
                    found.append(rabbit)
        return found[len(known) :]

    def _guesses(
        self, image: Image, plane: Plane, known: Sequence[Rabbit], balloons: Sequence[Footprint], within: Region | None
    ) -> list[tuple[Portrait, Footprint]]:
        """The best few places and turns for each rabbit, best first."""
        small, view = _from_above(image, plane, self._shrink, within)
        if min(small.shape[:2]) < 2 * SEARCH_RADIUS + 2:
            return []
        to_small = partial(mapped, np.linalg.inv(view))
        scores = self._scores(small, [balloon.carried(to_small) for balloon in balloons])
        guesses = []
        for portrait, by_turn in zip(self.portraits, scores, strict=True):
            best = by_turn.max(axis=0)
            for rabbit in known:
                place = np.rint(rabbit.footprint.carried(to_small).centre).astype(int) - SEARCH_RADIUS
                cv2.circle(best, place.tolist(), SEARCH_RADIUS, (-1,), -1)
            is_found = any(rabbit.portrait is portrait for rabbit in known)
            for _ in range(1 if is_found else 2 * TRIES_EACH if known else TRIES_EACH):
                _, score, _, (x, y) = cv2.minMaxLoc(best)
                cv2.circle(best, (x, y), 1 if known else SEARCH_RADIUS, (-1,), -1)
                centre = mapped(view, np.array([[x, y]]) + SEARCH_RADIUS)[0]
                axes = plane.axes_at(centre) @ turned(2 * np.pi * by_turn[:, y, x].argmax() / SEARCH_TURNS)
                guesses.append((score, portrait, Footprint(portrait.footprint.radii, centre, axes * portrait.size)))
        guesses.sort(key=lambda guess: -guess[0])
        return [(portrait, guess) for score, portrait, guess in guesses if score > WORTH_A_FIT]

    def _scores(self, small: Floats, balloons: Sequence[Footprint]) -> Floats:
        """Rabbits × turns × rows × columns of correlations, over what the balloons do not hide."""
        rows, columns = (side - 2 * SEARCH_RADIUS for side in small.shape[:2])

        def views(picture: Floats) -> Floats:
            shifted = [picture[y : y + rows, x : x + columns] for x, y in self._offsets + SEARCH_RADIUS]
            return np.stack(shifted, axis=-1).reshape(rows * columns, -1, len(shifted))

        if not balloons:
            return (self._templates @ _standardised(views(small)).T).reshape(-1, SEARCH_TURNS, rows, columns)
        visible = np.ones(small.shape[:2], np.float32)
        for balloon in balloons:
            balloon.paint(visible, 0, grow=0.3)
        shown = views(visible)
        shares = (self._templates.reshape(len(self._templates), 3, -1) ** 2).sum(axis=1) @ shown[:, 0].T
        scores = self._templates @ _standardised(views(small), shown).T / np.sqrt(np.maximum(shares, LEAST_SHOWN))
        return np.asarray(scores).reshape(-1, SEARCH_TURNS, rows, columns)

    def _turned_views(self, portrait: Portrait) -> Iterator[Floats]:
        # As blurred as the search's copy, whose pixels are boxes before they are smoothed.
        width = int((3 * SEARCH_BLUR**2 + 0.25) ** 0.5 / self._shrink) * 2 + 1
        blurred = cv2.blur(portrait.image, (width, width))
        for turn in range(SEARCH_TURNS):
            points = self._offsets @ turned(2 * np.pi * turn / SEARCH_TURNS) / self._shrink / portrait.size
            yield _standardised(sample(blurred, portrait.footprint.place(points)).T[None])[0]


def _at_its_best_turn(rabbit: Rabbit, image: Image) -> Rabbit:
    """A pattern that repeats around the rim fits fairly well at several turns, and the search may take a wrong one."""
    place = rabbit.pictured
    turns = (turned(2 * np.pi * turn / SEARCH_TURNS) for turn in range(1, SEARCH_TURNS))
    fits = (rabbit.portrait.fit(image, replace(place, axes=place.axes @ turn), COARSE) for turn in turns)
    other = replace(rabbit, pictured=max(fits, key=lambda fit: fit[1])[0]).followed(image, ())
    return other if other and other.likeness > UNMISTAKABLE else rabbit


def _overlap(one: Footprint, other: Footprint) -> bool:
    return one.distance(other) < LEAST_APART * one.radius


def _belongs(rabbit: Rabbit, others: Sequence[Rabbit], image: Image, plane: Plane) -> bool:
    """Whether a poor likeness is still the missing one of a set, in size and in the clearness of its edge."""
    if not others or any(other.portrait is rabbit.portrait for other in others):
        return False
    own, *theirs = (np.percentile(clearness(one.footprint, image), 30) for one in (rabbit, *others))
    return bool(own > SAME_EDGE * np.median(theirs) and abs(_oversize(rabbit, plane)) < SAME_SIZE)


def _oversize(rabbit: Rabbit, plane: Plane) -> float:
    return rabbit.footprint.radius / rabbit.portrait.size / plane.zoom_at(rabbit.footprint.centre) - 1


def _from_above(image: Image, plane: Plane, shrink: float, within: Region | None) -> tuple[Floats, Floats]:
    """A small, smooth copy of the table as seen from above, and the homography from that to the picture."""
    half = np.ceil(np.array(plane.size) / 2 * shrink / plane.zoom / np.cos(plane.tilt[::-1]))
    start, end = -half, half
    if within:
        corners = np.take(within, [[0, 1], [2, 1], [2, 3], [0, 3]])
        # Whole pixels, and enough of them for a rabbit whose middle is on the region's edge.
        places = np.rint(mapped(np.linalg.inv(plane.homography), corners) * shrink)
        start = np.clip(places.min(axis=0) - SEARCH_RADIUS - 1, -half, half - 1)
        end = np.clip(places.max(axis=0) + SEARCH_RADIUS + 1, start + 1, half)
    view = plane.homography @ np.array([[1, 0, start[0]], [0, 1, start[1]], [0, 0, shrink]])
    finer, size = view @ np.array([[1, 0, -1.5], [0, 1, -1.5], [0, 0, 4]]), (4 * (end - start)).astype(int).tolist()
    rough = cv2.warpPerspective(image, finer, size, flags=cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE)
    small = cv2.resize(rough, None, fx=1 / 4, fy=1 / 4, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small.astype(np.float32), (3, 3), SEARCH_BLUR), view


def _standardised(views: Floats, shown: Floats | None = None) -> Floats:
    """Views × channels × points as unit rows, in which light, colour cast and points not `shown` no longer count."""
    if shown is None:
        views = views - views.mean(axis=2, keepdims=True)
    else:
        views = (views - (views * shown).sum(axis=2, keepdims=True) / (shown.sum(axis=2, keepdims=True) + 1e-3)) * shown
    spread = np.einsum("vcp,vcp->vc", views, views) + GRAIN_LEVELS**2 * views.shape[2]
    return np.asarray((views / np.sqrt(3 * spread)[..., None]).reshape(len(views), -1))


def _is_flat(fitted: Footprint, guess: Footprint) -> bool:
    """Whether a fit has kept a size and shape that a tile on the table can have."""
    stretches = np.linalg.svd(fitted.axes @ np.linalg.inv(guess.axes), compute_uv=False)
    return bool(stretches[1] > 0.7 and stretches[0] < min(1.4, 1.3 * stretches[1]))


def plane_under(rabbits: Sequence[Rabbit], guess: Plane) -> Plane:
    axes = [rabbit.pictured.axes / rabbit.portrait.size for rabbit in rabbits]
    return guess.fitted([rabbit.pictured.centre for rabbit in rabbits], axes)


def light_on(rabbits: Sequence[Rabbit], image: Image) -> tuple[Floats, Floats]:
    """A `Comparison`'s light and saturation, judged by the rabbits' own print."""
    then, now = map(np.concatenate, zip(*(one.portrait.levels(image, one.pictured) for one in rabbits), strict=True))
    matrix = ColorMatch().fit(now, then)
    saturation = matrix / matrix.sum(axis=1, keepdims=True)
    then, now = (np.sort(levels, axis=0) + 1 for levels in (then, resaturated(now, saturation)))
    light = []
    for old, new in zip(then.T, now.T, strict=True):
        # The brightest levels that are burnt out in neither picture: sheen hardly changes them.
        usable = max(8, int(((old < BURNT_OUT) & (new < BURNT_OUT)).sum()))
        light.append(np.median(new[usable // 2 : usable] / old[usable // 2 : usable]))
    return np.array(light), saturation
