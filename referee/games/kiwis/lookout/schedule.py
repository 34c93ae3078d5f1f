"""Which crates are worth a close reading, and when. One reading costs as much as a glance at twenty frames."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field

from referee.games.kiwis.lookout.arrivals import LONGEST_STEP_SECONDS, Approach, approaches
from referee.games.kiwis.lookout.crate_map import CrateMap
from referee.games.kiwis.lookout.glimpses import Glimpses
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.tracking.evidence import Crate
from referee.vision.glance.monitor import REST_SECONDS, Activity

# In areas of a kiwi: a shove, a shadow or flicker changes less than this, and a landing more.
SLIGHT_CHANGE = 0.3
# A slight change waits this many seconds to be read along with a landing, and twice as long while other crates move.
SLIGHT_CHANGE_SECONDS = 0.5
# In areas of a kiwi: a change of less than this leaves the same colour on top, and so decides no win.
TREMOR = 0.1
# Such a change waits this many seconds. Most are kiwis that have only shaken with the box.
TREMOR_SECONDS = 1.5


@dataclass
class Unread:
    """A crate that has moved since it was last read."""

    since: float
    moved_at: float
    must_be_read: bool = False
    """Even if its thumbnail is as it was."""
    had_a_hand: bool = False
    flights: list[Approach] | None = None
    """Once it has come to rest."""
    glimpses: Glimpses = field(default_factory=Glimpses)

    @property
    def is_struck(self) -> bool:
        return any(flight.has_ended_here for flight in self.flights or ())

    def as_evidence(self, cell: Cell, crates: CrateMap) -> Crate:
        flights, monitor = self.flights or (), crates.monitor
        return Crate(
            cell,
            self.moved_at,
            flown_near=max((flight.nearness for flight in flights if not flight.has_ended_here), default=0),
            is_filmed=monitor.step <= LONGEST_STEP_SECONDS and monitor.interrupted_at < self.since,
            is_handled=self.had_a_hand,
        )


class Schedule:
    def __init__(self) -> None:
        self.unread: dict[Cell, Unread] = {}

    def restart(self, cells: Iterable[Cell], time: float, moved_at: float) -> None:
        """The box has just been found, so nothing is known of any crate."""
        for cell in cells:
            had_a_hand = cell in self.unread and self.unread[cell].had_a_hand
            self.unread[cell] = Unread(time, moved_at, must_be_read=True, had_a_hand=had_a_hand)

    def note(self, time: float, moved: Set[Cell], changed: Set[Cell], covered: Set[Cell]) -> None:
        for cell in moved | changed | covered:
            crate = self.unread.setdefault(cell, Unread(time, time - REST_SECONDS))
            if cell in moved:
                crate.moved_at, crate.flights = time, None
            if cell in covered:
                crate.had_a_hand = crate.must_be_read = True

    def moving(self, time: float) -> set[Cell]:
        return {cell for cell, crate in self.unread.items() if crate.moved_at > time - REST_SECONDS}

    def drop_unchanged(self, at_rest: Set[Cell], crates: CrateMap, now: Activity) -> set[Cell]:
        """Takes off the list, and returns, the crates that were only flown over."""
        unchanged = set()
        for cell in at_rest & self.unread.keys():
            crate = self.unread[cell]
            if crate.flights is None:
                crate.flights = list(approaches(crates, cell, crate.since))
            if not (crate.is_struck or crate.must_be_read) and crates.is_as_before(cell, now):
                unchanged.add(cell)
                del self.unread[cell]
        return unchanged

    def is_due(self, time: float, at_rest: Set[Cell], crates: CrateMap, now: Activity) -> bool:
        """Whether any crate cannot wait."""
        slight_wait = SLIGHT_CHANGE_SECONDS * (1 if self.unread.keys() <= at_rest else 2)
        for cell in at_rest & self.unread.keys():
            crate, area = self.unread[cell], crates.area(cell, now.changed)
            is_urgent = crate.must_be_read or crate.is_struck or crate.since <= crates.monitor.interrupted_at
            wait = TREMOR_SECONDS if area < TREMOR else slight_wait
            if is_urgent or area >= SLIGHT_CHANGE or time - crate.since >= wait:
                return True
        return False
