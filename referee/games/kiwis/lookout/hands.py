"""Whether there is a hand over the box. The thumbnails only know that something large has changed; the walls tell what.

An arm hides the walls under it. A shadow does not, nor does the place that an arm has left, and an arm that was
there from the first picture on hides them with no change at all.
"""

from collections.abc import Iterable, Set

import cv2
import numpy as np

from referee.games.kiwis.registration.picture import HALF_WALL, Picture
from referee.games.kiwis.registration.place import BoxPlace
from referee.games.kiwis.registration.plan import Cell
from referee.imaging.arrays import Floats, Image, Mask
from referee.imaging.light import tones
from referee.sources.frame import Frame
from referee.vision.glance.monitor import LONG_AGO
from referee.vision.glance.noise import smoothed

# The wall along one crate is judged in this many stretches.
STRETCHES = 4
# A stretch of wall is hidden if it keeps less than this share of the pattern that the clearer stretches keep.
HIDDEN = 0.35
# A stretch with less than this share of the usual pattern shows nothing even when it is bare.
FAINT = 0.1
# In crates of wall: fingers hide at least this, and a kiwi that has just come to lean hides less.
FINGERS = 1.0
# In crates of wall: a hand that is well inside the box hides at least this.
HAND = 1.5
# How often the walls are looked at while there may be a hand.
LOOK_SECONDS = 0.15
# What has been over the box since the first picture is no hand if it stays for longer than this.
LINGERING_SECONDS = 6.0


class FirstHand:
    """Keeps a hand that is over the box when watching begins from being taken for a part of the box."""

    def __init__(self) -> None:
        self._place: BoxPlace | None = None
        self._since: float | None = None
        self._looked_at = LONG_AGO

    def is_over(self, place: BoxPlace, frame: Frame) -> bool:
        """For a frame in which the box has just been found."""
        self._since = frame.time if self._since is None else self._since
        self._place, self._looked_at = None, frame.time
        if not frame.still and frame.time - self._since < LINGERING_SECONDS:
            self._place = place if is_reached_into(place, frame) else None
        return self._place is not None

    def is_still_there(self, frame: Frame) -> bool:
        if self._place is None:
            return False
        return frame.time - self._looked_at < LOOK_SECONDS or self.is_over(self._place, frame)


class FalseArms:
    def __init__(self, place: BoxPlace) -> None:
        self._place, self._drawn = place, place.box.drawn.copy()
        self._looked_at, self._is_false = LONG_AGO, False

    def accept(self, drawn: Image, crates: Iterable[Cell]) -> None:
        """Takes these crates' walls as a plan shows them, with whatever kiwis lie on them."""
        for window in map(self._place.box.surroundings, crates):
            self._drawn[window] = drawn[window]

    def is_false(self, frame: Frame, claimed: Set[Cell]) -> bool:
        """Whether the arm that the thumbnails show over these crates hides no wall."""
        if not claimed:
            self._looked_at, self._is_false = LONG_AGO, False
        elif frame.time - self._looked_at > LOOK_SECONDS:
            # A wall is in sight if it looks as it lately did, or as it does in the empty box.
            lately = Picture(self._place.box.plan, tones(smoothed(self._drawn)))
            hidden = np.logical_and(
                *(_hidden_walls(self._place, frame, bare)[0] for bare in (lately, self._place.box.empty))
            )
            around = np.zeros_like(hidden)
            for row, column in STRETCHES * np.array(list(claimed)):
                around[row : row + STRETCHES + 1, column : column + STRETCHES + 1] = True
            hidden &= around
            self._looked_at = frame.time
            self._is_false = not _enters(hidden) and bool(np.count_nonzero(hidden) < FINGERS * STRETCHES)
        return self._is_false


def is_reached_into(place: BoxPlace, frame: Frame) -> bool:
    """By the empty box alone. Another lamp than the calibration's can give a wall another pattern, but seldom none."""
    _, blank = _hidden_walls(place, frame, place.box.empty)
    return _enters(blank) and bool(np.count_nonzero(blank) >= HAND * STRETCHES)


def _hidden_walls(place: BoxPlace, frame: Frame, bare: Picture) -> tuple[Mask, Mask]:
    """For each stretch: whether the wall has lost its own pattern, and whether it has no other either."""
    picture = Picture(bare.plan, tones(smoothed(place.draw(frame.reduced(place.factor)))))
    now, was = (each.tones - cv2.blur(each.tones, (7, 7)) for each in (picture, bare))
    on_walls = picture.plan.walls(place.grid, HALF_WALL)
    kept, present, whole = (
        _by_stretches(np.einsum("ijk,ijk->ij", one, other) * on_walls, place)
        for one, other in ((now, was), (now, now), (was, was))
    )
    has_pattern = whole > 0
    if not has_pattern.any():
        return has_pattern, has_pattern
    has_pattern &= whole > FAINT * np.median(whole[has_pattern])
    clear = np.quantile(kept[has_pattern] / whole[has_pattern], 0.75)  # An arm leaves the clearest quarter alone.
    hidden = has_pattern & (kept < HIDDEN * clear * whole)
    return hidden, hidden & (present < HIDDEN * clear**2 * whole)


def _enters(hidden: Mask) -> bool:
    """An arm comes in over the outer wall."""
    return bool(np.count_nonzero(hidden) > np.count_nonzero(hidden[1:-1, 1:-1]))


def _by_stretches(values: Floats, place: BoxPlace) -> Floats:
    """The means on a lattice that has a point at every crossing of the walls."""
    rows, cols, half = place.grid.rows, place.grid.cols, 0.5 / STRETCHES
    inside = values[place.box.plan.window(-half, -half, cols + half, rows + half)]
    return cv2.resize(inside, (STRETCHES * cols + 1, STRETCHES * rows + 1), interpolation=cv2.INTER_AREA)
