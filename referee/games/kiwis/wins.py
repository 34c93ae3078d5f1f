"""Keeps a win from being called on tops that are out of date.

Crates are read as they come to rest, so a kiwi that completes a group can be read before an earlier one that broke it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from referee.games.kiwis.rules import KiwiState
from referee.rules.log import Doubt, Landed
from referee.rules.reasons import Reason
from referee.rules.words import Cell
from referee.vision.watcher import Sighting

# Long enough for a busy crate to come to rest, and short enough for the call to follow the shot.
LONGEST_WAIT_SECONDS = 0.6
# A neighbour's kiwi or shadow can keep a crate moving for a frame longer than its own, so landings this close are one.
TIE_SECONDS = 0.04

Span: TypeAlias = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Timed:
    sighting: Sighting
    rested: float
    """When its crate stopped moving."""


class WinGuard:
    def __init__(self) -> None:
        self._held: list[Timed] = []

    @property
    def is_waiting(self) -> bool:
        return bool(self._held)

    def release(
        self, new: Sequence[Timed], state: KiwiState, unclear: Mapping[Cell, Span], deadline: float
    ) -> list[Sighting]:
        """What can be reported now. Whatever rested before `deadline` has waited long enough.

        `unclear` has the crates that are not up to date, with when each began to move and when it last did.
        """
        queue, self._held = sorted([*self._held, *new], key=lambda each: each.rested), []
        for moment in sorted({each.rested for each in queue}) if not state.outcome else ():
            earlier = [each.sighting for each in queue if each.rested < moment]
            now = [each for each in queue if moment <= each.rested <= moment + TIE_SECONDS]
            if not (group := state.won_with(_landings(each.sighting for each in queue if each.rested <= moment))):
                continue
            self._held = [each for each in queue if each.rested > moment + TIE_SECONDS]
            stale = sorted(cell for cell in group & unclear.keys() if unclear[cell][0] <= moment)
            is_tied = any(moment < last <= moment + TIE_SECONDS for _, last in unclear.values())
            if (stale or is_tied) and moment > deadline:
                self._held = now + self._held
                return earlier
            # The call that wins comes last, so that it is the one which Undo takes back.
            in_order = sorted(now, key=lambda each: _is_needed(each, now, earlier, state))
            return earlier + [_asked(each.sighting, group, stale) for each in in_order]
        return [each.sighting for each in queue]


def _is_needed(landing: Timed, now: Sequence[Timed], earlier: Sequence[Sighting], state: KiwiState) -> bool:
    """Whether there would be no win without the calls in this landing's crate."""
    cell = landing.sighting.what.cell if isinstance(landing.sighting.what, Landed) else None
    calls = _landings([*earlier, *(each.sighting for each in now)])
    return not state.won_with([call for call in calls if call.cell != cell])


def _landings(sightings: Iterable[Sighting]) -> list[Landed]:
    return [sighting.what for sighting in sightings if isinstance(sighting.what, Landed)]


def _asked(sighting: Sighting, group: set[Cell], stale: Sequence[Cell]) -> Sighting:
    call = sighting.what
    if not (stale and isinstance(call, Landed) and call.cell in group) or sighting.doubt:
        return sighting
    doubt = Doubt(Reason.GROUP_UNCLEAR, stale[0], values={"color": call.color})
    return replace(sighting, confidence=min(sighting.confidence, 0.6), doubt=doubt)
