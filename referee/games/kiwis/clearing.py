"""Tells when the box is being cleared, and since when."""

from collections.abc import Sequence
from math import inf

from referee.games.kiwis.box_reader import Findings
from referee.games.kiwis.scene import BoxScene
from referee.games.kiwis.tracking import Change

# A kiwi that leaves within this many seconds of a landing, with no hand seen, was knocked out by it.
KNOCK_SECONDS = 1.0
# One kiwi can be taken out by mistake. With this many gone, somebody is tidying up.
HANDFUL = 2
# A box counts as cleared with this many kiwis forgotten in it, once the next game has begun.
FORGOTTEN = 2


class Clearing:
    """A clearing lasts from the first kiwi that is taken out after the last launch, however long its pauses are."""

    def __init__(self, scene: BoxScene) -> None:
        self._scene = scene
        self.began: float | None = None
        self.is_overtaken = False
        """The next game's first kiwi has landed before the box was seen empty with no hand over it."""
        self._taken = 0
        self._launched = -inf
        self._is_nearly_empty = False

    @property
    def is_under_way(self) -> bool:
        return self._taken >= HANDFUL

    def see(self, findings: Findings, time: float) -> None:
        came = [change for change in findings.changes if change.kind in ("came", "fell")]
        launches = [change for change in came if change.cell not in findings.handled]
        taken = self._taken_out(findings, launches, time)
        if taken:
            self.began = time if self.began is None else self.began
            self._taken += len(taken)
        in_sight = len(self._scene.tops) + len(self._scene.askew) - len(came)
        self._is_nearly_empty |= self.is_under_way and in_sight <= min(FORGOTTEN, self._taken // 2)
        if launches and self._is_nearly_empty:
            self.is_overtaken = True
        elif launches and not taken:
            self.began, self._taken, self._launched = None, 0, time

    def _taken_out(self, findings: Findings, launches: Sequence[Change], time: float) -> list[Change]:
        left = [change for change in findings.changes if change.kind == "left"]
        may_be_knocked = bool(launches) or time - self._launched < KNOCK_SECONDS
        return [change for change in left if change.cell in findings.handled or not may_be_knocked]
