"""Everything that a scoreboard shows, as JSON."""

import math
from dataclasses import asdict

from referee.games import GAMES
from referee.live.director import Director
from referee.live.rounds import Round
from referee.live.tables import GameTable

# The ring round the hand on the page fills in this many steps.
HELD_STEPS = 4


def game_json(round: Round) -> dict[str, object]:
    match = round.match
    return {
        **match.ruling.as_json(),
        "game_id": round.id,
        "started": round.started,
        "setup": asdict(match.setup),
        "can_undo": match.ruling.last_undoable is not None,
    }


def glance(director: Director) -> dict[str, object]:
    """The parts that change with time alone. They are cheap to work out on every frame."""
    closes = director.round.timekeeper.closes if director.round else None
    return {
        "phase": director.phase,
        "table": director.table.game,
        "status": "paused" if director.paused else director.lookout.view.status,
        "held": math.floor(director.lookout.held * HELD_STEPS) / HELD_STEPS if director.phase == "waiting" else 0,
        "closing_in": None if closes is None else max(0, math.ceil(closes - director.now)),
    }


def boards(director: Director) -> dict[str, object]:
    practice = director.practice.ruling
    between_games = director.phase not in ("playing", "over")
    return {
        "game": game_json(director.round) if director.round else None,
        "practice": practice.as_json() if between_games else None,
        "upcoming": asdict(director.upcoming),
        "games": {name: _game(name, director.tables.by_game.get(name)) for name in GAMES},
    }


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
