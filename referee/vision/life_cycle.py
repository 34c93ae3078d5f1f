"""The watcher of any game: a lookout on every frame, a reader for what comes to rest, and a report of what it means."""

from collections.abc import Callable, Hashable, Sequence, Set
from dataclasses import replace
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from referee.rules.log import Doubt
from referee.rules.reasons import Reason
from referee.rules.state import State
from referee.sources.frame import Frame
from referee.vision.lookout import Blind, Glancer, Look, Lookout
from referee.vision.search import CameraStart
from referee.vision.trace import Note, Trace
from referee.vision.unread import Unread
from referee.vision.watcher import Mark, Rival, Sighting, View

# A game that has been gone from an otherwise unchanged table for this many seconds was put away.
TAKEN_AWAY_SECONDS = 2.0
# The confidence of a question about what nobody saw.
EVEN_CHANCE = 0.5
# Stands for all the table's parts until the game has been found.
WHOLE_TABLE = frozenset({None})


class Findings(Protocol):
    """What a close reading gives. It is plain values, and holds no picture."""

    @property
    def read(self) -> Set[Hashable]:
        """The parts that are up to date."""
        ...

    @property
    def unexplained(self) -> Set[Hashable]:
        """The parts that make no sense."""
        ...

    @property
    def shows_pieces(self) -> bool: ...

    @property
    def notes(self) -> Sequence[Note]: ...


CloseUp = TypeVar("CloseUp")
Found = TypeVar("Found", bound=Findings)
Given = TypeVar("Given", contravariant=True)
Read = TypeVar("Read", bound=Findings, covariant=True)


class Reader(Protocol[Given, Read]):
    """Detection and comparison. It remembers how the table lay, so it takes the close-ups in order."""

    def read(self, close_up: Given, colors: Sequence[str]) -> Read:
        """`colors` are those that can appear, or none if any can."""
        ...


class Seen(NamedTuple, Generic[Found]):
    """One frame, as it reaches the report."""

    time: float
    is_photo: bool
    look: Look[object]
    findings: Found | None


class Report(Protocol[Found]):
    """Tracking and decision. It sees no pixels."""

    def new_round(self) -> None: ...

    def report(self, seen: Seen[Found], unread: Unread[Hashable], believed: State, trace: Trace) -> list[Sighting]:
        """`unread` is as it was before these findings, so it still says what hid the parts that they bring up."""
        ...

    def end(self, time: float) -> list[Sighting]:
        """The game has been taken away."""
        ...

    @property
    def is_clear(self) -> bool:
        """Whether no launched piece lies in the play area."""
        ...

    def rivals(self) -> Sequence[Rival]: ...

    def marks(self, believed: State) -> Sequence[Mark]: ...


class Glance(NamedTuple):
    frame: Frame
    look: Look[Any] | Blind | None

    @property
    def close_up(self) -> object:
        return self.look.close_up if isinstance(self.look, Look) else None


