"""Every way in which a candidate can have come: thrown, knocked along, put down by a hand, or it is no balloon."""

import cmath
import math
from collections.abc import Iterator
from typing import TypeAlias

from scipy.special import stdtr

from referee.games.splash.comparison.comparer import LANDED_SECONDS, ROLLING_SECONDS, SHORTEST_CROSSING
from referee.games.splash.comparison.evidence import PLAY_GAP, Arrival, Candidate, Evidence, Flight, Origin, Sight
from referee.games.splash.tracking.cues import SplashCue, difference
from referee.games.splash.tracking.departures import cues_of_going, cues_of_throwing
from referee.games.splash.tracking.seats import FLIGHT, with_side
from referee.games.splash.tracking.world import THROW, Throw, World
from referee.vision.glance.monitor import REST_SECONDS
from referee.vision.odds import Cues, capped

Ways: TypeAlias = Iterator[tuple[World, Cues]]

# In balloon widths: half of the balloons that are struck slide less than about this.
SLIDE = 0.3
# The same for those that are knocked over.
TUMBLE = 1.0
# In balloon widths: throws spread over a square as wide as this.
SPREAD = 10.0
# In balloon widths: a flight that was followed to its end was last seen about this near to its balloon.
FOLLOWED_TO = 1.5
# In balloon widths: a balloon that is dropped by a hand does not roll this far.
LONG_ROLL = 3.0
# A balloon that a hand lays down does not rock for this many frames.
LONG_ROCKING = 4
# A catapult's lever and its shade cover this share of the table round a balloon. Half as much may be only a neighbour.
CROWDED = 0.4
# In balloon widths: a balloon whose centre is nearer than this to the picture's edge is not wholly in view.
CUT_OFF = 0.625
# In balloon widths: nearer than this, it is hardly in view, and it is for the players to say whether it is in play.
RIM = 1.75
# In balloon widths: the fast part of a throw is seldom shorter than this, and that of a spill seldom longer.
SHORTEST_THROW = 3.5
# In balloon widths: that of a spill is never longer than this.
LONGEST_SPILL = 5.0
# Balloons that were collected are on their pile, and have been read there, within this many seconds.
CARRY_SECONDS = 2.5
# In balloon widths: those that are dropped on a pile scatter this far.
PILE_REACH = 3.0
# A balloon that lay under an arm is put down to a flight for at most this many seconds.
HIDDEN_SECONDS = 6.0
# In balloon widths: beyond this gap from the rabbits, a balloon is more likely scenery the further out it lies.
NEAR_GAP = 1.5
# In balloon widths: at this gap it is as far out as a supply or a pile.
FAR_GAP = 5.0
# In balloon widths: a border that cannot be seen leaves a gap of up to this beside a balloon that touches.
WIDEST_BORDER = 0.13
# In usual errors: a gap that is further than this from the limit is never called the other way.
PLAIN_GAP = 8.0
# Errors of a gap follow Student's distribution with this many degrees of freedom.
GAP_FREEDOM = 4
# In log odds: a colour that is less likely than this is not weighed.
PLAIN_COLOR = 8.0


def explanations(world: World, evidence: Evidence, arrival: Arrival) -> Ways:
    yield world, {}
    look: Cues = {SplashCue.LOOK: capped(arrival.candidate.log_odds)}
    for ways in (_thrown, _knocked, _put_down):
        yield from ((other, {**cues, **look}) for other, cues in ways(world, evidence, arrival))


