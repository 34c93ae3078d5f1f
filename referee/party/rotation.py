"""Who plays next, and in which place."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations

from referee.party.heats import Heat
from referee.rules.words import name_key
from referee.storage.party import Guest


def turns_had(guest: Guest, heats: Sequence[Heat]) -> int:
    return guest.excused + sum(name_key(guest.name) in heat for heat in heats)


def next_group(guests: Sequence[Guest], heats: Sequence[Heat], seats: int) -> list[str]:
    """Those who have played least. Among equals, those who have met least, and then those who have waited longest."""
    played = {guest: {n for n, heat in enumerate(heats) if name_key(guest.name) in heat} for guest in guests}
    group, waiting = list[Guest](), list(guests)

    def claim(guest: Guest) -> tuple[int, int, int]:
        met = sum(len(played[guest] & played[other]) for other in group)
        return guest.excused + len(played[guest]), met, max(played[guest], default=-1)

    while waiting and len(group) < seats:
        group.append(min(waiting, key=claim))
        waiting.remove(group[-1])
    return [guest.name for guest in group]


def seated(group: Sequence[str], places: Sequence[str], heats: Sequence[Heat]) -> tuple[str, ...]:
    """The group in the order of `places`, so that each has the colour or turn that they have had least."""
    had = Counter((key, part.place) for heat in heats for key, part in heat.items())
    keys = {name: name_key(name) for name in group}
    return min(permutations(group), key=lambda order: sum(had[keys[n], places[i]] ** 2 for i, n in enumerate(order)))
