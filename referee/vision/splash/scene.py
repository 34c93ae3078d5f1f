"""The table as it was last read, and what a new picture changes about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.splash.alignment import refined
from calibration.splash.contrast import difference, light_between, relit, sample, shrunk
from calibration.splash.look import Look
from calibration.splash.outline import Footprint
from referee.vision.motion import IN_FOCUS
from referee.vision.splash.activity import BALLOON_CELLS, RADIUS_CELLS, Activity, Stirring, grown
from referee.vision.splash.balloons import Balloon, Comparison
from referee.vision.splash.bearings import camera_move, lie_still
from referee.vision.splash.rabbits import UNMISTAKABLE, Rabbit, RabbitFinder, light_on, zoom_of
from referee.vision.splash.spot import Lying, Spot
from referee.vision.splash.survey import balloon_shape
from referee.vision.watcher import Region

# A pixel has changed if its tone is off by this much: above a codec's blocks, below one green on another.
LEAST_DIFFERENCE = 0.045
# A region is left unexplained after one vain try for so many balloons' worth of its area, and that many at most.
BALLOONS_TO_A_TRY, MOST_PATIENCE = 3, 8
# A tile counts as disturbed, or as covered, when this share of it is.
DISTURBED = 0.1
# The change that one balloon and its shade make is at most this many of its radii across.
ONE_BALLOON = 2.7
# A balloon within this share of a rabbit's radius of its edge needs that edge measured afresh.
CLOSE = 0.12
# A rabbit that cannot be recognised is gone, and not just under a balloon, when this share of it has changed.
REPLACED = 0.5
# The play area reaches this many rabbit radii beyond the rabbits' centres.
AREA_RADII = 4
THUMBNAIL = (64, 48)


@dataclass(frozen=True)
class Upheaval:
    pushed: Sequence[Rabbit]
    """The rabbits that look different all over, where they lie now."""
    vacated: Sequence[Footprint]
    """Where they lay."""


class Scene:
    def __init__(self, look: Look, finder: RabbitFinder, picture: Image, rabbits: Sequence[Rabbit]) -> None:
        self._look, self._finder, self.picture = look, finder, picture
        self.balloons: list[Lying] = []
        """Lower ones first."""
        self._lay(rabbits)
        self.shape = balloon_shape(look, rabbits)
        self.activity = Activity(picture, self.shape.radius)
        self._first, self._first_light = shrunk(picture, THUMBNAIL), light_on(rabbits, picture)

    def rabbit_places(self) -> list[Footprint]:
        return [rabbit.footprint for rabbit in self.rabbits]

    def footprints(self) -> list[Footprint]:
        return [balloon.footprint for balloon in self.balloons]

    def is_clear(self) -> bool:
        """Whether the play area holds no balloon that may have been thrown."""
        left, top, right, bottom = self.area
        places = (lying.footprint.centre for lying in self.balloons if not lying.put_down)
        return not any(left <= x < right and top <= y < bottom for x, y in places)

    def is_blurred(self, now: Image) -> bool:
        """Whether every rabbit has lost its detail."""
        insides = (Region.around(place.centre[None], place.radius * 0.6) for place in self.rabbit_places())
        return all(_detail(part.cut_from(now)) < IN_FOCUS * _detail(part.cut_from(self.picture)) for part in insides)

    def looks_knocked(self, stirring: Stirring) -> bool:
        if not (stirring.busy.any() or stirring.settled.any()):
            return False
        calm = (self.activity.share(stirring.changed, place) < DISTURBED for place in self.rabbit_places())
        return sum(calm) <= len(self.rabbits) // 4

    def follow_camera(self, now: Image, lifted: Sequence[Lying], far: bool) -> bool:
        """Moves everything to where it is in `now`, if the rabbits say that the camera has moved, perhaps `far`."""
        is_same_size = self.picture.shape == now.shape
        if is_same_size and lie_still(self.rabbits, now):
            return False
        zoom = zoom_of(self.rabbits) * float(np.sqrt(now.size / self.picture.size))
        found = self._finder.find(now, zoom) if far else self._finder.find_at(now, zoom)
        homography = camera_move(self.rabbits, found, now)
        if homography is None:
            return False
        move = refined(self.picture, now, homography)
        self.picture, unseen = move.picture(self.picture)
        self._lay([rabbit.carried(move) for rabbit in self.rabbits])
        for balloon in (*self.balloons, *lifted):
            balloon.footprint = balloon.footprint.carried(move.points)
        self.shape = balloon_shape(self._look, self.rabbits)
        if unseen.any():
            self._guess_table(unseen, now)
        self.activity = Activity(self.picture, self.shape.radius, unseen)
        return True

    def follow_rabbits(self, now: Image, stirring: Stirring) -> Upheaval:
        """Finds the rabbits that were pushed or have just been laid. Those taken away are dropped."""
        kept, pushed, unsure = [], [], []
        for rabbit in self.rabbits:
            if self.activity.span(stirring.settled, rabbit.footprint) < ONE_BALLOON * self.shape.radius:
                kept.append(rabbit)
            elif (followed := rabbit.followed(now, self.footprints())) and followed.likeness > UNMISTAKABLE:
                pushed.append(followed)
            elif followed or self.activity.share(stirring.changed, rabbit.footprint) < REPLACED:
                unsure.append(followed or rabbit)
        could_be_one = np.count_nonzero(stirring.changed & stirring.settled) > 2 * BALLOON_CELLS
        if unsure or (len(kept + pushed) < self._finder.most and could_be_one):
            found = self._finder.find_at(now, zoom_of(self.rabbits), kept + pushed, self.footprints())
            pushed += found + [one for one in unsure if not any(map(one.is_replaced_by, found))]
        vacated = [rabbit.footprint for rabbit in self.rabbits if rabbit not in kept]
        if pushed or vacated:
            self._lay(kept + pushed)
        return Upheaval(pushed, vacated)

    def compare(
        self, now: Image, stirring: Stirring, upheaval: Upheaval, obstructed: bool
    ) -> tuple[list[Balloon], list[Lying]]:
        """What has come and gone where things have settled. What is `obstructed` may only be hidden."""
        before, shade, arrived = self.balloons, light_between(self._first, shrunk(now, THUMBNAIL)), list[Balloon]()
        for region, own in self._regions(stirring.settled):
            spot = Spot(self._comparison(now, region, own, shade), np.array(region[:2], float), self._look.palette)
            stirred = [lying for lying in self.balloons if self.activity.share(own, lying.footprint)]
            lifted = spot.lifted(self.balloons, stirred)
            left = [lying for lying in self.balloons if lying not in lifted]
            spot.expect([one for one in upheaval.pushed if self.activity.share(own, one.footprint)], upheaval.vacated)
            patience = min(MOST_PATIENCE, 1 + int(np.count_nonzero(own) / BALLOON_CELLS / BALLOONS_TO_A_TRY))
            new, missing = spot.exchanges(left, stirred, self.shape, patience)
            for lying in missing:
                lying.hidden |= obstructed
            self.balloons = [lying for lying in left if lying.hidden or lying not in missing]
            arrived += [one for one in new if not any(one.is_at(other.footprint) for other in arrived)]
        self._measure_rabbits(now, stirring.busy, [balloon.footprint for balloon in arrived])
        return arrived, [lying for lying in before if lying not in self.balloons]

    def accept(self, now: Image, part: Mask | None = None) -> None:
        """From here on, changes count from this picture, or from `part` of it while something is busy elsewhere."""
        if part is not None:
            region = self._pixels(cv2.boundingRect(part.view(np.uint8)))
            unlit = cv2.divide(region.cut_from(now), self._stretched(self.activity.light, region), dtype=cv2.CV_8U)
            now = self.picture.copy()
            cv2.copyTo(unlit, self._stretched(part.view(np.uint8), region), region.cut_from(now))
        self.picture = now
        self.activity.accept(now, part)

    def accept_around(self, now: Image, busy: Mask) -> None:
        """Takes all of a picture from a new viewpoint but what is busy in the play area.

        Further out, what looks like an arm is as often where the two views do not join up.
        """
        kept, area = np.zeros_like(busy), self.area_in_cells()
        area.cut_from(kept)[:] = area.cut_from(grown(busy, 2))
        old = relit(self.picture, light_between(self.picture, now, ignored=grown(busy, RADIUS_CELLS)), now)
        mask = cv2.resize(kept.view(np.uint8), now.shape[1::-1], interpolation=cv2.INTER_NEAREST)
        self.accept(cv2.copyTo(old, mask, now.copy()))

    def area_in_cells(self) -> Region:
        return Region.around(np.reshape(self.area, (2, 2)) / self.activity.cell)

    def without_half_seen_rabbits(self, stirring: Stirring) -> Stirring:
        """Puts off the changes on a rabbit that an arm partly hides, which may be the rabbit itself being pushed."""
        share = self.activity.share
        for place in self.rabbit_places():
            if share(stirring.settled, place) and share(stirring.busy, place) > DISTURBED:
                stirring = stirring.postponing(self.activity.patches_on(stirring.settled, place))
        return stirring

    def _lay(self, rabbits: Sequence[Rabbit]) -> None:
        self.rabbits = list(rabbits)
        if rabbits:
            centres = np.array([rabbit.footprint.centre for rabbit in rabbits])
            self.area = Region.around(centres, AREA_RADII * rabbits[0].footprint.radius)

    def _measure_rabbits(self, now: Image, busy: Mask, arrived: Sequence[Footprint]) -> None:
        """Measures again the rabbits that a new balloon may just touch, since they creep and the camera does too."""
        for index, rabbit in enumerate(self.rabbits):
            place = rabbit.footprint
            near = [one for one in arrived if place.is_near(one)]
            is_close = any(
                place.covers(one.points, CLOSE).any() > place.covers(one.points, -CLOSE).any() for one in near
            )
            if is_close and self.activity.share(busy, place) < DISTURBED:
                self.rabbits[index] = rabbit.followed(now, [*self.footprints(), *near]) or rabbit

    def _guess_table(self, unseen: Mask, now: Image) -> None:
        """Fills in table that has just come into view with its own surroundings, against which a balloon shows."""
        cell = max(1.0, self.shape.radius / 2)
        plain = cv2.medianBlur(shrunk(now, (round(now.shape[1] / cell), round(now.shape[0] / cell))), 9)
        light = light_between(self.picture, now, ignored=unseen)
        plain = cv2.divide(plain, cv2.resize(light, plain.shape[1::-1]), dtype=cv2.CV_8U)
        cv2.copyTo(cv2.resize(plain, now.shape[1::-1]), unseen.view(np.uint8), self.picture)

    def _regions(self, where: Mask) -> Iterator[tuple[Region, Mask]]:
        """Each group of cells, and the pixels that hold it with any balloon that it is a part of."""
        count, groups, boxes, _ = cv2.connectedComponentsWithStats(grown(where, RADIUS_CELLS).astype(np.uint8))
        for group in range(1, count):
            yield self._pixels(boxes[group, :4].tolist()), where & (groups == group)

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


def _detail(patch: Image) -> float:
    """The energy of a patch's edges, whatever the light."""
    if patch.size == 0:
        return 0.0
    grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY)
    return float(
        sum(cv2.norm(slope, cv2.NORM_L2SQR) for slope in cv2.spatialGradient(grey)) / (cv2.mean(grey)[0] + 1) ** 2
    )
