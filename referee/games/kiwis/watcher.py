"""The watcher of Flying Kiwis: finds the box, keeps it in view, and has each round reported."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from referee.games.kiwis.box_reader import BoxReader
from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.overlay import kiwi_mark, wall_marks
from referee.games.kiwis.registration.finding import BoxFinder
from referee.games.kiwis.round_report import RoundReport
from referee.games.kiwis.rules import KiwiState
from referee.imaging.arrays import Image
from referee.rules.log import BoxSeen, Doubt
from referee.rules.reasons import Reason
from referee.rules.state import State
from referee.sources.frame import Frame
from referee.vision.glance.bands import Bands
from referee.vision.search import CameraStart, SearchTimer
from referee.vision.trace import Note, Trace
from referee.vision.unread import Spell, Unread
from referee.vision.watcher import Mark, Rival, Sighting, View

# A box that has been gone from an otherwise unchanged table for this long was lifted.
LIFTED_SECONDS = 2.0


class KiwiWatcher:
    def __init__(self, faces_for: Callable[[Image, Sequence[str]], KnownFaces | None]) -> None:
        """`faces_for` is given a round's first picture and the colours in play."""
        self._finder, self._bands, self._start = BoxFinder(faces_for), Bands(), CameraStart()
        self.view, self._lifted = View(), False
        self.new_round()

    def new_round(self) -> None:
        self._round: tuple[BoxReader, RoundReport] | None = None
        self._search, self._before_found = SearchTimer(), Unread[None]()
        self._lost_at: float | None = None
        self._finder.new_round()

    def see(self, frame: Frame, believed: State) -> Sequence[Sighting]:
        assert isinstance(believed, KiwiState)
        frame = self._bands.removed_from(frame)
        if self._start.passes_over(frame):
            return []
        if self._round:
            return self._watch(frame, *self._round, believed)
        found = self._finder.find(frame, believed.setup.only_colors)
        if found == Reason.HAND and self._finder.place:
            self.view = View("hand", moving=True, area=self._finder.place.area)
            return []
        if isinstance(found, Reason):
            self._before_found.hide([None], found, frame.time)
            return self._unseen(frame, found, self._before_found.trouble(frame.time), believed)
        self._round = found, RoundReport(found, leftovers=self._lifted)
        size = BoxSeen(found.place.grid.rows, found.place.grid.cols)
        resized = [Sighting(size)] if (size.rows, size.cols) != (believed.rows, believed.cols) else []
        return [*resized, *self._read(frame, *self._round, believed)]

    def rivals(self) -> Sequence[Rival]:
        return ()

    def marks(self, believed: State) -> Sequence[Mark]:
        if self._round is None or self._lost_at is not None or not isinstance(believed, KiwiState):
            return ()
        reader = self._round[0]
        grid, tops = reader.place.grid, reader.scene.tops
        counted = tops.keys() & believed.stacks.keys()
        marks = [kiwi_mark(grid, tops[cell], str(len(believed.stacks[cell])), believed.top(cell)) for cell in counted]
        marks += [kiwi_mark(grid, disc, "askew") for disc in reader.scene.askew]
        return [*wall_marks(grid), *marks, *(kiwi_mark(grid, disc, "miss") for disc in reader.misses.discs)]

    def _watch(self, frame: Frame, reader: BoxReader, report: RoundReport, state: KiwiState) -> Sequence[Sighting]:
        if frame.still or self._lost_at is not None:
            if not (self._search.is_due(frame) and reader.place.search(frame.image)):
                return self._blind(frame, self._search.trouble, reader, report, state)
            self._lost_at, self._search = None, SearchTimer()
            reader.restart(frame)
        return self._read(frame, reader, report, state)

    def _read(self, frame: Frame, reader: BoxReader, report: RoundReport, state: KiwiState) -> Sequence[Sighting]:
        findings = reader.read(frame, state)
        if findings.trouble:
            return self._blind(frame, findings.trouble, reader, report, state)
        if findings.changes and findings.first_sight and self._start.distrusts():
            self.new_round()
            return []
        sightings = report.report(frame, findings, state)
        self._lifted, spell = report.leftovers, reader.unread.trouble(frame.time + frame.still * LIFTED_SECONDS)
        empty, moving = report.box_is_empty, reader.is_moving
        view = View("hand" if reader.has_arm else "watching", empty, moving, reader.place.area, trace=findings.trace)
        self.view = replace(view, trouble=spell.reason, unread_seconds=spell.seconds) if spell else view
        return sightings

    def _blind(
        self, frame: Frame, why: Reason, reader: BoxReader, report: RoundReport, state: KiwiState
    ) -> list[Sighting]:
        reader.unread.hide(reader.scene.crates, why, frame.time)
        if why == Reason.LOST and not frame.still:
            self._lost_at = frame.time if self._lost_at is None else self._lost_at
            if reader.is_lifted(frame) and frame.time - self._lost_at > LIFTED_SECONDS and state.has_begun:
                self._lifted = report.leftovers = True
                self.view = View()
                return report.end(frame)
        overdue = reader.unread.overdue(frame.time) if state.has_begun and not state.outcome else None
        doubts = self._unseen(frame, why, reader.unread.trouble(frame.time), state)
        return doubts or ([Sighting(overdue, 0.5)] if overdue else [])

    def _unseen(self, frame: Frame, why: Reason, spell: Spell | None, state: KiwiState) -> list[Sighting]:
        """A video's next frame will do as well, but a photo that cannot be read may be the only sight of a kiwi."""
        trouble = why if frame.still else spell.reason if spell else None
        view = View.blind(why, trouble, self.view, Trace([Note("core", why.value)]))
        self.view = replace(view, unread_seconds=spell.seconds) if spell else view
        if not frame.still or state.outcome:
            return []
        return [Sighting(Doubt(Reason.PHOTO_SKIPPED, values={"photo": frame.index}), 0.5)]
