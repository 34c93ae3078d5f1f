"""Follows one round in a box that has been found: waits for rest, crate by crate, and then reads it."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from calibration.arrays import Mask
from calibration.kiwis.fitting import Disc
from calibration.kiwis.picture import CHANGED
from calibration.kiwis.pieces import Pieces
from calibration.kiwis.plan import COARSE, cells
from referee.rules.words import Cell
from referee.sources.frame import Frame
from referee.vision.kiwis.hands import SMALLEST_ARM
from referee.vision.kiwis.misses import Misses
from referee.vision.kiwis.reading import Moment, read
from referee.vision.kiwis.scene import Changes, Scene
from referee.vision.kiwis.stirring import Stirring, cells_of
from referee.vision.kiwis.survey import Survey, Surveyor
from referee.vision.kiwis.view import BoxView
from referee.vision.motion import LONG_AGO, REST_SECONDS, Focus, Motion

# How often the whole table is compared with how it last lay: as a rule, and while an arm may be moving.
IDLE_SURVEY_SECONDS, BUSY_SURVEY_SECONDS = 0.7, 0.25
# Kiwis change a crate or two. If more have changed, or after this long, the box's place is checked before it is read.
FEW_CRATES, CHECK_SECONDS = 2, 3.0
# The share of a crate's pixels on the coarse plan that differ when it is worth a closer look.
DIFFERENT = 0.03
# The share of the rim on two opposite sides that moves when the box or the camera does.
RIM_MOVED = 0.12
# How far around a place outside the grid the table must be at rest before it is read, in crates.
CLEARANCE = 0.6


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
        self._motion = Motion((plan.height, plan.width))
        self._focus = Focus()
        self._surveyor = Surveyor(view)
        self.stirring = Stirring(view.grid.rows, view.grid.cols)
        self.unread: dict[Cell, float] = dict.fromkeys(self._cells, LONG_AGO)
        """The crates that have moved or changed since they were last read, and when that began."""
        self.arm: Mask | None = None
        self._handled: set[Cell] = set()
        self._waiting: dict[Cell, set[Cell]] = {}
        """The crates at rest that could not be read by themselves, and the restless ones around each."""
        self._surveyed = self._much_moved = self._checked = LONG_AGO
        self._is_first = True

    @property
    def is_moving(self) -> bool:
        return bool(self.unread) or self.arm is not None

    def look(self, frame: Frame) -> Look:
        if frame.still:
            self.unread = dict.fromkeys(self._cells, LONG_AGO)
            return self._read(frame, set(self._cells))
        self._note_motion(frame)
        at_rest = self.stirring.at_rest(frame.time)
        for cell in (self.unread.keys() & at_rest) - self._handled:
            if self._was_only_passed(cell):
                del self.unread[cell]
        busy = self._much_moved >= self._surveyed or self.arm is not None
        due = frame.time - self._surveyed >= (BUSY_SURVEY_SECONDS if busy else IDLE_SURVEY_SECONDS)
        waiting = {cell for cell, restless in self._waiting.items() if restless and restless.isdisjoint(at_rest)}
        if due or (self.unread.keys() & at_rest) - self._under(self.arm) - waiting:
            return self._read(frame, at_rest)
        return Look()

    def table_is_bare(self, frame: Frame) -> bool:
        return self._surveyor.is_bare_around_box(self._surveyor.survey(frame, self._motion.last_moved))

    def _note_motion(self, frame: Frame) -> None:
        moved = self._motion.compare(self.view.thumbnail(frame))
        if cv2.countNonZero(moved) > COARSE and self._is_knock(moved) and self.view.follow(frame.image):
            moved = self._motion.compare(self.view.thumbnail(frame)) & self.view.in_view
            moved = cv2.morphologyEx(moved.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        anything = self._motion.accept(moved, frame.time)
        for cell in self.stirring.note(moved if anything else None, frame.time):
            self.unread.setdefault(cell, frame.time)
        if anything and cv2.countNonZero(moved) > SMALLEST_ARM * COARSE**2:
            self._much_moved = frame.time

    def _was_only_passed(self, cell: Cell) -> bool:
        """Whether a crate looks just as it did when it was read, and no flight ended in it."""
        window = self.view.coarse_plan.crate(cell)
        return not self._is_first and self._motion.is_as_marked(window) and not self.stirring.was_struck(cell)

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

    def _read(self, frame: Frame, at_rest: set[Cell]) -> Look:
        """Surveys the table, and goes on to the fine plan only if something may have landed."""
        self._surveyed, moves, fine = frame.time, self.view.moves, None
        everything = frame.still or self._is_first
        if everything and (fine := self.view.picture(frame.image)) is None:
            return Look(lost=True)
        survey = self._surveyor.survey(frame, self._motion.last_moved)
        changed = survey.change > CHANGED
        struck = set() if frame.still else self.stirring.struck(self.unread.keys() & at_rest, changed)
        wanted = at_rest if everything else at_rest & (struck | cells_of(self.stirring.shares(changed) > DIFFERENT))
        if fine is None and wanted - self._under(survey.arm):
            if check := len(wanted) > FEW_CRATES or frame.time - self._checked > CHECK_SECONDS:
                self._checked = frame.time
            if (fine := self.view.picture(frame.image, check)) is None:
                return Look(lost=True)
            if self._focus.is_awaited(self.scene.is_blurred(fine), frame.time):
                return Look()
            if moves != self.view.moves:
                survey = self._surveyor.survey(frame, self._motion.last_moved)
        self.arm, quiet = survey.arm, self._quiet(frame, survey)
        covered = self._under(survey.arm)
        look = Look(Changes(read=at_rest - covered))
        if fine is not None and wanted - covered:
            moment = Moment(at_rest - covered, wanted | self.unread.keys(), struck, self._ignored(quiet))
            look.changes = read(self.scene, self._pieces, fine, moment)
            if look.changes.read == self.scene.crates:
                self.view.refresh(frame)
        done = look.changes.read
        self._waiting = {cell: self.scene.around(cell) - at_rest for cell in at_rest - covered - done}
        look.handled, self._handled = self._handled & done, self._handled - done | (set() if frame.still else covered)
        self.unread = {
            cell: self.unread.get(cell, frame.time) for cell in (self.unread.keys() | covered | wanted) - done
        }
        if self._pieces.fitter and not self._is_first:
            look.misses = self.misses.find(frame, self.view, self._pieces.fitter, survey.change, quiet)
        self._surveyor.settle(survey, done, quiet)
        self._motion.mark(self.view.coarse_plan.crate(cell) for cell in done)
        self._is_first = False
        return look

    def _quiet(self, frame: Frame, survey: Survey) -> Mask:
        """The pixels of the coarse plan with no recent motion and no intruder near them."""
        restless = frame.time - self._motion.last_moved < REST_SECONDS
        if (intruder := survey.arm if self._is_first else survey.intruder) is not None:
            restless |= intruder
        side = 2 * round(CLEARANCE * COARSE) + 1
        return ~cv2.dilate(restless.view(np.uint8), np.ones((side, side), np.uint8)).view(bool)

    def _ignored(self, quiet: Mask) -> Mask:
        """On the fine plan, an arm and whatever moves outside the grid. Inside, motion is judged crate by crate."""
        outside = ~(quiet | self.view.coarse_plan.box(self.view.grid))
        return self.view.on_fine_plan(outside if self.arm is None else outside | self.arm)
