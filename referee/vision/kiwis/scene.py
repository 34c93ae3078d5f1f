"""What lies in the box, and what a new picture changes about that."""

from collections.abc import Collection, Set
from dataclasses import dataclass, field

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.kiwis.box import Box
from calibration.kiwis.faces import difference, outline
from calibration.kiwis.fitting import OFF_CENTRE, Disc, Fitter
from calibration.kiwis.picture import CHANGED, Picture, paint
from calibration.kiwis.plan import Cell, cells
from calibration.light import distances
from referee.vision.kiwis.sameness import compare

# The share of a kiwi's or a crate's pixels that may change with nothing having happened there.
UNDISTURBED = 0.012
# A kiwi is its face beyond question under the first misfit, and up to the second if its outline is clear too.
GOOD_FIT, FAIR_FIT, CLEAR_EDGE = 0.2, 0.55, 0.55
# The area, in crates, of the smallest change worth explaining: about a tenth of a kiwi.
SMALLEST_PATCH = 0.045
# A kiwi narrower than this share of its length is tilted by over 30 degrees.
LEVEL = 0.86
MOST_ASKEW_AT_ONCE = 6


@dataclass(frozen=True, eq=False)
class Arrival:
    cell: Cell
    disc: Disc
    covered: Disc | None
    """What was on top before."""
    odds: float
    """From 0, certainly the kiwi that was there, to 1, certainly another."""


@dataclass
class Changes:
    arrivals: list[Arrival] = field(default_factory=list)
    """Tops that are new, or might be."""
    emptied: list[Cell] = field(default_factory=list)
    askew: list[Disc] = field(default_factory=list)
    fallen: list[Disc] = field(default_factory=list)
    """Kiwis that are no longer askew where they were."""
    read: set[Cell] = field(default_factory=set)
    """The crates that are now up to date."""


class Scene:
    """The kiwis in sight when each crate was last at rest, and how the box looked then."""

    def __init__(self, box: Box, fitter: Fitter) -> None:
        self.box, self.fitter = box, fitter
        self.settled = self.floor = box.empty
        self.tops: dict[Cell, Disc] = {}
        self.askew: list[Disc] = []

    def update(self, picture: Picture, at_rest: Set[Cell], ignore: Mask | None = None) -> Changes:
        """Reads the crates that are at rest. One that shares a moved kiwi with a restless crate waits for it."""
        reading = _Reading(self, picture, set(at_rest), ignore)
        changes = reading.changes()
        self.askew = [disc for disc in reading.askew if disc not in changes.fallen]
        for cell in changes.read:
            if top := reading.tops.get(cell):
                self.tops[cell] = top
            else:
                self.tops.pop(cell, None)
        self._remember(picture, reading.settled, changes.read, ignore)
        return changes

    def _remember(self, picture: Picture, relit: Picture, read: Collection[Cell], ignore: Mask | None) -> None:
        fresh = np.zeros(picture.tones.shape[:2], np.uint8)
        for cell in read:
            fresh[self.surroundings(cell)] = 1
        if ignore is not None:
            fresh[ignore] = 0
        self.settled = Picture(picture.plan, cv2.copyTo(picture.tones, fresh, relit.tones))
        for cell in self.tops:
            fresh[picture.plan.crate(cell)] = 0
        for disc in self.askew:
            paint(fresh, picture.plan, disc.pose, 0, size=1.15)
        self.floor = Picture(picture.plan, cv2.copyTo(picture.tones, fresh, self.floor.tones.copy()))

    def surroundings(self, cell: Cell) -> tuple[slice, slice]:
        """A crate's pixels, with the rim beside it if it is an outer one."""
        (row, column), grid = cell, self.box.grid
        left, top = (place if place else -1 for place in (column, row))
        right, bottom = (place + 1 + (place + 1 == last) for place, last in ((column, grid.cols), (row, grid.rows)))
        return self.box.plan.window(left, top, right, bottom)

    def crates_under(self, disc: Disc, size: float = 1.0) -> set[Cell]:
        last = (self.box.grid.cols - 1, self.box.grid.rows - 1)
        return {(int(y), int(x)) for x, y in np.clip(outline(disc.pose, size), 0, last)}


