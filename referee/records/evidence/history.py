"""Stored games as JSON: one in brief, one in full, and who has won how many."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict

from referee.games import game_named
from referee.games.sentences import explanation
from referee.records.evidence.picture_names import table_frames
from referee.records.evidence.timeline import timeline
from referee.records.evidence.winning_shot import winning_shot
from referee.records.game_json import game_json
from referee.records.storage.games import StoredGame
from referee.records.storage.pictures import GameFolder
from referee.rules.words import name_key


def in_brief(game: StoredGame) -> dict[str, object]:
    facts = game_json(game.ruling())
    return {**{key: facts[key] for key in ("game", "players", "scores", "result")}, **_about(game)}


def as_it_stood(game: StoredGame, entries: int | None = None) -> dict[str, object]:
    return {**game_json(game.ruling(entries)), **_about(game)}


def changes(game: StoredGame, folder: GameFolder) -> dict[str, object]:
    ruling = game.ruling()
    return {
        "timeline": [asdict(change) for change in timeline(game.setup, game.log)],
        "explanation": explanation(ruling.state),
        "tables": table_frames(folder.names()),
        "shot": winning_shot(folder, ruling) is not None,
    }


def wins(
    games: Iterable[StoredGame], guests_in: Callable[[int], Mapping[str, str]] = lambda id: {}
) -> list[dict[str, object]]:
    """Most wins first. A player who gave a name is the same player in any colour and either game.

    `guests_in` gives the present names of a game's players who are on the guest list.
    """
    won, latest = Counter[str](), dict[str, tuple[str, str, StoredGame]]()
    for game in games:
        ruling = game.ruling()
        if not (ruling.outcome and ruling.outcome.winners) or ruling.provisional:
            continue
        names = {**{player: game.setup.name_of(player) for player in ruling.state.players}, **guests_in(game.id)}
        won.update({name_key(names[winner]) for winner in ruling.outcome.winners})
        latest |= {name_key(names[player]): (names[player], player, game) for player in ruling.state.players}
    return [
        {"name": name, "wins": won[key], "player": player, "latest": in_brief(game)}
        for key, (name, player, game) in sorted(latest.items(), key=lambda each: -won[each[0]])
    ]


def _about(game: StoredGame) -> dict[str, object]:
    return {
        "game_id": game.id,
        "title": game_named(game.setup.game).title,
        "started": game.started,
        "setup": asdict(game.setup),
        "swatches": dict(game.swatches),
    }
