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
# How often players keep to their sides, and the share of games in which that is so: nearly always, or not at all.
HABITS = {0.95: 0.7, 0.0: 0.3}
# The share of games in which everybody steps up to one place.
ONE_PLACE = 0.5
# In log odds: another story of who threw is told only if the sides have held, and favour it, by this much.
WORTH_TELLING = 1.0
# Another number of players is considered only if it has them on their own sides this share of the time.
NEARLY_ALL = 0.8
# The number of players is open for this many throws, which is three laps of the largest party.
COUNTING_THROWS = 15


def with_side(world: World, kind: int, bearing: float) -> Iterator[tuple[World, Cues]]:
    """Notes a bearing for the latest throw, and gives that throw to each player who may have made it."""
    *earlier, last = world.throws
    last = last._replace(sides=(*last.sides[:kind], bearing, *last.sides[kind + 1 :]))
    noted = world._replace(throws=(*earlier, last))
    kept = _likelihood(_sides(world, kind))
    gain = _likelihood(_sides(noted, kind)) - kept
    yield noted, {_SIDE_CUES[kind]: gain}
    has_strayed = gain < 0 and kept > WORTH_TELLING
    for other, cues in chain(_other_counts(noted, kind), _other_throwers(noted) if has_strayed else ()):
        gains = difference(_cues(other), _cues(noted))
        if sum(gains.get(cue, 0) for cue in _SIDE_CUES) > WORTH_TELLING:
            yield other, {**difference(_cues(other), _cues(world)), **cues}


def _other_throwers(world: World) -> Iterator[tuple[World, Cues]]:
    """Somebody threw out of turn, or a throw before this one went unseen."""
    *earlier, last = world.throws
    count, turn = len(world.seats), world._replace(throws=tuple(earlier)).turn
    for seat in set(range(count)) - {last.seat}:
        yield world._replace(throws=(*earlier, last._replace(seat=seat))), {}
    if earlier and earlier[-1].key[-1] != UNSEEN:
        throws = *earlier, Throw((*last.key[:-1], UNSEEN), None, seat=turn), last._replace(seat=(turn + 1) % count)
        cues: Cues = {SplashCue.UNSEEN_THROW: 1, SplashCue.ONE_TOO_MANY: len(throws) > world.balloons}
        yield world._replace(throws=throws), cues


def _other_counts(world: World, kind: int) -> Iterator[tuple[World, Cues]]:
    """Where nobody has been named, more or fewer may have been playing all along. It shows when a lap is complete."""
    is_open = world.count_is_known is not None and not world.recounted and len(world.throws) <= COUNTING_THROWS
    if is_open and set(world.seats) <= set(UNNAMED_PLAYERS):
        cue = SplashCue.WRONG_COUNT if world.count_is_known else SplashCue.OTHER_COUNT
        for count in SplashState.player_range:
            throws = tuple(one._replace(seat=(world.first + n) % count) for n, one in enumerate(world.throws))
            other = world._replace(seats=seats_for(count, world.seats), throws=throws, recounted=True)
            if world.first < count != len(world.seats) and _keep_their_sides(_sides(other, kind)):
                yield other, {cue: 1}


def _keep_their_sides(seen: Sequence[tuple[int, float]]) -> bool:
    """Whether two players or more have come round again, nearly all to the side that they had."""
    returns = [
        _nearness(bearing, own[-1:]) > 1
        for place, (seat, bearing) in enumerate(seen)
        if (own := [side for other, side in seen[:place] if other == seat])
    ]
    return len(returns) > 1 and sum(returns) >= NEARLY_ALL * len(returns)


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
        return tuple(HABITS.values())
    seat, bearing = seen[-1]
    if own := [side for other, side in seen[:-1] if other == seat][-REMEMBERED:]:
        nearness = _nearness(bearing, own)
    else:
        nearness = 1 - ONE_PLACE + ONE_PLACE * _nearness(bearing, [seen[-2][1]])
    before = zip(HABITS, _odds_by_habit(seen[:-1]), strict=True)
    return tuple(odds * (1 - keeps + keeps * nearness) for keeps, odds in before)


def _nearness(bearing: float, sides: Sequence[float]) -> float:
    """How much likelier a bearing is for somebody with these than for anybody."""
    bells = (math.exp(-((math.remainder(bearing - side, math.tau) / SPREAD) ** 2) / 2) for side in sides)
    return sum(bells) / len(sides) * math.sqrt(math.tau) / SPREAD
