"""What /api/events and MQTT say about each change to a game."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

from referee.games.sentences import player_name
from referee.language import tr
from referee.match import Update
from referee.records.game_json import doubt_json, event_json, result_json
from referee.rules.log import Answer, Insert, Replace, Retract, Undo
from referee.rules.ruling import Ruling
from referee.vision.watcher import Rgb

# An event's id is made of its game, its log entry and its place among that entry's events, so it survives a restart.
# A phase or a pause is not in the log, and takes the next free id.
IDS_A_GAME = 10**9
IDS_AN_ENTRY = 10**3
# Players with no colour of their own have these on the scoreboard, in throwing order.
CRAYONS: tuple[Rgb, ...] = ((255, 122, 69), (124, 104, 238), (20, 150, 140), (245, 95, 160), (250, 200, 40))


def messages(game_id: int, update: Update, swatches: Mapping[str, Rgb]) -> Iterator[tuple[int, dict[str, object]]]:
    """One message for each call, doubt, correction and changed result of an update, with its id."""
    first = game_id * IDS_A_GAME + update.entries[0].id * IDS_AN_ENTRY
    for place, message in enumerate(_news(update, swatches)):
        yield first + place, {**message, "game_id": game_id}


def _news(update: Update, swatches: Mapping[str, Rgb]) -> Iterator[dict[str, object]]:
    before, after = update.before, update.after
    for entry in update.entries:
        if isinstance(entry.what, Retract | Replace | Insert | Answer | Undo):
            stamp = {"id": entry.id, "frame": entry.frame, "time": round(entry.time, 2), "by": entry.by}
            yield {"type": "correction", **stamp, "correction": asdict(entry.what), "over": after.outcome is not None}
    yield from (event_json(event, after.state.setup) for event in update.new_events)
    known = {asked.id for asked in before.doubts}
    yield from ({"type": "doubt", **doubt_json(asked)} for asked in after.doubts if asked.id not in known)
    if _verdict(after) != _verdict(before):
        reopened: dict[str, object] = {"winners": [], "reason": None, "provisional": True}
        result = result_json(after) or {
            **reopened,
            "frame": update.entries[-1].frame,
            "announcement": tr("The game goes on."),
        }
        yield {"type": "result", **result, **_winners(after, swatches)}


def _verdict(ruling: Ruling) -> object:
    """A correction may move the frame of a win, or its cells, and leave the result as it was."""
    outcome = ruling.outcome
    return outcome and (outcome.winners, outcome.reason, outcome.scores, ruling.provisional)


def _winners(ruling: Ruling, swatches: Mapping[str, Rgb]) -> dict[str, object]:
    state, winners = ruling.state, ruling.outcome.winners if ruling.outcome else ()
    paints = swatches if state.players_are_colors else dict(zip(state.players, CRAYONS, strict=False))
    rgb = paints.get(winners[0]) if winners else None
    return {"names": [player_name(state.setup, winner) for winner in winners], "rgb": rgb and list(rgb)}