def _thrown(world: World, evidence: Evidence, arrival: Arrival) -> Ways:
    candidate = arrival.candidate
    if evidence.sight == Sight.FOUND:
        # Where a supply is in view, a balloon that lies apart from it has mostly strayed from it.
        has_supply = any(one.candidate.is_in_heap for one in evidence.came)
        if candidate.is_in_heap or candidate.gap > (0 if has_supply else PLAY_GAP):
            return
    far, crowded, is_at_rim = _farness(candidate), _crowded(candidate), candidate.from_edge < RIM
    for before, throw, launch, bearing in _launches(world, evidence, arrival):
        # Where it lies matters only as far as it was not seen to get there.
        unseen = 1 - launch.get(SplashCue.FOLLOWED, 0)
        where: Cues = {SplashCue.THROWN_FAR: unseen * far, SplashCue.CROWDED: unseen * crowded}
        cues = {**where, **launch, **(cues_of_throwing(before, evidence) if before is world else {})}
        for color, hit, reading in _readings(candidate):
            gap = candidate.gap if color else None
            after = before.thrown(throw._replace(color=color, hit=hit, gap=gap, number=candidate.number), is_at_rim)
            for seated, side in [(after, {})] if bearing is None else with_side(after, FLIGHT, bearing):
                yield seated, {**side, **cues, **reading}


def _launches(world: World, evidence: Evidence, arrival: Arrival) -> Iterator[tuple[World, Throw, Cues, float | None]]:
    """The throw that it may be, the world before that, and the side that it came from if that is news."""
    flight, last = evidence.flight, world.throws[-1] if world.throws else None
    number, is_recent = evidence.number, flight is not None and flight.seconds_ago <= LANDED_SECONDS
    is_false = False
    longest = HIDDEN_SECONDS if arrival.candidate.by_hand or evidence.sight != Sight.WATCHED else ROLLING_SECONDS
    rolling = arrival.moving_seconds if arrival.rocked >= LONG_ROCKING else 0
    if flight and arrival.from_flight is not None and (lost := flight.seconds_ago - rolling) < longest:
        landed: Cues = {
            **_launched(flight),
            SplashCue.LANDED: 1,
            SplashCue.FOLLOWED: _within(arrival.from_flight),
            SplashCue.STILL_FLYING: flight.seconds_ago < REST_SECONDS,
            SplashCue.LANDED_UNSEEN: _ramp(lost, LANDED_SECONDS, ROLLING_SECONDS),
        }
        if not last or last.key[0] < flight.number:
            # Whether or not that flight brought it, the stories must know it for the same throw.
            number, is_recent, is_false = flight.number, False, not flight.has_ended
            cues: Cues = {**landed, SplashCue.FALSE_FLIGHT: -flight.has_ended}
            yield world, Throw((number, 0, THROW), None, seat=world.turn), cues, flight.bearing
        elif last.key[0] == flight.number and not (last.number or last.hit):
            yield world.without_last_throw(), last, difference(landed, flown_off(flight)), None
    at_once = sum(throw.key[0] == evidence.number for throw in world.throws)
    unseen = {Sight.WATCHED: SplashCue.NO_FLIGHT, Sight.UNWATCHED: SplashCue.UNWATCHED, Sight.FOUND: SplashCue.EARLY}
    cues = {
        unseen[evidence.sight]: 1,
        SplashCue.FALSE_FLIGHT: is_false,
        SplashCue.ROLLED: _rolled(arrival),
        SplashCue.AT_ONCE: evidence.sight != Sight.FOUND and (at_once > 0 or is_recent),
    }
    throw = Throw((number, at_once, THROW), None, seat=world.turn)
    yield world, throw, cues, None
    if evidence.sight == Sight.WATCHED and arrival.candidate.gap > PLAY_GAP:
        yield world, throw, {**cues, SplashCue.DUD: 1}, round(cmath.phase(complex(*arrival.candidate.place)), 3)


def _launched(flight: Flight) -> Cues:
    return {SplashCue.SHORT_FLIGHT: flight.length < SHORTEST_THROW, SplashCue.FLEW_BY_HAND: flight.by_hand}


def flown_off(flight: Flight) -> Cues:
    """That the latest flight was a throw which left the picture."""
    out = 0.0 if flight.from_edge is None or flight.by_hand else _within(max(0.0, flight.from_edge))
    return {**_launched(flight), SplashCue.FLEW_OFF: 1 - out, SplashCue.FLEW_OUT: out}


