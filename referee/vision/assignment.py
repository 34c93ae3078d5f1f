"""Weighs whole explanations of which piece became which, and says how sure each part of the best one is."""

from collections.abc import Hashable
from functools import cached_property
from typing import Generic, TypeVar

from scipy.optimize import linear_sum_assignment

from referee.vision.odds import chance

Old = TypeVar("Old", bound=Hashable)
New = TypeVar("New", bound=Hashable)
Pairs = dict[tuple[Old, New], float]


class Assignment(Generic[Old, New]):
    """Each old piece has at most one partner, and each partner one owner."""

    def __init__(self) -> None:
        self._odds: Pairs[Old, New] = {}

    def allow(self, old: Old, new: New, log_odds: float) -> None:
        """The odds are against leaving both alone."""
        self._odds[old, new] = max(log_odds, -50)

    def partner_of(self, old: Old) -> New | None:
        return next((new for owner, new in self._best if owner == old), None)

    def owner_of(self, new: New) -> Old | None:
        return next((old for old, partner in self._best if partner == new), None)

    def chance(self, old: Old, new: New) -> float:
        """From the best explanation that has this pair, and the best that has not."""
        if (old, new) not in self._odds:
            return 0.0
        others = {pair: odds for pair, odds in self._odds.items() if pair != (old, new)}
        beside = {pair: odds for pair, odds in others.items() if pair[0] != old and pair[1] != new}
        return chance(self._odds[old, new] + sum(_solved(beside).values()) - sum(_solved(others).values()))

    @cached_property
    def _best(self) -> Pairs[Old, New]:
        return _solved(self._odds)


def _solved(odds: Pairs[Old, New]) -> Pairs[Old, New]:
    if not (gains := {pair: gain for pair, gain in odds.items() if gain > 0}):
        return {}
    olds, news = list(dict.fromkeys(old for old, _ in gains)), list(dict.fromkeys(new for _, new in gains))
    rows, columns = linear_sum_assignment([[gains.get((old, new), 0) for new in news] for old in olds], maximize=True)
    pairs = ((olds[row], news[column]) for row, column in zip(rows, columns, strict=True))
    return {pair: gains[pair] for pair in pairs if pair in gains}
