"""Keeps what hands do to the table after play from counting as part of the game."""

from dataclasses import dataclass, replace

from referee.match.unseen import reason_of
from referee.rules.log import Answer, Correction, Finished, Landed, Launch, Remark
from referee.rules.reasons import Reason
from referee.rules.ruling import Ruling
from referee.vision.watcher import Sighting, View

# With no launch for this long after a result, whatever was in the air has landed and been read, and play has stopped.
STOPPED_SECONDS = 3.0
# Hands that clear a table hide it in these ways.
HIDDEN_BY_HANDS = (Reason.HAND, Reason.COVERED, Reason.RESTLESS, Reason.UNEXPLAINED, Reason.LOST)


@dataclass
class Tidying:
    has_stopped: bool
    """There is a result, and play has stopped."""
    last_launch: float
    hands_came: float | None = None
    """When a hand was first seen since the last launch."""

    def sift(self, sightings: list[Sighting], ruling: Ruling, view: View, time: float) -> list[Sighting]:
        state, launches = ruling.state, [one for one in sightings if isinstance(one.what, Launch)]
        is_idle = view.status != "watching" or time - self.last_launch > STOPPED_SECONDS
        self.has_stopped = state.outcome is not None and (self.has_stopped or is_idle)
        if any(not (isinstance(one.what, Landed) and one.what.under_hand) for one in launches):
            self.last_launch, self.hands_came = time, None
        if view.status == "hand" and self.hands_came is None:
            self.hands_came = time
        if any(isinstance(one.what, Remark) and state.is_cleared_by(one.what) for one in sightings):
            return [Sighting(Finished("cleared"))]
        if state.has_ended:
            sightings = [_after_the_result(one, ruling) for one in sightings if reason_of(one) != Reason.TAKEN_OUT]
        # A piece that is plainly launched after what seemed the last shows that play has not stopped after all.
        is_one_too_many = Reason.ONE_TOO_MANY in map(reason_of, sightings) and not any(one.doubt for one in launches)
        if self.has_stopped and not (launches and (is_one_too_many or not state.has_ended)):
            sightings = [one for one in sightings if not isinstance(one.what, Correction)]
        return sightings

    def explained(self, ruling: Ruling) -> list[Answer]:
        """For a table that has been cleared: the hands that hid it since the last launch were doing that."""
        if self.hands_came is None or ruling.state.has_ended:
            return []
        hidden = (asked for asked in ruling.doubts if asked.doubt.reason in HIDDEN_BY_HANDS)
        return [Answer(asked.id, yes=True) for asked in hidden if asked.time >= self.hands_came]


def _after_the_result(sighting: Sighting, ruling: Ruling) -> Sighting:
    """However early the clearing seemed to begin, it takes nothing from a result that was announced outright."""
    if isinstance(sighting.what, Finished) and not ruling.provisional:
        return replace(sighting, what=replace(sighting.what, unsettled=None))
    return sighting