def _readings(candidate: Candidate) -> Iterator[tuple[str | None, bool, Cues]]:
    """Its colour, and whether it is a hit. One that is not wholly in the picture has left the table."""
    color, touches = candidate.color, candidate.touch > 0
    if candidate.from_edge < CUT_OFF and not touches:
        yield None, False, {}
        return
    yield color, touches, {}
    if candidate.runner_up and candidate.color_log_odds < PLAIN_COLOR:
        yield candidate.runner_up, touches, {SplashCue.OTHER_COLOR: candidate.color_log_odds}
    if abs(candidate.touch) < PLAIN_GAP:
        surprise = math.log(stdtr(GAP_FREEDOM, abs(candidate.touch)) / stdtr(GAP_FREEDOM, -abs(candidate.touch)))
        yield color, not touches, {SplashCue.AGAINST_GAP: surprise}
    if not touches and candidate.gap < WIDEST_BORDER:
        yield color, True, {SplashCue.UNSEEN_BORDER: 1}


def _knocked(world: World, evidence: Evidence, arrival: Arrival) -> Ways:
    """It is a balloon that lay elsewhere. Which piece of the scenery it was is not worth a story of its own."""
    candidate = arrival.candidate
    for origin in arrival.origins:
        if not (balloon := world.balloon(origin.number)):
            is_spent = any(one.was == origin.number for one in world.lying) or not origin.is_likeliest
            yield from () if is_spent else ((world, cues) for _, cues in _slides(origin, candidate, evidence.sight))
            continue
        is_taken = origin.departure and origin.departure.is_taken
        if is_taken and origin.distance > TUMBLE and is_for_the_pile(world, evidence, candidate):
            continue
        paid = difference({}, cues_of_going(world, balloon, origin.departure)) if origin.departure else {}
        for has_flipped, cues in _slides(origin, candidate, evidence.sight):
            moved, changes = balloon.seen_as(candidate.number), world.changes
            if has_flipped and balloon.won_by is None and balloon.color != candidate.color:
                moved = moved._replace(color=candidate.color)
                changes += (((_flip_number(world, evidence), -1, *balloon.throw), candidate.color),)
            yield world.changed(balloon, moved)._replace(changes=changes), {**cues, **paid}


def _flip_number(world: World, evidence: Evidence) -> float:
    """A flip counts before the throw that caused it, if that is still to be read."""
    flight, last = evidence.flight, world.throws[-1].key[0] if world.throws else -1
    is_awaited = flight and last < flight.number and flight.seconds_ago <= LANDED_SECONDS
    return flight.number if flight and is_awaited else evidence.number


def _slides(origin: Origin, candidate: Candidate, sight: Sight) -> Iterator[tuple[bool, Cues]]:
    going, is_handless = origin.departure, sight == Sight.WATCHED and not candidate.by_hand
    cues: Cues = {
        SplashCue.LEFT_UNSEEN: (going is None) * (1 + (origin.distance > TUMBLE)),
        SplashCue.TAKEN_NOT_STRUCK: going is not None and going.by_hand and is_handless,
    }
    if candidate.color == origin.color:
        yield False, {**cues, SplashCue.SLID: _scatter(origin.distance, SLIDE), SplashCue.SAME_COLOR: 1}
    elif going:
        yield True, {**cues, SplashCue.SLID: _scatter(origin.distance, TUMBLE), SplashCue.FLIPPED: 1}
        if candidate.runner_up == origin.color:
            misread: Cues = {SplashCue.OTHER_COLOR: candidate.color_log_odds}
            yield False, {**cues, SplashCue.SLID: _scatter(origin.distance, SLIDE), **misread}


