"""Reads the close-ups in order, and numbers the balloons that come and go."""

from collections.abc import Hashable, Mapping, Sequence, Set
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from referee.games.splash.comparison.comparer import Change
from referee.games.splash.comparison.evidence import Candidate, Departure, Sight
from referee.games.splash.detection.balloons import Balloon
from referee.games.splash.detection.gaps import nearest_gap
from referee.games.splash.detection.patch import TableChange, changes_in
from referee.games.splash.detection.scene import Scene
from referee.games.splash.detection.survey import Surveyor
from referee.games.splash.lookout.lookout import CloseUp
from referee.games.splash.overlay import Shown, notes, shown
from referee.games.splash.registration.alignment import mapped, size_of
from referee.games.splash.registration.layout import Layout
from referee.games.splash.registration.spots import DISTURBED, Regions, share
from referee.imaging.arrays import Points
from referee.vision.glance.arms import SMALLEST_ARM
from referee.vision.glance.thumbnail import patches
from referee.vision.trace import Note

# A balloon was under a hand if this share of it was.
HANDLED = 0.3
# In radii: a balloon whose centre is this near to that of an earlier one lies in its place.
SAME_PLACE = 0.5
# This many balloons that lie together are a supply or a pile.
HEAP = 4
# In balloon widths: the centres of those that lie together are within this distance of a neighbour's.
TOGETHER = 2.5


@dataclass(frozen=True, eq=False)
class Findings:
    change: Change
    shown: Mapping[int, Shown]
    """Each balloon on the table, by its number."""
    rabbits: Sequence[Points]
    notes: Sequence[Note]
    read: Set[Hashable] = frozenset()
    """The report says when the table is up to date, which it mostly is with no reading."""
    unexplained: Set[Hashable] = frozenset()

    @property
    def shows_pieces(self) -> bool:
        return any(one.is_in_play and not one.is_in_heap for one in self.change.came)


@dataclass
class _Known:
    balloon: Balloon
    shown: Shown
    was_found: bool
    """It was not seen to come."""


