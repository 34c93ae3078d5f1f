"""What a round needs a clock for: telling when it is over, and how long a question stays on the screen."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from referee.match import Update
from referee.rules.log import Answer, Doubt, Finished
from referee.rules.ruling import Ruling
from referee.settings import PlaySettings
from referee.vision.watcher import View

# The last piece may yet knock a leaning one flat.
SETTLE_SECONDS = 1.5
# Time for a small child to hear the warning out, finish aiming and launch.
WARNING_SECONDS = 20


Due: TypeAlias = Finished | Literal["quiet", "still_playing"]
"""The end, or the phrase to say: a warning, or a question if too many pieces are left to count the points."""


class RoundTimer:
    def __init__(self, settings: PlaySettings, now: float) -> None:
        self.settings = settings
        self._active = now
        self._asked: dict[int, float] = {}
        self._reopened = False
        self.closes: float | None = None
        """When the points will be counted, once the warning has been given."""
        self.prompted = self.paused = False

    def note(self, update: Update, now: float) -> None:
        """Any call or correction cancels the warning. A result that the players undid is not simply called again."""
        by_players = update.entries[0].by == "players"
        if by_players or not all(isinstance(entry.what, Answer | Doubt) for entry in update.entries):
            self._stir(now)
        self._asked = {asked.id: self._asked.get(asked.id, now) for asked in update.after.doubts}
        if by_players and update.before.outcome and not update.after.outcome:
            self._reopened = True
        elif update.new_events:
            self._reopened = False

    def recall(self, updates: Iterable[Update]) -> None:
        """What happened before a restart."""
        for update in updates:
            self.note(update, self._active)

    def question(self, ruling: Ruling, now: float) -> int | None:
        """The doubt to put on the screen: one on which the winner hangs, or else a new one while play goes on."""
        if ruling.state.has_ended:
            return ruling.deciding[0].id if ruling.deciding else None
        return next((id for id, since in self._asked.items() if now - since < self.settings.doubt_seconds), None)

    def hold(self, now: float) -> None:
        """Every wait starts again from now."""
        self._asked = dict.fromkeys(self._asked, now)
        self._stir(now)

    def due(self, ruling: Ruling, view: View | None, now: float) -> Due | None:
        """`view` is None while there are no pictures. Only a table that is seen to be quiet counts as quiet."""
        if self.paused:
            self.hold(now)
            return None
        if ruling.outcome or not ruling.state.has_begun or view is None or view.status != "watching":
            self._stir(now)
            return None
        quiet = now - self._active
        if ruling.state.all_launched and not self._reopened and quiet >= SETTLE_SECONDS and not view.moving:
            return Finished("launched")
        if self.closes is not None:
            return Finished("quiet", provisional=True) if now >= self.closes else None
        if self.prompted or quiet < self.settings.quiet_seconds:
            return None
        if ruling.state.is_far_from_over:
            self.prompted = True
            return "still_playing"
        self.closes = now + WARNING_SECONDS
        return "quiet"

    def _stir(self, now: float) -> None:
        self._active, self.closes, self.prompted = now, None, False
