"""What it says of a story that balloons go, or stay. The players look closer than the camera, and mostly play fair."""

from collections.abc import Iterator

from referee.games.splash.comparison.evidence import Departure, Evidence, Sight
from referee.games.splash.tracking.cues import SplashCue
from referee.games.splash.tracking.seats import HAND, with_side
from referee.games.splash.tracking.world import Lying, World
from referee.vision.odds import Cues


def explanations(world: World, evidence: Evidence, departure: Departure) -> Iterator[tuple[World, Cues]]:
    last = world.throws[-1] if world.throws else None
    if not (balloon := world.balloon(departure.number)):
        yield world, {}
        return
    if last and last.number == departure.number and departure.had_paused and departure.bare and not departure.by_hand:
        yield world.without_last_throw(), {SplashCue.PAUSED: 1}
    if last and last.number is None and not last.hit and departure.is_taken and not balloon.won_by:
        # The hit itself is nowhere to be seen, and so is not expected to go.
        won = world.without_last_throw().thrown(last._replace(color=balloon.color, hit=True))
        lying = tuple(one for one in won.lying if one.throw != last.key and one.number != departure.number)
        yield won._replace(lying=lying), {SplashCue.UNSEEN_HIT: 1}
    cues = {} if evidence.sight == Sight.FOUND else cues_of_going(world, balloon, departure)
    if not (balloon.won_by and departure.is_taken):
        taken_at = evidence.number if departure.is_taken else None
        yield world.changed(balloon, balloon._replace(bare=departure.bare, taken_at=taken_at)), cues
        return
    after = world.changed(balloon, None)._replace(collected_at=evidence.time)
    if last and last.sides[HAND] is None and evidence.hand is not None:
        yield from ((seated, {**cues, **side}) for seated, side in with_side(after, HAND, evidence.hand))
    else:
        yield after, cues


def cues_of_going(world: World, balloon: Lying, departure: Departure) -> Cues:
    if not departure.by_hand:
        return {SplashCue.VANISHED: departure.bare * (balloon.won_by is None or departure.had_paused)}
    if balloon.won_by:
        return {SplashCue.HIT_TAKEN: departure.bare * (balloon.throw == balloon.won_by)}
    has_just_missed = bool(world.throws) and balloon.throw == world.throws[-1].key
    return {SplashCue.MISS_TAKEN if has_just_missed else SplashCue.WRONGLY_TAKEN: departure.bare}


def left_lying(world: World, evidence: Evidence) -> list[Lying]:
    """The balloons that were won, and are plainly still there."""
    won = (one for one in world.lying if one.won_by and not one.is_at_rim)
    return [one for one in won if one.bare is None and one.number not in evidence.unread]


def cues_of_throwing(world: World, evidence: Evidence) -> Cues:
    """Of another throw, with the table as it is."""
    left = left_lying(world, evidence)
    hits = sum(one.throw == one.won_by for one in left)
    return {
        SplashCue.HIT_LEFT_LYING: hits,
        SplashCue.LEFT_LYING: len(left) > hits,
        SplashCue.ONE_TOO_MANY: len(world.throws) >= world.balloons,
    }
