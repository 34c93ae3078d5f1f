"""Keeps the rival explanations of a round alive, with their probabilities, until later evidence chooses among them.

It knows no game and sees no pixels. A game's `Model` says what can have happened, and by which cues to weigh that.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeAlias, TypeVar

from referee.rules.log import Doubt, Observation
from referee.rules.setup import Setup
from referee.vision.odds import Cue, Cues, Odds

World = TypeVar("World", bound=Hashable)
Evidence = TypeVar("Evidence")
Seen = TypeVar("Seen", contravariant=True)

Key: TypeAlias = tuple[float, ...]
"""Names one thing that may be called, alike in every story. Keys sort in the order of play."""
Stage: TypeAlias = Callable[[World], Iterable[tuple[World, Cues]]]
"""Gives every way in which one part of some evidence can have come about."""


class Model(Protocol[World, Seen]):
    """A world is an immutable value: all that one story says of the table, and the calls that follow from it."""

    @property
    def start(self) -> World: ...

    def stages(self, evidence: Seen) -> Iterable[Stage[World]]:
        """Each stage must leave every world at least one way on."""
        ...

    def calls(self, world: World) -> Mapping[Key, Observation]: ...

    def gist(self, call: Observation) -> Hashable:
        """What the players care about in a call. Stories that agree on it are no rivals."""
        ...

    def question(self, key: Key, call: Observation | None, rival: Observation | None) -> Doubt | None:
        """What to ask when either may be right, unless it is not worth asking. The ledger fills in the answers."""
        ...


@dataclass(frozen=True)
class Tracking(Generic[World, Evidence]):
    """What a game's `tracking` module offers as `TRACKING`, so that its odds can be fitted."""

    model: Callable[[Setup], Model[World, Evidence]]
    evidence: type[Evidence]
    """A dataclass of plain values, which JSON can hold."""
    cues: type[Cue]
    odds_file: Path

    @cached_property
    def odds(self) -> Odds:
        return Odds.load(self.cues, self.odds_file)


class Beam(NamedTuple):
    """How many stories are kept, and how far behind the best one they may be, in log odds."""

    width: int
    margin: float


# Between two pictures. A story that is a thousand times less likely than the best seldom catches up.
KEPT = Beam(width=12, margin=7.0)
# Part-way through a picture, where a story can be behind only for having paid early.
EXPLORED = Beam(width=30, margin=12.0)


@dataclass(frozen=True, eq=False)
class Story(Generic[World]):
    world: World
    log_odds: float = 0.0
    cues: tuple[Cues, ...] = ()
    """Those that it has gathered since `cues` was last emptied, for fitting."""


class Belief(NamedTuple):
    key: Key
    call: Observation | None
    """What the likeliest story says. None if it says that nothing of the kind happened."""
    chance: float
    rival: Observation | None


class Tracker(Generic[World, Evidence]):
    def __init__(self, model: Model[World, Evidence], odds: Odds) -> None:
        self.model, self._odds = model, odds
        self.stories = [Story(model.start)]
        """Likeliest first."""

    def update(self, evidence: Evidence) -> None:
        stories = continued(self.stories, self.model.stages(evidence), self._odds, EXPLORED)
        self.stories = [Story(story.world, story.log_odds) for story in pruned(stories, KEPT)]

    @property
    def world(self) -> World:
        return self.stories[0].world

    def chances(self) -> list[tuple[float, World]]:
        weights = [math.exp(story.log_odds - self.stories[0].log_odds) for story in self.stories]
        total = sum(weights)
        return [(weight / total, story.world) for weight, story in zip(weights, self.stories, strict=True)]

    def beliefs(self) -> list[Belief]:
        """For everything that any story calls, in the order of play."""
        told = [(chance, self.model.calls(world)) for chance, world in self.chances()]
        return [self._belief(key, told) for key in sorted({key for _, calls in told for key in calls})]

    def _belief(self, key: Key, told: Sequence[tuple[float, Mapping[Key, Observation]]]) -> Belief:
        best, gist = told[0][1].get(key), self.model.gist
        chances: dict[Hashable, float] = defaultdict(float)
        examples: dict[Hashable, Observation | None] = {}
        for chance, calls in told:
            if (call := calls.get(key)) is not best and (meaning := call and gist(call)) != (best and gist(best)):
                chances[meaning] += chance
                examples.setdefault(meaning, call)
        rival = examples[max(chances, key=chances.__getitem__)] if chances else best
        return Belief(key, best, 1 - sum(chances.values()), rival)


def continued(
    stories: Sequence[Story[World]], stages: Iterable[Stage[World]], odds: Odds, beam: Beam
) -> list[Story[World]]:
    """Stories that arrive at the same world become one, with the sum of their probabilities."""
    for stage in stages:
        merged: dict[World, Story[World]] = {}
        ways = [
            (story.log_odds + odds.of(cues), world, story, cues)
            for story in stories
            for world, cues in stage(story.world)
        ]
        ways.sort(key=lambda way: -way[0])
        for log_odds, world, story, cues in ways:
            if log_odds < ways[0][0] - beam.margin:
                break
            if likelier := merged.get(world):
                total = likelier.log_odds + math.log1p(math.exp(log_odds - likelier.log_odds))
                merged[world] = Story(likelier.world, total, likelier.cues)
            else:
                merged[world] = Story(world, log_odds, (*story.cues, cues))
        stories = pruned(merged.values(), beam)
    return list(stories)


def pruned(stories: Iterable[Story[World]], beam: Beam) -> list[Story[World]]:
    ranked = sorted(stories, key=lambda story: -story.log_odds)[: beam.width]
    return [story for story in ranked if story.log_odds >= ranked[0].log_odds - beam.margin]
