"""Refuses a correction that cannot be made, and says why."""

from collections.abc import Sequence

from referee.errors import RefereeError, tr_error
from referee.games.sentences import refusal_text
from referee.rules.corrections import corrected
from referee.rules.log import (
    Answer,
    Correction,
    Entry,
    Finished,
    Insert,
    Replace,
    Retract,
    Undo,
)
from referee.rules.ruling import Ruling, judge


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
