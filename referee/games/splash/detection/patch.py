"""Each changed patch of the table, cut out of a new picture: which balloons have come there, and which have left."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from referee.games.splash.detection.balloons import EVEN_SCORE, GOOD_SCORE, IN_SIGHT, Balloon, PicturePair
from referee.games.splash.detection.scene import Scene
from referee.games.splash.detection.survey import RIM_PIXELS
from referee.games.splash.outlines.contrast import DRAWN_DIFFERENCE, LEAST_DIFFERENCE, difference, relit
from referee.games.splash.outlines.edges import snap
from referee.games.splash.outlines.footprint import Footprint, uncovered
from referee.games.splash.registration.spots import DISTURBED, Regions, Spot
from referee.imaging.arrays import Floats, Image, Mask
from referee.vision.watcher import Region

# In balloons: one landing, with its shade and the thumbnail's blur, changes a smaller area.
ONE_LANDING = 3.5
# A patch is given one try at something that is no balloon for each so many balloons' worth of its area.
BALLOONS_TO_A_TRY = 3
# It is given this many at most.
MOST_TRIES = 5
# In rabbit radii: catapults and piles lie further than this beyond the rabbits' centres.
NEAR_RADII = 3
# A balloon of which less than this share has changed lies as it did.
UNCHANGED = 0.25
# Light that has changed by a smaller share than this leaves no seam between an old and a new part of the picture.
SAME_LIGHT = 0.005


@dataclass
class TableChange:
    came: list[Balloon] = field(default_factory=list)
    """Upper ones first. Some may be no balloons, and some may be known ones that have moved."""
    left: dict[Balloon, float] = field(default_factory=dict)
    """The known balloons that are no longer seen as they lay, each with the share of its place that is bare."""


def changes_in(scene: Scene, now: Image, regions: Regions, known: Sequence[Balloon]) -> TableChange:
    """What has come and gone where things have settled, which the scene takes in. `known` has the lower ones first."""
    light, whole = scene.measure_light(now, regions, known), TableChange()
    for spot in regions.spots():
        patch, first = _Patch(scene, now, spot, light), scene.layout
        # Pushed rabbits are redrawn first, or each of their edges would be tried as a balloon.
        if spot.area > ONE_LANDING:
            scene.layout = first.followed(scene.picture, now, spot, [one.footprint for one in known], all_known=False)
        redrawn = scene.layout
        change = patch.change(known, redrawn.moved_since(first))
        lying = [*change.came, *(one for one in known if one not in change.left)]
        scene.layout = redrawn.followed(scene.picture, now, spot, [one.footprint for one in lying])
        if scene.layout.moved_since(redrawn):
            change = patch.change(known, scene.layout.moved_since(first))
        whole.came += change.came
        whole.left |= change.left
    gains = np.median(light[::3, ::3], axis=(0, 1))
    is_relit = np.abs(gains - 1).max() > SAME_LIGHT
    scene.picture = regions.updated(cv2.transform(scene.picture, np.diag(gains)) if is_relit else scene.picture, now)
    return whole


class _Patch:
    """Its arrays cover a region and a balloon's width round it, and are made good only in the region."""

    def __init__(self, scene: Scene, now: Image, spot: Spot, light: Floats) -> None:
        """`light` relights the scene's picture."""
        self._scene, self._whole, self._spot, self.region = scene, now, spot, spot.region
        corners = np.reshape(spot.region, (2, 2))
        window = np.maximum(corners + np.array([[-1], [1]]) * round(scene.width), 0)
        self._origin, self._now = window[0], Region(*window.ravel().tolist()).cut_from(now)
        self._inner = Region(*(corners - self._origin).ravel().tolist())
        self._shade = self._stretched(scene.shade)
        self._before = self._relit(scene.picture, self._stretched(light))
        self._weights = self._stretched(spot.near.view(np.uint8)) / np.float32(LEAST_DIFFERENCE)
        self._plain = self._comparison(self._before, None)

    def change(self, known: Sequence[Balloon], moved: Sequence[Footprint]) -> TableChange:
        """`moved` has the rabbits that were pushed, both as they lie and as they lay."""
        (left, top), (right, bottom) = self._origin, self._origin + self._now.shape[1::-1]
        known = [one for one in known if left < one.card.centre[0] < right and top < one.card.centre[1] < bottom]
        originals = {_shifted(one, -self._origin): one for one in known}
        stirred = [here for here, one in originals.items() if self._spot.is_near(one.footprint)]
        change = self._change(list(originals), stirred, [one.shifted(-self._origin) for one in moved])
        came = [_shifted(one, self._origin) for one in change.came]
        return TableChange(came, {originals[one]: bare for one, bare in change.left.items()})

    def _change(self, known: list[Balloon], stirred: list[Balloon], rabbits: list[Footprint]) -> TableChange:
        """Rubs out the tiles that have moved, draws the `rabbits` afresh, and looks for balloons."""
        scene, spot, now, cut = self._scene, self._spot, self._now, self._inner.cut_from
        seen = plain = self._plain
        vacancies, size = {}, self._spot.area
        if stirred or rabbits or size > BALLOONS_TO_A_TRY:
            under, tiles = self._under(), [one.footprint for one in known]
            vacancies = {one: plain.bare_share(one.footprint, tiles, under) for one in stirred}
            moved = [one for one in stirred if vacancies[one] > DISTURBED]
            drawn, staying = np.zeros((2, *now.shape[:2]), np.uint8)
            for tile in rabbits + [one.footprint for one in moved]:
                tile.paint(drawn, 1, grow=RIM_PIXELS)
            for balloon in set(known) - set(moved):
                balloon.footprint.paint(staying, 1, grow=1)
            before = self._before.copy()
            cv2.copyTo(cut(under), cut(drawn), cut(before))
            cv2.copyTo(cut(now), cv2.min(cut(drawn), cut(staying)), cut(before))
            seen = self._comparison(before, drawn)
            # Where a thing or a shadow has gone, the change is no balloon.
            np.minimum(cut(seen.unlike), difference(cut(under), cut(now), 1) / LEAST_DIFFERENCE, out=cut(seen.unlike))
        tries = min(MOST_TRIES, 1 + size / BALLOONS_TO_A_TRY)
        # Away from the rabbits, a large change that stirs no balloon is mostly a catapult, and holds no faint one.
        is_away = not spot.changed[spot.scale.mask(scene.layout.corners(NEAR_RADII), spot.changed.shape)].any()
        faint_tries = size < ONE_LANDING if is_away and all(one.score < GOOD_SCORE for one in stirred) else np.inf
        change = TableChange(scene.finder.find(seen, tries, faint_tries))
        over = [balloon.footprint for balloon in change.came if balloon.score > EVEN_SCORE]
        for balloon in reversed(known):
            if balloon not in vacancies or self._lies_there(balloon, vacancies[balloon], plain, over, change):
                over.append(balloon.footprint)
        return change

    def _lies_there(
        self, balloon: Balloon, bare: float, seen: PicturePair, over: Sequence[Footprint], change: TableChange
    ) -> bool:
        """Whether a known balloon is in or by its place. If it is not just as it was, that goes into the `change`."""
        place = balloon.footprint
        over = [other for other in over if other.is_near(place)]
        in_sight, changed = uncovered(place.face, over).mean(), seen.changed_share(place, over)
        if bare <= DISTURBED and in_sight > IN_SIGHT and changed <= UNCHANGED:
            return True
        # Once part of its place is bare, the rest that has changed is bare too, and only drawn badly.
        change.left[balloon] = max(bare, float(changed * in_sight * (bare > UNCHANGED)))
        if bare > UNCHANGED or in_sight <= IN_SIGHT:
            return False
        again = self._scene.finder.read(seen, snap(place, seen.now, over=over), over, None)
        if again is None or again.color != balloon.color:
            return False
        twins = [one for one in change.came if one.footprint.distance(again.footprint) < place.radius / 2]
        change.came = [one for one in change.came if one not in twins] + [max([again, *twins], key=lambda b: b.score)]
        return True

    def _under(self) -> Image:
        """The table and the rabbits, with no balloon."""
        under = self._relit(self._scene.bare, self._shade)
        for rabbit in self._scene.layout.rabbits:
            if self._spot.is_near(rabbit.footprint):
                rabbit.portrait.paint(under, self._whole, rabbit.pictured, self._origin)
        return under

    def _comparison(self, before: Image, drawn: Mask | None) -> PicturePair:
        scene, now, cut, unlike = self._scene, self._now, self._inner.cut_from, np.zeros(before.shape[:2], np.float32)
        weights = self._weights if drawn is None else np.where(cut(drawn), 1 / DRAWN_DIFFERENCE, self._weights)
        np.multiply(difference(cut(before), cut(now), slack=1), weights, out=cut(unlike))
        light = scene.light * cv2.mean(self._shade)[:3]
        return PicturePair(before, now, unlike, light, scene.saturation, scene.layout.plane, self._inner, self._origin)

    def _relit(self, picture: Image, light: Floats) -> Image:
        cut, lit = self.region.cut_from, self._now.copy()
        self._inner.cut_from(lit)[:] = relit(cut(picture), light, cut(self._whole))
        return lit

    def _stretched(self, small: Floats) -> Floats:
        """The part of a small map of the whole picture that lies on the region, a value for each pixel."""
        (x, y), (left, top, _, _) = np.array(small.shape[1::-1]) / self._whole.shape[1::-1], self.region
        back = np.array([[x, 0, (left + 0.5) * x - 0.5], [0, y, (top + 0.5) * y - 0.5]])
        size, flags = self.region.cut_from(self._whole).shape[1::-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(small, back, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _shifted(balloon: Balloon, by: Floats) -> Balloon:
    return replace(balloon, footprint=balloon.footprint.shifted(by), card=balloon.card.shifted(by))