class StagedWatcher(Generic[CloseUp, Found]):
    def __init__(
        self,
        lookout: Lookout[CloseUp],
        reader: Reader[CloseUp, Found],
        report: Report[Found],
        on_findings: Callable[[Found], None] = lambda findings: None,
    ) -> None:
        """In live play the reader is a copy in another process, so what it learns must come back in its findings."""
        self._on_findings = on_findings
        self._glancer, self.reader, self._report = Glancer(lookout), reader, report
        self.view, self._start, self.rounds = View(), CameraStart(), 0
        self.new_round()

    def new_round(self) -> None:
        """The lookout marks its next close-up as a round's first, which is how the reader learns of it."""
        self._glancer.new_round()
        self._report.new_round()
        self._unread = Unread[Hashable]()
        self._parts: Set[Hashable] = WHOLE_TABLE
        self._lost_at: float | None = None
        self._has_read = False
        self._expected: tuple[Glance, Found | None] | None = None
        self.rounds += 1

    @property
    def can_glance_ahead(self) -> bool:
        return self._start.lets_all_through

    def glance(self, frame: Frame) -> Glance:
        """For live play, which glances at frames ahead of `see`. A new round voids the glances that wait."""
        return Glance(frame, self._glancer.see(frame))

    def expect(self, glance: Glance, findings: Found | None) -> None:
        """The next frame for `see` has been glanced at, and read if it needed to be."""
        self._expected = glance, findings

    def see(self, frame: Frame, believed: State) -> Sequence[Sighting]:
        expected, self._expected = self._expected, None
        (_, look), findings = expected or (Glance(frame, None), None)
        if not (self._start.passes_over(frame) or expected):
            look = self._glancer.see(frame)
        if look is None:
            self.view = self.view if self.view.is_stale else replace(self.view, trace=Trace(), is_stale=True)
            return []
        if isinstance(look, Blind):
            sightings, view = self._go_blind(frame, look, believed)
        else:
            if look.close_up is not None and not expected:
                findings = self.reader.read(look.close_up, believed.setup.only_colors)
            if findings:
                self._on_findings(findings)
            if findings and findings.shows_pieces and not self._has_read and self._start.distrusts():
                self.new_round()
                return []
            sightings, view = self._take(Seen(frame.time, frame.still, look, findings), believed)
        # A photo has no next frame to wait for.
        spell = self._unread.trouble(frame.time + frame.still * TAKEN_AWAY_SECONDS)
        self.view = replace(view, trouble=spell.reason, unread_seconds=spell.seconds) if spell else view
        is_under_way = believed.has_begun and not believed.outcome and self._parts is not WHOLE_TABLE
        if is_under_way and not frame.still and (overdue := self._unread.overdue(frame.time)):
            sightings.append(Sighting(overdue, EVEN_CHANCE, focus=view.area))
        return sightings

    def rivals(self) -> Sequence[Rival]:
        return self._report.rivals()

    def marks(self, believed: State) -> Sequence[Mark]:
        return self._report.marks(believed) if self._has_read and self._lost_at is None else ()

    def _take(self, seen: Seen[Found], believed: State) -> tuple[list[Sighting], View]:
        unread, (time, _, look, findings) = self._unread, seen
        if self._parts is WHOLE_TABLE:
            unread.read(WHOLE_TABLE)
        self._parts, self._lost_at = look.parts, None
        self._has_read |= findings is not None
        if look.lapse:
            unread.hide(look.parts, look.lapse[0], time, since=look.lapse[1])
        unread.stir(look.stirred, time)
        unread.hide(look.covered, Reason.COVERED if look.is_parked else Reason.HAND, time)
        unread.read(look.unchanged - unread.unexplained)
        trace = Trace(list(findings.notes if findings else ()), dict(look.layers))
        sightings = self._report.report(seen, unread, believed, trace)
        if findings:
            unread.read(findings.read)
            unread.puzzle(findings.unexplained, time)
        # A part that makes no sense does not hold the round up for ever.
        has_hand = bool(look.covered) or any(unread.hidden_by(part) == Reason.COVERED for part in unread.unexplained)
        is_moving = has_hand or not unread.since.keys() <= unread.unexplained
        is_clear = self._report.is_clear
        return sightings, View("hand" if has_hand else "watching", is_clear, is_moving, look.area, trace=trace)

    def _go_blind(self, frame: Frame, blind: Blind, believed: State) -> tuple[list[Sighting], View]:
        """A video's next frame will do as well, but a photo that cannot be read may be the only sight of a piece."""
        if blind.why == Reason.HAND:
            self._unread.read(WHOLE_TABLE)
            return [], View("hand", moving=True, area=self.view.area)
        self._unread.hide(self._parts, blind.why, frame.time)
        view = View("watching", moving=True, area=self.view.area, trace=Trace([Note("core", blind.why.value)]))
        if blind.why in (Reason.LOST, Reason.WRONG_BOX, Reason.DARK) or view.area is None:
            view = replace(view, status="dark" if blind.why == Reason.DARK else "searching", moving=False)
        if frame.still:
            skipped = Sighting(Doubt(Reason.PHOTO_SKIPPED, values={"photo": frame.index}), EVEN_CHANCE)
            return [] if believed.outcome else [skipped], replace(view, trouble=blind.why)
        if blind.why == Reason.LOST and self._lost_at is None:
            self._lost_at = frame.time
        is_long_gone = self._lost_at is not None and frame.time - self._lost_at > TAKEN_AWAY_SECONDS
        if blind.is_taken_away and is_long_gone and believed.has_begun:
            self._unread.read(self._parts)
            return self._report.end(frame.time), View()
        return [], view
