"""Which crates are worth a close reading, and when. One reading costs as much as a glance at ten frames."""

from collections.abc import Set
from typing import NamedTuple

from referee.games.kiwis.crate_map import CrateMap
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.scene import BoxScene
from referee.rules.reasons import Reason
from referee.vision.glance.monitor import LONG_AGO, REST_SECONDS, Activity
from referee.vision.unread import Unread

# In areas of a kiwi: a shove, a shadow or flicker changes less than this, and a landing more.
SLIGHT_CHANGE = 0.3
# How long a slight change, or a crate that made no sense, waits to be read along with another: at least, and at most.
PATIENCE_SECONDS, LONGEST_PATIENCE_SECONDS = 0.5, 1.5


class _PutOff(NamedTuple):
    time: float
    awaited: Set[Cell]
    """The crates that its story needed, and which were moving."""


class Schedule:
    def __init__(self, scene: BoxScene, unread: Unread[Cell]) -> None:
        self._scene, self._unread = scene, unread
        self.last_moved = dict.fromkeys(scene.crates, LONG_AGO)
        self.is_hurried = False
        """A win waits for some crate, so none is left for later."""
        self.restart()

    def restart(self) -> None:
        self.put_off = dict.fromkeys(self._scene.crates, _PutOff(LONG_AGO, frozenset()))
        """The crates that must be read, even if they look as they did."""
        self.flights: dict[Cell, float] = {}
        """For each unread crate at rest, the logarithm of the odds that a flight ended there."""

    def at_rest(self, time: float) -> set[Cell]:
        return {cell for cell, moved in self.last_moved.items() if time - moved >= REST_SECONDS}

    def weigh_flights(self, at_rest: Set[Cell], covered: Set[Cell], crates: CrateMap, now: Activity) -> None:
        """Brings `flights` up to date. Crates that were only flown over count as read."""
        unread, known, self.flights = self._unread, self.flights, {}
        for cell in at_rest & unread.since.keys():
            had_a_hand = unread.hidden_by(cell) == Reason.HAND
            odds = known[cell] if cell in known else crates.odds_of_a_landing(cell, unread.since[cell], had_a_hand)
            if odds > 0 or cell in self.put_off or cell in covered or not crates.is_as_before(cell, now):
                self.flights[cell] = odds
            else:
                unread.read([cell])
                crates.forget_glimpses(cell)

    def due(self, time: float, at_rest: Set[Cell], crates: CrateMap, now: Activity) -> set[Cell]:
        """The crates that cannot wait."""

        def is_due(cell: Cell) -> bool:
            if cell in self.put_off:
                return self._is_worth_another_try(cell, time, at_rest)
            is_struck = self.flights[cell] > 0 and (cell in self._scene.tops or not crates.is_as_before(cell, now))
            is_slight = not is_struck and crates.area_changed(cell, now) < SLIGHT_CHANGE
            can_wait = time - self._unread.since[cell] < PATIENCE_SECONDS and not self.is_hurried
            return not (is_slight and can_wait and self._unread.hidden_by(cell) is None)

        return set(filter(is_due, self.flights))

    def searched_in_vain(self, due: Set[Cell]) -> set[Cell]:
        """The crates that made no sense, and have not moved since. Another search would find no more."""
        idle = (cell for cell, (time, awaited) in self.put_off.items() if time > self.last_moved[cell] and not awaited)
        return set(idle) - due

    def note_reading(self, time: float, tried: Set[Cell], read: Set[Cell], awaited: Set[Cell]) -> None:
        for cell in read:
            self.put_off.pop(cell, None)
            self.flights.pop(cell, None)
        self.put_off |= {cell: _PutOff(time, awaited & self._scene.around(cell)) for cell in tried - read}

    def _is_worth_another_try(self, cell: Cell, time: float, at_rest: Set[Cell]) -> bool:
        """When it or a neighbour has come to rest since, and all that it waited for has; or after a while, which is
        the longer the longer it has lain.
        """
        tried, awaited = self.put_off[cell]
        if time - tried > min(max(PATIENCE_SECONDS, tried - self.last_moved[cell]), LONGEST_PATIENCE_SECONDS):
            return True
        rested = (self.last_moved[other] + REST_SECONDS for other in self._scene.around(cell) & at_rest)
        return (awaited <= at_rest or self.is_hurried) and any(tried < moment for moment in rested)
