"""Keeps a win from being called on tops that are out of date, or on calls that have only just been mended.

Crates are read as they come to rest, so a kiwi that completes a group can be read before an earlier one that broke it.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from copy import copy
from dataclasses import replace
from itertools import groupby
from math import inf

from referee.games.kiwis.rules import KiwiState
from referee.rules.log import Doubt, Landed, Observation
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
        self.lay_still: Set[tuple[Cell, str]] = set()
        """The crates and colours of the latest kiwis that were seen flat and still, and covered before a reading."""
        self._last_moved: dict[Hashable, float] = {}
        self._unmended: dict[Key, Observation] = {}
        """How the calls stood whose mending has made a win. Only the players can settle those."""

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
        if not state.outcome:
            self._unmended |= _mends_that_win(ledger.calls, beliefs, state)
        if self._unmended:
            told = {key: Belief(key, None, 1, None) for key in self._unmended} | {one.key: one for one in beliefs}
            beliefs = [self._doubted(told[key]) for key in sorted(told)]
        new = {key: call for key, call, *_ in beliefs if isinstance(call, Landed) and not ledger.has_called(key)}
        self.is_waiting = False
        for moment, depth in sorted(set(map(_moment_and_depth, new))) if not state.outcome else ():
            so_far = [call for key, call in new.items() if _moment_and_depth(key) <= (moment, depth)]
            if not (group := state.won_with(so_far)):
                continue
            later = {key for key in new if key[0] == moment and key[-1] > depth}
            if later and not self._has_won_before(later, new, moment, state):
                continue
            stale = sorted(cell for cell in group if unclear.get(cell, inf) <= moment)
            is_tied = any(moment < self._last_moved.get(cell, inf) <= moment + TIE_SECONDS for cell in unclear)
            if (stale or is_tied) and time - moment < LONGEST_WAIT_SECONDS:
                self.is_waiting = True
                return ledger.news(one for one in beliefs if one.key[0] < moment or ledger.has_called(one.key))
            # Later landings come with the next frame, so that they cannot cover the win.
            due = [one for one in beliefs if one.key[0] <= moment + TIE_SECONDS or ledger.has_called(one.key)]
            due = [one for one in due if one.key not in later]
            self.is_waiting = len(due) < len(beliefs)
            landings = [new[one.key] for one in due if one.key in new]
            # The call that wins comes last, so that it is the one which Undo takes back.
            news = sorted(ledger.news(due), key=lambda each: _is_needed(each[0][1:3], landings, state))
            return [(key, _asked(sighting, group, stale)) for key, sighting in news]
        return ledger.news(beliefs)

    def _has_won_before(self, later: Set[Key], new: Mapping[Key, Landed], moment: float, state: KiwiState) -> bool:
        """Whether the `later` kiwis of this moment cover a group whose last kiwi had been seen lying still."""
        buried = (new[key] for key in new.keys() - later if key[-1])
        has_rested = any((call.cell, call.color) in self.lay_still for call in buried)
        return has_rested and not state.won_with([call for key, call in new.items() if key[0] <= moment])

    def _doubted(self, belief: Belief) -> Belief:
        before = self._unmended.get(belief.key, belief.call)
        return belief if before == belief.call else belief._replace(chance=min(belief.chance, LIKELIER), rival=before)


def _moment_and_depth(key: Key) -> tuple[float, float]:
    """The depth is among the kiwis that came to rest with it."""
    return key[0], key[-1]


def _mends_that_win(
    called: Mapping[Key, Observation], beliefs: Sequence[Belief], state: KiwiState
) -> dict[Key, Observation]:
    """Mending an old call can complete a group, even one that has since been covered. Gives what they were."""
    believed = {key: call for key, call, *_ in beliefs if call}
    mended = {key: call for key, call in called.items() if call != believed.get(key)}
    if not mended:
        return {}
    empty, so_far = copy(state), list[Landed]()
    empty.stacks = {}
    for _, keys in groupby(sorted(believed), key=lambda key: key[0]):
        so_far += [call for key in keys if isinstance(call := believed[key], Landed)]
        if group := empty.won_with(so_far):
            return {key: call for key, call in mended.items() if key[1:3] in group}
    return {}


def _is_needed(cell: Key, landings: Sequence[Landed], state: KiwiState) -> bool:
    """Whether there would be no win without the calls in this crate."""
    return not state.won_with([call for call in landings if call.cell != cell])


def _asked(sighting: Sighting, group: set[Cell], stale: Sequence[Cell]) -> Sighting:
    call = sighting.what
    if not (stale and isinstance(call, Landed) and call.cell in group) or sighting.doubt:
        return sighting
    doubt = Doubt(Reason.GROUP_UNCLEAR, stale[0], values={"color": call.color})
    # Without its receipt, the ledger cannot withdraw a question that is not its own.
    return replace(sighting, confidence=min(sighting.confidence, LIKELIER), doubt=doubt, receipt=None)
