"""What a live table tells its listeners."""

from dataclasses import dataclass

from referee.match import Match, Update
from referee.sources.frame import Frame


@dataclass(frozen=True)
class Moment:
    """A frame that the round's match saw, or a change to its log, or both. With neither, the round has just begun.

    The log is already on the disk.
    """

    game_id: int
    match: Match
    frame: Frame | None
    update: Update | None
