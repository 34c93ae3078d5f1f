"""Keeps a win from being called on tops that are out of date, or on colours that have only just been revised.

Crates are read as they come to rest, so a kiwi that completes a group can be read before an earlier one that broke it.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from math import inf

from referee.games.kiwis.rules import KiwiState
from referee.rules.log import Doubt, Landed, Replace
from referee.rules.reasons import Reason
from referee.rules.words import Cell
from referee.vision.glance.monitor import REST_SECONDS
from referee.vision.ledger import Ledger
from referee.vision.tracking import Belief, Key
from referee.vision.watcher import Sighting

# Long enough for a busy crate to come to rest, and short enough for the call to follow the shot.
LONGEST_WAIT_SECONDS = 0.6
# A neighbour's kiwi or shadow can keep a crate moving for a frame longer than its own, so landings this close are one.
TIE_SECONDS = 0.04
# The confidence of a win whose group has not all been seen.
LIKELIER = 0.6


class WinGuard:
    def __init__(self) -> None:
        self.is_waiting = False
        self._last_moved: dict[Hashable, float] = {}

    def see(self, time: float, moving: Iterable[Hashable]) -> None:
        self._last_moved |= dict.fromkeys(moving, time)

    def is_moving(self, cell: Hashable, time: float) -> bool:
        return self._last_moved.get(cell, -inf) > time - REST_SECONDS

    def news(
        self,
        ledger: Ledger,
        beliefs: Sequence[Belief],
        state: KiwiState,
        unclear: Mapping[Hashable, float],
        time: float,
    ) -> list[tuple[Key, Sighting]]:
        """What can be reported now. `unclear` has the crates that are not up to date, and since when."""
        new = {key: call for key, call, *_ in beliefs if isinstance(call, Landed) and not ledger.has_called(key)}
        self.is_waiting = False
        for moment in sorted({key[0] for key in new}) if not state.outcome else ():
            if not (group := state.won_with([call for key, call in new.items() if key[0] <= moment])):
                continue
            stale = sorted(cell for cell in group if unclear.get(cell, inf) <= moment)
            is_tied = any(moment < self._last_moved.get(cell, inf) <= moment + TIE_SECONDS for cell in unclear)
            if (stale or is_tied) and time - moment < LONGEST_WAIT_SECONDS:
                self.is_waiting = True
                return ledger.news(one for one in beliefs if one.key[0] < moment or ledger.has_called(one.key))
            # Later landings come with the next frame, so that they cannot cover the win.
            due = [one for one in beliefs if one.key[0] <= moment + TIE_SECONDS or ledger.has_called(one.key)]
            self.is_waiting = len(due) < len(beliefs)
            landings = [new[one.key] for one in due if one.key in new]
            # The call that wins comes last, so that it is the one which Undo takes back.
            news = sorted(ledger.news(due), key=lambda each: _is_needed(each[0][1:3], landings, state))
            return [(key, _asked(sighting, group, stale)) for key, sighting in news]
        news = ledger.news(beliefs)
        return news if state.outcome else _with_recolored_wins_asked(news, beliefs, state)


def _with_recolored_wins_asked(
    news: list[tuple[Key, Sighting]], beliefs: Sequence[Belief], state: KiwiState
) -> list[tuple[Key, Sighting]]:
    """A new colour for an old call can complete a group, even one that has since been covered."""
    colors = {event.call.id: getattr(event.call.what, "color", None) for event in state.events}
    landings = {key: call for key, call, *_ in sorted(beliefs, key=lambda one: one.key) if isinstance(call, Landed)}
    for place, (key, sighting) in enumerate(news):
        what, call = sighting.what, landings.get(key)
        if call and isinstance(what, Replace) and colors.get(what.id) != call.color and _wins(key, landings, state):
            news[place] = key, _doubted(sighting, call.cell, call.color)
    return news


def _wins(key: Key, landings: Mapping[Key, Landed], state: KiwiState) -> bool:
    """Whether this landing is part of a group at any time while it lies on top."""
    empty, cell, so_far = copy(state), landings[key].cell, []
    empty.stacks = {}
    for other, call in landings.items():
        if other > key and call.cell == cell:
            return False
        so_far.append(call)
        if other >= key and cell in empty.won_with(so_far):
            return True
    return cell in state.won_with([landings[key]])


def _is_needed(cell: Key, landings: Sequence[Landed], state: KiwiState) -> bool:
    """Whether there would be no win without the calls in this crate."""
    return not state.won_with([call for call in landings if call.cell != cell])


def _asked(sighting: Sighting, group: set[Cell], stale: Sequence[Cell]) -> Sighting:
    call = sighting.what
    if stale and isinstance(call, Landed) and call.cell in group:
        return _doubted(sighting, stale[0], call.color)
    return sighting


def _doubted(sighting: Sighting, cell: Cell, color: str) -> Sighting:
    if sighting.doubt:
        return sighting
    doubt = Doubt(Reason.GROUP_UNCLEAR, cell, values={"color": color})
    # Without its receipt, the ledger cannot withdraw a question that is not its own.
    return replace(sighting, confidence=min(sighting.confidence, LIKELIER), doubt=doubt, receipt=None)
