"""Tells when the box is being cleared, and since when."""

from collections.abc import Sequence, Set
from math import inf

from referee.rules.words import Cell

# A kiwi that leaves within this many seconds of a landing, with no hand seen, was knocked out by it.
KNOCK_SECONDS = 1.0
# One kiwi can be taken out by mistake. With this many gone, somebody is tidying up.
HANDFUL = 2
# A box counts as cleared with this many kiwis forgotten in it, once the next game has begun.
FORGOTTEN = 2


class Clearing:
    """A clearing lasts from the first kiwi that is taken out after the last launch, however long its pauses are."""

    def __init__(self) -> None:
        self.began: float | None = None
        self.is_overtaken = False
        """The next game's first kiwi has landed before the box was seen empty with no hand over it."""
        self._taken = 0
        self._launched = -inf
        self._is_nearly_empty = False

    @property
    def is_under_way(self) -> bool:
        return self._taken >= HANDFUL

    def see(self, time: float, came: Sequence[Cell], left: Set[Cell], handled: Set[Cell], in_sight: int) -> None:
        """Kiwis `came` to some crates and `left` others, which leaves so many `in_sight`."""
        has_launch = not handled >= set(came)
        may_be_knocked = has_launch or time - self._launched < KNOCK_SECONDS
        if taken := left & handled if may_be_knocked else left:
            self.began = time if self.began is None else self.began
            self._taken += len(taken)
        self._is_nearly_empty |= self.is_under_way and in_sight - len(came) <= min(FORGOTTEN, self._taken // 2)
        if has_launch and self._is_nearly_empty:
            self.is_overtaken = True
        elif has_launch and not taken:
            self.began, self._taken, self._launched = None, 0, time
