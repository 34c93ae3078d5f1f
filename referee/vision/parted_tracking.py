"""A tracker for a table whose parts have little to do with one another, such as the crates of a box.

Each part keeps its own rival stories. In one list, doubts about a few parts would multiply and crowd out all others.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Protocol

from referee.vision.odds import Odds
from referee.vision.tracking import Beam, Evidence, Model, Seen, Story, Tracker, World, chances_of, continued, pruned

# For each part, between two pictures. More stories cost time and get no more calls right.
KEPT = Beam(width=8, margin=7.0)
# For the parts that one picture concerns, while it is explained.
EXPLORED = Beam(width=16, margin=10.0)
# So many rivals of the likeliest story are put together.
MOST_RIVALS = 24


class PartedModel(Model[World, Seen], Protocol):
    def concerns(self, world: World, evidence: Seen) -> bool: ...

    def joined(self, worlds: Sequence[World], aside: Sequence[World] = ()) -> World:
        """One world of several parts. Those `aside` are left out of it, but count against any supply of pieces."""
        ...

    def parts(self, chances: Sequence[tuple[float, World]]) -> Iterable[Sequence[World]]:
        """For each part, what each of these stories says of it."""
        ...


class PartedTracker(Tracker[World, Evidence]):
    model: PartedModel[World, Evidence]

    def __init__(self, model: PartedModel[World, Evidence], odds: Odds) -> None:
        super().__init__(model, odds)
        self._parts: list[list[Story[World]]] = []

    def update(self, evidence: Evidence) -> None:
        model, concerned, others = self.model, list[list[Story[World]]](), list[list[Story[World]]]()
        for part in self._parts:
            (concerned if any(model.concerns(story.world, evidence) for story in part) else others).append(part)
        stories = [Story(model.joined([], aside=[part[0].world for part in others]))]
        for part in concerned:
            both = (
                Story(model.joined([one.world, other.world]), one.log_odds + other.log_odds)
                for one in stories
                for other in part
            )
            stories = pruned(both, EXPLORED)
        chances = chances_of(continued(stories, model.stages(evidence), self._odds, EXPLORED))
        self._parts = others + [_summed(chances, worlds) for worlds in model.parts(chances)]
        self.stories = [Story(self._with({}))]

    def chances(self) -> list[tuple[float, World]]:
        """A rival differs in one part or two. Its chance is that those are as it has them, whatever the others are."""
        changes = [(chance, at, world) for at, part in enumerate(self._parts) for chance, world in chances_of(part)[1:]]
        changes = sorted(changes, key=lambda change: -change[0])[:MOST_RIVALS]
        rivals = [(chance, {at: world}) for chance, at, world in changes]
        rivals += [(p * q, {a: one, b: other}) for (p, a, one), (q, b, other) in combinations(changes, 2) if a != b]
        rivals = sorted(rivals, key=lambda rival: -rival[0])[:MOST_RIVALS]
        best = math.prod(chances_of(part)[0][0] for part in self._parts)
        return [(best, self.world), *((chance, self._with(changed)) for chance, changed in rivals)]

    def _all_stories(self) -> list[tuple[float, World]]:
        return [story for part in self._parts for story in chances_of(part)]

    def _with(self, changed: dict[int, World]) -> World:
        return self.model.joined([changed.get(at, part[0].world) for at, part in enumerate(self._parts)])


def _summed(chances: Sequence[tuple[float, World]], worlds: Sequence[World]) -> list[Story[World]]:
    totals: dict[World, float] = defaultdict(float)
    for (chance, _), world in zip(chances, worlds, strict=True):
        totals[world] += chance
    return pruned((Story(world, math.log(total)) for world, total in totals.items()), KEPT)
