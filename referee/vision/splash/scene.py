"""The table as it was last read, and what a new picture changes about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.splash.alignment import Move
from calibration.splash.contrast import difference, light_between, relit, sample, shrunk
from calibration.splash.look import Look
from calibration.splash.outline import Footprint
from referee.vision.splash.activity import BALLOON_CELLS, RADIUS_CELLS, Activity, Stirring, grown
from referee.vision.splash.balloons import Balloon, Comparison
from referee.vision.splash.rabbits import Rabbit, RabbitFinder, light_on, zoom_of
from referee.vision.splash.spot import Lying, Spot
from referee.vision.splash.survey import balloon_shape
from referee.vision.watcher import Region

# A pixel has changed if its tone is off by this much: above a codec's blocks, below one green on another.
LEAST_DIFFERENCE = 0.045
# Patches of change tried in vain, beyond one for each balloon's worth of area, before a region is left unexplained.
PATIENCE, MOST_PATIENCE = 1, 8
# A tile counts as disturbed, or as covered, when this share of it is.
DISTURBED = 0.1
# The change that one balloon and its shade make is at most this many of its radii across.
ONE_BALLOON = 2.7
# A balloon within this share of a rabbit's radius of its edge needs that edge measured afresh.
CLOSE = 0.12
THUMBNAIL = (64, 48)


@dataclass
class Changes:
    arrived: list[Balloon] = field(default_factory=list)
    gone: list[Lying] = field(default_factory=list)


@dataclass(frozen=True)
class Upheaval:
    pushed: Sequence[Rabbit]
    """The rabbits that look different all over, where they lie now."""
    vacated: Sequence[Footprint]
    """Where they lay."""


class Scene:
    def __init__(self, look: Look, picture: Image, rabbits: Sequence[Rabbit]) -> None:
        self._look, self.picture, self.rabbits = look, picture, list(rabbits)
        self.balloons: list[Lying] = []
        """Lower ones first."""
        self.shape = balloon_shape(look, rabbits)
        self.activity = Activity(picture, self.shape.radius)
        self._first = shrunk(picture, THUMBNAIL)
        self._first_light = light_on(rabbits, picture)

    def carry(self, move: Move, now: Image) -> None:
        """Follows the camera to where it took `now`."""
        self.picture, unseen = move.picture(self.picture)
        self.rabbits = [rabbit.carried(move) for rabbit in self.rabbits]
        for balloon in self.balloons:
            balloon.footprint = balloon.footprint.carried(move.points)
        self.shape = balloon_shape(self._look, self.rabbits)
        if unseen.any():
            self._guess_table(unseen, now)
        self.activity = Activity(self.picture, self.shape.radius, unseen)

    def follow_rabbits(self, now: Image, stirring: Stirring, finder: RabbitFinder) -> Upheaval:
        """Finds the rabbits that were pushed or have just been laid. Those taken away are dropped."""
        kept, pushed, share = [], [], self.activity.share
        for rabbit in self.rabbits:
            place = rabbit.footprint
            if (
                self.activity.span(stirring.settled, place) < ONE_BALLOON * self.shape.radius
                or share(stirring.busy, place) > DISTURBED
            ):
                kept.append(rabbit)
            elif followed := rabbit.followed(now, self.footprints()) or rabbit.followed(now, []):
                pushed.append(followed)
            elif share(stirring.changed, place) < 0.5:
                kept.append(rabbit)
        count, could_be_one = len(kept + pushed), np.count_nonzero(stirring.settled) > 2 * BALLOON_CELLS
        if count < len(self._look.rabbits) and could_be_one:
            pushed += finder.find_at(now, zoom_of(self.rabbits), kept + pushed, self.footprints())
        vacated = [rabbit.footprint for rabbit in self.rabbits if rabbit not in kept]
        self.rabbits = kept + pushed
        return Upheaval(pushed, vacated)

    def measure_rabbits(self, now: Image, busy: Mask, arrived: Sequence[Footprint]) -> None:
        """Measures again the rabbits that a new balloon may just touch, since they creep and the camera does too."""
        for index, rabbit in enumerate(self.rabbits):
            place = rabbit.footprint
            near = [one for one in arrived if place.is_near(one)]
            is_close = any(
                place.covers(one.points, CLOSE).any() and not place.covers(one.points, -CLOSE).any() for one in near
            )
            if is_close and self.activity.share(busy, place) < DISTURBED:
                self.rabbits[index] = rabbit.followed(now, [*self.footprints(), *near]) or rabbit

    def compare(self, now: Image, stirring: Stirring, upheaval: Upheaval, obstructed: bool) -> Changes:
        """What has come and gone where things have settled. If that may be `obstructed`, a balloon must be missed twice to go."""
        changes, shade = Changes(), light_between(self._first, shrunk(now, THUMBNAIL))
        for region, own in self._regions(stirring.settled):
            spot = Spot(
                self._comparison(now, region, own, shade),
                np.array(region[:2], float),
                self._look.palette,
            )
            stirred = [lying for lying in self.balloons if self.activity.share(own, lying.footprint)]
            lifted = spot.lifted(self.balloons, stirred)
            spot.expect([one for one in upheaval.pushed if self.activity.share(own, one.footprint)], upheaval.vacated)
            left = [lying for lying in self.balloons if lying not in lifted]
            patience = min(MOST_PATIENCE, PATIENCE + int(np.count_nonzero(own) / BALLOON_CELLS / 3))
            arrived, missing = spot.exchanges(left, stirred, self.shape, patience)
            for lying in missing:
                if lying.hidden or not obstructed:
                    lifted.append(lying)
                lying.hidden = True
            self.balloons = [lying for lying in self.balloons if lying not in lifted]
            changes.gone += lifted
            changes.arrived += [
                one for one in arrived if not any(one.is_at(other.footprint) for other in changes.arrived)
            ]
        return changes

    def accept(self, now: Image, part: Mask | None = None) -> None:
        """From here on, changes count from this picture, or from `part` of it while something is busy elsewhere."""
        if part is not None:
            region = self._pixels(cv2.boundingRect(part.view(np.uint8)))
            unlit = cv2.divide(region.cut_from(now), self._stretched(self.activity.light, region), dtype=cv2.CV_8U)
            now = self.picture.copy()
            cv2.copyTo(unlit, self._stretched(part.view(np.uint8), region), region.cut_from(now))
        self.picture = now
        self.activity.accept(now, part)

    def without_half_seen_rabbits(self, stirring: Stirring) -> Stirring:
        """Puts off the changes on a rabbit that an arm partly hides, which may be the rabbit itself being pushed."""
        share = self.activity.share
        for place in (rabbit.footprint for rabbit in self.rabbits):
            if share(stirring.settled, place) and share(stirring.busy, place) > DISTURBED:
                stirring = stirring.postponing(self.activity.patches_on(stirring.settled, place))
        return stirring

    def footprints(self) -> list[Footprint]:
        return [balloon.footprint for balloon in self.balloons]

    def _guess_table(self, unseen: Mask, now: Image) -> None:
        """Fills in table that has just come into view with its own surroundings, against which a balloon shows."""
        cell = max(1.0, self.shape.radius / 2)
        plain = cv2.medianBlur(shrunk(now, (round(now.shape[1] / cell), round(now.shape[0] / cell))), 9)
        mask = unseen.astype(np.uint8)
        cv2.copyTo(cv2.resize(plain, now.shape[1::-1]), mask, self.picture)

    def _regions(self, where: Mask) -> Iterator[tuple[Region, Mask]]:
        """Each group of cells, and the pixels that hold it with any balloon that it is a part of."""
        count, groups, boxes, _ = cv2.connectedComponentsWithStats(grown(where, RADIUS_CELLS).astype(np.uint8))
        for group in range(1, count):
            yield self._pixels(boxes[group, :4]), where & (groups == group)

    def _pixels(self, box: Sequence[int]) -> Region:
        left, top, width, height = box
        corners = np.array([[left, top], [left + width, top + height]]) * self.activity.cell
        return Region(*np.rint(corners).astype(int).ravel().tolist())

    def _stretched(self, small: Floats, region: Region) -> Floats:
        """The part of a small map of the whole picture that lies on a region, a value for each pixel."""
        x, y = np.array(small.shape[1::-1]) / self.picture.shape[1::-1]
        back = np.array([[x, 0, (region.left + 0.5) * x - 0.5], [0, y, (region.top + 0.5) * y - 0.5]])
        size = region.right - region.left, region.bottom - region.top
        return cv2.warpAffine(
            small, back, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
        )

    def _comparison(self, now: Image, region: Region, own: Mask, shade: Floats) -> Comparison:
        current = region.cut_from(now)
        before = relit(region.cut_from(self.picture), self._stretched(self.activity.light, region), current)
        unlike = difference(before, current, slack=1) / LEAST_DIFFERENCE
        unlike *= self._stretched(grown(own, 1).astype(np.uint8), region)
        middle = np.array([[region.left + region.right, region.top + region.bottom]]) / 2
        here = sample(shade, middle / now.shape[1::-1] * shade.shape[1::-1] - 0.5)[0]
        return Comparison(before, current, unlike, self._first_light * here)
