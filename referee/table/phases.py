"""The phases of the table, and what leads from each to the next."""

from typing import Literal, TypeAlias

Phase: TypeAlias = Literal["waiting", "clearing", "countdown", "playing", "over"]
Trigger: TypeAlias = Literal["signal", "clutter", "start", "result", "play_on", "free"]

TRANSITIONS: dict[Phase, dict[Trigger, Phase]] = {
    # No round is on the table. One starts with its first launch, on request, or when the last one is taken up again.
    "waiting": {"start": "playing", "signal": "countdown", "clutter": "clearing", "free": "waiting"},
    # A round was asked for, and the table is not bare.
    "clearing": {"start": "playing", "signal": "countdown", "free": "waiting"},
    "countdown": {"start": "playing", "free": "waiting"},
    "playing": {"result": "over", "free": "waiting"},
    # There is a result, and the round's pieces are still on the table.
    "over": {"play_on": "playing", "free": "waiting"},
}
