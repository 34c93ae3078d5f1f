"""Follows one round in a box that has been found: waits for rest, crate by crate, and then reads it."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.kiwis.fitting import Disc
from calibration.kiwis.picture import CHANGED, Picture
from calibration.kiwis.pieces import Pieces
from calibration.kiwis.plan import COARSE, cells
from calibration.light import distances
from referee.rules.words import Cell
from referee.sources.frame import Frame
from referee.vision.kiwis.hands import arm_over_box
from referee.vision.kiwis.misses import Misses
from referee.vision.kiwis.reading import Moment, read
from referee.vision.kiwis.scene import Changes, Scene
from referee.vision.kiwis.stirring import Stirring, cells_of
from referee.vision.kiwis.view import BoxView
from referee.vision.motion import LONG_AGO, REST_SECONDS, Motion

# How often the whole table is compared with how it last lay: while nothing moves, and while something does.
IDLE_SURVEY_SECONDS, BUSY_SURVEY_SECONDS = 0.6, 0.25
# The share of a crate's pixels on the coarse plan that differ when it is worth a closer look.
DIFFERENT = 0.03
# The share of the rim on two opposite sides that moves when the box or the camera does.
RIM_MOVED = 0.12
# Whatever lies over the box without moving for this long is not an arm but the way that the box looks now.
LONGEST_STILL_ARM_SECONDS = 8.0
# How far around a miss the table must be at rest, in crates.
MISS_CLEARANCE = 0.6


@dataclass
class Look:
    """What one frame showed."""

    changes: Changes = field(default_factory=Changes)
    misses: list[Disc] = field(default_factory=list)
    handled: set[Cell] = field(default_factory=set)
    """The crates read now that an arm has covered since they were last read."""
    lost: bool = False


class Lookout:
    def __init__(self, view: BoxView, pieces: Pieces) -> None:
        self.view, self.scene, self.misses, self._pieces = view, Scene(view.box), Misses(), pieces
        plan, self._cells = view.coarse_plan, cells(view.grid)
        self._grid_window = plan.window(0, 0, view.grid.cols, view.grid.rows)
        self._outside = ~plan.box(view.grid, 0.2)
        self._motion = Motion((plan.height, plan.width))
        self._settled = view.box.coarse_empty
        self.stirring = Stirring(view.grid.rows, view.grid.cols)
        self.unread: dict[Cell, float] = dict.fromkeys(self._cells, LONG_AGO)
        """The crates that have moved or changed since they were last read, and when that began."""
        self.arm: Mask | None = None
        self._handled: set[Cell] = set()
        self._surveyed = self._anything_moved = self._arm_moved = LONG_AGO
        self._is_first = True

    @property
    def is_moving(self) -> bool:
        return bool(self.unread) or self.arm is not None

    def look(self, frame: Frame, thumbnail: Image) -> Look:
        if frame.still:
            self.unread = dict.fromkeys(self._cells, LONG_AGO)
            return self._read(frame, set(self._cells), always=True)
        self._note_motion(frame, thumbnail)
        at_rest = self.stirring.at_rest(frame.time)
        busy = self._anything_moved >= self._surveyed - REST_SECONDS or self.arm is not None
        due = frame.time - self._surveyed >= (BUSY_SURVEY_SECONDS if busy else IDLE_SURVEY_SECONDS)
        if due or (self.unread.keys() & at_rest) - self._under(self.arm):
            return self._read(frame, at_rest, always=self._is_first)
        return Look()

    def table_is_bare(self, frame: Frame) -> bool:
        """Whether the table around the box's place looks as it did, so that nothing is blocking the view."""
        around = self.view.in_view & ~self.view.coarse_plan.box(self.view.grid, 0.8)
        return bool(around.any() and np.mean(self._survey(frame)[2][around] < CHANGED) > 0.7)

    def _note_motion(self, frame: Frame, thumbnail: Image) -> None:
        moved = self._motion.compare(thumbnail)
        if cv2.countNonZero(moved) > COARSE and self._is_knock(moved) and self.view.follow(frame.image):
            moved = self._motion.compare(self.view.thumbnail(frame.image)) & self.view.in_view
            moved = cv2.morphologyEx(moved, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        anything = self._motion.accept(moved, frame.time)
        for cell in self.stirring.note(moved if anything else None, frame.time):
            self.unread.setdefault(cell, frame.time)
        if anything:
            self._anything_moved = frame.time
        if self.arm is not None and moved[self.arm].any():
            self._arm_moved = frame.time

    def _is_knock(self, moved: Mask) -> bool:
        rows, columns = self._grid_window
        reach = COARSE // 2
        sides = (
            [moved[rows, edge - reach : edge + reach] for edge in (columns.start, columns.stop)],
            [moved[edge - reach : edge + reach, columns] for edge in (rows.start, rows.stop)],
        )
        return any(all(cv2.countNonZero(side) > RIM_MOVED * side.size for side in pair) for pair in sides)

    def _under(self, arm: Mask | None) -> set[Cell]:
        return set() if arm is None else cells_of(self.stirring.shares(arm) > 0.08)

    def _read(self, frame: Frame, at_rest: set[Cell], always: bool) -> Look:
        """Compares the coarse plans, and goes on to the fine ones only where something may have landed."""
        self._surveyed, fine = frame.time, None
        if always and (fine := self.view.picture(frame.image)) is None:
            return Look(lost=True)
        now, settled, change = self._survey(frame)
        struck = set() if frame.still else self.stirring.struck(self.unread.keys() & at_rest, change > CHANGED)
        wanted = (
            at_rest if always else at_rest & (struck | cells_of(self.stirring.shares(change > CHANGED) > DIFFERENT))
        )
        if wanted and fine is None and wanted - self._under(self._find_arm(frame, now, settled)):
            moves = self.view.moves
            if (fine := self.view.picture(frame.image)) is None:
                return Look(lost=True)
            if moves != self.view.moves:
                now, settled, change = self._survey(frame)
        self.arm = self._find_arm(frame, now, settled)
        covered = self._under(self.arm)
        if not frame.still:
            self._handled |= covered
        at_rest, look, quiet = at_rest - covered, Look(), self._quiet(frame)
        if fine is not None and wanted & at_rest:
            moment = Moment(
                at_rest, wanted | self.unread.keys(), struck, self.view.on_fine_plan(~quiet & self._untrusted())
            )
            look.changes = read(self.scene, self._pieces, fine, moment)
            at_rest = look.changes.read
            if self.arm is None and len(at_rest) == len(self._cells):
                self.view.refresh(frame.image)
        look.handled = self._handled & at_rest
        self._handled -= at_rest
        self.unread = {
            cell: self.unread.get(cell, frame.time) for cell in (self.unread.keys() | covered | wanted) - at_rest
        }
        if not self._is_first and self.arm is None and self._pieces.fitter:
            look.misses = self.misses.find(frame.image, self.view, self._pieces.fitter, change, quiet)
        self._settle(now, settled, at_rest, quiet)
        return look

    def _survey(self, frame: Frame) -> tuple[Picture, Picture, Floats]:
        now = self.view.coarse(self.view.thumbnail(frame.image))
        settled = self._settled.relit(now)
        return now, settled, cv2.sqrt(distances(now.tones, settled.tones))

    def _find_arm(self, frame: Frame, now: Picture, settled: Picture) -> Mask | None:
        if self.arm is None:
            self._arm_moved = frame.time
        elif not frame.still and frame.time - self._arm_moved > LONGEST_STILL_ARM_SECONDS:
            return None
        return arm_over_box(now, settled, self.view.box.coarse_empty, self.view.grid, self.view.in_view)

    def _untrusted(self) -> Mask:
        """Where being restless rules pixels out. Inside the grid, motion is judged crate by crate instead."""
        beyond = ~self.view.coarse_plan.box(self.view.grid)
        return beyond if self.arm is None else beyond | self.arm

    def _quiet(self, frame: Frame) -> Mask:
        """The pixels of the coarse plan with no recent motion and no arm near them."""
        restless = frame.time - self._motion.last_moved < REST_SECONDS
        if self.arm is not None:
            restless |= self.arm
        side = 2 * round(MISS_CLEARANCE * COARSE) + 1
        return cv2.dilate(restless.view(np.uint8), np.ones((side, side), np.uint8)) == 0

    def _settle(self, now: Picture, settled: Picture, crates: set[Cell], quiet: Mask) -> None:
        fresh = (quiet & self._outside).view(np.uint8)
        rim = self.view.coarse_plan.box(self.view.grid, 0.2)
        for row, column in crates:
            crate = self.view.coarse_plan.crate((row, column))
            fresh[crate] = 1
        fresh[rim & quiet & ~self.view.coarse_plan.box(self.view.grid)] = 1
        kept = settled.tones if self.arm is None else self._settled.tones.copy()
        self._settled = Picture(now.plan, cv2.copyTo(now.tones, fresh, kept))
        self._is_first = False