class SplashReader:
    def __init__(self, surveyor: Surveyor) -> None:
        self._surveyor = copy(surveyor)
        self._surveyor.balloons = copy(surveyor.balloons)
        self._scene: Scene | None = None
        self._known: dict[int, _Known] = {}
        """Lower ones first."""
        self._last_number = 0

    def read(self, close_up: CloseUp, colors: Sequence[str]) -> Findings:
        self._surveyor.balloons.palette, scene, regions = close_up.palette, self._scene, close_up.regions
        if scene and close_up.move:
            scene.carry(close_up.move, close_up.picture)
            for known in self._known.values():
                known.balloon = known.balloon.carried(close_up.move.points)
                known.shown = replace(known.shown, outline=known.balloon.card.points)
        if scene and regions and not self._had_a_hand(scene, regions):
            lying = [one.balloon for one in self._known.values()]
            change = changes_in(scene, close_up.picture, regions, lying) if regions.settled.any() else TableChange()
            return self._findings(scene, close_up, change, Sight.UNWATCHED if close_up.is_photo else Sight.WATCHED)
        return self._survey(close_up)

    def _had_a_hand(self, scene: Scene, regions: Regions) -> bool:
        """Whether a hand that was among the rabbits in the first picture has gone. That picture was no bare table."""
        if not scene.layout.rabbits:
            return True
        if any(one.shown.is_in_play for one in self._known.values()):
            return False
        scale = regions.scale
        middle = scale.mask(scene.layout.corners(1), regions.settled.shape)
        return bool(patches(regions.settled & regions.handled, SMALLEST_ARM * scale.piece_area, middle).any())

    def _survey(self, close_up: CloseUp) -> Findings:
        """Reads the whole table afresh. A balloon that lies where one lay is that one, even from the last round."""
        surveyor, picture = self._surveyor, close_up.picture
        if not (rabbits := surveyor.rabbits.find(picture)):
            return Findings(Change(Sight.WATCHED), {}, (), ())
        rabbits, balloons, bare = surveyor.survey(picture, rabbits, hurry=not close_up.is_photo)
        self._scene = Scene(surveyor.balloons, Layout.of(surveyor.rabbits, rabbits, picture), picture, balloons, bare)
        if close_up.starts_round:
            self._known = {number: one for number, one in self._known.items() if not one.was_found}
        old = [one.balloon for one in self._known.values()]
        came = [one for one in balloons if not _has_twin(one, old)]
        change = TableChange(came, {one: 1.0 for one in old if not _has_twin(one, balloons)})
        return self._findings(self._scene, close_up, change, Sight.FOUND)

    def _findings(self, scene: Scene, close_up: CloseUp, change: TableChange, sight: Sight) -> Findings:
        regions, rabbits = close_up.regions if sight != Sight.FOUND else None, scene.layout.places

        def was_handled(balloon: Balloon) -> bool:
            return regions is not None and bool(share(regions.handled, regions.scale, balloon.footprint.face) > HANDLED)

        left, unread, traced = [], [], []
        faces = np.array([one.balloon.footprint.face for one in self._known.values()])
        busy = share(regions.busy, regions.scale, faces) if regions and self._known else np.zeros(len(faces))
        for (number, known), is_busy in zip(list(self._known.items()), busy, strict=True):
            if (bare := change.left.get(known.balloon)) is not None:
                left.append(Departure(number, round(bare, 2), was_handled(known.balloon)))
                traced.append(known.shown)
                if bare > DISTURBED or _has_twin(known.balloon, change.came):
                    del self._known[number]
            elif is_busy:
                unread.append(number)
        came, size = [], np.array(size_of(close_up.picture))
        for balloon in reversed(change.came) if rabbits else ():
            number = self._last_number = self._last_number + 1
            gap, centre = nearest_gap(balloon, rabbits), balloon.footprint.centre
            self._known[number] = _Known(balloon, shown(balloon, gap), sight == Sight.FOUND)
            x, y = mapped(close_up.to_table, centre[None])[0].tolist()
            came.append(
                Candidate(
                    number,
                    (round(x, 2), round(y, 2)),
                    round(balloon.log_odds, 2),
                    balloon.color,
                    balloon.reading.runner_up,
                    round(balloon.color_log_odds, 2),
                    round(gap.widths, 3),
                    round(gap.touch, 2),
                    was_handled(balloon),
                    round(scene.crowding(balloon, close_up.picture), 2),
                    round(float(np.minimum(centre, size - centre).min()) / (2 * balloon.card.radius), 2),
                )
            )
        came = _with_heaps(came) if sight == Sight.FOUND else came
        on_table = {number: one.shown for number, one in self._known.items()}
        traces = [*notes("left", left, traced), *notes("came", came, [on_table[one.number] for one in came])]
        corners = [(x, y) for x, y in mapped(close_up.to_table, size * [[0, 0], [1, 0], [1, 1], [0, 1]]).tolist()]
        return Findings(Change(sight, came, left, unread, corners), on_table, [one.points for one in rabbits], traces)


def _has_twin(balloon: Balloon, others: Sequence[Balloon]) -> bool:
    place, alike = balloon.footprint, (one for one in others if one.color == balloon.color)
    return any(place.distance(one.footprint) < SAME_PLACE * place.radius for one in alike)


def _with_heaps(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Marks those that lie together away from the rabbits, as a supply does."""
    places = np.reshape([one.place for one in candidates], (-1, 2))
    _, groups = connected_components(cdist(places, places) < TOGETHER)
    gaps = np.array([one.gap for one in candidates])
    heaps = {group for group in groups if np.sum(groups == group) >= HEAP and np.median(gaps[groups == group]) > 1}
    return [replace(one, is_in_heap=group in heaps) for one, group in zip(candidates, groups, strict=True)]
