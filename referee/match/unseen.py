"""Doubts about what went unseen: which of them repeat an open one, and which a later look can settle."""

from dataclasses import dataclass

from referee.rules.corrections import OpenDoubt
from referee.rules.log import Answer, Doubt, Reached
from referee.rules.reasons import UNSEEN, Reason
from referee.rules.ruling import Ruling
from referee.vision.watcher import Sighting, View

# Doubts that come this close together are about one spell, and are asked as one.
SPELL_SECONDS = 2.0


@dataclass
class UnseenDoubts:
    can_compare: bool = False
    """There is a picture of the table from before a restart."""
    awaiting_sight: frozenset[int] = frozenset()
    """Those about a table that is still unread, and in which nothing has been seen to change so far."""

    def admit(self, doubt: Doubt, id: int, ruling: Ruling, view: View, time: float) -> bool:
        """Whether it is news. One that repeats an open doubt is asked as that, which no look can then settle."""
        if repeated := {asked.id for asked in ruling.doubts if _repeats(doubt, time, asked)}:
            self.awaiting_sight -= repeated
            return False
        is_lasting = doubt.reason == view.trouble and doubt.reason != Reason.GAP
        if ruling.state.pieces_stay and (is_lasting or (doubt.reason == Reason.RESTARTED and self.can_compare)):
            self.awaiting_sight |= {id}
        return True

    def note(self, sighting: Sighting) -> None:
        if reason_of(sighting) not in UNSEEN and not isinstance(sighting.what, Reached):
            self.awaiting_sight = frozenset()

    def settled(self, ruling: Ruling, view: View) -> list[Answer]:
        """A table that is read again, and is just as it was, has hidden nothing.

        Once the points are counted, hands tidy up and changes go unreported, so there is no telling any more.
        """
        if not is_all_read(view) or (ruling.outcome and not ruling.outcome.cells):
            return []
        waited, self.awaiting_sight = self.awaiting_sight, frozenset()
        return [Answer(asked.id, yes=True) for asked in ruling.doubts if asked.id in waited]


def is_all_read(view: View) -> bool:
    return view.status == "watching" and not (view.moving or view.trouble)


def reason_of(sighting: Sighting) -> Reason | None:
    return sighting.what.reason if isinstance(sighting.what, Doubt) else None


def _repeats(doubt: Doubt, time: float, asked: OpenDoubt) -> bool:
    """One about particular crates says less than one about the whole table, so it cannot stand for that."""
    earlier = asked.doubt
    if earlier.reason not in UNSEEN or earlier.values.get("crates") not in (None, doubt.values.get("crates")):
        return False
    is_same_trouble = earlier.reason == doubt.reason and "photo" not in doubt.values
    return is_same_trouble or time - asked.time < SPELL_SECONDS
