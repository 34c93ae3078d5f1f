"""Finds the rabbits wherever they were laid, at any turn and size."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from referee.games.splash.outlines.contrast import sample
from referee.games.splash.outlines.edges import TINY, clearness
from referee.games.splash.outlines.footprint import Footprint, disc_points, turned
from referee.games.splash.registration.alignment import mapped
from referee.games.splash.registration.plane import Plane
from referee.games.splash.registration.portraits import COARSE, FINE, INNER, Portrait
from referee.games.splash.registration.rabbits import SAME_EDGE, UNMISTAKABLE, Rabbit, overlap, plane_under, snapped
from referee.imaging.arrays import Floats, Image
from referee.rules.setup import RABBITS
from referee.vision.watcher import Region

# The search looks at a copy in which the middle of a rabbit has this radius in pixels.
SEARCH_RADIUS = 5
# That middle reaches as far as this percentile of the outline's radii, and so stays inside it at any turn.
SHORT_RADIUS = 15
# It is turned this many ways.
SEARCH_TURNS = 24
# In the pixels of that copy: enough blur that a rabbit between two pixels or two turns still matches.
SEARCH_BLUR = 0.7
# In those pixels: what is this near to a balloon is left out.
HIDDEN_MARGIN = 0.3
# A patch that varies by no more levels than this is blank, and matches nothing.
GRAIN_LEVELS = 3
# A match on less than this share of a rabbit's print is marked down.
LEAST_SHOWN = 0.4
# Sizes tried, likeliest first, relative to the calibration's. A fit makes up the difference between two of them.
ZOOMS = tuple(1.16**step for step in (0, -1, 1, -2, 2, -3, 3, -4, 4))
# Each rabbit is fitted at this many of its best places.
TRIES_EACH = 3
# A place is fitted only if its correlation in the search is above this.
WORTH_A_FIT = 0.3
# A coarse fit is refined if its correlation is above this.
PROMISING = 0.55
# Rabbits can be drawn much alike. Above this correlation, no other one could fit the place better.
UNRIVALLED = 0.96
# A fit that stretches or shrinks a tile by more than this factor has matched something else.
MOST_STRETCH = 1.35
# A rabbit is larger or smaller than the plane makes it by less than this share.
SAME_SIZE = 0.15
# Rims are compared at this percentile of their clearness, since a thing that is no tile has an edge in places too.
DULL_EDGE = 30


class _Fit(NamedTuple):
    portrait: Portrait
    place: Footprint
    likeness: float


class RabbitFinder:
    def __init__(self, plane: Plane, photo: Image, places: Sequence[Footprint]) -> None:
        self.plane = plane
        self.portraits = [Portrait(photo, place, place.radius / plane.zoom_at(place.centre)) for place in places]
        self.most = max(RABBITS, len(places))
        inner = [INNER * np.percentile(one.footprint.radii, SHORT_RADIUS) * one.size for one in self.portraits]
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
            if len(found := self.find_at(image, plane)) >= min(2, len(self.portraits)):
                break
        if 0 < len(found) < self.most:
            found += self.find_at(image, plane_under(found, plane), known=found)
        return found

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
            rival = max((fit.likeness for fit in fits if overlap(guess, fit.place)), default=0.0)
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
            if len(found) < self.most and not any(overlap(fit.place, other.footprint) for other in found):
                over = [balloon for balloon in balloons if balloon.is_near(fit.place)]
                rabbit = Rabbit(fit.portrait, fit.place, snapped(fit.place, image, over), fit.likeness)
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
            balloon.paint(visible, 0, grow=HIDDEN_MARGIN)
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


def _belongs(rabbit: Rabbit, others: Sequence[Rabbit], image: Image, plane: Plane) -> bool:
    """Whether a poor likeness is still the missing one of a set, in size and in the clearness of its edge."""
    if not others or any(other.portrait is rabbit.portrait for other in others):
        return False
    own, *theirs = (np.percentile(clearness(one.footprint, image), DULL_EDGE) for one in (rabbit, *others))
    size = rabbit.footprint.radius / rabbit.portrait.size / plane.zoom_at(rabbit.footprint.centre)
    return bool(own > SAME_EDGE * np.median(theirs) and abs(size - 1) < SAME_SIZE)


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
        views = (views - (views * shown).sum(axis=2, keepdims=True) / (shown.sum(axis=2, keepdims=True) + TINY)) * shown
    spread = np.einsum("vcp,vcp->vc", views, views) + GRAIN_LEVELS**2 * views.shape[2]
    return np.asarray((views / np.sqrt(3 * spread)[..., None]).reshape(len(views), -1))


def _is_flat(fitted: Footprint, guess: Footprint) -> bool:
    """Whether a fit has kept a size and shape that a tile on the table can have."""
    stretches = np.linalg.svd(fitted.axes @ np.linalg.inv(guess.axes), compute_uv=False)
    return bool(1 / MOST_STRETCH < stretches[1] <= stretches[0] < MOST_STRETCH * min(1, stretches[1]))
