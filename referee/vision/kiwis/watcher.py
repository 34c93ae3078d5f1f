"""The watcher of Flying Kiwis: finds the box, and reports what its lookout sees."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from calibration.arrays import Image
from calibration.kiwis.pieces import Pieces
from referee.rules.kiwis import KiwiState
from referee.rules.log import Askew, BoxSeen, Doubt, Finished, Landed, Missed, Reached
from referee.rules.state import State
from referee.sources.frame import Frame
from referee.vision.kiwis.calls import Caller, Finding
from referee.vision.kiwis.lookout import Look, Lookout
from referee.vision.kiwis.marks import crate_region, kiwi_mark, wall_marks
from referee.vision.kiwis.view import BoxView
from referee.vision.kiwis.wins import LONGEST_WAIT_SECONDS, Timed, WinGuard
from referee.vision.motion import is_dark
from referee.vision.watcher import Mark, Region, Sighting, View

# A search for a lost box takes long on a Pi, so it is made this seldom, and only once the picture has changed.
SEARCH_SECONDS = 0.4
# A box that has been gone from an otherwise unchanged table for this long was lifted.
LIFTED_SECONDS = 2.0


class KiwiWatcher:
    def __init__(self, pieces_for: Callable[[Image, Sequence[str]], Pieces | None]) -> None:
        """`pieces_for` is given a round's first picture and the colours in play."""
        self._pieces_for = pieces_for
        self.view = View()
        self._leftovers = False
        self.new_round()

    def new_round(self) -> None:
        self._lookout: Lookout | None = None
        self._searched: tuple[float, Image] | None = None
        self._lost_at: float | None = None
        self._unseen: set[tuple[int, int]] = set()
        self._warned_of_burials = False
        self._guard = WinGuard()

    def see(self, frame: Frame, believed: State) -> Sequence[Sighting]:
        assert isinstance(believed, KiwiState)
        if self._lookout is None:
            return self._begin(frame, believed)
        lookout = self._lookout
        thumbnail = lookout.view.thumbnail(frame.image)
        if is_dark(thumbnail):
            self.view = replace(self.view, status="dark")
            return ()
        if frame.still and not lookout.view.search(frame.image, everywhere=True):
            self.view = replace(self.view, status="searching", clear=False)
            return ()
        if self._lost_at is not None and not self._recover(frame, lookout):
            return self._while_lost(frame, believed)
        look = lookout.look(frame, thumbnail)
        if look.lost:
            self._lost_at = None if frame.still else frame.time
            self.view = replace(self.view, status="searching", clear=False)
            return ()
        return self._report(frame, look, lookout, believed)

    def marks(self, believed: State) -> Sequence[Mark]:
        if self._lookout is None or not isinstance(believed, KiwiState):
            return ()
        grid, scene = self._lookout.view.grid, self._lookout.scene
        tops = [
            kiwi_mark(grid, disc, str(len(believed.stacks[cell])), believed.top(cell))
            for cell, disc in scene.tops.items()
            if cell in believed.stacks
        ]
        askew = [kiwi_mark(grid, disc, "askew") for disc in scene.askew]
        return [
            *wall_marks(grid),
            *tops,
            *askew,
            *(kiwi_mark(grid, disc, "miss") for disc in self._lookout.misses.discs),
        ]

    def _begin(self, frame: Frame, state: KiwiState) -> list[Sighting]:
        if not self._worth_searching(frame):
            return []
        pieces = self._pieces_for(frame.image, state.setup.players)
        if pieces is None or (placing := pieces.box.landmarks.find(frame.image)) is None:
            return []
        view = BoxView(pieces.box, frame.image, placing.grid)
        lookout = self._lookout = Lookout(view, pieces)
        self._caller, self._unseen = Caller(lookout.scene), set(lookout.unread)
        self._set_area(view)
        size = BoxSeen(view.grid.rows, view.grid.cols)
        resized = [Sighting(size)] if (size.rows, size.cols) != (state.rows, state.cols) else []
        return resized + self._report(frame, lookout.look(frame, view.thumbnail(frame.image)), lookout, state)

    def _worth_searching(self, frame: Frame) -> bool:
        if self._searched and not frame.still and frame.time - self._searched[0] < SEARCH_SECONDS:
            return False
        glance = cv2.resize(frame.image[::4, ::4], (32, 24), interpolation=cv2.INTER_AREA)
        dark = is_dark(glance)
        self.view = replace(self.view, status="dark" if dark else "searching", clear=False)
        if self._searched and np.mean(cv2.absdiff(glance, self._searched[1]) > 12) < 0.02 and not frame.still:
            self._searched = (frame.time, self._searched[1])
            return False
        self._searched = (frame.time, glance)
        return not dark

    def _recover(self, frame: Frame, lookout: Lookout) -> bool:
        if self._worth_searching(frame) and lookout.view.search(frame.image, everywhere=True):
            self._lost_at = self._searched = None
        return self._lost_at is None

    def _while_lost(self, frame: Frame, state: KiwiState) -> list[Sighting]:
        assert self._lookout and self._lost_at is not None
        gone_long = frame.time - self._lost_at > LIFTED_SECONDS
        if gone_long and state.has_begun and not self._leftovers and self._lookout.table_is_bare(frame):
            self._leftovers = True
            return [Sighting(Finished("cleared"))]
        return []

    def _set_area(self, view: BoxView) -> None:
        self._area, self._moves = Region.around(view.grid.corners, view.grid.pitch), view.moves

    def _report(self, frame: Frame, look: Look, lookout: Lookout, state: KiwiState) -> list[Sighting]:
        if self._moves != lookout.view.moves:
            self._set_area(lookout.view)
        empty = not (lookout.scene.tops or lookout.scene.askew or self._unseen - look.changes.read)
        self.view = View("watching" if lookout.arm is None else "hand", empty, lookout.is_moving, self._area)
        if empty and not lookout.is_moving:
            self._leftovers = False
            if look.changes.read and _had_kiwis(state):
                return [Sighting(Finished("cleared"))]
        if self._leftovers:
            self._unseen -= look.changes.read
            return []
        timed = [Timed(each, lookout.stirring.last_moved[each.cell]) for each in self._findings(look, state)]
        deadline = np.inf if frame.still else frame.time - LONGEST_WAIT_SECONDS
        sightings = [
            self._placed(each, lookout) for each in self._guard.release(timed, state, lookout.unread, deadline)
        ]
        for disc in look.misses:
            if state.kiwis_left(disc.color):
                mark = kiwi_mark(lookout.view.grid, disc)
                sightings.append(
                    Sighting(Missed(disc.color), 0.9, focus=Region.around(mark.outline, 10), marks=(mark,))
                )
        if lookout.arm is not None and state.has_begun and not state.warned and not state.outcome:
            sightings.append(Sighting(Reached(), focus=self._area))
        return sightings + list(self._burial_warning(frame, sightings, state))

    def _findings(self, look: Look, state: KiwiState) -> Iterator[Finding]:
        changes, self._first_sight = look.changes, False
        if unseen := self._unseen & changes.read:
            self._unseen -= unseen
            self._first_sight = True
            first = replace(changes, arrivals=[each for each in changes.arrivals if each.cell in unseen])
            changes = replace(
                changes, arrivals=[each for each in changes.arrivals if each.cell not in unseen], askew=[]
            )
            yield from self._caller.first_sight(first, state)
        if changes.read:
            yield from self._caller.calls(changes, state, look.handled)

    def _burial_warning(self, frame: Frame, sightings: Sequence[Sighting], state: KiwiState) -> Iterator[Sighting]:
        """Kiwis that arrive unseen can bury one another, so the points are not to be trusted."""
        seen = [sighting.what for sighting in sightings]
        launched = sum(isinstance(what, Askew) or (isinstance(what, Landed) and not what.fell) for what in seen)
        if self._warned_of_burials or not launched:
            return
        if self._first_sight and not state.has_begun:
            message = "There were kiwis in the box already, and some may be buried. Are the stacks right?"
        elif launched > 1 and (frame.still or self._first_sight):
            message = "Several kiwis landed between two pictures, and some may be buried. Are the stacks right?"
        else:
            return
        self._warned_of_burials = True
        yield Sighting(Doubt(message), 0.5, focus=self._area)

    def _placed(self, finding: Finding, lookout: Lookout) -> Sighting:
        grid = lookout.view.grid
        marks = (kiwi_mark(grid, finding.disc),) if finding.disc else ()
        return Sighting(finding.what, finding.confidence, finding.doubt, crate_region(grid, finding.cell), marks)


def _had_kiwis(state: KiwiState) -> bool:
    """One kiwi that vanishes was taken out; more were tipped out."""
    return sum(map(len, state.stacks.values())) + len(state.askew) > 1
