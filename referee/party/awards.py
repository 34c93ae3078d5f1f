"""Something true and kind to say about each child."""

from collections.abc import Collection, Iterator, Sequence

from referee.language import tr, tr_count
from referee.party.heats import Standing
from referee.rules.words import capital

# A smaller stack or haul is nothing to tell at home.
LEAST_FEAT = 2


def awards(standings: Sequence[Standing], champions: Collection[str]) -> dict[str, str]:
    """By name, with the champions last."""
    in_order = sorted(standings, key=lambda one: one.name not in champions)[::-1]
    return {one.name: next(_praise(one, standings, one.name in champions)) for one in in_order}


def _praise(one: Standing, everybody: Sequence[Standing], is_champion: bool) -> Iterator[str]:
    """All that is true of them, the best first."""
    name, parts = capital(one.name), [part for other in everybody for part in other.parts]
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
