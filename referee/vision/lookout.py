"""The part of a watcher that every frame passes through. It searches for the game, watches it, loses it and resumes.

Nothing that a close reading finds comes back here, so it can run ahead of the readings.
"""

from collections.abc import Hashable, Mapping, Set
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, TypeVar

from referee.imaging.arrays import Mask
from referee.rules.reasons import Reason
from referee.sources.frame import Frame
from referee.vision.glance.bands import Bands
from referee.vision.search import SearchTimer
from referee.vision.watcher import Region

CloseUp = TypeVar("CloseUp", covariant=True)


@dataclass(frozen=True, eq=False)
class Look(Generic[CloseUp]):
    """What a glance at one frame says of each part of the table, such as a crate. It holds no whole frame."""

    area: Region
    parts: Set[Hashable]
    moving: Set[Hashable] = frozenset()
    stirred: Set[Hashable] = frozenset()
    """They have moved or changed, and so are unread from now on."""
    unchanged: Set[Hashable] = frozenset()
    """They have come to rest as they were, and need no reading."""
    covered: Set[Hashable] = frozenset()
    """By an arm."""
    is_parked: bool = False
    """The arm has kept so still that it may be a thing."""
    lapse: tuple[Reason, float] | None = None
    """It has only now turned out that nothing was seen, for this reason and since this time."""
    lost_seconds: float = 0.0
    """Something was moving, and frames were dropped for so long that its flight cannot be followed."""
    close_up: CloseUp | None = None
    """What has come to rest, to be read."""
    layers: Mapping[str, Mask] = field(default_factory=dict)
    """For the trace."""


class Blind(NamedTuple):
    """A frame that cannot be read."""

    why: Reason
    is_taken_away: bool = False
    """The game has gone from a table that is otherwise in view as it was."""


class Lookout(Protocol[CloseUp]):
    """A game's own way to find its landmarks, and to cut out what has come to rest."""

    def new_round(self) -> None: ...

    def find(self, frame: Frame) -> Reason | None:
        """Searches the whole picture: at a round's start, after the game was lost, and in every photo."""
        ...

    def watch(self, frame: Frame) -> Look[CloseUp] | Reason | None:
        """For the frame in which it was found, and those after it. None passes a frame over."""
        ...

    def is_taken_away(self, frame: Frame) -> bool:
        """For a frame in which it is lost."""
        ...


class Glancer(Generic[CloseUp]):
    def __init__(self, lookout: Lookout[CloseUp]) -> None:
        self._lookout, self._bands = lookout, Bands()
        self.new_round()

    def new_round(self) -> None:
        self._lookout.new_round()
        self._search = SearchTimer()
        self._missing: Reason | None = Reason.LOST
        """Why the game is not in view, if it is not."""

    def see(self, frame: Frame) -> Look[CloseUp] | Blind | None:
        frame = self._bands.removed_from(frame)
        why = self._look_for_it(frame) if self._missing or frame.still else None
        seen = why or self._lookout.watch(frame)
        if not isinstance(seen, Reason):
            return seen
        if seen == Reason.LOST:
            self._missing = seen
        return Blind(seen, seen == Reason.LOST and not frame.still and self._lookout.is_taken_away(frame))

    def _look_for_it(self, frame: Frame) -> Reason | None:
        """A hand's going is awaited frame by frame, since play may begin at once."""
        if self._missing != Reason.HAND and not self._search.is_due(frame):
            return self._missing if self._missing and self._search.trouble == Reason.LOST else self._search.trouble
        self._missing = self._lookout.find(frame)
        if self._missing == Reason.WRONG_BOX:
            self._search.repeat()  # The owner may yet say that it is the right one.
        elif self._missing != Reason.LOST:
            self._search = SearchTimer()
        return self._missing
