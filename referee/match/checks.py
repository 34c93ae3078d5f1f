"""Completes a correction that the players have entered, and refuses one that cannot be made."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from referee.errors import RefereeError, tr_error
from referee.games.sentences import refusal_text
from referee.language import tr
from referee.rules.corrections import corrected
from referee.rules.log import (
    Answer,
    Correction,
    Entry,
    Finished,
    Insert,
    Landed,
    Launch,
    Observation,
    Replace,
    Retract,
    Thrown,
    Undo,
)
from referee.rules.ruling import Ruling, judge
from referee.rules.state import State
from referee.rules.words import LONGEST_NAME, same_name


def as_entered(correction: Correction, state: State, colors: Iterable[str]) -> Correction:
    """With its colour spelled as among the table's `colors`, and a late addition put where it counts."""
    if isinstance(correction, Replace | Insert):
        known = state.players if state.setup.players and state.players_are_colors else colors
        correction = replace(correction, call=_spelled(correction.call, list(known)))
    if isinstance(correction, Insert) and correction.id is None and state.has_ended:
        return _before_the_end(correction, state)
    return correction


def check(correction: Correction, log: Sequence[Entry], ruling: Ruling) -> None:
    calls, state = corrected(log), ruling.state
    if isinstance(correction, Replace | Insert) and (refusal := state.refusal(correction.call)):
        raise RefereeError(refusal_text(refusal, correction.call, state))
    match correction:
        case Retract(id) | Replace(id) if id not in calls.calls:
            raise tr_error("There is no call {id} in this game", "it may have been withdrawn already.", id=id)
        case Insert(_, id) if id and id not in calls.order:
            raise tr_error("There is no call {id} in this game to insert after.", id=id)
        case Insert() if not _would_count(correction, log, ruling):
            raise tr_error("The game was over by then, so that cannot count", "remove or fix a wrong call first.")
        case Answer(id):
            check_open(log, id)
        case Undo(id) if id != ruling.last_undoable:
            raise tr_error("Only the last call or correction can be undone.")


def check_open(log: Sequence[Entry], id: int) -> None:
    if id not in corrected(log).doubts:
        raise tr_error("There is no open doubt {id} in this game", "it may have been answered already.", id=id)


def _would_count(insert: Insert, log: Sequence[Entry], ruling: Ruling) -> bool:
    frame, time = (log[-1].frame, log[-1].time) if log else (0, 0.0)
    entry = Entry(len(log) + 1, frame, time, insert, by="players")
    state = judge(type(ruling.state), ruling.state.setup, [*log, entry]).state
    return isinstance(insert.call, Finished) or any(event.call.id == entry.id for event in state.events)


def _before_the_end(insert: Insert, state: State) -> Insert:
    """A piece that is added to a finished game was launched before it ended, or it could change nothing.

    To lie on top of a piece that came with the win, it must have come in the same moment.
    """
    calls = [event.call for event in state.events]
    if state.outcome and state.outcome.cells:
        earlier = [call for call in calls if call.frame < state.outcome.frame] or calls[:-1]
        crates = {call.what.cell for call in calls if call not in earlier and isinstance(call.what, Landed)}
        if isinstance(insert.call, Landed) and insert.call.cell in crates:
            return replace(insert, id=calls[-1].id, together=True)
        calls = earlier
    return replace(insert, id=calls[-1].id if calls else 0)


def _spelled(call: Observation, known: Sequence[str]) -> Observation:
    if isinstance(call, Thrown):
        call = replace(call, gap=None)
    if not isinstance(call, Launch) or call.color is None:
        return call
    for color in known:
        if same_name(color, call.color):
            return replace(call, color=color)
    remedy = tr("choose from {choices}.", choices=", ".join(known)) if known else tr("calibrate this game first.")
    raise RefereeError(tr("No colour in this game is called {name!r}", name=call.color[:LONGEST_NAME]), remedy)
