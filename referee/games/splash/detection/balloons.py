"""Finds the balloons that one picture has and an earlier one lacks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from referee.games.splash.calibration.appearance import Appearance
from referee.games.splash.detection.palette import RINGS, ColorReading, Palette, resaturated, ring_samples
from referee.games.splash.detection.search import LEAST_CHANGE, Guess, Search
from referee.games.splash.outlines.borders import border_width, round_card
from referee.games.splash.outlines.contrast import DRAWN_DIFFERENCE, sample, tone_steps
from referee.games.splash.outlines.edges import TINY, OutlineFit, prominence, snap
from referee.games.splash.outlines.fitting import fit_outline
from referee.games.splash.outlines.footprint import BESIDE, Footprint, uncovered
from referee.games.splash.registration.plane import Plane
from referee.imaging.arrays import Floats, Image, Points
from referee.vision.watcher import Region

# A balloon on top of another looks larger or smaller by this share.
USUAL_SIZE = 0.1
# One that is propped up does so by up to this factor.
ODDEST_SIZE = 1.33
# From 0 to 1: an outline with less edge than this in the search is no balloon.
HINT_OF_EDGE = 0.25
# With this much it has an edge all round, which the end of a lever lacks. With less, its colour must give some hope.
PLAIN_EDGE = 0.6
# A colour with more strangeness than this gives none.
HOPELESS = 0.7
# A balloon hides the pattern under it. Where that correlates this well with what it was, the change is light or blur.
SHOWS_THROUGH = 0.85
# From 0 to 1: a balloon's edge is at least this clear, averaged around the part of it that can be seen.
LEAST_EDGE = 0.4
# The share of a balloon that must show for it to be told at all.
LEAST_VISIBLE = 0.3
# The share of a tile that must show to say whether it has changed.
LEAST_JUDGED = 0.1
# The share that must show to say whether it is still there.
IN_SIGHT = 0.2
# A point is laid bare only if it is nearer in tone to the table than to how it was, by this factor.
NEARER = 0.5
# In tones: it must also be this near to the table.
SAME_TONE = 0.15
# A second fit looks only this share as far as usual for the edge, and so stays off any bold print.
SHORT_REACH = 0.6

# With a lower score than this, not even a flight that ended there makes an outline a balloon.
LEAST_SCORE = 0.33
# An outline with this score is as often a balloon as not: grain that has shifted reaches 0.45.
EVEN_SCORE = 0.5
# Each step of this size in the score multiplies the odds by e.
SCORE_SPREAD = 0.04
# With a higher score than this, no other reading of the same place is worth trying.
GOOD_SCORE = 0.66
# A try that finds a balloon with a lower score counts as this share of a wasted one.
POOR_TRY = 0.2
# In log odds: what passes for a balloon is mostly part of a larger change, so one by itself is this much likelier.
ALONE = 2.5
# Being this share further from the next colour than from its own multiplies the odds of that colour by e.
COLOR_SPREAD = 0.05


@dataclass(frozen=True, eq=False)
class Balloon:
    footprint: Footprint
    card: Footprint
    """Its outline with any border, which is what touches a rabbit."""
    reading: ColorReading
    edge: float
    """From 0 to 1, how clear its outline is."""
    misfit: float
    """The typical distance from its outline to the edge in the picture, in pixels."""
    is_alone: bool = False
    """It is all that has changed there."""

    def carried(self, move: Callable[[Points], Points]) -> "Balloon":
        """The same balloon in another picture."""
        return replace(self, footprint=self.footprint.carried(move), card=self.card.carried(move))

    @property
    def score(self) -> float:
        """The clearness of its edge, less the strangeness of its colour and shape: a faint one must be true to both."""
        return self.edge - self.reading.strangeness / 2 - self.misfit / self.footprint.radius

    @property
    def log_odds(self) -> float:
        """That it is a balloon, from its look alone."""
        return (self.score - EVEN_SCORE) / SCORE_SPREAD + ALONE * self.is_alone

    @property
    def color_log_odds(self) -> float:
        """That it has this colour and not the next likeliest."""
        lead = self.reading.runner_up_distance / max(self.reading.distance, TINY) - 1
        return min(lead / COLOR_SPREAD, self.reading.most_log_odds)

    @property
    def color(self) -> str:
        return self.reading.color


@dataclass(frozen=True, eq=False)
class PicturePair:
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

    def changed_share(self, footprint: Footprint, over: Sequence[Footprint] = ()) -> float:
        """How much has changed of the part of a tile that none of `over` hides; 0 if that part is too small."""
        points = footprint.face
        points = points[uncovered(points, over, BESIDE)]
        can_be_judged = len(points) >= LEAST_JUDGED * len(footprint.face)
        return float((sample(self.unlike, points) > 1).mean()) if can_be_judged else 0.0

    def bare_share(self, place: Footprint, tiles: Sequence[Footprint], under: Image) -> float:
        """How much of one of the tiles' place has come to look as it does `under` them, of the part that could."""
        now, before, bare = (sample(picture, place.face) for picture in (self.now, self.before, under))
        is_changed = sample(self.unlike, place.face) > 1
        is_bare = is_changed & (tone_steps(now, bare) < np.minimum(NEARER * tone_steps(now, before), SAME_TONE))
        in_sight = uncovered(place.face, [one for one in tiles if one is not place and one.is_near(place)])
        could_show = in_sight & (is_changed | (tone_steps(before, bare) > DRAWN_DIFFERENCE))
        return float(is_bare.sum() / max(np.count_nonzero(is_bare | could_show), IN_SIGHT * len(place.face)))

    def likeness(self, footprint: Footprint) -> float:
        """The correlation between the pattern that is in a place and the one that was."""
        now, before = (sample(picture, footprint.face) for picture in (self.now, self.before))
        now, before = now - now.mean(axis=0), before - before.mean(axis=0)
        return float(np.vdot(now, before) / np.sqrt(np.vdot(now, now) * np.vdot(before, before) + 1))


