"""What a live table tells its listeners, and a copy of it that is safe to hand to another thread."""

from dataclasses import dataclass
from typing import Self

from referee.match import Match, Update
from referee.sources.frame import Frame
from referee.vision.watcher import View


@dataclass(frozen=True)
class Moment:
    """A frame that the round's match saw, or a change to its log, or both. With neither, the round has just begun.

    The log is already on the disk.
    """

    game_id: int
    match: Match
    frame: Frame | None
    update: Update | None


@dataclass(frozen=True, eq=False)
class MatchSnapshot:
    number: int
    time: float
    """The frame and time that the log would give it."""
    view: View
    frame: Frame | None
    update: Update | None
    over: bool

    @classmethod
    def of(cls, match: Match, frame: Frame | None, update: Update | None) -> Self:
        return cls(match.frame, match.time, match.watcher.view, frame, update, match.ruling.outcome is not None)

    @property
    def essential(self) -> bool:
        return self.update is not None or (self.frame is not None and self.frame.still)
