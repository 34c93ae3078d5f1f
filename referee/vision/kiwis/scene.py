"""What lies in the box, and what a new picture changes about that."""

from collections.abc import Collection, Set
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.kiwis.box import Box
from calibration.kiwis.faces import difference, outline
from calibration.kiwis.fitting import OFF_CENTRE, Disc, Fitter
from calibration.kiwis.picture import CHANGED, HALF_WALL, Picture, paint
from calibration.kiwis.plan import Cell, cells
from calibration.light import distances
from referee.vision.kiwis.sameness import SHAKE_CRATES, compare, lies_as_before

# The share of a kiwi's or a crate's pixels that may change with nothing having happened there.
UNDISTURBED = 0.012
# The share of a crate that the dullest kiwi changes when it lands on another colour or on the floor.
BARELY_COVERED = 0.12
# A kiwi is its face beyond question under the first misfit, and up to the second if its outline is clear too.
GOOD_FIT, FAIR_FIT, CLEAR_EDGE = 0.2, 0.55, 0.55
# The area, in crates, of the smallest change worth explaining: about a tenth of a kiwi.
SMALLEST_PATCH = 0.03
# A kiwi narrower than this share of its length is tilted by over 30 degrees.
LEVEL = 0.86
# Narrower than this it shows no face at all.
ON_EDGE = 0.12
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
        self.crates = frozenset(cells(box.grid))
        self.settled = self.floor = box.empty
        self.tops: dict[Cell, Disc] = {}
        self.askew: list[Disc] = []

    def update(self, picture: Picture, at_rest: Set[Cell], stirred: Set[Cell], struck: Set[Cell], ignore: Mask | None = None) -> Changes:
        """Reads the crates that are at rest. One that shares a moved kiwi with a restless crate waits for it."""
        reading = _Reading(self, picture, set(at_rest), struck, ignore)
        changes = reading.changes(stirred)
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
            cv2.copyTo(self.settled.tones, ignore.view(np.uint8), relit.tones)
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

    def __init__(self, scene: Scene, picture: Picture, at_rest: set[Cell], struck: Set[Cell], ignore: Mask | None) -> None:
        self.struck = struck
        self.scene, self.fitter, self.picture, self.at_rest = scene, scene.fitter, picture, at_rest
        self.settled = scene.settled.relit(picture)
        self.change = picture.change_from(self.settled)
        if ignore is not None:
            self.change[ignore] = 0
        self.changed = (self.change > CHANGED).view(np.uint8)
        self.tops, self.askew = dict(scene.tops), list(scene.askew)
        self.fallen: list[Disc] = []
        self.reread: dict[Cell, Disc] = {}
        self.unmoved: dict[Cell, Disc] = {}

    def changes(self, stirred: Set[Cell]) -> Changes:
        self._check_askew()
        for cell in sorted(self.at_rest):
            if cell in self.struck or self._change_in(cell) > (UNDISTURBED if cell in stirred and cell in self.tops else BARELY_COVERED):
                self._read_crate(cell)
        new = self._find_askew()
        self._wait_for_neighbours(new)
        changes = Changes(read=self.at_rest)
        changes.askew = [disc for disc in new if self.scene.crates_under(disc) <= self.at_rest]
        changes.fallen = [disc for disc in self.fallen if self._may_have_fallen_in(disc) <= self.at_rest]
        self.askew = [disc for disc in [*self.askew, *self.fallen] if disc in changes.askew or disc not in new]
        for cell in sorted(self.reread.keys() & self.at_rest):
            self._judge_top(cell, changes)
        return changes

    def _sight(self, cell: Cell) -> Floats:
        return self.picture.sight(cell, [disc.pose for disc in self.askew])

    def _change_in(self, cell: Cell) -> float:
        inside = self.changed[self.picture.plan.crate(cell, 0.06)]
        return cv2.countNonZero(inside) / inside.size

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
        sight, before = self._sight(cell), self.tops.get(cell)
        self.reread.pop(cell, None)
        if cell in self.struck:
            self.reread[cell] = self.fitter.flat(self.picture, cell, sight)
        elif before and lies_as_before(before, self.picture, sight):
            self.unmoved[cell] = before
        elif before and self._change_in(cell) < BARELY_COVERED and _lies_at(near := self.fitter.again(self.picture, before, sight), before):
            self.reread[cell] = near
        else:
            self.reread[cell] = self.fitter.flat(self.picture, cell, sight)

    def _is_kiwi(self, disc: Disc, sight: Floats) -> bool:
        """Whether the reading looks like its face, and more like that than like the bare floor."""
        if disc.misfit > FAIR_FIT or disc.edge < CLEAR_EDGE * min(1, 0.5 + disc.misfit / GOOD_FIT / 2):
            return False
        bare = difference(disc.print, self.scene.floor.print_at(disc.pose, sight))
        return bare > max(1.4 * disc.cost, GOOD_FIT * disc.face.contrast)

    @cached_property
    def _covered(self) -> Mask:
        """Where something has come that is no shadow: it has a colour of its own, or it hides the top of a wall."""
        box, step = self.scene.box, self.picture.soft - self.settled.soft
        recoloured = cv2.transform(step * step, np.array([[0, 1, 1]], np.float32)) > (0.7 * CHANGED) ** 2
        on_walls = cv2.dilate(cv2.erode(self.changed, np.ones((3, 3), np.uint8)) & box.wall_tops, np.ones((9, 9), np.uint8))
        covered: Mask = self.changed & (recoloured | on_walls) & box.with_rim
        return covered

    def _unexplained(self) -> Mask:
        plan = self.picture.plan
        rest = self._covered.copy()
        for cell in self.scene.crates - self.at_rest:
            rest[self.scene.surroundings(cell)] = 0
        for disc in self.askew:
            paint(rest, plan, disc.pose, 0, size=1.2)
        for disc in self.fallen:
            bare = np.zeros_like(rest)
            paint(bare, plan, disc.pose, 1, size=1.2)
            rest &= ~(bare & (distances(self.picture.soft, self.scene.floor.tones) < (2 * CHANGED) ** 2))
        for cell, disc in (self.unmoved | self.reread).items():
            before, inside = self.tops.get(cell), plan.crate(cell, HALF_WALL)
            if cell not in self.reread or (before and _lies_at(disc, before)) or _is_plainly_flat(disc, self.askew):
                rest[plan.crate(cell, 0.12)] = 0
                flat = np.ones_like(rest)
                paint(flat, plan, disc.pose, 0, size=1.12)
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
            if not self._could_be_askew(patch):
                tried[patch] = 1
                continue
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

    def _could_be_askew(self, patch: Mask) -> bool:
        """Whether a patch hides a stretch of wall, or is most of a kiwi that leans without reaching the top of one."""
        density = self.picture.plan.density
        on_walls = np.count_nonzero(patch & self.scene.box.wall_tops)
        return on_walls > 0.3 * density or np.count_nonzero(patch) > 0.3 * np.pi * (self.fitter.radius * density) ** 2

    def _is_askew(self, disc: Disc, sight: Floats) -> bool:
        off_centre = float(np.abs(disc.pose[:2] % 1 - 0.5).max())
        was_there = difference(disc.print, self.settled.print_at(disc.pose, sight))
        DEBUG.append(("askew", disc.pose.round(2), disc.color, round(disc.misfit, 2), round(disc.edge, 2), round(disc.squash, 2), round(disc.cost / (was_there + 1e-9), 2)))
        if disc.squash < ON_EDGE or (disc.squash > LEVEL and off_centre < OFF_CENTRE):
            return False
        flat = self.reread.get((int(disc.pose[1]), int(disc.pose[0])))
        if flat and np.hypot(*(flat.pose[:2] - disc.pose[:2])) < 0.25 and flat.misfit - flat.edge < disc.misfit - disc.edge:
            return False
        reach = np.sqrt(disc.pose[2:4] ** 2 + disc.pose[4] ** 2)
        beside_flat = flat is not None and _is_plainly_flat(flat, ())
        if (np.abs(disc.pose[:2] % 1 - 0.5) + reach).max() < 0.5 + (HALF_WALL if beside_flat else -2 * HALF_WALL):
            return False
        return disc.misfit < FAIR_FIT and disc.edge > CLEAR_EDGE and disc.cost < 0.5 * was_there

    def _wait_for_neighbours(self, new: list[Disc]) -> None:
        """Takes out of `at_rest` every crate whose story also needs a crate that is still moving."""
        restless = self.scene.crates - self.at_rest
        if not restless:
            return
        on_walls = self.leftover & self.scene.box.wall_tops
        for row, column in list(self.at_rest) if on_walls.any() else ():
            beside = any(abs(row - r) <= 1 and abs(column - c) <= 1 for r, c in restless)
            if beside and cv2.countNonZero(on_walls[self.picture.plan.crate((row, column))]) > self.picture.plan.density / 5:
                self.at_rest.discard((row, column))
        linked = [*(self.scene.crates_under(disc, 1.1) for disc in new), *map(self._may_have_fallen_in, self.fallen)]
        while waiting := [crates for crates in linked if crates & self.at_rest and crates - self.at_rest]:
            self.at_rest -= set().union(*waiting)

    def _may_have_fallen_in(self, disc: Disc) -> set[Cell]:
        """The crates that must be read to know where a kiwi fell: only one, if it plainly lies there."""
        within_reach = self.scene.crates_under(disc, 1.1)
        for cell in within_reach & self.reread.keys():
            flat, before = self.reread[cell], self.tops.get(cell)
            if flat.color == disc.color and _is_plainly_flat(flat, ()) and not (before and before.color == disc.color):
                return {cell}
        return within_reach

    def _is_overhung(self, cell: Cell, changes: Changes) -> bool:
        return any(cell in self.scene.crates_under(disc) for disc in changes.askew)

    def _judge_top(self, cell: Cell, changes: Changes) -> None:
        disc, before, sight = self.reread[cell], self.tops.get(cell), self._sight(cell)
        if before is None and self._share_changed(disc) < 2 * BARELY_COVERED * disc.share_seen:
            return
        if self._is_kiwi(disc, sight):
            odds = compare(disc, before, self.picture, self.settled, sight, cell in self.struck) if before else 1.0
            if before and before.color == disc.color:
                odds = odds / 4 if self._is_overhung(cell, changes) and odds < 0.95 else odds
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
    as_clear = disc.misfit < 1.5 * before.misfit + 0.04 and disc.edge > 0.9 * before.edge
    return as_clear and disc.color == before.color and bool(np.hypot(*(disc.pose[:2] - before.pose[:2])) < SHAKE_CRATES)


from referee.vision.kiwis.sameness import DEBUG
