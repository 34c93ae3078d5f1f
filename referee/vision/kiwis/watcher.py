"""The watcher of Flying Kiwis: finds the box, keeps it in view, and has each round reported."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from calibration.arrays import Image
from calibration.kiwis.box import upright_turns
from calibration.kiwis.pieces import Pieces
from referee.rules.kiwis import KiwiState
from referee.rules.log import BoxSeen, Doubt
from referee.rules.state import State
from referee.sources.frame import Frame
from referee.vision.kiwis.lookout import Lookout
from referee.vision.kiwis.marks import kiwi_mark, wall_marks
from referee.vision.kiwis.reporter import Reporter
from referee.vision.kiwis.view import BoxView
from referee.vision.motion import is_dark
from referee.vision.watcher import Mark, Sighting, View

# A search for a lost box takes long on a Pi, so it is made this seldom, and only once this share of the picture has
# changed by this many levels since the last.
SEARCH_SECONDS, SEARCH_SHARE, SEARCH_LEVELS = 0.4, 0.02, 12
# A box that has been gone from an otherwise unchanged table for this long was lifted.
LIFTED_SECONDS = 2.0


class KiwiWatcher:
    def __init__(self, pieces_for: Callable[[Image, Sequence[str]], Pieces | None]) -> None:
        """`pieces_for` is given a round's first picture and the colours in play."""
        self._pieces_for = pieces_for
        self.view = View()
        self._box_view: BoxView | None = None
        self._round: tuple[Lookout, Reporter] | None = None
        self._searched: tuple[float, Image] | None = None
        self._lost_at: float | None = None
        self._lifted = False

    def new_round(self) -> None:
        self._round = self._searched = self._lost_at = None

    def see(self, frame: Frame, believed: State) -> Sequence[Sighting]:
        assert isinstance(believed, KiwiState)
        if self._round:
            return self._watch(frame, *self._round, believed)
        if not (lookout := self._find_box(frame, believed)):
            return ()
        self._round, self._searched = (lookout, Reporter(lookout, leftovers=self._lifted)), None
        size = BoxSeen(lookout.view.grid.rows, lookout.view.grid.cols)
        resized = [Sighting(size)] if (size.rows, size.cols) != (believed.rows, believed.cols) else []
        return [*resized, *self._watch(frame, *self._round, believed)]

    def marks(self, believed: State) -> Sequence[Mark]:
        if self._round is None or self._lost_at is not None or not isinstance(believed, KiwiState):
            return ()
        lookout = self._round[0]
        grid, marks = lookout.view.grid, wall_marks(lookout.view.grid)
        for cell in lookout.scene.tops.keys() & believed.stacks.keys():
            marks.append(kiwi_mark(grid, lookout.scene.tops[cell], str(len(believed.stacks[cell])), believed.top(cell)))
        marks += [kiwi_mark(grid, disc, "askew") for disc in lookout.scene.askew]
        return marks + [kiwi_mark(grid, disc, "miss") for disc in lookout.misses.discs]

    def _find_box(self, frame: Frame, state: KiwiState) -> Lookout | None:
        if not self._worth_searching(frame) or not (pieces := self._pieces_for(frame.image, state.setup.players)):
            return None
        view = self._box_view
        if not (view and not frame.still and view.picture(frame.image) and upright_turns(view.grid) == 0):
            if (placing := pieces.box.landmarks.find(frame.image)) is None:
                return None
            view = self._box_view = BoxView(pieces.box, frame.image, placing.grid)
        return Lookout(view, pieces)

    def _watch(self, frame: Frame, lookout: Lookout, reporter: Reporter, state: KiwiState) -> Sequence[Sighting]:
        if is_dark(lookout.view.thumbnail(frame)):
            reporter.note_blindness()
            self.view = replace(self.view, status="dark")
            return _unreadable(frame, "is too dark", state)
        if frame.still or self._lost_at is not None:
            if not (self._worth_searching(frame) and lookout.view.search(frame.image)):
                return self._while_lost(frame, lookout, reporter, state)
            self._lost_at = self._searched = None
        look = lookout.look(frame)
        if look.lost:
            return self._while_lost(frame, lookout, reporter, state)
        sightings = reporter.report(frame, look, state)
        self._lifted = reporter.leftovers
        empty, moving = reporter.box_is_empty, lookout.is_moving
        self.view = View("watching" if lookout.arm is None else "hand", empty, moving, lookout.view.area)
        return sightings

    def _while_lost(self, frame: Frame, lookout: Lookout, reporter: Reporter, state: KiwiState) -> Sequence[Sighting]:
        reporter.note_blindness()
        self.view = replace(self.view, status="searching", clear=False)
        if frame.still:
            return _unreadable(frame, "does not show the box", state)
        if self._lost_at is None:
            self._lost_at = frame.time
        if frame.time - self._lost_at > LIFTED_SECONDS and state.has_begun and not self._lifted:
            self._lifted = reporter.leftovers = lookout.table_is_bare(frame)
            return reporter.end(frame) if self._lifted else ()
        return ()

    def _worth_searching(self, frame: Frame) -> bool:
        last = None if frame.still else self._searched
        if last and abs(frame.time - last[0]) < SEARCH_SECONDS:
            return False
        glance = cv2.resize(frame.sparse(4), (32, 24), interpolation=cv2.INTER_AREA)
        self.view = replace(self.view, status="dark" if is_dark(glance) else "searching", clear=False)
        unchanged = last is not None and np.mean(cv2.absdiff(glance, last[1]) > SEARCH_LEVELS) < SEARCH_SHARE
        self._searched = (frame.time, last[1] if last and unchanged else glance)
        return not unchanged and not is_dark(glance)


def _unreadable(frame: Frame, why: str, state: KiwiState) -> Sequence[Sighting]:
    """A video's next frame will do as well, but a photo that cannot be read may be the only sight of a kiwi."""
    if not frame.still or state.outcome:
        return ()
    return [Sighting(Doubt(message=f"Photo {frame.index} {why}, so it was passed over. Are the stacks right?"), 0.5)]
