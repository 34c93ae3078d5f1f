"""One story of a round: who threw what, and which of the balloons on the table those throws are."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from math import inf
from typing import NamedTuple, Self

from referee.games.splash.comparison.evidence import VACATED
from referee.rules.log import Flipped, Observation, Seated, Taken, Thrown, TurnOf
from referee.vision.tracking import Key

# The last part of a key puts the calls that belong to one throw in order.
UNSEEN, TURN, THROW = range(3)
# It sorts before every other key, and so holds from the first throw.
SEATING: Key = (-2,)
# The first part of the key of a call that the log had before this story began. The second is its id.
EARLIER = -1


class Throw(NamedTuple):
    key: Key
    color: str | None
    hit: bool = False
    gap: float | None = None
    number: int | None = None
    """Of the candidate that it was read as."""
    seat: int = 0
    sides: tuple[float | None, ...] = (None, None, None)
    """The bearings of its flight, of the arm that collected for it, and of the pile that grew."""


class Lying(NamedTuple):
    """A thrown balloon that is loose, or was won and has yet to be picked up."""

    throw: Key
    color: str
    number: int | None
    """Of the candidate that it was last read as."""
    won_by: Key | None = None
    bare: float | None = None
    """Once it is out of sight, the share of its place that is bare."""
    taken_at: int | None = None
    """The number of the evidence in which a hand took it."""
    was: int | None = None
    """The number that it had before it last moved."""
    is_at_rim: bool = False
    """It is hardly in view."""

    @property
    def has_gone(self) -> bool:
        return (self.bare or 0) >= VACATED

    def seen_as(self, number: int) -> Self:
        return self._replace(number=number, was=self.number, bare=None, taken_at=None)


class World(NamedTuple):
    seats: tuple[str, ...]
    first: int
    """Who throws first in this story."""
    balloons: int
    """How many were still to be thrown when it began."""
    count_is_known: bool | None
    """Whether the number of players was given. None if the players have confirmed it, or anything else."""
    throws: tuple[Throw, ...] = ()
    lying: tuple[Lying, ...] = ()
    changes: tuple[tuple[Key, str | None], ...] = ()
    """The colours that loose balloons were flipped to, or None if they were taken. Keys end with the throws' keys."""
    added: int = 0
    """How many more play than was thought at first."""
    collected_at: float = -inf
    """When a hand last took a balloon that the latest throw had won."""
    pile: complex | None = None
    """Where it has put them down."""

    @property
    def turn(self) -> int:
        return (self.throws[-1].seat + 1) % len(self.seats) if self.throws else self.first

    @property
    def loose(self) -> Counter[str]:
        return Counter(one.color for one in self.lying if one.won_by is None)

    def balloon(self, number: int) -> Lying | None:
        return next((one for one in self.lying if one.number == number), None)

    def changed(self, old: Lying, new: Lying | None) -> Self:
        return self._replace(lying=tuple(filter(None, (new if one is old else one for one in self.lying))))

    def thrown(self, throw: Throw, is_at_rim: bool = False) -> Self:
        """What the last hit won is forgotten. If the players left one at the picture's rim, it was never in play."""
        lying = [one for one in self.lying if one.won_by is None]
        won = [one for one in lying if throw.hit and one.color == throw.color]
        taken = [one for one in won if (one.taken_at or inf) < throw.key[0]]
        ignored = [(one.won_by, one) for one in self.lying if one.won_by and one.is_at_rim and one.bare is None]
        gone = *ignored, *((throw.key, one) for one in taken)
        changes = *self.changes, *(((hit[0], -1, *one.throw), None) for hit, one in gone)
        lying = [one for one in lying if one not in taken]
        lying += [Lying(throw.key, throw.color, throw.number, is_at_rim=is_at_rim)] if throw.color else []
        lying = [one._replace(won_by=throw.key) if throw.hit and one.color == throw.color else one for one in lying]
        throws = *self.throws, throw
        return self._replace(throws=throws, lying=tuple(lying), changes=changes, collected_at=-inf, pile=None)

    def without_last_throw(self) -> Self:
        key = self.throws[-1].key
        lying = (one._replace(won_by=None) for one in self.lying if one.throw != key)
        return self._replace(throws=self.throws[:-1], lying=tuple(lying))

    def calls(self) -> Iterator[tuple[Key, Observation]]:
        """A change does not know its throw's id, which only the log has."""
        if self.added:
            yield SEATING, Seated(len(self.seats))
        turn = self.first
        for throw in self.throws:
            if throw.seat != turn:
                yield (*throw.key[:-1], TURN), TurnOf(self.seats[throw.seat])
            yield throw.key, _call(throw.color, throw.hit, throw.gap)
            turn = (throw.seat + 1) % len(self.seats)
        yield from ((key, Flipped(0, color) if color else Taken(0)) for key, color in self.changes)


# Stories that share the very same call are quick to compare.
_call = lru_cache(maxsize=256)(Thrown)
