"""The table as it was last read, and what a new picture changes about it."""

from collections.abc import Iterator, Sequence
from itertools import islice

import cv2
import numpy as np

from referee.games.splash.detection.balloons import GOOD_CREDIT, Balloon
from referee.games.splash.detection.patch import DISTURBED, Patch, TableChange
from referee.games.splash.detection.survey import RIM_PIXELS, UNVOUCHED_CREDIT, Surveyor
from referee.games.splash.outlines.contrast import LIGHT_WINDOW, light_between, shrunk
from referee.games.splash.outlines.footprint import Footprint
from referee.games.splash.regions import Regions
from referee.games.splash.registration.alignment import Move, refined
from referee.games.splash.registration.camera_move import camera_move
from referee.games.splash.registration.rabbits import UNMISTAKABLE, Rabbit, light_on, plane_under
from referee.imaging.arrays import Image, Mask, Points
from referee.vision.glance.thumbnail import Scale
from referee.vision.watcher import Region

# A rabbit whose picture has moved further than this is drawn afresh.
PUSHED_PIXELS = 1.5
# One balloon, with its shade and the thumbnail's blur, changes less than this many times its area.
ONE_LANDING = 3.5
# A rabbit that was pushed has changed by at least the first share, and one that must be searched for by the second.
PUSHED, PUSHED_FAR = 0.3, 0.8
# Light is told from tiles by being wider than this many balloons.
LIGHT_WIDTHS = 3.0
# Pixels across a balloon in the thumbnail. The whole table is watched, and fewer would lose one that is edge on.
BALLOON_PIXELS = 6.5
# The play area reaches this many rabbit radii beyond the rabbits' centres.
AREA_RADII = 4


