"""A game as `replay --json` and the routes give it."""

from pydantic_core import to_jsonable_python

from referee.games.questions import question
from referee.games.sentences import announcement, event_text
from referee.rules.corrections import OpenDoubt
from referee.rules.log import Remark
from referee.rules.ruling import Ruling
from referee.rules.setup import Setup
from referee.rules.state import Event


def game_json(ruling: Ruling) -> dict[str, object]:
    state = ruling.state
    return {
        "game": state.setup.game,
        "mode": state.setup.mode,
        "players": list(state.players),
        "turn": None if ruling.outcome else state.turn,
        "scores": state.scores(),
        "events": [event_json(event, state.setup) for event in state.events],
        **state.board(),
        "result": result_json(ruling),
        "doubts": [{**doubt_json(asked), "deciding": asked in ruling.deciding} for asked in ruling.doubts],
    }


def result_json(ruling: Ruling) -> dict[str, object] | None:
    if not (outcome := ruling.outcome):
        return None
    return {
        "winners": list(outcome.winners),
        "reason": outcome.reason,
        "frame": ruling.called,
        "provisional": ruling.provisional,
        "announcement": announcement(ruling),
        **({"cells": [list(cell) for cell in outcome.cells]} if outcome.cells else {"scores": outcome.scores}),
    }


def event_json(event: Event, setup: Setup) -> dict[str, object]:
    call = event.call
    seen = to_jsonable_python(call.what)
    stamp = {"id": call.id, "type": call.what.type, "frame": call.frame, "time": round(call.time, 2)}
    text = event_text(event, setup)
    facts = {"message": text} if isinstance(call.what, Remark) else event.facts
    return {**stamp, **seen, **facts, "confidence": round(call.confidence, 3), "by": call.by, "text": text}


def doubt_json(asked: OpenDoubt) -> dict[str, object]:
    doubt = asked.doubt
    return {
        "id": asked.id,
        "frame": asked.frame,
        "time": round(asked.time, 2),
        **({"cell": list(doubt.cell)} if doubt.cell else {}),
        "reason": doubt.reason.value,
        "values": to_jsonable_python(doubt.values),
        "message": question(doubt),
        "about": doubt.about,
        "best_answer": doubt.best_answer,
    }
