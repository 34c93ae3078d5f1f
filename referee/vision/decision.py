"""When a call is made outright, and when it comes with a question."""

import math
from collections.abc import Sequence

from referee.rules.log import Doubt, Observation, Replace
from referee.rules.ruling import SURE
from referee.vision.watcher import Mark, Region, Sighting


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
