"""Who plays next, and in which place."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations

from referee.records.storage.party import Guest
from referee.table.party.heats import Heat


def turns_had(guest: Guest, heats: Sequence[Heat]) -> int:
    return guest.excused + sum(guest.id in heat for heat in heats)


def next_group(guests: Sequence[Guest], heats: Sequence[Heat], seats: int) -> list[Guest]:
    """Those who have played least. Among equals, those who have met least, and then those who have waited longest."""
    played = {guest: {n for n, heat in enumerate(heats) if guest.id in heat} for guest in guests}
    group, waiting = list[Guest](), list(guests)

    def claim(guest: Guest) -> tuple[int, int, int]:
        met = sum(len(played[guest] & played[other]) for other in group)
        return guest.excused + len(played[guest]), met, max(played[guest], default=-1)

    while waiting and len(group) < seats:
        group.append(min(waiting, key=claim))
        waiting.remove(group[-1])
    return group


def seated(group: Sequence[Guest], places: Sequence[str], heats: Sequence[Heat]) -> tuple[Guest, ...]:
    """The group in the order of `places`, so that each has the colour or turn that they have had least."""
    had = Counter((id, part.place) for heat in heats for id, part in heat.items())

    def repeats(order: Sequence[Guest]) -> int:
        return sum(had[guest.id, place] ** 2 for guest, place in zip(order, places, strict=True))

    return min(permutations(group), key=repeats)
