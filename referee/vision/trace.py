"""Why each call was or was not made: what a watcher thought of one frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from referee.imaging.arrays import Mask, Points


@dataclass(frozen=True, eq=False)
class Note:
    stage: str
    """`registration`, `core`, `detection`, `tracking` or `decision`."""
    finding: str
    facts: Mapping[str, object] = field(default_factory=dict)
    """Scores and names, as JSON can hold them."""
    outline: Points | None = None
    """In the frame's pixels."""
    is_rejected: bool = False


@dataclass(eq=False)
class Trace:
    notes: list[Note] = field(default_factory=list)
    layers: dict[str, Mask] = field(default_factory=dict)
    """`motion`, `unread` and `covered`, as small masks of the whole frame."""
    evidence: list[object] = field(default_factory=list)
    """What the tracker was given, which is all that it takes to run it again."""
