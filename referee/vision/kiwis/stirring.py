"""How each crate has moved lately: whether it is at rest, and whether a flight ended in it."""

from collections import deque

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.kiwis.plan import COARSE, COARSE_MARGIN, Cell
from referee.vision.motion import LONG_AGO, REST_SECONDS

# Shares of a crate that move in one frame: more than noise, and as much as a kiwi that skids or flies.
STIRRED, SWEPT = 1.5 / COARSE**2, 0.07
# A flight can be followed only if frames come at least this often, and it takes at most this long.
LONGEST_STEP_SECONDS, FLIGHT_SECONDS = 0.055, 0.35
HISTORY_SECONDS = 1.0
# The share of a crate that stays changed when a kiwi has come to rest in it or on its walls.
LASTING = 0.12

_MARGIN = round(COARSE_MARGIN)


class Stirring:
    def __init__(self, rows: int, cols: int) -> None:
        self._blocks = (cols + 2 * _MARGIN, rows + 2 * _MARGIN)
        self._calm = np.zeros(self._blocks[::-1], np.float32)
        self._history: deque[tuple[float, Floats]] = deque()
        self.last_moved = np.full((rows, cols), LONG_AGO)
        self.moving_since = self.last_moved.copy()

    def shares(self, mask: Mask) -> Floats:
        """The share of each crate that a mask on the coarse plan covers."""
        return _crates(self._per_block(mask))

    def note(self, moved: Mask | None, time: float) -> set[Cell]:
        """Takes each frame's moved pixels, and returns the crates that moved."""
        blocks = self._calm if moved is None else self._per_block(moved)
        self._history.append((time, blocks))
        while self._history[0][0] < time - HISTORY_SECONDS:
            self._history.popleft()
        if moved is None:
            return set()
        stirred = _crates(blocks) > STIRRED
        self.moving_since[stirred & (time - self.last_moved >= REST_SECONDS)] = time
        self.last_moved[stirred] = time
        return cells_of(stirred)

    def at_rest(self, time: float) -> set[Cell]:
        return cells_of(time - self.last_moved >= REST_SECONDS)

    def struck(self, candidates: set[Cell], changed: Mask) -> set[Cell]:
        """The crates in which a flight ended. One that ends beside a lasting change ended there instead."""
        lasting = self._per_block(changed) > LASTING
        beside = cv2.filter2D(lasting.view(np.uint8), -1, np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]]))
        return set(filter(self.was_struck, candidates - cells_of(_crates(beside))))

    def was_struck(self, cell: Cell) -> bool:
        """Whether something came from afar, skidded in this crate, and went no further."""
        row, column = cell[0] + _MARGIN, cell[1] + _MARGIN
        recent = [(time, blocks) for time, blocks in self._history if time >= self.moving_since[cell] - FLIGHT_SECONDS]
        times, blocks = np.array([time for time, _ in recent]), np.array([blocks for _, blocks in recent])
        here, around = blocks[:, row, column], blocks[:, row - 1 : row + 2, column - 1 : column + 2].copy()
        around[:, 1, 1] = 0
        beside = around.max(axis=(1, 2))
        for end in np.flatnonzero(here > SWEPT):
            flight = (times > times[end] - FLIGHT_SECONDS) & (times <= times[end])
            after = (times > times[end]) & (times <= times[end] + LONGEST_STEP_SECONDS)
            skid = (times > times[end] - LONGEST_STEP_SECONDS) & (times <= times[end])
            if skid.sum() < 2 or not after.any() or max(here[after].max(), beside[after].max()) > SWEPT:
                continue
            afar = blocks[flight, row - 2 : row + 3, column - 2 : column + 3].max(axis=0)
            afar[1:4, 1:4] = 0
            if (here[skid] > np.maximum(SWEPT, beside[skid])).all() and afar.max() > SWEPT:
                return True
        return False

    def _per_block(self, mask: Mask) -> Floats:
        return cv2.resize((mask > 0).astype(np.float32), self._blocks, interpolation=cv2.INTER_AREA)


def cells_of(table: Mask) -> set[Cell]:
    rows, columns = np.nonzero(table)
    return set(zip(rows.tolist(), columns.tolist(), strict=True))


def _crates(blocks: Floats) -> Floats:
    return blocks[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
