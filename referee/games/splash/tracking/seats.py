"""Who threw. The order of play says who should have, and the side of the table that things happen on says who did.

Each player's side is learned as they play, and so is how well they keep to it. Where all step up to one place, or
nobody keeps to any, the sides say nothing and the order decides.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from referee.games.splash.rules import UNNAMED_PLAYERS, SplashState, seats_for
from referee.games.splash.tracking.cues import SplashCue, difference
from referee.games.splash.tracking.world import UNSEEN, Throw, World
from referee.vision.odds import Cue, Cues

FLIGHT, HAND, PILE = range(3)
_SIDE_CUES = (SplashCue.FLIGHT_SIDE, SplashCue.HAND_SIDE, SplashCue.PILE_SIDE)

# In radians: how far one player's bearings are from each other, as a standard deviation.
SPREAD = 0.25
# A player's side is told by this many of their latest bearings, so that a child can move.
REMEMBERED = 3
# The shares of games in which players keep to their own sides, all step up to one place, and do neither.
HABITS = (0.55, 0.3, 0.15)
# The share of bearings that are true to such a habit.
KEEPS = 0.95
# In log odds: another story of who threw is told only if the sides have held, and favour it, by this much.
WORTH_TELLING = 1.0


def with_side(world: World, kind: int, bearing: float) -> Iterator[tuple[World, Cues]]:
    """Notes a bearing for the latest throw, and gives that throw to each player who may have made it."""
    *earlier, last = world.throws
    last = last._replace(sides=(*last.sides[:kind], bearing, *last.sides[kind + 1 :]))
    noted = world._replace(throws=(*earlier, last))
    kept = _likelihood(_sides(world, kind))
    gain = _likelihood(_sides(noted, kind)) - kept
    yield noted, {_SIDE_CUES[kind]: gain}
    if gain >= 0:
        return
    # Until the sides have held, a slip shows only when they come round again.
    out_of_turn, back = (_other_throwers(noted), 1) if kept > WORTH_TELLING else (iter(()), len(world.seats))
    for other, cues in chain(_other_counts(noted), _unseen_throws(noted, back), out_of_turn):
        gains = difference(_cues(other), _cues(noted))
        # A count that rested on sides which have not held is given up.
        if (world.added and not other.added) or sum(gains.get(cue, 0) for cue in _SIDE_CUES) > WORTH_TELLING:
            yield other, {**difference(_cues(other), _cues(world)), **cues}


def _other_throwers(world: World) -> Iterator[tuple[World, Cues]]:
    *earlier, last = world.throws
    for seat in set(range(len(world.seats))) - {last.seat}:
        yield world._replace(throws=(*earlier, last._replace(seat=seat))), {}


def _unseen_throws(world: World, back: int) -> Iterator[tuple[World, Cues]]:
    """A throw went unseen before one of the last so many."""
    throws, count = world.throws, len(world.seats)
    for place in range(max(1, len(throws) - back), len(throws)):
        if UNSEEN not in (throws[place - 1].key[-1], throws[place].key[-1]):
            unseen = Throw((*throws[place].key[:-1], UNSEEN), None, seat=throws[place].seat)
            later = (one._replace(seat=(one.seat + 1) % count) for one in throws[place:])
            cues: Cues = {SplashCue.UNSEEN_THROW: 1, SplashCue.ONE_TOO_MANY: len(throws) >= world.balloons}
            yield world._replace(throws=(*throws[:place], unseen, *later)), cues


def _other_counts(world: World) -> Iterator[tuple[World, Cues]]:
    """Where nobody has been named, more or fewer may have been playing all along."""
    if world.count_is_known is None or not set(world.seats) <= set(UNNAMED_PLAYERS):
        return
    for count in SplashState.player_range:
        if world.first < count != len(world.seats):
            throws = tuple(one._replace(seat=(world.first + n) % count) for n, one in enumerate(world.throws))
            added = world.added + count - len(world.seats)
            other = world._replace(seats=seats_for(count, world.seats), throws=throws, added=added)
            wrong = world.count_is_known * (bool(added) - bool(world.added))
            yield other, {SplashCue.OTHER_COUNT: abs(added) - abs(world.added), SplashCue.WRONG_COUNT: wrong}


def _sides(world: World, kind: int) -> tuple[tuple[int, float], ...]:
    return tuple((one.seat, side) for one in world.throws if (side := one.sides[kind]) is not None)


def _cues(world: World) -> Cues:
    """Of the order in which this story's players threw, and of their sides."""
    cues, count = defaultdict[Cue, float](float), len(world.seats)
    seats, strayed_at = [world.first - 2, world.first - 1, *(one.seat for one in world.throws)], -math.inf
    for place, (before_last, last, seat) in enumerate(zip(seats, seats[1:], seats[2:], strict=False)):
        if seat != (last + 1) % count:
            is_back = place - strayed_at <= 2 and seat == (before_last + 1) % count
            cues[SplashCue.BACK_IN_TURN if is_back else SplashCue.OUT_OF_TURN] += 1
            strayed_at = strayed_at if is_back else place
    return cues | {cue: _likelihood(_sides(world, kind)) for kind, cue in enumerate(_SIDE_CUES)}


def _likelihood(seen: tuple[tuple[int, float], ...]) -> float:
    """The log odds of these players' bearings, against those of bearings that have nothing to do with the player."""
    return math.log(sum(_odds_by_habit(seen)))


@lru_cache(maxsize=1024)
def _odds_by_habit(seen: tuple[tuple[int, float], ...]) -> tuple[float, ...]:
    if len(seen) < 2:
        return HABITS
    *earlier, (seat, bearing) = seen
    own = [side for other, side in earlier if other == seat][-REMEMBERED:]
    at_own_side = _nearness(bearing, own) if own else all(_nearness(bearing, [side]) < 1 for _, side in earlier)
    at_one_place = _nearness(bearing, [side for _, side in earlier[-REMEMBERED:]])
    by_habit = zip(_odds_by_habit(seen[:-1]), (at_own_side, at_one_place, 1), strict=True)
    return tuple(odds * (1 - KEEPS + KEEPS * nearness) for odds, nearness in by_habit)


def _nearness(bearing: float, sides: Sequence[float]) -> float:
    """How much likelier a bearing is for somebody with these than for anybody."""
    bells = (math.exp(-((math.remainder(bearing - side, math.tau) / SPREAD) ** 2) / 2) for side in sides)
    return sum(bells) / len(sides) * math.sqrt(math.tau) / SPREAD
