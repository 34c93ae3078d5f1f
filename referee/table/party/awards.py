"""Something true and kind to say about each child."""

from collections.abc import Iterator, Sequence

from referee.games import GAMES
from referee.games.words import Feats
from referee.language import tr, tr_count
from referee.rules.words import capital
from referee.table.party.heats import Part, Standing
from referee.table.party.state import PartyState

# A smaller stack or haul is nothing to tell at home.
LEAST_FEAT = 2


def awards(party: PartyState) -> dict[str, str]:
    """By name, with the champions last."""
    in_order = sorted(party.standings, key=lambda one: one.guest not in party.champions)[::-1]
    return {one.guest.name: next(_praise(one, party.parts, one.guest in party.champions)) for one in in_order}


def _praise(one: Standing, parts: Sequence[Part], is_champion: bool) -> Iterator[str]:
    """All that is true of them, the best first. `parts` are everybody's, including those who have gone home."""
    name = capital(one.guest.name)
    if is_champion:
        yield tr("{name} won the final!", name=name)
    if one.wins:
        yield tr_count("{name} won a round!", "{name} won {count} rounds!", one.wins, name=name)
    for game in GAMES.values():
        best = max((part.feats.best for part in one.parts if part.game == game.name), default=0)
        if best >= LEAST_FEAT and best == max(part.feats.best for part in parts if part.game == game.name):
            yield game.words.praise(name, Feats(best=best))
    if good_shots := one.good_shots(best_game := max(GAMES, key=one.good_shots)):
        yield GAMES[best_game].words.praise(name, Feats(good_shots))
    if one.rounds:
        yield tr("{name} joined in and had a go. Well done!", name=name)
    yield tr("{name}, it was lovely to have you here!", name=name)
