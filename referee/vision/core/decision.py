"""When a call is made outright, and when it comes with a question."""

import math
from collections.abc import Sequence

from referee.rules.log import Doubt, Observation, Replace
from referee.vision.watcher import Mark, Region, Sighting

# The one threshold: a call that is less likely than this to be right is put to the players.
SURE = 0.9


def chance(log_odds: float) -> float:
    return 0.5 + math.tanh(log_odds / 2) / 2


def decided(
    call: Observation | Replace,
    checks: Sequence[tuple[float, Doubt]],
    focus: Region | None = None,
    marks: tuple[Mark, ...] = (),
) -> Sighting:
    """`checks` holds the chance that each part of the call is right, and the question to ask about that part."""
    confidence = math.prod(chance for chance, _ in checks)
    doubt = min(checks, key=lambda check: check[0])[1] if confidence < SURE else None
    return Sighting(call, confidence, doubt, focus, marks)