class BalloonFinder:
    def __init__(self, appearance: Appearance) -> None:
        self.palette, self.shape = Palette(appearance.examples), appearance.balloon
        self._card_size = appearance.card_size

    def shape_at(self, plane: Plane, pixel: Points) -> Footprint:
        """The outline of a balloon that lies flat there."""
        return Footprint(self.shape.radii, pixel, plane.axes_at(pixel) @ self.shape.axes)

    def width_at(self, plane: Plane, pixel: Points) -> float:
        """Of a balloon's card, in pixels."""
        return self.width * plane.zoom_at(pixel)

    @property
    def width(self) -> float:
        """Of a balloon's card, on the plane."""
        return 2 * self.shape.radius * (self._card_size or 1)

    def find(self, seen: PicturePair, tries: float, faint_tries: float = np.inf) -> list[Balloon]:
        """The balloons that have come, upper ones first.

        It gives up after so many `tries` at something else, and after `faint_tries` fits only those with a plain edge.
        """
        radius = self._shape_in(seen, np.reshape(seen.region, (2, 2)).mean(axis=0)).radius
        if np.count_nonzero(seen.region.cut_from(seen.unlike) > 1) < LEAST_CHANGE * np.pi * radius**2 / 2:
            return []
        search = Search(seen.before, seen.now, seen.unlike, seen.region, radius)
        found: list[Balloon] = []
        poor: list[tuple[Balloon, Guess, int]] = []
        for seed in search.seeds():
            guess = search.guess(self._shape_in(seen, seed), HINT_OF_EDGE if faint_tries > 0 else PLAIN_EDGE)
            faint_tries -= 1
            balloon = self._examine(seen, guess, found) if guess else None
            if balloon and balloon.score > GOOD_SCORE:
                found.append(balloon)
                search.explain(balloon.footprint)
                continue
            if balloon and guess:
                poor.append((balloon, guess, len(found)))
            tries -= POOR_TRY if balloon and balloon.log_odds > 0 else 1
            if tries <= 0:
                break
        # An outline across two balloons makes a poor one, so poor ones get only what the good ones leave.
        for first, guess, known in sorted(poor, key=lambda each: -each[0].score):
            is_crowded = any(other.footprint.is_near(first.footprint) for other in found[known:])
            if balloon := self._examine(seen, guess, found) if is_crowded else first:
                found.append(balloon)
                search.explain(balloon.footprint)
        return [replace(found[0], is_alone=True)] if len(found) == 1 and search.is_explained() else found

    def read(
        self, seen: PicturePair, fit: OutlineFit, over: Sequence[Footprint], before: Image | None
    ) -> Balloon | None:
        """The balloon with this outline, if its edge and colour say that there may be one."""
        footprint = fit.footprint
        rim = uncovered(footprint.points, over, BESIDE / 2)
        if not rim.any() or (edge := float(prominence(footprint, seen.now, before)[rim].mean())) < LEAST_EDGE:
            return None
        balloon = Balloon(footprint, footprint, self._color_of(seen, footprint, over), edge, fit.misfit)
        return replace(balloon, card=self._card(seen, footprint)) if balloon.score > LEAST_SCORE else None

    def _card(self, seen: PicturePair, footprint: Footprint) -> Footprint:
        if self._card_size:
            return round_card(self._card_size, self._shape_in(seen, footprint.centre), seen.now, seen.before)[0]
        return replace(footprint, radii=footprint.radii + border_width(footprint, seen.now, seen.before))

    def _shape_in(self, seen: PicturePair, pixel: Points) -> Footprint:
        return self.shape_at(seen.plane, pixel + seen.origin).shifted(-seen.origin)

    def _color_of(self, seen: PicturePair, footprint: Footprint, over: Sequence[Footprint]) -> ColorReading:
        face = uncovered(footprint.inside(RINGS.reshape(-1, 2)), over, BESIDE) if over else None
        return self.palette.read(resaturated(ring_samples(seen.now, footprint), seen.saturation), seen.light, face)

    def _examine(self, seen: PicturePair, guess: Guess, found: Sequence[Balloon]) -> Balloon | None:
        over = [other.footprint for other in found if other.footprint.is_near(guess.footprint)]
        if seen.changed_share(guess.footprint, over) < LEAST_CHANGE or seen.likeness(guess.footprint) > SHOWS_THROUGH:
            return None
        if guess.edge < PLAIN_EDGE and self._color_of(seen, guess.footprint, over).strangeness > HOPELESS:
            return None
        shape = self._shape_in(seen, guess.footprint.centre)
        fit = fit_outline(guess.footprint, shape.axes, seen.now, seen.before, over)
        balloon = self._if_new(seen, fit, shape, over)
        if not (balloon and balloon.score > GOOD_SCORE):
            # Bold print can draw an outline off a faint rim, so the guess is tried too, at the size that it should be.
            sized = replace(guess.footprint, axes=guess.footprint.axes * shape.radius / guess.footprint.radius)
            other = self._if_new(seen, snap(sized, seen.now, seen.before, over, 1, SHORT_REACH, True), shape, over)
            return max(filter(None, (balloon, other)), key=lambda one: one.score, default=None)
        return balloon

    def _if_new(
        self, seen: PicturePair, fit: OutlineFit, shape: Footprint, over: Sequence[Footprint]
    ) -> Balloon | None:
        is_of_a_size = 1 / ODDEST_SIZE < fit.footprint.radius / shape.radius < ODDEST_SIZE
        if not is_of_a_size or uncovered(fit.footprint.face, over).mean() < LEAST_VISIBLE:
            return None
        # An outline of the wrong size has missed part of the edge, however well it sits on the rest.
        astray = max(0.0, abs(fit.footprint.radius - shape.radius) - USUAL_SIZE * shape.radius)
        return self.read(seen, OutlineFit(fit.footprint, fit.misfit + astray), over, seen.before)
