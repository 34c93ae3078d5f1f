"""The table as it was last read, and what a new picture changes about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Points
from calibration.splash.alignment import Move, refined
from calibration.splash.contrast import LIGHT_WINDOW, difference, light_between, relit, sample, shrunk, tone_steps
from calibration.splash.edges import snap
from calibration.splash.outline import Footprint, uncovered
from referee.vision.core.thumbnail import Scale
from referee.vision.splash.detection import GOOD_CREDIT, Balloon, Comparison
from referee.vision.splash.rabbits import UNMISTAKABLE, Rabbit, light_on, plane_under
from referee.vision.splash.regions import Hides, Regions
from referee.vision.splash.registration import camera_move
from referee.vision.splash.survey import DRAWN_DIFFERENCE, RIM_PIXELS, UNVOUCHED_CREDIT, Surveyor
from referee.vision.watcher import Region

# A pixel has changed if its tone is off by this much: above a codec's blocks, below one green on another.
LEAST_DIFFERENCE = 0.045
# A region is left unexplained after one vain try for so many balloons' worth of its area, and that many at most.
BALLOONS_TO_A_TRY, MOST_PATIENCE = 3, 5
# A tile counts as disturbed, or as covered, when this share of it is.
DISTURBED = 0.1
# A balloon of which less than this share has changed, with at least that share in sight, lies as it did.
UNCHANGED, IN_SIGHT = 0.25, 0.2
# A point is laid bare if it is nearer in tone to what lies under the balloons than to how it was, by this factor,
# and is within that much of it.
NEARER, SAME_TONE = 0.5, 0.15
# A rabbit whose picture has moved further than this is drawn afresh.
PUSHED_PIXELS = 1.5
# Light is told from tiles by being wider than this many balloons.
LIGHT_WIDTHS = 3.0
# Pixels across a balloon in the thumbnail. The whole table is watched, and fewer would lose one that is edge on.
BALLOON_PIXELS = 6.5
# The play area reaches this many rabbit radii beyond the rabbits' centres.
AREA_RADII = 4


@dataclass
class TableChange:
    came: list[Balloon] = field(default_factory=list)
    """Upper ones first. Some may be no balloons, and some may be known ones that have moved."""
    left: dict[Balloon, float] = field(default_factory=dict)
    """The known balloons that are no longer seen as they lay, each with the share of its place that is bare."""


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
            part = _Part(self, now, region, own, light, shade)
            change = part.change(known, (), ())
            over = [one for one in (*change.came, *known) if one.credit > UNVOUCHED_CREDIT and one not in change.left]
            if pushed := self._follow_rabbits(now, part, over, busy):
                change = part.change(known, *pushed)
            whole.came += change.came
            whole.left |= change.left
            part.remember_table([one.footprint for one in change.came], tiles)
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

    def hidden_by(self, mask: Mask, now: Image) -> Hides:
        shares = {one: share for one in self.rabbits if (share := self.share(mask, one.footprint)) > DISTURBED}
        if hidden := sum(not rabbit.shows(now, self.picture) for rabbit in shares):
            return Hides.ALL if hidden == len(self.rabbits) else Hides.SOME
        return Hides.NONE_UNDER_IT if sum(share > 0.8 for share in shares.values()) > 1 else Hides.NONE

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

    def _follow_rabbits(
        self, now: Image, part: "_Part", over: Sequence[Balloon], busy: Mask
    ) -> tuple[list[Rabbit], list[Rabbit]] | None:
        """Measures again the rabbits near a change. If any were pushed, laid or taken: as they lie, and as they lay."""
        before, kept, unsure, balloons = self.rabbits, [], [], [one.footprint for one in over]
        for rabbit in before:
            if not self.share(part.near, rabbit.footprint) or self.share(busy, rabbit.footprint) > 3 * DISTURBED:
                kept.append(rabbit)
            elif (followed := rabbit.followed(now, balloons)) and followed.likeness > UNMISTAKABLE:
                kept.append(followed)
            elif followed := followed or rabbit.traced(now, self.picture, balloons):
                unsure.append(followed)
            elif self.share(part.own, rabbit.footprint) < 0.5:
                unsure.append(rabbit)
        could_be_one = np.count_nonzero(part.own) > self.scale.piece_area
        if could_be_one and len(kept) < self._rabbit_finder.most:
            # A poor balloon may be the print of the very rabbit that is missing.
            good = [one.footprint for one in over if one.credit > GOOD_CREDIT]
            kept += self._rabbit_finder.find_at(now, self.plane, kept, good)
        self.rabbits = kept = kept + [one for one in unsure if not any(map(one.is_replaced_by, kept))]

        def without(rabbits: list[Rabbit], others: list[Rabbit]) -> list[Rabbit]:
            return [a for a in rabbits if all(a.pictured.furthest_from(b.pictured) > PUSHED_PIXELS for b in others)]

        pushed = without(kept, before), without(before, kept)
        return pushed if any(pushed) else None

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


class _Part:
    """One region of a new picture. Its arrays are the size of the whole, and made good only in the region."""

    def __init__(self, scene: Tabletop, now: Image, region: Region, own: Mask, light: Floats, shade: Floats) -> None:
        self._scene, self._now, self._region = scene, now, region
        self.own, self.near = own, scene.scale.grown(own, 0.25)
        self._shade = self._stretched(shade)
        self._before = self._relit(scene.picture, self._stretched(light))
        self._weights = self._stretched(self.near.view(np.uint8)) / np.float32(LEAST_DIFFERENCE)
        self._plain = self._comparison(self._before, None)

    def change(self, known: Sequence[Balloon], pushed: Sequence[Rabbit], vacated: Sequence[Rabbit]) -> TableChange:
        """Rubs out the tiles that have moved, draws the rabbits that were `pushed`, and looks for balloons."""
        scene, now, cut = self._scene, self._now, self._region.cut_from
        stirred = [one for one in known if scene.share(self.near, one.footprint)]
        seen = plain = self._plain
        vacancies, size = {}, np.count_nonzero(self.own) / scene.scale.piece_area
        if stirred or pushed or vacated or size > BALLOONS_TO_A_TRY:
            under = self._under()
            vacancies = {one: _vacancy(one, known, plain, under) for one in stirred}
            moved = [one for one in stirred if vacancies[one] > DISTURBED]
            drawn, staying = np.zeros((2, *now.shape[:2]), np.uint8)
            for tile in [one.footprint for one in (*pushed, *vacated)] + [one.footprint for one in moved]:
                tile.paint(drawn, 1, grow=RIM_PIXELS)
            for balloon in set(known) - set(moved):
                balloon.footprint.paint(staying, 1, grow=1)
            before = self._before.copy()
            cv2.copyTo(cut(under), cut(drawn), cut(before))
            cv2.copyTo(cut(now), cv2.min(cut(drawn), cut(staying)), cut(before))
            seen = self._comparison(before, drawn)
            # Where a thing or a shadow has gone, the change is no balloon.
            np.minimum(cut(seen.unlike), difference(cut(under), cut(now), 1) / LEAST_DIFFERENCE, out=cut(seen.unlike))
        patience = min(MOST_PATIENCE, 1 + size / BALLOONS_TO_A_TRY)
        change = TableChange(scene.balloon_finder.find(seen, patience))
        over = [balloon.footprint for balloon in change.came if balloon.credit > UNVOUCHED_CREDIT]
        for balloon in reversed(known):
            if balloon not in vacancies or self._lies_there(balloon, vacancies[balloon], plain, over, change):
                over.append(balloon.footprint)
        return change

    def _lies_there(
        self, balloon: Balloon, bare: float, seen: Comparison, over: Sequence[Footprint], change: TableChange
    ) -> bool:
        """Whether a known balloon is in or by its place. If it is not just as it was, that goes into the `change`."""
        place = balloon.footprint
        over = [other for other in over if other.is_near(place)]
        in_sight, changed = uncovered(place.face, over).mean(), seen.changed_share(place, over) or 0
        if bare <= DISTURBED and in_sight > IN_SIGHT and changed <= UNCHANGED:
            return True
        # Once part of its place is bare, the rest that has changed is bare too, and only drawn badly.
        change.left[balloon] = max(bare, float(changed * in_sight * (bare > UNCHANGED)))
        if bare > UNCHANGED or in_sight <= IN_SIGHT:
            return False
        again = self._scene.balloon_finder.read(seen, snap(place, seen.now, over=over), over, None)
        if again is None or again.color != balloon.color:
            return False
        twins = [one for one in change.came if one.footprint.distance(again.footprint) < place.radius / 2]
        change.came = [one for one in change.came if one not in twins] + [max([again, *twins], key=lambda b: b.credit)]
        return True

    def remember_table(self, balloons: Sequence[Footprint], tiles: Mask) -> None:
        """Keeps what new balloons hide, where that was no other tile."""
        hidden = np.zeros(tiles.shape, np.uint8)
        for balloon in balloons:
            balloon.paint(hidden, 1, grow=3 * RIM_PIXELS)
        cut = self._region.cut_from
        unlit = cv2.divide(cut(self._before), self._shade, dtype=cv2.CV_8U)
        cv2.copyTo(unlit, cv2.subtract(cut(hidden), cut(tiles)), cut(self._scene.bare))

    def _under(self) -> Image:
        """The table and the rabbits, with no balloon."""
        under = self._relit(self._scene.bare, self._shade)
        for rabbit in self._scene.rabbits:
            if self._scene.share(self.near, rabbit.footprint):
                rabbit.portrait.paint(under, self._now, rabbit.pictured)
        return under

    def _comparison(self, before: Image, drawn: Mask | None) -> Comparison:
        cut, unlike = self._region.cut_from, np.zeros(before.shape[:2], np.float32)
        weights = self._weights if drawn is None else np.where(cut(drawn), 1 / DRAWN_DIFFERENCE, self._weights)
        np.multiply(difference(cut(before), cut(self._now), slack=1), weights, out=cut(unlike))
        light = self._scene.light * cv2.mean(self._shade)[:3]
        return Comparison(before, self._now, unlike, light, self._scene.saturation, self._scene.plane, self._region)

    def _relit(self, picture: Image, light: Floats) -> Image:
        cut, lit = self._region.cut_from, self._now.copy()
        cut(lit)[:] = relit(cut(picture), light, cut(self._now))
        return lit

    def _stretched(self, small: Floats) -> Floats:
        """The part of a small map of the whole picture that lies on the region, a value for each pixel."""
        (x, y), (left, top, _, _) = np.array(small.shape[1::-1]) / self._now.shape[1::-1], self._region
        back = np.array([[x, 0, (left + 0.5) * x - 0.5], [0, y, (top + 0.5) * y - 0.5]])
        size, flags = self._region.cut_from(self._now).shape[1::-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(small, back, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _vacancy(balloon: Balloon, known: Sequence[Balloon], seen: Comparison, under: Image) -> float:
    """The share of a balloon's place that is laid bare, of the points that could show it."""
    points = balloon.footprint.face
    now, before, bare = (sample(picture, points) for picture in (seen.now, seen.before, under))
    is_changed = sample(seen.unlike, points) > 1
    is_bare = is_changed & (tone_steps(now, bare) < np.minimum(NEARER * tone_steps(now, before), SAME_TONE))
    others = [one.footprint for one in known if one is not balloon and one.footprint.is_near(balloon.footprint)]
    could_show = uncovered(points, others) & (is_changed | (tone_steps(before, bare) > DRAWN_DIFFERENCE))
    return float(is_bare.sum() / max(np.count_nonzero(is_bare | could_show), IN_SIGHT * len(points)))