class _Reading:
    """One attempt to explain the difference between the settled picture and a new one."""

    def __init__(self, scene: Scene, picture: Picture, at_rest: set[Cell], ignore: Mask | None) -> None:
        self.scene, self.fitter, self.picture, self.at_rest = scene, scene.fitter, picture, at_rest
        self.settled = scene.settled.relit(picture)
        self.change = picture.change_from(self.settled)
        if ignore is not None:
            self.change[ignore] = 0
        self.changed = (self.change > CHANGED).view(np.uint8)
        # Where something other than a shadow has come, and it is not the bare box again.
        lit = cv2.max(picture.soft - self.settled.soft, (0, -np.inf, -np.inf, 0))
        self.covered = self.changed & (distances(lit, 0) > CHANGED**2) & picture.plan.box(scene.box.grid, 0.3)
        self.tops, self.askew = dict(scene.tops), list(scene.askew)
        self.fallen: list[Disc] = []
        self.reread: dict[Cell, Disc] = {}

    def changes(self) -> Changes:
        self._check_askew()
        for cell in sorted(self.at_rest):
            if self._is_disturbed(cell):
                self._read_crate(cell)
        new = self._find_askew()
        self._wait_for_neighbours(new)
        changes = Changes(read=self.at_rest)
        changes.askew = [disc for disc in new if self.scene.crates_under(disc) <= self.at_rest]
        changes.fallen = [disc for disc in self.fallen if self.scene.crates_under(disc) <= self.at_rest]
        self.askew = [disc for disc in [*self.askew, *self.fallen] if disc in changes.askew or disc not in new]
        for cell in sorted(self.reread.keys() & self.at_rest):
            self._judge_top(cell, changes)
        return changes

    def _sight(self, cell: Cell) -> Floats:
        return self.picture.sight(cell, [disc.pose for disc in self.askew])

    def _is_disturbed(self, cell: Cell) -> bool:
        return bool(self.changed[self.picture.plan.crate(cell, 0.06)].mean() > UNDISTURBED)

    def _share_changed(self, disc: Disc) -> float:
        covered = np.zeros_like(self.changed)
        paint(covered, self.picture.plan, disc.pose, 1, size=0.9)
        return float(cv2.mean(self.changed, covered)[0])

    def _check_askew(self) -> None:
        for index, disc in enumerate(self.askew):
            if self._share_changed(disc) < 0.1:
                continue
            later = [other.pose for other in self.askew[index + 1 :]]
            again = self.fitter.again(self.picture, disc, self.picture.sight(behind=later))
            if again.color == disc.color and again.misfit < max(GOOD_FIT, 1.5 * disc.misfit) and again.edge > 0.7 * disc.edge:
                self.askew[index] = again
            else:
                self.fallen.append(disc)
        self.askew = [disc for disc in self.askew if disc not in self.fallen]

    def _read_crate(self, cell: Cell) -> None:
        self.reread[cell] = self.fitter.flat(self.picture, cell, self._sight(cell))

    def _is_kiwi(self, disc: Disc, sight: Floats) -> bool:
        """Whether the reading looks like its face, and more like that than like the bare floor."""
        if not (disc.misfit < GOOD_FIT or (disc.misfit < FAIR_FIT and disc.edge > CLEAR_EDGE)):
            return False
        return disc.cost < 0.7 * difference(disc.print, self.scene.floor.print_at(disc.pose, sight))

    def _unexplained(self) -> Mask:
        plan = self.picture.plan
        rest = np.zeros_like(self.changed)
        for cell in self.at_rest:
            rest[self.scene.surroundings(cell)] = 1
        rest &= self.covered
        for disc in self.askew:
            paint(rest, plan, disc.pose, 0, size=1.2)
        for disc in self.fallen:
            bare = np.zeros_like(rest)
            paint(bare, plan, disc.pose, 1, size=1.2)
            rest &= ~(bare & (distances(self.picture.soft, self.scene.floor.tones) < (2 * CHANGED) ** 2))
        for cell, disc in self.reread.items():
            if _is_plainly_flat(disc, self.askew) or (cell in self.tops and _lies_at(disc, self.tops[cell])):
                flat = np.ones_like(rest)
                paint(flat, plan, disc.pose, 0, size=1.15)
                inside = plan.crate(cell, -0.02)
                rest[inside] &= flat[inside]
        return cv2.morphologyEx(rest, cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))

    def _find_askew(self) -> list[Disc]:
        plan, grid, found = self.picture.plan, self.scene.box.grid, list[Disc]()
        tried = np.zeros_like(self.changed)
        self.leftover = self._unexplained()
        for _ in range(MOST_ASKEW_AT_ONCE):
            left = self.leftover & ~tried
            if cv2.countNonZero(left) < SMALLEST_PATCH * plan.density**2:
                break
            _, labels, stats, _ = cv2.connectedComponentsWithStats(left)
            largest = 1 + int(stats[1:, cv2.CC_STAT_AREA].argmax())
            if stats[largest, cv2.CC_STAT_AREA] < SMALLEST_PATCH * plan.density**2:
                break
            patch = labels == largest
            sight = self.picture.sight(behind=[disc.pose for disc in self.askew])
            disc = self.fitter.askew(self.picture, patch, self.change, (grid.rows, grid.cols), sight)
            if disc and self._is_askew(disc, sight):
                found.append(disc)
                self.askew.append(disc)
                for cell in self.scene.crates_under(disc) & self.at_rest:
                    self._read_crate(cell)
                self.leftover = self._unexplained()
            else:
                tried[patch] = 1
        return found

    def _is_askew(self, disc: Disc, sight: Floats) -> bool:
        off_centre = float(np.abs(disc.pose[:2] % 1 - 0.5).max())
        was_there = difference(disc.print, self.settled.print_at(disc.pose, sight))
        DEBUG.append(("askew", disc.pose.round(2), disc.color, round(disc.misfit, 2), round(disc.edge, 2), round(disc.squash, 2), round(disc.cost / (was_there + 1e-9), 2)))
        if disc.squash > LEVEL and off_centre < OFF_CENTRE:
            return False
        flat = self.reread.get((int(disc.pose[1]), int(disc.pose[0])))
        if flat and np.hypot(*(flat.pose[:2] - disc.pose[:2])) < 0.25 and flat.misfit - flat.edge < disc.misfit - disc.edge:
            return False
        return disc.misfit < FAIR_FIT and disc.edge > CLEAR_EDGE and disc.cost < 0.6 * was_there

    def _wait_for_neighbours(self, new: list[Disc]) -> None:
        """Takes out of `at_rest` every crate whose story also needs a crate that is still moving."""
        restless = set(cells(self.scene.box.grid)) - self.at_rest
        for row, column in list(self.at_rest):
            beside = any(abs(row - r) <= 1 and abs(column - c) <= 1 for r, c in restless)
            if beside and self.leftover[self.picture.plan.crate((row, column))].mean() > SMALLEST_PATCH:
                self.at_rest.discard((row, column))
        linked = [self.scene.crates_under(disc, 1.1) for disc in [*new, *self.fallen]]
        while waiting := [crates for crates in linked if crates & self.at_rest and crates - self.at_rest]:
            self.at_rest -= set().union(*waiting)

    def _judge_top(self, cell: Cell, changes: Changes) -> None:
        disc, before, sight = self.reread[cell], self.tops.get(cell), self._sight(cell)
        if self._is_kiwi(disc, sight):
            odds = compare(disc, before, self.picture, self.settled, sight) if before else 1.0
            if before and odds <= 0.5 and disc.color != before.color and disc.lead < before.lead:
                return
            changes.arrivals.append(Arrival(cell, disc, before, odds))
            self.tops[cell] = disc
        elif before:
            now = self.picture.print_at(before.pose, sight)
            bare = difference(now, self.scene.floor.print_at(before.pose, sight))
            if now.seen.mean() > 0.5 and bare < 0.4 * difference(now, before.print):
                changes.emptied.append(cell)
                del self.tops[cell]


def _is_plainly_flat(disc: Disc, askew: Collection[Disc]) -> bool:
    """A kiwi that leans can pass for a flat one only if that would be half hidden, or a rough likeness."""
    overhung = any(np.hypot(*(disc.pose[:2] - other.pose[:2])) < 2 * disc.pose[2] for other in askew)
    return disc.misfit < GOOD_FIT and disc.edge > CLEAR_EDGE and (disc.share_seen > 0.9 or overhung)


def _lies_at(disc: Disc, before: Disc) -> bool:
    return disc.misfit < GOOD_FIT and disc.color == before.color and bool(np.hypot(*(disc.pose[:2] - before.pose[:2])) < 0.045)


from referee.vision.kiwis.sameness import DEBUG
