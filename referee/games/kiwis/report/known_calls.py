"""Leaves out what the game holds already: the kiwis of a resumed round, and what the players have put right."""

from collections.abc import Set
from dataclasses import replace

from referee.games.kiwis.rules import KiwiState
from referee.rules.log import Askew, Landed
from referee.rules.words import Cell
from referee.vision.watcher import Sighting


class KnownCalls:
    def __init__(self) -> None:
        self._first_sight: Set[Cell] = set()
        self._leaners: list[str] = []
        """The colours that the game had askew when those crates were read."""

    def see(self, first_sight: Set[Cell], state: KiwiState) -> None:
        self._first_sight, self._leaners = first_sight, [kiwi.color for kiwi in state.askew]

    def sifted(self, sighting: Sighting, state: KiwiState) -> Sighting | None:
        call = sighting.what
        if not isinstance(call, Landed | Askew):
            return sighting
        if call.cell in self._first_sight:
            if isinstance(call, Landed) and state.accounts_for(call.cell, call.color):
                return None
            if call.color in self._leaners:
                self._leaners.remove(call.color)
                return replace(sighting, what=replace(call, fell=True)) if isinstance(call, Landed) else None
        return None if isinstance(call, Landed) and call.fell and _was_put_flat(call, state) else sighting


def _was_put_flat(call: Landed, state: KiwiState) -> bool:
    """Whether the camera has only come round to the posture that the players gave this kiwi."""
    was_overruled = any(isinstance(other, Askew) and other.cell == call.cell for other in state.overruled)
    is_loose = any(kiwi.color == call.color for kiwi in state.askew)
    return was_overruled and state.top(call.cell) == call.color and not is_loose
