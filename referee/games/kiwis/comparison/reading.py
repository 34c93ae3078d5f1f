"""One close reading of the crates: checks the kiwis that were there, has the new ones found, and compares them."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace

import numpy as np

from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.comparison.comparison import UNTOUCHED, Comparison, is_succeeded
from referee.games.kiwis.comparison.rims import rims_in
from referee.games.kiwis.comparison.scene import Kiwi, Scene
from referee.games.kiwis.comparison.upright import upright_in
from referee.games.kiwis.detection.backdrop import Backdrop
from referee.games.kiwis.detection.detector import Detector
from referee.games.kiwis.detection.difference import BARELY_COVERED, UNDISTURBED, Difference
from referee.games.kiwis.detection.faces import apart
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.detection.posture import posture_of
from referee.games.kiwis.detection.presence import is_plain
from referee.games.kiwis.lookout.close_up import CloseUp
from referee.games.kiwis.registration.picture import Picture
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.tracking.evidence import Arrival, Crate, Disturbed, Evidence, Sight

# The share of a glimpsed kiwi that must differ from what lay there.
NEW_IN_A_GLIMPSE = 0.25
# In radii: beyond this, a kiwi's own edge no longer shows.
OWN_EDGE = 1.06
# In crates from its walls: the part of a crate in which a flat kiwi's middle lies.
MIDDLE = 0.15
# As a share of a crate's depth: where a buried kiwi lies, near the floor.
BURIED_DEPTH = 0.8


class Reading:
    """Making one changes nothing. `settle` then brings the scene and the backdrop up to date."""

    def __init__(
        self, close_up: CloseUp, picture: Picture, scene: Scene, backdrop: Backdrop, known: KnownFaces
    ) -> None:
        self._close_up, self._picture, self._scene, self._known = close_up, picture, scene, known
        self._backdrop, self._box, self._change = backdrop, backdrop.box, Difference(backdrop, picture)
        self._comparison = Comparison(scene, picture, self._change, close_up.time)
        self._struck = self._crates_of([flown.arrival for flown in close_up.flown])
        changed = self._changed_crates()
        self._survey = scene.survey(picture, self._change, changed, close_up.stirred.keys(), self._struck)
        self._detector = Detector(picture, self._change, close_up.viewpoint, known)
        self._found = self._detect(changed)
        touched = (old for old in scene.seen if old in self._survey.disturbed or any(map(old.overlaps, self._found)))
        self._olds = {
            old: self._comparison.disturbed(old, self._found, self._change.settled)
            for old in touched
            if old not in self._survey.in_front
        }
        self._bare = {old.cell for old in self._survey.disturbed if self._has_left_the_floor_bare(old)}
        self._olds |= {old: Disturbed(old.id, -UNTOUCHED) for old in self._gone_from_beneath()}
        self.unexplained = self._unexplained(changed | close_up.stirred.keys())
        self.read = close_up.at_rest - self.unexplained
        self.sights: dict[Kiwi, Sight] = {}

    @property
    def rejected(self) -> Sequence[Disc]:
        return self._detector.rejected

    def evidence(self, glimpses: Mapping[Cell, Picture]) -> Evidence:
        close_up, found, in_front = self._close_up, self._found, self._survey.in_front
        glimpsed = [one for cell in self.read & glimpses.keys() for one in self._glimpsed(cell, glimpses[cell])]
        olds = self._olds | {kiwi: told for kiwi, _, told in glimpsed}
        unsettled = dict.fromkeys([*olds, *(old for old in self._scene.seen if old.gone_at < math.inf)])
        self.sights = {
            kiwi: self._comparison.sight_of(kiwi, [*found[place + 1 :], *in_front], unsettled)
            for place, kiwi in enumerate(found)
            if kiwi.cell in self.read
        }
        cells = self.read & ({kiwi.cell for kiwi in (*self.sights, *olds)} | self._struck)
        return Evidence(
            close_up.time,
            crates=tuple(map(self._crate, sorted(cells))),
            sights=tuple(self.sights.values()),
            disturbed=tuple(told for old, told in olds.items() if old.cell in self.read),
            glimpses=tuple(sight for _, sight, _ in glimpsed),
            restless=tuple(sorted(self._box.crates - self.read)),
        )

    def settle(self) -> set[Cell]:
        """Returns the crates whose look has changed."""
        scene, olds = self._scene, {old: told for old, told in self._olds.items() if old.cell in self.read}
        for old, told in olds.items():
            if old.cell in self._bare or told.stays < 0 or is_succeeded(old, told, self.sights.values()):
                scene.forget(old, self._close_up.time)
        scene.add(list(self.sights), behind=self._survey.in_front)
        askew = [kiwi.disc.pose for kiwi in (*scene.kiwis, *self._found) if not kiwi.is_flat]
        not_bare = {kiwi.cell for kiwi in scene.kiwis}.union(*map(self._box.around, self.unexplained))
        self._backdrop.settle(self.read, self._picture, self._change.settled, askew, not_bare)
        return {kiwi.cell for kiwi in (*self.sights, *olds)}

    def _crates_of(self, arrivals: Sequence[Arrival]) -> set[Cell]:
        return {self._box.nearest_crate(np.array([arrival.x, arrival.y])) for arrival in arrivals}

    def _changed_crates(self) -> set[Cell]:
        """The threshold is lower in an occupied crate, since a kiwi that lands on its own colour changes little."""
        at_rest, stirred = self._close_up.at_rest, self._close_up.stirred
        least = {kiwi.cell: UNDISTURBED for kiwi in self._scene.kiwis if kiwi.cell in stirred}
        changed = {cell for cell in at_rest if self._change.share_of_crate(cell) > least.get(cell, BARELY_COVERED)}
        return changed | (self._struck & at_rest)

    def _detect(self, changed: Set[Cell]) -> list[Kiwi]:
        """From the back to the front. A new reading of unchanged pixels is left out, unless another lies under it."""
        scene, (in_front, disturbed), picture = self._scene, self._survey, self._picture
        suspect = {cell for cell in changed if not (top := scene.top(cell)) or top in disturbed}
        hints = [kiwi.disc.pose for kiwi in disturbed if not (kiwi.is_flat and kiwi.cell in suspect)]
        over = [kiwi.disc for kiwi in in_front]
        discs = self._detector.detect(self._close_up.at_rest, suspect, over, hints)
        # Only its flight shows a kiwi that has landed squarely on its like.
        rattled = self._crates_of([flown.arrival for flown in self._close_up.flown if flown.arrival.settled == 1])
        repeats = {old.cell for old in disturbed} - rattled
        kept: list[Disc] = []
        for place, disc in reversed(list(enumerate(discs))):
            share = self._change.share_of(disc.pose, picture.sight(behind=[one.pose for one in over + discs[:place]]))
            is_first = disc.cell not in repeats.union(other.cell for other in discs[:place])
            is_over_one = any(apart(disc.pose, other.pose) < 2 * disc.radius for other in kept)
            if share > UNDISTURBED or (is_plain(disc) and is_first) or is_over_one:
                kept.append(disc)
        return [self._judged(disc, picture) for disc in kept]

    def _judged(self, disc: Disc, picture: Picture) -> Kiwi:
        cell = self._box.nearest_crate(disc.pose)
        company = self._scene.company(disc, cell in self._backdrop.unseen)
        posture = posture_of(disc, cell, picture, self._backdrop.uncovered, self._close_up.viewpoint, company)
        return self._scene.named(disc, self._known.taught.posture(posture))

    def _has_left_the_floor_bare(self, old: Kiwi) -> bool:
        if old is not self._scene.top(old.cell) or any(one.cell == old.cell and one.is_flat for one in self._found):
            return False
        over = [kiwi.disc.pose for kiwi in (*self._found, *self._survey.in_front)]
        return self._change.shows_floor(old.disc, old.cell, over)

    def _gone_from_beneath(self) -> Iterator[Kiwi]:
        """Those that lay hidden where the floor now shows."""
        gone = [old for old, told in self._olds.items() if told.stays < 0]
        over = [kiwi.disc.pose for kiwi in (*self._found, *self._survey.in_front)]
        for old in self._scene.kiwis:
            is_uncovered = old not in self._survey.in_front and old not in gone and any(map(old.overlaps, gone))
            if (old.is_flat and old.cell in self._bare) or (
                is_uncovered and self._change.shows_floor(old.disc, old.cell, over)
            ):
                yield old

    def _unexplained(self, cells: Set[Cell]) -> set[Cell]:
        """The crates whose look neither kiwis nor the floor explain, as under a hand. They are read again later."""
        staying = (old for old in self._scene.kiwis if old not in self._olds or self._olds[old].stays >= 0)
        kiwis = [*self._found, *(old for old in staying if old.cell not in self._bare)]
        return {cell for cell in cells if self._makes_no_sense(cell, kiwis)}

    def _makes_no_sense(self, cell: Cell, kiwis: Sequence[Kiwi]) -> bool:
        top = self._scene.top(cell)
        had_a_top = top is not None
        if top and top not in kiwis:  # What lay under it counts only if it has been found again.
            kiwis = [kiwi for kiwi in kiwis if kiwi in self._found or not kiwi.is_flat]
        if any(kiwi.cell == cell or (had_a_top and cell in kiwi.crates and not kiwi.is_flat) for kiwi in kiwis):
            return False
        if had_a_top and cell not in self._bare:
            return True
        had_an_arm = had_a_top or cell in self._close_up.covered
        return self._change.hides_floor(cell, [kiwi.disc.pose for kiwi in kiwis], had_an_arm)

    def _glimpsed(self, cell: Cell, picture: Picture) -> Iterator[tuple[Kiwi, Sight, Disturbed]]:
        """The kiwi that lay on top in the crate a moment ago, if it is plain and was not lying there before."""
        change, earlier = Difference(self._backdrop, picture), [old for old in self._scene.kiwis if cell in old.crates]
        overhanging = [kiwi.disc for kiwi in (*earlier, *self._found) if not kiwi.is_flat and kiwi.cell != cell]
        disc = Detector(picture, change, self._close_up.viewpoint, self._known).plain_in(cell, overhanging)
        if disc and change.share_of(disc.pose, picture.sight(cell)) > NEW_IN_A_GLIMPSE:
            kiwi = self._judged(disc, picture)
            sight = Comparison(self._scene, picture, change, self._close_up.time).sight_of(kiwi, [], earlier)
            yield kiwi, sight, self._comparison.disturbed(kiwi, self._found, picture)

    def _crate(self, cell: Cell) -> Crate:
        close_up, picture, plan, known = self._close_up, self._picture, self._box.plan, self._known
        crate = close_up.stirred.get(cell, Crate(cell, close_up.time))
        staying = (old for old in self._scene.kiwis if old not in self._olds or self._olds[old].stays > 0)
        shown = (*self._found, *self._survey.in_front, *(old for old in staying if not old.is_flat))
        over = [kiwi for kiwi in shown if cell in kiwi.crates]
        is_new = cell in close_up.stirred and cell not in self._backdrop.unseen
        if is_new:
            beside = picture.sight(behind=[kiwi.disc.pose for kiwi in self._found], margin=OWN_EDGE)
            crate = replace(crate, upright=upright_in(cell, known.radius, picture, self._change, beside))
        if over and known.fitter and is_new:
            sight = picture.sight(cell, [kiwi.disc.pose for kiwi in over], OWN_EDGE)
            centre = close_up.viewpoint.centre_of(cell, BURIED_DEPTH)
            crate = replace(
                crate,
                rims=dict(rims_in(cell, centre, known.radius, known.fitter.faces, picture, self._change, sight)),
            )
        visible = picture.sight(cell, [kiwi.disc.pose for kiwi in over if not kiwi.is_flat])[plan.crate(cell, MIDDLE)]
        return replace(crate, hidden=round(1 - float(visible.mean()), 2), is_bare=cell in self._bare)
