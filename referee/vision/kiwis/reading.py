"""Explains the difference between the settled picture of the box and a new one as kiwis that came or went."""

from collections.abc import Set
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.kiwis.faces import difference
from calibration.kiwis.fitting import Disc
from calibration.kiwis.outlines import askew_poses
from calibration.kiwis.picture import Picture
from calibration.kiwis.pieces import Pieces
from calibration.kiwis.plan import Cell
from referee.vision.kiwis import posture, sameness
from referee.vision.kiwis.difference import SHORTEST_STRETCH, Difference
from referee.vision.kiwis.scene import FAINT, Arrival, Changes, Scene
from referee.vision.kiwis.strangers import SHARP_EDGE, USUAL_RADIUS, stranger_in

# Shares of a crate's pixels: what may change with nothing having happened there, and what the dullest kiwi changes
# when it lands on another colour or on the floor.
UNDISTURBED, BARELY_COVERED = 0.012, 0.12
# While the colours are being learned, a worse fit than this may be a colour that has not been met yet.
FAMILIAR = 0.12
MOST_SEARCHES, POSES_TRIED = 10, 120


@dataclass(frozen=True)
class Moment:
    """What is known about a picture from the frames before it."""

    at_rest: Set[Cell]
    stirred: Set[Cell] = frozenset()
    """Crates in which something has moved, however little."""
    struck: Set[Cell] = frozenset()
    """Crates in which a flight ended."""
    ignored: Mask | None = None
    """Pixels under an arm, or still moving outside the grid."""


def read(scene: Scene, pieces: Pieces, picture: Picture, moment: Moment) -> Changes:
    """Reads the crates that are at rest and updates the scene. One that shares a kiwi with a restless crate waits."""
    reading = _Reading(scene, pieces, picture, moment)
    changes = reading.changes()
    scene.take(changes, picture, reading.difference.settled, moment.ignored)
    return changes


