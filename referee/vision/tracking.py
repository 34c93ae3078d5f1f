"""Keeps the rival explanations of a round alive, with their probabilities, until later evidence chooses among them.

It knows no game and sees no pixels. A game's `Model` says what can have happened, and by which cues to weigh that.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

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


class Beam(NamedTuple):
    """How many stories are kept, and how far behind the best one they may be, in log odds."""

    width: int
    margin: float


# Between two pictures. A story that is a thousand times less likely than the best seldom catches up.
KEPT = Beam(width=12, margin=7.0)
# Part-way through a picture, where a story can be behind only for having paid early.
EXPLORED = Beam(width=30, margin=12.0)
# A chance that is no more than a rounding error.
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Story(Generic[World]):
    world: World
    log_odds: float = 0.0
    ways: tuple[tuple["Story[World]", Cues], ...] = ()
    """For fitting: each story that it goes on from, with the cues of that step."""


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
        self.stories = [Story(story.world, story.log_odds) for story in self._kept(stories)]

    def _kept(self, stories: Sequence[Story[World]]) -> list[Story[World]]:
        """Those that go on to the next picture. Both lists have the likeliest first."""
        return pruned(stories, KEPT)

    @property
    def world(self) -> World:
        return self.stories[0].world

    def chances(self) -> list[tuple[float, World]]:
        """The likeliest story, and its rivals."""
        return chances_of(self.stories)

    def beliefs(self) -> list[Belief]:
        """For everything that any story calls, in the order of play."""
        told: dict[Key, list[tuple[float, Observation | None]]] = defaultdict(list)
        for chance, world in self._all_stories():
            for key, call in self.model.calls(world).items():
                told[key].append((chance, call))
        best = self.model.calls(self.world)
        return [self._belief(key, best.get(key), told[key]) for key in sorted(told)]

    def _all_stories(self) -> list[tuple[float, World]]:
        return self.chances()

    def _belief(self, key: Key, best: Observation | None, told: list[tuple[float, Observation | None]]) -> Belief:
        gist, untold = self.model.gist, 1 - sum(chance for chance, _ in told)
        chances: dict[Hashable, float] = defaultdict(float)
        examples: dict[Hashable, Observation | None] = {}
        for chance, call in sorted([*told, (untold, None)], key=lambda each: -each[0]):
            if chance > ROUNDING and (meaning := call and gist(call)) != (best and gist(best)):
                chances[meaning] += chance
                examples.setdefault(meaning, call)
        rival = examples[max(chances, key=chances.__getitem__)] if chances else best
        return Belief(key, best, 1 - sum(chances.values()), rival)


@dataclass(frozen=True)
class Tracking(Generic[World, Evidence]):
    """What a game's `tracking` module offers as `TRACKING`, so that its odds can be fitted."""

    model: Callable[[Setup], Model[World, Evidence]]
    evidence: type[Evidence]
    """A dataclass of plain values, which JSON can hold."""
    cues: type[Cue]
    odds_file: Path
    tracker: Callable[[Any, Odds], Tracker[World, Evidence]] = Tracker
    """Is given the model."""

    @cached_property
    def odds(self) -> Odds:
        return Odds.load(self.cues, self.odds_file)


def chances_of(stories: Sequence[Story[World]]) -> list[tuple[float, World]]:
    weights = [math.exp(story.log_odds - stories[0].log_odds) for story in stories]
    total = sum(weights)
    return [(weight / total, story.world) for weight, story in zip(weights, stories, strict=True)]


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
                merged[world] = Story(likelier.world, total, (*likelier.ways, (story, cues)))
            else:
                merged[world] = Story(world, log_odds, ((story, cues),))
        stories = pruned(merged.values(), beam)
    return list(stories)


def pruned(stories: Iterable[Story[World]], beam: Beam) -> list[Story[World]]:
    ranked = sorted(stories, key=lambda story: -story.log_odds)[: beam.width]
    return [story for story in ranked if story.log_odds >= ranked[0].log_odds - beam.margin]
