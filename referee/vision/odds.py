"""How much each cue counts for or against an explanation. The weights are fitted, and kept in a file."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Self, TypeAlias

VERSION = 1
# In log odds: no single measurement counts for more than this, since real pictures have outliers that renders lack.
STRONGEST = 8.0


class Cue(Enum):
    """A game's cues. Each member's value is the weight that a fit starts from, and stays near for want of evidence.

    A cue is either a thing that happened, whose weight is its log odds, or a measurement in log odds, whose weight
    is about 1.
    """

    usual: float

    def __new__(cls, usual: float) -> Self:
        cue = object.__new__(cls)
        cue._value_, cue.usual = len(cls.__members__), usual
        return cue

    __hash__ = object.__hash__

    @property
    def is_fitted(self) -> bool:
        """A game can hold a weight at its usual value, if rendered games would teach it wrongly."""
        return True


Cues: TypeAlias = Mapping[Cue, float]
"""How much of each cue an explanation has."""


@dataclass(frozen=True)
class Odds:
    weights: Cues

    @classmethod
    def load(cls, cues: type[Cue], path: Path) -> Self:
        """A cue that is not in the file has yet to be fitted."""
        fitted = json.loads(path.read_bytes())["weights"]
        return cls({cue: fitted.get(cue.name.lower(), cue.usual) for cue in cues})

    def save(self, path: Path, fitted_to: str) -> None:
        weights = {cue.name.lower(): round(weight, 2) for cue, weight in self.weights.items()}
        path.write_text(json.dumps({"version": VERSION, "fitted_to": fitted_to, "weights": weights}, indent=2) + "\n")

    def of(self, cues: Cues) -> float:
        """The natural logarithm of the odds."""
        return sum(self.weights[cue] * amount for cue, amount in cues.items())


def capped(log_odds: float) -> float:
    """Gives a measurement a heavy tail, so that it cannot overrule all the others."""
    return STRONGEST * math.tanh(log_odds / STRONGEST)


def chance(log_odds: float) -> float:
    return 0.5 + math.tanh(log_odds / 2) / 2
