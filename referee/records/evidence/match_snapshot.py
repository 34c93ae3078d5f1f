"""A frame or a correction as the match had it then, safe to hand to another thread."""

from dataclasses import dataclass
from typing import Self

from referee.match import Match, Update
from referee.sources.frame import Frame
from referee.vision.watcher import View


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
