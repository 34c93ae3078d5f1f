"""Follows one round in a box that has been found: waits for rest, crate by crate, and then reads it."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.kiwis.fitting import Disc, Fitter
from calibration.kiwis.picture import CHANGED, Picture
from calibration.kiwis.plan import COARSE, cells
from calibration.light import distances
from referee.rules.words import Cell
from referee.sources.frame import Frame
from referee.vision.kiwis.hands import arm_over_box
from referee.vision.kiwis.misses import Misses
from referee.vision.kiwis.scene import Changes, Scene
from referee.vision.kiwis.view import BoxView
from referee.vision.motion import REST_SECONDS, Motion

# How often the whole table is compared with how it last lay: while nothing moves, and while something does.
IDLE_SURVEY_SECONDS, BUSY_SURVEY_SECONDS = 0.6, 0.25
# The share of a crate's pixels on the coarse plan that differ when it is worth a closer look.
DIFFERENT = 0.03
# Motion for this long in one crate is a skid or a bounce, where a kiwi in flight is past in a frame or two.
LINGER_SECONDS = 0.075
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
    def __init__(self, view: BoxView, fitter: Fitter) -> None:
        self.view, self.scene, self.misses = view, Scene(view.box, fitter), Misses()
        plan, self._cells = view.coarse_plan, cells(view.grid)
        self._grid_window = plan.window(0, 0, view.grid.cols, view.grid.rows)
        self._outside = ~plan.box(view.grid, 0.2)
        self._motion = Motion((plan.height, plan.width))
        self._settled = view.box.coarse_empty
        self._last_moved = np.full((view.grid.rows, view.grid.cols), -np.inf)
        self._moving_since = self._last_moved.copy()
        self.unread: set[Cell] = set(self._cells)
        """Crates that have moved or changed since they were last read."""
        self.arm: Mask | None = None
        self._handled: set[Cell] = set()
        self._surveyed = self._anything_moved = self._arm_moved = -np.inf
        self._is_first = True

    @property
    def is_moving(self) -> bool:
        return bool(self.unread) or self.arm is not None

    def moving_since(self, cell: Cell) -> float:
        return float(self._moving_since[cell])

    def rested_at(self, cell: Cell) -> float:
        return float(self._last_moved[cell])

    def look(self, frame: Frame, thumbnail: Image) -> Look:
        if frame.still:
            self.unread = set(self._cells)
            return self._read(frame, set(self._cells), always=True)
        self._note_motion(frame, thumbnail)
        at_rest = {cell for cell in self._cells if frame.time - self._last_moved[cell] >= REST_SECONDS}
        busy = self._anything_moved >= self._surveyed - REST_SECONDS or self.arm is not None
        due = frame.time - self._surveyed >= (BUSY_SURVEY_SECONDS if busy else IDLE_SURVEY_SECONDS)
        if due or (self.unread & at_rest) - self._under(self.arm):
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
        if not self._motion.accept(moved, frame.time):
            return
        self._anything_moved = frame.time
        stirred = self._per_crate(moved > 0) >= 2 / COARSE**2
        self._moving_since[stirred & (frame.time - self._last_moved >= REST_SECONDS)] = frame.time
        self._last_moved[stirred] = frame.time
        self.unread.update((int(row), int(column)) for row, column in np.argwhere(stirred))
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

    def _per_crate(self, mask: Mask) -> Floats:
        """The share of each crate that a mask on the coarse plan covers."""
        inside = mask[self._grid_window].astype(np.float32)
        return cv2.resize(inside, self._last_moved.shape[::-1], interpolation=cv2.INTER_AREA)

    def _under(self, arm: Mask | None) -> set[Cell]:
        return set() if arm is None else {(int(r), int(c)) for r, c in np.argwhere(self._per_crate(arm) > 0.08)}

    def _read(self, frame: Frame, at_rest: set[Cell], always: bool) -> Look:
        """Compares the coarse plans, and goes on to the fine ones only where something may have landed."""
        self._surveyed, fine = frame.time, None
        if always and (fine := self.view.picture(frame.image)) is None:
            return Look(lost=True)
        now, settled, change = self._survey(frame)
        different = self._per_crate(change > CHANGED) > DIFFERENT
        lingered = self._last_moved - self._moving_since >= LINGER_SECONDS
        wanted = {cell for cell in at_rest if always or different[cell] or (cell in self.unread and lingered[cell])}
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
        at_rest, look = at_rest - covered, Look()
        if fine is not None and wanted & at_rest:
            look.changes = self.scene.update(fine, at_rest, None if self.arm is None else self.view.on_fine_plan(self.arm))
            at_rest = look.changes.read
            if self.arm is None and len(at_rest) == len(self._cells):
                self.view.refresh(frame.image)
        look.handled = self._handled & at_rest
        self._handled -= at_rest
        self.unread = (self.unread | covered | wanted) - at_rest
        quiet = self._quiet(frame)
        if not self._is_first and self.arm is None:
            look.misses = self.misses.find(frame.image, self.view, self.scene.fitter, change, quiet)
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
        return arm_over_box(now, settled, self.view.grid, self.view.in_view)

    def _quiet(self, frame: Frame) -> Mask:
        """The pixels of the coarse plan with no recent motion and no arm near them."""
        restless = frame.time - self._motion.last_moved < REST_SECONDS
        if self.arm is not None:
            restless |= self.arm
        side = 2 * round(MISS_CLEARANCE * COARSE) + 1
        return cv2.dilate(restless.view(np.uint8), np.ones((side, side), np.uint8)) == 0

    def _settle(self, now: Picture, settled: Picture, read: set[Cell], quiet: Mask) -> None:
        fresh = (quiet & self._outside).view(np.uint8)
        rim = self.view.coarse_plan.box(self.view.grid, 0.2)
        for row, column in read:
            crate = self.view.coarse_plan.crate((row, column))
            fresh[crate] = 1
        fresh[rim & quiet & ~self.view.coarse_plan.box(self.view.grid)] = 1
        self._settled = Picture(now.plan, cv2.copyTo(now.tones, fresh, settled.tones))
        self._is_first = False
