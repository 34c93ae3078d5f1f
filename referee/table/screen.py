"""Everything that a scoreboard shows, as JSON."""

import math
from dataclasses import asdict

from referee.games import GAMES
from referee.games.questions import trouble_text
from referee.records.game_json import game_json
from referee.rules.reasons import Reason
from referee.rules.ruling import judge
from referee.rules.setup import Setup
from referee.table.feed import Message
from referee.table.game_flow import GameFlow
from referee.table.game_tables import GameTable
from referee.table.party.party_json import party_json
from referee.table.rounds import Round

# The ring round the hand on the page fills in this many steps.
HELD_STEPS = 4


def round_json(round: Round) -> dict[str, object]:
    match = round.match
    return {
        **game_json(match.ruling),
        "game_id": round.id,
        "started": round.started,
        "setup": asdict(match.setup),
        "can_undo": match.ruling.last_undoable is not None,
        "revision": round.revision,
        "paused": round.timer.paused,
        "unconfirmed": round.unconfirmed,
        "swatches": {color: list(rgb) for color, rgb in round.swatches.items()},
    }


def glance(flow: GameFlow) -> dict[str, object]:
    """The parts that change with time alone. They are cheap to work out on every frame."""
    closes = flow.round.timer.closes if flow.round else None
    return {
        "phase": flow.phase,
        "table": flow.table.game,
        "status": "paused" if flow.camera_lent else flow.view_timer.view.status,
        "trouble": trouble_text(flow.trouble) if isinstance(flow.trouble, Reason) else None,
        "held": math.floor(flow.view_timer.held * HELD_STEPS) / HELD_STEPS if flow.phase == "waiting" else 0,
        "closing_in": None if closes is None else max(0, math.ceil(closes - flow.now)),
        "question": flow.round.timer.question(flow.round.match.ruling, flow.now) if flow.round else None,
        "stalling": flow.camera.keeps_stalling,
        "prompting": bool(flow.round and flow.round.timer.prompted),
    }


def boards(flow: GameFlow) -> dict[str, object]:
    practice = flow.practice.ruling
    between_games = flow.phase not in ("playing", "over")
    return {
        "game": round_json(flow.round) if flow.round else None,
        "practice": game_json(practice) if between_games else None,
        "upcoming": asdict(flow.upcoming),
        "how_to_play": [rule._asdict() for rule in GAMES[flow.setup.game].words.how_to_play(flow.setup)],
        "party": party_json(flow.host.party, flow.next_group),
        "games": {name: _game(name, flow.tables.by_game.get(name)) for name in GAMES},
    }


def without_earlier_games(screen: Message, first_game: int, *, keeps_farewell: bool) -> Message:
    """What a party's guest may see while the last game is still that of an earlier party."""
    if not screen["game"] or screen["game"]["game_id"] >= first_game:
        return screen
    setup, party = Setup(screen["table"]), screen["party"]
    return {
        **screen,
        "phase": "waiting" if screen["phase"] in ("playing", "over") else screen["phase"],
        "game": None,
        "practice": screen["practice"] or game_json(judge(GAMES[setup.game].rules, setup, ())),
        "upcoming": party.get("next") or {**screen["upcoming"], "names": {}, "players": [], "first": 0},
        "party": party if keeps_farewell else without_farewell(party),
        "said": [{**line, "text": ""} for line in screen["said"]],
    }


def without_farewell(party: Message) -> Message:
    """A guest of the next party is not told the names of the last."""
    return {"id": party["id"], "stage": "none"} if party["stage"] == "ended" else party


def _game(name: str, table: GameTable | None) -> dict[str, object]:
    game = GAMES[name]
    return {
        "title": game.title,
        "available": table is not None,
        "learning": bool(table and table.learning),
        "swatches": {color: list(map(int, rgb)) for color, rgb in table.table.swatches.items()} if table else {},
        "fewest": game.rules.player_range[0],
        "most": game.rules.player_range[-1],
    }
