"""Something true and kind to say about each child."""

from collections.abc import Iterator, Sequence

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
    tower, haul = max((p.tower for p in one.parts), default=0), max((p.haul for p in one.parts), default=0)
    if is_champion:
        yield tr("{name} won the final!", name=name)
    if one.wins:
        yield tr_count("{name} won a round!", "{name} won {count} rounds!", one.wins, name=name)
    if tower >= LEAST_FEAT and tower == max(part.tower for part in parts):
        yield tr("{name} sat on top of the tallest tower, {count} kiwis high!", name=name, count=tower)
    if haul >= LEAST_FEAT and haul == max(part.haul for part in parts):
        yield tr("{name} made the biggest splash: {count} balloons at once!", name=name, count=haul)
    if one.kiwis and one.kiwis >= one.hits:
        landed = one.kiwis
        yield tr_count(
            "{name} flew a kiwi right into the box!", "{name} flew {count} kiwis into the box!", landed, name=name
        )
    if one.hits:
        yield tr_count("{name} splashed a rabbit!", "{name} splashed the rabbits {count} times!", one.hits, name=name)
    if one.rounds:
        yield tr("{name} joined in and had a go. Well done!", name=name)
    yield tr("{name}, it was lovely to have you here!", name=name)
