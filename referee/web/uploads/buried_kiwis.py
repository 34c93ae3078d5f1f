"""Fills in kiwis that no picture showed, as corrections that leave every top, and so every group, as it was seen."""

from referee.errors import RefereeError
from referee.games.kiwis.rules import KiwiState
from referee.language import tr
from referee.match import Match
from referee.rules.corrections import corrected
from referee.rules.log import Finished, Insert, Landed, Retract
from referee.rules.words import Cell, cell_name


def bury(match: Match, cell: Cell, color: str | None = None) -> None:
    """Makes a stack one higher.

    Taking turns, its colour counts, and it goes to the bottom. In the classic game only the height counts, and a kiwi
    of another colour could complete a group that never was; so it is booked as one more of the colour on top.
    """
    top = _state(match, cell).stacks[cell][-1]
    if match.setup.mode == "turns":
        if color not in match.ruling.state.players:
            raise RefereeError(
                tr(
                    "Say whose the buried kiwi is; choose from {choices}.",
                    choices=", ".join(match.ruling.state.players),
                )
            )
        match.correct(Insert(Landed(cell, color), 0))
        return
    moment = next(calls for calls in corrected(match.log).moments() if any(call.id == top.id for call in calls))
    last = next(call for call in reversed(moment) if not isinstance(call.what, Finished))
    match.correct(Insert(Landed(cell, top.color), last.id))


def unbury(match: Match, cell: Cell, color: str | None = None) -> None:
    """Makes a stack one lower: by a kiwi that was filled in, or else by the lowest one, of `color` if that is given."""
    stack = _state(match, cell).stacks[cell]
    filled_in = [kiwi for kiwi in stack[1:] if match.log[kiwi.id - 1].by == "players"]
    candidates = [kiwi for kiwi in (*filled_in, *stack[:-1]) if color in (None, kiwi.color)]
    if not candidates:
        raise RefereeError(
            tr("No such kiwi is buried in {crates}; only buried kiwis can be taken out here.", crates=cell_name(cell))
        )
    match.correct(Retract(candidates[0].id))


def _state(match: Match, cell: Cell) -> KiwiState:
    state, outcome = match.ruling.state, match.ruling.outcome
    if not isinstance(state, KiwiState) or cell not in state.stacks:
        raise RefereeError(tr("There is no stack there; choose a crate with a kiwi in it."))
    if outcome and outcome.cells:
        raise RefereeError(tr("A group of four won this game, so the heights change nothing; leave them as they are."))
    return state
