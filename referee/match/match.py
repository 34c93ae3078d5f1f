"""One round: writes what the watcher sees and what the players correct into its log."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Self

from referee.errors import tr_error
from referee.games import game_named
from referee.imaging.arrays import Image
from referee.match.checks import check
from referee.match.tidying import Tidying
from referee.match.unseen import UnseenDoubts, is_all_read, reason_of
from referee.match.update import Update
from referee.match.winner import questions_on_the_winner
from referee.rules.corrections import corrected
from referee.rules.log import (
    Answer,
    Author,
    Correction,
    Doubt,
    Entry,
    Finished,
    Observation,
    Replace,
    Retract,
    Seated,
    TurnOf,
    Undo,
)
from referee.rules.reasons import UNSEEN, Reason
from referee.rules.ruling import judge
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.watcher import Sighting, Watcher

# How long a restart counts as in the log. A Pi's clock cannot tell how long it really took.
RESTART_SECONDS = 1.0
# Once the players have been asked who won, the camera answers for them only with this confidence.
CERTAIN = 0.995


class Match:
    """One round. Give it the saved `log` to resume."""

    def __init__(
        self, setup: Setup, watcher: Watcher, log: Sequence[Entry] = (), *, after_clearing: bool = False
    ) -> None:
        """`after_clearing`, the table has just been seen cleared, so whatever lies on it has only now landed."""
        self.setup, self.watcher, self.log = setup, watcher, list(log)
        self._rules = game_named(setup.game).rules
        self.ruling = judge(self._rules, setup, self.log)
        self.frame = log[-1].frame if log else 0
        self.time = log[-1].time if log else 0.0
        self._clock: float | None = None
        self._lowest_index = self.frame + 1 if log else 0
        self._index_offset = 0
        self._last_seen: Image | None = None
        self._was_away, self._after_clearing = False, after_clearing
        self._tidying, self._unseen = Tidying(self.ruling.outcome is not None, self.time), UnseenDoubts()
        watcher.new_round()

    def under(self, setup: Setup) -> Self:
        """A match that goes on from all that this one has seen, with other players or house rules."""
        match = copy(self)
        match.setup, match.log, match.ruling = setup, list(self.log), judge(self._rules, setup, self.log)
        match._tidying, match._unseen = Tidying(False, self.time), copy(self._unseen)
        return match

    def without_seating(self) -> Self:
        """A match in which what the players said of their number and their turns is withdrawn."""
        match = self.under(self.setup)
        for call in corrected(self.log).calls.values():
            if isinstance(call.what, Seated | TurnOf):
                match._write(Retract(call.id), "players")
        return match

    def so_far(self, latest: Update | None) -> Update:
        """The whole log as one change, with what the camera saw for the `latest` part of it."""
        nothing = judge(self._rules, self.setup, ())
        return Update(tuple(self.log), nothing, self.ruling, latest.sightings if latest else {})

    @property
    def has_left_the_table(self) -> bool:
        """Whether its pieces were cleared away, or the players turned to another game."""
        calls = corrected(self.log).calls.values()
        return any(isinstance(call.what, Finished) and call.what.frees_the_table for call in calls)

    @property
    def was_practice(self) -> bool:
        return self.ruling.state.may_be_practice and self.has_left_the_table

    def hand_over(self, watcher: Watcher, last_seen: Image | None, *, was_away: bool) -> None:
        """Goes on with a new watcher, which reports what differs from a picture of the table as the log has it.

        With no such picture it can only compare with the log. If play `was_away` from the camera, that is a doubt.
        """
        self.watcher, self._last_seen, self._was_away = watcher, last_seen, was_away
        self._unseen.can_compare = last_seen is not None
        self.time += RESTART_SECONDS

    def see(self, frame: Frame) -> Update | None:
        return self.write(self.look(frame))

    def look(self, frame: Frame) -> list[Sighting]:
        """What this frame brings to the log. It is for `write`."""
        self._advance(frame)
        sightings = [*self._catch_up(frame), *self.watcher.see(frame, self.ruling.believed)]
        if frame.missing:
            sightings.insert(0, Sighting(Doubt(Reason.PHOTO_MISSING, values={"photo": frame.missing[0]})))
        if self._after_clearing and not frame.still:
            sightings = [one for one in sightings if reason_of(one) != Reason.ALREADY_THERE]
            self._after_clearing = not is_all_read(self.watcher.view)
        return self._tidying.sift(sightings, self.ruling, self.watcher.view, self.time)

    def write(self, sightings: Sequence[Sighting]) -> Update | None:
        before, start, seen = self.ruling, len(self.log), {}
        deciding = {asked.id for asked in before.deciding} if before.outcome else ()
        for sighting in sightings:
            if isinstance(what := sighting.what, Answer) and what.id in deciding and sighting.confidence < CERTAIN:
                continue
            seen.update(dict.fromkeys(self._write_sighting(sighting), sighting))
        for sighting in sightings:
            self._unseen.note(sighting)
        if self.ruling.outcome and not before.outcome:
            self._doubt_the_view()
            self._doubt_the_winner()
        for answer in self._unseen.settled(self.ruling, self.watcher.view):
            self._write(answer, "camera")
        return Update(tuple(self.log[start:]), before, self.ruling, seen) if len(self.log) > start else None

    def correct(self, correction: Correction, by: Author = "players") -> Update:
        check(correction, self.log, self.ruling)
        return self._write_alone(correction, by)

    def undo(self) -> Update:
        if self.ruling.last_undoable is None:
            raise tr_error("There is nothing to undo yet.")
        return self._write_alone(Undo(self.ruling.last_undoable), "players")

    def finish(self, finished: Finished) -> Update:
        if self.ruling.state.has_ended:
            raise tr_error("This round is already over", "start a new game.")
        before, start = self.ruling, len(self.log)
        if finished.cause != "abandoned" and not before.outcome:
            self._doubt_the_view()
            self._doubt_the_winner(finished)
        self._write(finished, "players" if finished.cause in ("asked", "abandoned") else "camera")
        return Update(tuple(self.log[start:]), before, self.ruling)

    def close(self) -> None:
        """Another round begins. If this one's win is taken back later, the round still ends here."""
        if not self.has_left_the_table:
            self._write(Finished("cleared"), "camera")

    def _doubt_the_view(self) -> None:
        """A result that comes while part of the table is unread rests on what nobody saw."""
        view = self.watcher.view
        if view.trouble and all(asked.doubt.reason != view.trouble for asked in self.ruling.doubts):
            self._write_sighting(Sighting(Doubt(view.trouble, values={"seconds": round(view.unread_seconds, 1)}), 0.5))

    def _doubt_the_winner(self, finished: Finished | None = None) -> None:
        """Asks about the likeliest story with another winner, unless such stories are all but ruled out."""
        log = [*self.log, Entry(len(self.log) + 1, self.frame, self.time, finished)] if finished else self.log
        for sighting in questions_on_the_winner(self.watcher.rivals(), judge(self._rules, self.setup, log), log):
            self._write_sighting(sighting)

    @property
    def _is_under_way(self) -> bool:
        return self.ruling.state.has_begun and not self.ruling.state.has_ended

    def _catch_up(self, frame: Frame) -> list[Sighting]:
        """Whatever the new watcher makes of the last picture was called, or corrected, when that was taken."""
        last_seen, self._last_seen = self._last_seen, None
        if last_seen is not None:
            photo = Frame(last_seen, frame.index, frame.time - RESTART_SECONDS, still=True)
            self.watcher.see(photo, self.ruling.believed)
        was_away, self._was_away = self._was_away, False
        return [Sighting(Doubt(Reason.RESTARTED))] if was_away and self._is_under_way else []

    def _advance(self, frame: Frame) -> None:
        """Keeps the log's frames and times rising, even when a camera is reopened and counts from 0 again."""
        if frame.index < self._lowest_index:
            self._index_offset = self.frame + 1
        self.frame, self._lowest_index = frame.index + self._index_offset, frame.index
        if self._clock is not None:
            self.time += max(0.0, frame.time - self._clock)
        self._clock = frame.time

    def _write_sighting(self, sighting: Sighting) -> list[int]:
        what, doubt = sighting.what, sighting.doubt
        if isinstance(what, Doubt) and what.reason in UNSEEN:
            is_news = self._unseen.admit(what, len(self.log) + 1, self.ruling, self.watcher.view, self.time)
            return [self._write(what, "camera", sighting.confidence)] if is_news else []
        if isinstance(what, Observation):
            doubt = doubt or self.ruling.believed.objection(what)
        ids = [self._write(what, "camera", sighting.confidence)]
        if doubt:
            about = what.id if isinstance(what, Replace) else ids[0]
            ids.append(self._write(replace(doubt, about=about), "camera", sighting.confidence))
        if sighting.receipt:
            sighting.receipt.id = ids[0]
            sighting.receipt.doubt_id = ids[-1] if sighting.doubt or isinstance(what, Doubt) else None
        return ids

    def _write_alone(self, what: Observation | Correction, by: Author) -> Update:
        before = self.ruling
        self._write(what, by)
        return Update((self.log[-1],), before, self.ruling)

    def _write(self, what: Observation | Doubt | Correction, by: Author, confidence: float = 1.0) -> int:
        if isinstance(what, Finished) and what.cause == "cleared":
            for answer in self._tidying.explained(self.ruling):
                self._write(answer, "camera")
        self.log.append(Entry(len(self.log) + 1, self.frame, self.time, what, float(confidence), by))
        self.ruling = judge(self._rules, self.setup, self.log)
        return len(self.log)
