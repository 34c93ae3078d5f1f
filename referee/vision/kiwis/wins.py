"""Keeps a win from being called on tops that are out of date.

Crates are read as they come to rest, so a kiwi that completes a group can be read before an earlier one that broke it.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace

from referee.rules.kiwis import Kiwi, KiwiState
from referee.rules.log import Doubt, Landed
from referee.rules.words import Cell, cell_name
from referee.vision.kiwis.calls import Finding

# Long enough for a busy crate to come to rest, and short enough for the call to follow the shot.
LONGEST_WAIT_SECONDS = 0.6


@dataclass(frozen=True, eq=False)
class Timed:
    finding: Finding
    rested: float
    """When its crate stopped moving."""


class WinGuard:
    def __init__(self) -> None:
        self._held: list[Timed] = []

    def release(
        self, new: Sequence[Timed], state: KiwiState, unread_since: Mapping[Cell, float], deadline: float
    ) -> list[Finding]:
        """What can be reported now. Whatever rested before `deadline` has waited long enough."""
        queue, self._held = sorted([*self._held, *new], key=lambda each: each.rested), []
        if not queue or state.outcome or state.setup.mode != "classic":
            return [each.finding for each in queue]
        trial = copy(state)
        trial.stacks = dict(state.stacks)
        for moment in sorted({each.rested for each in queue}):
            now = [each for each in queue if each.rested == moment]
            for each in now:
                if isinstance(what := each.finding.what, Landed):
                    trial.stacks[what.cell] = [Kiwi(what.color, 0)]
            if not (group := {cell for found in trial.groups() for cell in found.cells}):
                continue
            earlier = [each.finding for each in queue if each.rested < moment]
            self._held = [each for each in queue if each.rested > moment]
            stale = sorted(cell for cell in group if unread_since.get(cell, moment + 1) <= moment)
            if stale and moment > deadline:
                self._held = now + self._held
                return earlier
            return earlier + [_asked(each.finding, group, stale) for each in now]
        return [each.finding for each in queue]


def _asked(finding: Finding, group: set[Cell], stale: Sequence[Cell]) -> Finding:
    if not (stale and isinstance(finding.what, Landed) and finding.cell in group) or finding.doubt:
        return finding
    question = (
        f"{cell_name(stale[0])} is hidden. Does the {finding.what.color} kiwi in {cell_name(finding.cell)} count?"
    )
    return replace(finding, confidence=min(finding.confidence, 0.6), doubt=Doubt(message=question, cell=finding.cell))