def _put_down(world: World, evidence: Evidence, arrival: Arrival) -> Ways:
    candidate, flight = arrival.candidate, evidence.flight
    is_piled = is_for_the_pile(world, evidence, candidate)
    is_dropped = any(one.candidate.by_hand for one in evidence.came) and arrival.travelled < SHORTEST_CROSSING
    is_alike = is_piled and candidate.color == world.throws[-1].color
    fits_pile = (is_piled and is_dropped) or (is_alike and (world.pile is not None or _rolled(arrival) < 1))
    # One that bounces off the pile makes a flight, which is short, or begins under the hand that has collected.
    is_carried = flight and flight.by_hand and evidence.time < world.collected_at + CARRY_SECONDS
    longest = LONGEST_SPILL if is_carried else SHORTEST_THROW * is_piled
    is_spill = flight and flight.length < longest and not flight.has_ended
    rolling: Cues = {SplashCue.PUT_DOWN_ROLLING: _rolled(arrival) * (not (fits_pile or is_spill))}
    missing = (one for one in world.lying if one.color == candidate.color and one.has_gone)
    if (balloon := next(missing, None)) and not (candidate.is_in_heap or is_piled):
        how = SplashCue.PUT_BACK if candidate.by_hand or evidence.sight == Sight.FOUND else SplashCue.CAME_BACK
        back = world.changed(balloon, balloon.seen_as(candidate.number))
        yield back, {how: 1, SplashCue.CROWDED: _crowded(candidate), **rolling}
    if evidence.sight != Sight.FOUND:
        placed = 1.0 if candidate.by_hand or is_piled or is_spill else _crowded(candidate)
        cues: Cues = {SplashCue.PUT_DOWN: placed, SplashCue.PUT_DOWN_UNSEEN: 1 - placed, **rolling}
        cues = {**cues, SplashCue.PUT_DOWN_FAR: _farness(candidate), SplashCue.PILED: fits_pile}
        yield world, {**cues, SplashCue.SPILLED: _within(arrival.from_flight or 0) if is_spill else 0}


def is_for_the_pile(world: World, evidence: Evidence, candidate: Candidate) -> bool:
    """Whether the latest hit has been picked up, and this may be one of the balloons that it won."""
    last = world.throws[-1] if world.throws else None
    if not (last and last.hit and candidate.gap > NEAR_GAP) or any(one.throw == last.key for one in world.lying):
        return False
    is_soon = evidence.sight == Sight.WATCHED and evidence.time < world.collected_at + CARRY_SECONDS
    by_hand = candidate.by_hand or (evidence.sight == Sight.UNWATCHED and candidate.gap > PLAY_GAP)
    if world.pile is not None:
        return (by_hand or is_soon) and abs(complex(*candidate.place) - world.pile) < PILE_REACH
    return by_hand + is_soon + (last.color == candidate.color) >= 2


def _crowded(candidate: Candidate) -> float:
    """A catapult stands far out, and is loaded there or passes for a balloon. Piles lie there too."""
    return _ramp(candidate.crowding, CROWDED / 2, CROWDED) * _farness(candidate)


def _rolled(arrival: Arrival) -> float:
    """What was seen to travel to a place that something large covers, or has covered, was mostly that thing."""
    by_itself = 0.0 if arrival.candidate.by_hand else 1 - _crowded(arrival.candidate)
    return max(min(1.0, arrival.travelled / LONG_ROLL) * by_itself, min(1.0, arrival.rocked / LONG_ROCKING))


def _within(distance: float) -> float:
    """From 1 to 0, whether a flight that was last seen this far from a place ended there."""
    return math.exp(-((distance / FOLLOWED_TO) ** 2))


def _farness(candidate: Candidate) -> float:
    return _ramp(candidate.gap, NEAR_GAP, FAR_GAP)


def _ramp(value: float, start: float, end: float) -> float:
    return min(1.0, max(0.0, (value - start) / (end - start)))


def _scatter(distance: float, usual: float) -> float:
    """The log odds of going this far, by Cauchy's distribution in the plane, against those of landing anywhere."""
    return math.log(SPREAD**2 * usual / (math.tau * (distance**2 + usual**2) ** 1.5))
