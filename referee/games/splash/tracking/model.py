"""Splish Splash Catapult as the tracker sees it."""

import cmath
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from referee.games.splash.comparison.evidence import Evidence
from referee.games.splash.rules import SplashState
from referee.games.splash.tracking import arrivals, departures
from referee.games.splash.tracking.cues import SplashCue
from referee.games.splash.tracking.seats import FLIGHT, PILE, with_side
from referee.games.splash.tracking.world import THROW, Throw, World
from referee.rules.log import Doubt, Flipped, Observation, Thrown, TurnOf
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.vision.tracking import Key, Stage, Story, Tracker


@dataclass(frozen=True)
class SplashModel:
    start: World
    earlier: Mapping[Key, Observation] = field(default_factory=dict)
    """Calls that the log had before the start, which every story shares."""

    @classmethod
    def for_setup(cls, setup: Setup) -> Self:
        state = SplashState(setup)
        return cls(World(state.seats, state.seats.index(state.turn), setup.balloons, bool(setup.players)))

    def stages(self, evidence: Evidence) -> Iterator[Stage[World]]:
        for departure in evidence.left:
            yield partial(departures.explanations, evidence=evidence, departure=departure)
        if any(one.candidate.by_hand for one in evidence.came):
            yield partial(_piled, evidence=evidence)
        for arrival in evidence.came:
            yield partial(arrivals.explanations, evidence=evidence, arrival=arrival)
        if evidence.ends_flight:
            yield partial(_flown_off, evidence=evidence)

    def calls(self, world: World) -> Mapping[Key, Observation]:
        return {**self.earlier, **dict(world.calls())}

    def gist(self, call: Observation) -> Hashable:
        return (call.color, call.hit) if isinstance(call, Thrown) else call

    def question(self, key: Key, call: Observation | None, rival: Observation | None) -> Doubt | None:
        """How many play is announced and not asked, since the players know that the referee cannot always see it."""
        match call, rival:
            case Thrown(str(color), hit), Thrown(str(other)) if color == other:
                return Doubt(Reason.TOUCHING if hit else Reason.CLEAR, values={"color": color})
            case Thrown(str(color)), Thrown(str(other)):
                return Doubt(Reason.BALLOON_COLOR, values={"color": color, "rival": other})
            case (Thrown(str(color)), _) | (None, Thrown(str(color))):
                return Doubt(Reason.THROWN, values={"color": color})
            case (Thrown(), _) | (None, Thrown()):
                return Doubt(Reason.FLEW_OFF)
            case (TurnOf(player), _) | (None, TurnOf(player)):
                return Doubt(Reason.THROWER, values={"player": player})
            case (Flipped(_, color), _) | (None, Flipped(_, color)):
                return Doubt(Reason.FLIPPED, values={"color": color})
        return None


class SplashTracker(Tracker[World, Evidence]):
    def _kept(self, stories: Sequence[Story[World]]) -> list[Story[World]]:
        """The best story for each count of throws is kept too, since a miscount may show only at the last balloon."""
        kept = {*super()._kept(stories), *{len(one.world.throws): one for one in reversed(stories)}.values()}
        return [one for one in stories if one in kept]


def _piled(world: World, evidence: Evidence) -> arrivals.Ways:
    """The pile that grows after a hit is the thrower's."""
    new = (one.candidate for one in evidence.came if all(old.distance > arrivals.SLIDE for old in one.origins))
    placed = (one for one in new if one.by_hand and one.log_odds > 0 and arrivals.is_for_the_pile(world, evidence, one))
    if world.pile is None and (piled := next(placed, None)):
        pile = complex(*piled.place)
        yield from with_side(world._replace(pile=pile), PILE, round(cmath.phase(pile), 3))
    else:
        yield world, {}


def _flown_off(world: World, evidence: Evidence) -> arrivals.Ways:
    if not (flight := evidence.flight) or (world.throws and world.throws[-1].key[0] >= flight.number):
        yield world, {}
        return
    yield world, {SplashCue.FALSE_FLIGHT: 1}
    cues = {**arrivals.flown_off(flight), **departures.cues_of_throwing(world, evidence)}
    after = world.thrown(Throw((flight.number, 0, THROW), None, seat=world.turn))
    yield from ((seated, {**side, **cues}) for seated, side in with_side(after, FLIGHT, flight.bearing))