class Tabletop:
    def __init__(
        self, surveyor: Surveyor, picture: Image, rabbits: list[Rabbit], balloons: Sequence[Balloon], table: Image
    ) -> None:
        self._rabbit_finder, self.balloon_finder = surveyor.rabbits, surveyor.balloons
        self.picture, self.rabbits = picture, rabbits
        self.plane = plane_under(rabbits, surveyor.rabbits.plane.resized(picture))
        self.light, self.saturation = light_on(rabbits, picture)
        self.bare = cv2.copyTo(table, self._mask_of(balloons), picture.copy())
        """The table without its tiles, in the first picture's light."""
        self._measure()

    def rabbit_places(self) -> list[Footprint]:
        return [rabbit.footprint for rabbit in self.rabbits]

    def follow_camera(self, now: Image, far: bool) -> Move | None:
        """Moves everything to where it is in `now`, if the rabbits say where the camera has moved, perhaps `far`."""
        finder = self._rabbit_finder
        found = finder.find(now, self.plane) if far else finder.find_at(now, self.plane)
        if (homography := camera_move(self.rabbits, found, now)) is None:
            return None
        move = refined(self.picture, now, homography)
        self.rabbits = [rabbit.carried(move) for rabbit in self.rabbits]
        self.plane = plane_under(self.rabbits, self.plane.resized(now))
        self._measure()
        self.picture, self.bare = (self._carried(picture, move, now) for picture in (self.picture, self.bare))
        return move

    def read(self, now: Image, regions: Regions, known: Sequence[Balloon]) -> TableChange:
        """What has come and gone where things have settled. `known` has the lower balloons first."""
        settled, busy, tiles = regions.settled, regions.busy, self._mask_of(known)
        light = light_between(self.picture, now, cells=round(LIGHT_WINDOW * len(now) / self.width / LIGHT_WIDTHS))
        ignored = cv2.resize(tiles, settled.shape[::-1], interpolation=cv2.INTER_NEAREST) | settled | busy
        shade = light_between(self.bare, now, ignored)
        whole = TableChange()
        for region, own in self._regions(settled):
            patch = Patch(self, now, region, own, light, shade)
            # Pushed rabbits are redrawn first where that is easy, or each of their edges would be tried as a balloon.
            moved = self._follow_pushed(now, patch, known, busy)
            change = patch.change(known, moved)
            over = [one for one in (*change.came, *known) if one.credit > UNVOUCHED_CREDIT and one not in change.left]
            if more := self._follow_rabbits(now, patch, over, busy):
                change = patch.change(known, moved + more)
            whole.came += change.came
            whole.left |= change.left
            if change.came:
                patch.remember_table([one.footprint for one in change.came], tiles)
        if not regions.accepted.all():
            kept = cv2.transform(self.picture, np.diag(np.median(light[::3, ::3], axis=(0, 1))))
            now = cv2.copyTo(now, self._enlarged(regions.accepted), kept)
        self.picture = now
        return whole

    def outline(self, radii: float = AREA_RADII) -> Points:
        """The corners of the play area, or of what lies within so many radii of the rabbits' centres."""
        centres = np.array([rabbit.footprint.centre for rabbit in self.rabbits])
        return np.take(
            Region.around(centres, radii * self.rabbits[0].footprint.radius), [[0, 1], [2, 1], [2, 3], [0, 3]]
        )

    def is_all_disturbed(self, changed: Mask) -> bool:
        """Whether nearly every rabbit looks different, as when the camera has moved."""
        if np.count_nonzero(changed) < len(self.rabbits) * self.scale.piece_area / 2:
            return False
        calm = (place for place in self.rabbit_places() if self.share(changed, place) < DISTURBED)
        return next(islice(calm, len(self.rabbits) // 4, None), None) is None

    def share(self, mask: Mask, tile: Footprint) -> float:
        """How much of a tile lies on a mask of the thumbnail."""
        x, y = (tile.face.T / self.scale.factor).astype(int)
        return np.count_nonzero(mask.take(y * mask.shape[1] + x, mode="clip")) / len(x)

    def _measure(self) -> None:
        self.area = Region.around(self.outline())
        self.width = 2 * self.balloon_finder.shape_at(self.plane, self.outline().mean(axis=0)).radius
        """Of a balloon among the rabbits, in pixels."""
        self.scale = Scale.for_pieces(self.width, BALLOON_PIXELS)

    def _mask_of(self, balloons: Sequence[Balloon]) -> Mask:
        """The rabbits and these balloons, with their shade."""
        mask = np.zeros(self.picture.shape[:2], np.uint8)
        for tile in (*self.rabbit_places(), *(balloon.footprint for balloon in balloons)):
            tile.paint(mask, 1, grow=2 * RIM_PIXELS)
        return mask

    def _follow_pushed(self, now: Image, patch: Patch, known: Sequence[Balloon], busy: Mask) -> list[Rabbit]:
        """As `_follow_rabbits`, for those that have changed more than one balloon explains and are plain to see."""
        before, balloons = self.rabbits, [one.footprint for one in known]
        if np.count_nonzero(patch.own) < ONE_LANDING * self.scale.piece_area:
            return []

        for rabbit in before:
            changed = self.share(patch.own, rabbit.footprint)
            if changed < PUSHED or self.share(busy, rabbit.footprint) > 3 * DISTURBED:
                continue
            found, others = rabbit.followed(now, balloons), [one for one in self.rabbits if one is not rabbit]
            if found is None and changed > PUSHED_FAR:
                nearby = self._rabbit_finder.find_at(now, self.plane, others, within=patch.region)
                found = next((one for one in nearby if one.portrait is rabbit.portrait), None)
            if found and found.likeness > UNMISTAKABLE and _moved([rabbit], [found]):
                self.rabbits = [found if one is rabbit else one for one in self.rabbits]
        return _moved(before, self.rabbits)

    def _follow_rabbits(self, now: Image, patch: Patch, over: Sequence[Balloon], busy: Mask) -> list[Rabbit]:
        """Measures again the rabbits near a change. If any were pushed, laid or taken: as they lie, and as they lay."""
        before, kept, unsure, balloons = self.rabbits, [], [], [one.footprint for one in over]
        for rabbit in before:
            if not self.share(patch.near, rabbit.footprint) or self.share(busy, rabbit.footprint) > 3 * DISTURBED:
                kept.append(rabbit)
            elif (followed := rabbit.followed(now, balloons)) and followed.likeness > UNMISTAKABLE:
                kept.append(followed)
            elif followed := followed or rabbit.traced(now, self.picture, balloons):
                unsure.append(followed)
            elif self.share(patch.own, rabbit.footprint) < 0.5:
                unsure.append(rabbit)
        could_be_one = np.count_nonzero(patch.own) > self.scale.piece_area
        if could_be_one and len(kept) < self._rabbit_finder.most:
            # A poor balloon may be the print of the very rabbit that is missing.
            good = [one.footprint for one in over if one.credit > GOOD_CREDIT]
            kept += self._rabbit_finder.find_at(now, self.plane, kept, good, patch.region)
        self.rabbits = kept + [one for one in unsure if not any(map(one.is_replaced_by, kept))]
        return _moved(before, self.rabbits)

    def _enlarged(self, mask: Mask) -> Mask:
        return cv2.resize(mask.view(np.uint8), self.picture.shape[1::-1], interpolation=cv2.INTER_NEAREST)

    def _carried(self, picture: Image, move: Move, now: Image) -> Image:
        """Table that has just come into view is filled in with its own surroundings, against which a balloon shows."""
        picture, unseen = move.picture(picture)
        if unseen.any():
            cell = max(1.0, self.width / 4)
            plain = cv2.medianBlur(shrunk(now, (round(now.shape[1] / cell), round(now.shape[0] / cell))), 9)
            light = light_between(picture, now, ignored=unseen)
            plain = cv2.divide(plain, cv2.resize(light, plain.shape[1::-1]), dtype=cv2.CV_8U)
            cv2.copyTo(cv2.resize(plain, now.shape[1::-1]), unseen.view(np.uint8), picture)
        return picture

    def _regions(self, where: Mask) -> Iterator[tuple[Region, Mask]]:
        """Each group of cells, and the pixels that hold it with any balloon that it is a part of."""
        count, groups, boxes, _ = cv2.connectedComponentsWithStats(self.scale.grown(where, 0.8).view(np.uint8))
        for group in range(1, count):
            left, top, width, height = (boxes[group, :4] * self.scale.factor).tolist()
            yield Region(left, top, left + width, top + height), where & (groups == group)


def _moved(before: Sequence[Rabbit], now: Sequence[Rabbit]) -> list[Rabbit]:
    """The rabbits of either list that have none of the other in their place."""

    def has_twin(one: Rabbit, others: Sequence[Rabbit]) -> bool:
        return one in others or any(one.pictured.furthest_from(other.pictured) <= PUSHED_PIXELS for other in others)

    return [one for ones, others in ((now, before), (before, now)) for one in ones if not has_twin(one, others)]
