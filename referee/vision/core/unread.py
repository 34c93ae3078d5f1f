"""Which parts of the table have gone unread and since when, and when that becomes a doubt."""

from collections.abc import Collection, Hashable, Iterable
from typing import Generic, TypeVar

from referee.rules.log import Doubt
from referee.rules.reasons import Reason

Part = TypeVar("Part", bound=Hashable)

# A piece can land and be covered in about this long.
HIDING_SECONDS = 0.5
# The players are told of a part that has been hidden for the first time. Any part unread for the second is a doubt,
# and so is one under a moving hand for the third: collecting and pointing take a while.
TROUBLE_SECONDS, OVERDUE_SECONDS, HAND_SECONDS = 1.0, 3.0, 8.0


class Unread(Generic[Part]):
    """A part that looks as it did before a short blind spell has hidden nothing, so only news from it is a doubt."""

    def __init__(self) -> None:
        self.since: dict[Part, float] = {}
        self._hidden: dict[Part, tuple[Reason, float, float]] = {}
        """Why each part was hidden, from when, and until when."""
        self._is_asked = False

    def stir(self, parts: Iterable[Part], time: float) -> None:
        for part in parts:
            self.since.setdefault(part, time)

    def hide(self, parts: Iterable[Part], reason: Reason, time: float, since: float | None = None) -> None:
        for part in parts:
            began = min(time if since is None else since, self._hidden[part][1] if part in self._hidden else time)
            self._hidden[part] = reason, began, time
            self.since[part] = min(began, self.since.get(part, began))

    def hidden_by(self, part: Part) -> Reason | None:
        return self._hidden[part][0] if part in self._hidden else None

    def read(self, parts: Iterable[Part], news: Collection[Part] = ()) -> Doubt | None:
        """These parts are up to date, and in those with `news` something came or went.

        What appears from under a hand is the game's to ask about.
        """
        spells = [self._hidden[part] for part in news if part in self._hidden]
        spells = [spell for spell in spells if spell[0] != Reason.HAND and spell[2] - spell[1] > HIDING_SECONDS]
        doubt = self._ask(*spells[0]) if spells else None
        for part in parts:
            self.since.pop(part, None)
            self._hidden.pop(part, None)
        self._is_asked &= bool(self._hidden) or bool(self.since)
        return doubt

    def trouble(self, time: float, patience: float = TROUBLE_SECONDS) -> Reason | None:
        """Why a part has been unread for so long that the players should know."""
        for reason, began, _ in self._hidden.values():
            if time - began > (HAND_SECONDS if reason == Reason.HAND else patience):
                return reason
        stirred = (since for part, since in self.since.items() if part not in self._hidden)
        return Reason.RESTLESS if time - min(stirred, default=time) > OVERDUE_SECONDS else None

    def overdue(self, time: float) -> Doubt | None:
        """Once for each spell."""
        reason = self.trouble(time, OVERDUE_SECONDS)
        return self._ask(reason, min(self.since.values()), time) if reason else None

    def _ask(self, reason: Reason, began: float, ended: float) -> Doubt | None:
        was_asked, self._is_asked = self._is_asked, True
        return None if was_asked else Doubt(reason, values={"seconds": round(ended - began, 1)})