class _Reading:
    def __init__(self, scene: Scene, pieces: Pieces, picture: Picture, moment: Moment) -> None:
        self.scene, self.pieces, self.picture, self.moment = scene, pieces, picture, moment
        self.difference = Difference(scene, picture, moment.ignored)
        self.at_rest = set(moment.at_rest)
        self.askew = list(scene.askew)
        self.fallen: list[Disc] = []
        self.flat: dict[Cell, Disc] = {}
        """The best reading of each crate that changed, however poor; the old top itself if that is untouched."""

    def changes(self) -> Changes:
        self._check_askew()
        for cell in sorted(self.at_rest):
            least = UNDISTURBED if cell in self.moment.stirred and cell in self.scene.tops else BARELY_COVERED
            if cell in self.moment.struck or self.difference.share_of_crate(cell) > least:
                self._read_crate(cell)
        new = self._explain_the_rest()
        self._wait_for_neighbours(new)
        changes = Changes(read=self.at_rest)
        changes.askew = [disc for disc in new if self.scene.crates_under(disc) <= self.at_rest]
        changes.fallen = [disc for disc in self.fallen if self._may_have_fallen_in(disc) <= self.at_rest]
        for cell in sorted(self.flat.keys() & self.at_rest):
            if self.flat[cell] is not self.scene.tops.get(cell):
                self._judge_top(cell, changes)
        changes.fallen = [disc for disc in changes.fallen if not self._is_only_hidden(disc, changes)]
        return changes

    def _is_only_hidden(self, disc: Disc, changes: Changes) -> bool:
        """Whether a kiwi that lay askew has another over it: its wall is still covered, and it lies nowhere else."""
        within_reach = self.scene.within_reach(disc)
        if any(arrival.cell in within_reach and arrival.odds > FAINT for arrival in changes.arrivals):
            return False
        return not self.scene.shifted(disc, changes.askew) and self.difference.still_covers_wall(disc)

    def _sight(self, cell: Cell | None = None) -> Floats:
        return self.picture.sight(cell, [disc.pose for disc in self.askew])

    def _check_askew(self) -> None:
        for index, disc in enumerate(self.askew):
            if self.pieces.fitter and self.difference.share_of(disc) > BARELY_COVERED:
                sight = self.picture.sight(behind=[other.pose for other in self.askew[index + 1 :]])
                if not posture.is_still_askew(self.pieces.fitter.again(self.picture, disc.pose, sight), disc):
                    self.fallen.append(disc)
        self.askew = [disc for disc in self.askew if disc not in self.fallen]

    def _read_crate(self, cell: Cell) -> None:
        if not (fitter := self.pieces.fitter):
            return
        sight, before = self._sight(cell), self.scene.tops.get(cell)
        if before and cell not in self.moment.struck:
            if self.difference.is_only_noise(cell) or sameness.is_untouched(before, self.picture, sight):
                self.flat[cell] = before
                return
            if self.difference.share_of_crate(cell) < BARELY_COVERED:
                self.flat[cell] = fitter.again(self.picture, before.pose, sight)
                if (
                    sameness.lies_at(self.flat[cell], before)
                    and self.difference.prominence(cell) < sameness.PROMINENT[1]
                ):
                    return
        thorough = before or self.difference.share_of_crate(cell) > 2 * BARELY_COVERED
        disc = fitter.flat(self.picture, cell, sight, self.difference.change if thorough else None)
        if before and self.difference.prominence(cell) > sameness.PROMINENT[1] and sameness.is_unclear(disc, before):
            disc = sameness.newest_outline(fitter, self.picture, self.difference.settled, cell, sight) or disc
        self.flat[cell] = disc

    def _unexplained(self) -> Mask:
        tops = self.scene.tops
        flat = [
            (cell, disc)
            for cell, disc in self.flat.items()
            if posture.is_plainly_flat(disc, self.askew) or (cell in tops and sameness.lies_at(disc, tops[cell]))
        ]
        return self.difference.unexplained(self.scene.crates - self.at_rest, flat, self.askew, bool(self.fallen))

    def _explain_the_rest(self) -> list[Disc]:
        """Looks for kiwis that lie askew, or wear an unknown face, wherever flat ones do not explain the change."""
        found: list[Disc] = []
        self.leftover = self._unexplained()
        tried = np.zeros(self.leftover.shape, bool)
        for _ in range(MOST_SEARCHES):
            radius = self.pieces.fitter.radius if self.pieces.fitter else USUAL_RADIUS
            if (patch := next(self.difference.patches(self.leftover & ~tried, radius), None)) is None:
                break
            disc = self._askew_in(patch, radius) or self._stranger_in(patch)
            if disc is None:
                tried |= patch
            elif posture.lies_level_in_a_crate(disc):
                self.flat[_crate_of(disc)] = disc
            else:
                found.append(disc)
                self.askew.append(disc)
                for cell in self.scene.crates_under(disc) & self.at_rest:
                    self._read_crate(cell)
            self.leftover = self._unexplained() if disc else self.leftover
        return found

    def _askew_in(self, patch: Mask, radius: float) -> Disc | None:
        grid, sight = self.scene.box.grid, self._sight()
        poses = askew_poses(self.picture.plan, (grid.rows, grid.cols), radius, patch, self.difference.change)
        if not (self.pieces.fitter and len(poses)):
            return None
        disc = self.pieces.fitter.tilted(self.picture, poses[:POSES_TRIED], sight)
        hides_wall = self.difference.wall_hidden(patch) > SHORTEST_STRETCH
        was_there = self.difference.settled.print_at(disc.pose, sight)
        if not posture.is_askew(disc, was_there, self.flat.get(_crate_of(disc)), hides_wall):
            return None
        return None if self.pieces.learning and disc.misfit > posture.GOOD_FIT else disc

    def _stranger_in(self, patch: Mask) -> Disc | None:
        cell = max(self.at_rest, key=lambda each: np.count_nonzero(patch[self.picture.plan.crate(each)]))
        if cell in self.flat and self._is_kiwi(self.flat[cell], cell) and not self.pieces.learning:
            return None
        disc = stranger_in(patch, cell, self.picture, self.difference, self.pieces, self.askew, self.flat.get(cell))
        return disc if disc and (_crate_of(disc) in self.at_rest or not posture.lies_level_in_a_crate(disc)) else None

    def _wait_for_neighbours(self, new: list[Disc]) -> None:
        """Takes out of `at_rest` every crate whose story also needs a crate that is still moving."""
        if not (restless := self.scene.crates - self.at_rest):
            return
        for cell in list(self.at_rest) if self.leftover.any() else ():
            beside = self.scene.around(cell) & restless
            if beside and self.difference.wall_hidden(self.leftover, cell) > SHORTEST_STRETCH:
                self.at_rest.discard(cell)
        linked = [*(self.scene.crates_under(disc, 1.1) for disc in new), *map(self._may_have_fallen_in, self.fallen)]
        while waiting := [crates for crates in linked if crates & self.at_rest and crates - self.at_rest]:
            self.at_rest -= set().union(*waiting)

    def _may_have_fallen_in(self, disc: Disc) -> set[Cell]:
        """The crates that must be read to know where a kiwi fell: only one, if it plainly lies there."""
        within_reach = self.scene.crates_under(disc, 1.1)
        for cell in within_reach & self.flat.keys():
            flat, before = self.flat[cell], self.scene.tops.get(cell)
            if (
                flat.color == disc.color
                and posture.is_plainly_flat(flat)
                and not (before and before.color == disc.color)
            ):
                return {cell}
        return within_reach

    def _is_kiwi(self, disc: Disc, cell: Cell) -> bool:
        if cell not in self.scene.tops and self.difference.share_of(disc) < 2 * BARELY_COVERED * disc.share_seen:
            return False
        return posture.is_kiwi(disc, self.scene.floor.print_at(disc.pose, self._sight(cell)))

    def _judge_top(self, cell: Cell, changes: Changes) -> None:
        disc, before, sight = self.flat[cell], self.scene.tops.get(cell), self._sight(cell)
        if not self._is_kiwi(disc, cell):
            if before and self._is_bare(before, sight) and self.difference.shows_walls(cell):
                changes.emptied.append(cell)
            return
        if self.pieces.learning and disc.misfit > FAMILIAR and not (before and sameness.lies_at(disc, before)):
            disc = self.pieces.meet(self.picture, disc.pose, sight) or disc
        overhung = any(cell in self.scene.crates_under(each) for each in changes.askew)
        if overhung and not before and disc.edge < SHARP_EDGE:
            return  # the shadow of a kiwi that has just come to lie askew
        odds = self._odds_of_another(cell, disc, before, overhung) if before else 1.0
        if not (before and odds <= 0.5 and disc.color != before.color and disc.lead < before.lead):
            changes.arrivals.append(Arrival(cell, disc, before, odds))

    def _odds_of_another(self, cell: Cell, disc: Disc, before: Disc, overhung: bool) -> float:
        """`overhung` by a kiwi that has just landed askew, which explains a flight that ended here."""
        sight, settled = self._sight(cell), self.difference.settled
        struck = cell in self.moment.struck and not overhung
        signs = sameness.Signs(self.picture, settled, sight, struck, self.difference.prominence(cell))
        odds = sameness.odds_of_another(disc, before, signs)
        if disc.color != before.color or odds < FAINT or not self.pieces.fitter:
            return odds
        if followed := sameness.followed(disc, before, signs):
            disc, odds = followed, sameness.odds_of_another(followed, before, signs)
        if odds < FAINT or (odds > sameness.CERTAIN and not overhung):
            return odds
        # Part of the difference may be in the reading, so the old picture is read again just as the new one was.
        again = self.pieces.fitter.again(settled, before.pose, sight)
        if again.color == before.color:
            odds = min(odds, sameness.odds_of_another(disc, again, signs))
        return odds / 3 if overhung and odds < sameness.CERTAIN else odds

    def _is_bare(self, before: Disc, sight: Floats) -> bool:
        now = self.picture.print_at(before.pose, sight)
        bare = difference(now, self.scene.floor.print_at(before.pose, sight))
        return bool(now.seen.mean() > 0.5 and bare < 0.4 * difference(now, before.print))


def _crate_of(disc: Disc) -> Cell:
    return int(np.floor(disc.pose[1])), int(np.floor(disc.pose[0]))
