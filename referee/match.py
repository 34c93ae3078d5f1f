"""Joins frames, a watcher, the log and the rules. Live play and replay both run through `Match.see`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Self

from calibration.arrays import Image
from referee.errors import RefereeError
from referee.games import game_named
from referee.language import tr
from referee.rules.corrections import OpenDoubt, corrected
from referee.rules.log import (
    Answer,
    Author,
    Correction,
    Doubt,
    Entry,
    Finished,
    Insert,
    Launch,
    Observation,
    Reached,
    Remark,
    Replace,
    Retract,
    Seated,
    TurnOf,
    Undo,
)
from referee.rules.reasons import UNSEEN, Reason
from referee.rules.ruling import Ruling, judge
from referee.rules.setup import Setup
from referee.rules.state import Event
from referee.sentences import refusal_text
from referee.sources.frame import Frame
from referee.vision.watcher import Sighting, Watcher

# Doubts about what went unseen that come this close together are about one spell, and are asked as one.
SPELL_SECONDS = 2.0
# How long a restart counts as in the log. A Pi's clock cannot tell how long it really took.
RESTART_SECONDS = 1.0
# With no launch for this long after a result, whatever was in the air has landed and been read, and play has stopped.
STOPPED_SECONDS = 3.0


@dataclass(frozen=True)
class Update:
    """What one frame or correction added to the log, and what that changed."""

    entries: tuple[Entry, ...]
    before: Ruling
    after: Ruling
    sightings: Mapping[int, Sighting] = field(default_factory=dict)
    """What the camera saw, by entry id."""

    @property
    def cleared(self) -> bool:
        """Whether the pieces have been cleared away, so that another round can begin."""
        return any(isinstance(entry.what, Finished) and entry.what.cause == "cleared" for entry in self.entries)

    @property
    def leaves_the_table(self) -> bool:
        """Whether the pieces have been cleared away, or the players have turned to another game."""
        return any(_is_leaving(entry.what) for entry in self.entries)

    @property
    def reopened(self) -> bool:
        """Whether a round that had a result, or a confirmed one, has it no more."""
        before, after = self.before.state, self.after.state
        return bool(before.outcome and not after.outcome) or (before.has_ended and not after.has_ended)

    @property
    def new_events(self) -> list[Event]:
        told = {event.call.id for event in self.before.state.events}
        return [event for event in self.after.state.events if event.call.id not in told]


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
        self._was_away, self._can_compare, self._after_clearing = False, False, after_clearing
        self._has_stopped = self.ruling.outcome is not None
        self._last_launch = self.time
        self._awaiting_sight: list[int] = []
        """The doubts about a table that is still unread, and in which nothing has been seen to change so far."""
        watcher.new_round()

    def under(self, setup: Setup) -> Self:
        """A match that goes on from all that this one has seen, with other players or house rules."""
        match = copy(self)
        match.setup, match.log, match._awaiting_sight = setup, list(self.log), list(self._awaiting_sight)
        match.ruling, match._has_stopped = judge(self._rules, setup, match.log), False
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
        return any(_is_leaving(call.what) for call in corrected(self.log).calls.values())

    @property
    def was_practice(self) -> bool:
        return self.ruling.state.may_be_practice and self.has_left_the_table

    def hand_over(self, watcher: Watcher, last_seen: Image | None, *, was_away: bool) -> None:
        """Goes on with a new watcher, which reports what differs from a picture of the table as the log has it.

        With no such picture it can only compare with the log. If play `was_away` from the camera, that is a doubt.
        """
        self.watcher, self._last_seen, self._was_away = watcher, last_seen, was_away
        self._can_compare = last_seen is not None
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
            sightings = [one for one in sightings if _reason_of(one) != Reason.ALREADY_THERE]
            self._after_clearing = not self._is_all_read
        if any(self.ruling.state.is_cleared_by(one.what) for one in sightings if isinstance(one.what, Remark)):
            return [Sighting(Finished("cleared"))]
        return self._without_tidying(sightings)

    def write(self, sightings: Sequence[Sighting]) -> Update | None:
        before, start, seen = self.ruling, len(self.log), {}
        for sighting in sightings:
            seen.update(dict.fromkeys(self._write_sighting(sighting), sighting))
        if any(_reason_of(one) not in UNSEEN and not isinstance(one.what, Reached) for one in sightings):
            self._awaiting_sight = []
        if self.ruling.outcome and not before.outcome:
            self._doubt_the_view()
        self._settle_by_sight()
        return Update(tuple(self.log[start:]), before, self.ruling, seen) if len(self.log) > start else None

    def correct(self, correction: Correction, by: Author = "players") -> Update:
        self._check(correction)
        return self._write_alone(correction, by)

    def undo(self) -> Update:
        if self.ruling.last_undoable is None:
            raise RefereeError(tr("There is nothing to undo yet."))
        return self._write_alone(Undo(self.ruling.last_undoable), "players")

    def finish(self, finished: Finished) -> Update:
        if self.ruling.state.has_ended:
            raise RefereeError(tr("This round is already over; start a new game."))
        before, start = self.ruling, len(self.log)
        if finished.cause != "abandoned":
            self._doubt_the_view()
        self._write(finished, "players" if finished.cause in ("asked", "abandoned") else "camera")
        return Update(tuple(self.log[start:]), before, self.ruling)

    def close(self) -> None:
        """Another round begins. If this one's win is taken back later, the round still ends here."""
        if not self.has_left_the_table:
            self._write(Finished("cleared"), "camera")

    def _without_tidying(self, sightings: list[Sighting]) -> list[Sighting]:
        """Once there is a result and play has stopped, pieces that are taken or moved say nothing about the game."""
        state, launches = self.ruling.state, [one for one in sightings if isinstance(one.what, Launch)]
        is_idle = self.watcher.view.status != "watching" or self.time - self._last_launch > STOPPED_SECONDS
        self._has_stopped = state.outcome is not None and (self._has_stopped or is_idle)
        self._last_launch = self.time if launches else self._last_launch
        if state.has_ended:
            sightings = [one for one in sightings if _reason_of(one) != Reason.TAKEN_OUT]
        # A piece that is plainly launched after what seemed the last shows that play has not stopped after all.
        is_one_too_many = Reason.ONE_TOO_MANY in map(_reason_of, sightings) and not any(one.doubt for one in launches)
        if not self._has_stopped or (launches and (is_one_too_many or not state.has_ended)):
            return sightings
        return [one for one in sightings if not isinstance(one.what, Correction)]

    def _doubt_the_view(self) -> None:
        """A result that comes while part of the table is unread rests on what nobody saw."""
        view = self.watcher.view
        if view.trouble and all(asked.doubt.reason != view.trouble for asked in self.ruling.doubts):
            self._write_sighting(Sighting(Doubt(view.trouble, values={"seconds": round(view.unread_seconds, 1)}), 0.5))

    def _settle_by_sight(self) -> None:
        """A table that is read again, and is just as it was, has hidden nothing.

        Once the points are counted, hands tidy up and changes go unreported, so there is no telling any more.
        """
        outcome = self.ruling.outcome
        if self._awaiting_sight and self._is_all_read and (outcome is None or outcome.cells):
            for id in sorted(corrected(self.log).doubts.keys() & set(self._awaiting_sight)):
                self._write(Answer(id, yes=True), "camera")
            self._awaiting_sight = []

    @property
    def _is_all_read(self) -> bool:
        view = self.watcher.view
        return view.status == "watching" and not (view.moving or view.trouble)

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
            return self._write_unseen(what, sighting.confidence)
        if isinstance(what, Finished) and self.ruling.state.has_ended and not self.ruling.provisional:
            what = replace(what, unsettled=None)
        if isinstance(what, Observation):
            doubt = doubt or self.ruling.believed.objection(what)
        ids = [self._write(what, "camera", sighting.confidence)]
        if doubt:
            about = what.id if isinstance(what, Replace) else ids[0]
            ids.append(self._write(replace(doubt, about=about), "camera", sighting.confidence))
        return ids

    def _write_unseen(self, doubt: Doubt, confidence: float) -> list[int]:
        """A doubt that repeats an open one is asked as that one, which then takes more than a look to settle."""
        if repeated := {asked.id for asked in self.ruling.doubts if self._repeats(doubt, asked)}:
            self._awaiting_sight = [id for id in self._awaiting_sight if id not in repeated]
            return []
        id = self._write(doubt, "camera", confidence)
        is_lasting = doubt.reason == self.watcher.view.trouble and doubt.reason != Reason.GAP
        if self._rules.pieces_stay and (is_lasting or (doubt.reason == Reason.RESTARTED and self._can_compare)):
            self._awaiting_sight.append(id)
        return [id]

    def _repeats(self, doubt: Doubt, asked: OpenDoubt) -> bool:
        """One about particular crates says less than one about the whole table, so it cannot stand for that."""
        earlier = asked.doubt
        if earlier.reason not in UNSEEN or earlier.values.get("crates") not in (None, doubt.values.get("crates")):
            return False
        is_same_trouble = earlier.reason == doubt.reason and "photo" not in doubt.values
        return is_same_trouble or self.time - asked.time < SPELL_SECONDS

    def _write_alone(self, what: Observation | Correction, by: Author) -> Update:
        before = self.ruling
        self._write(what, by)
        return Update((self.log[-1],), before, self.ruling)

    def _write(self, what: Observation | Doubt | Correction, by: Author, confidence: float = 1.0) -> int:
        if isinstance(what, Finished) and what.cause == "cleared":  # Marked, so that stored games keep their winners.
            what = replace(what, provisional=True)
        self.log.append(Entry(len(self.log) + 1, self.frame, self.time, what, float(confidence), by))
        self.ruling = judge(self._rules, self.setup, self.log)
        return len(self.log)

    def _check(self, correction: Correction) -> None:
        calls = corrected(self.log)
        if isinstance(correction, Replace | Insert) and (refusal := self.ruling.state.refusal(correction.call)):
            raise RefereeError(refusal_text(refusal, correction.call, self.ruling.state))
        match correction:
            case Retract(id) | Replace(id) if id not in calls.calls:
                raise RefereeError(tr("There is no call {id} in this game; it may have been withdrawn already.", id=id))
            case Insert(_, id) if id and id not in calls.order:
                raise RefereeError(tr("There is no call {id} in this game to insert after.", id=id))
            case Insert() if not self._would_count(correction):
                raise RefereeError(
                    tr("The game was over by then, so that cannot count; remove or fix a wrong call first.")
                )
            case Answer(id):
                check_open(self.log, id)
            case Undo(id) if id != self.ruling.last_undoable:
                raise RefereeError(tr("Only the last call or correction can be undone."))

    def _would_count(self, insert: Insert) -> bool:
        entry = Entry(len(self.log) + 1, self.frame, self.time, insert, by="players")
        state = judge(self._rules, self.setup, [*self.log, entry]).state
        return isinstance(insert.call, Finished) or any(event.call.id == entry.id for event in state.events)


def check_open(log: Sequence[Entry], id: int) -> None:
    if id not in corrected(log).doubts:
        raise RefereeError(tr("There is no open doubt {id} in this game; it may have been answered already.", id=id))


def _is_leaving(what: object) -> bool:
    return isinstance(what, Finished) and what.cause in ("cleared", "abandoned")


def _reason_of(sighting: Sighting) -> Reason | None:
    return sighting.what.reason if isinstance(sighting.what, Doubt) else None


def updates(setup: Setup, log: Sequence[Entry]) -> Iterator[Update]:
    """A stored log, change by change: each frame's calls together, and each correction by itself."""
    rules, done = game_named(setup.game).rules, 0
    before = judge(rules, setup, ())
    for _, group in groupby(log, _moment):
        entries = tuple(group)
        done += len(entries)
        after = judge(rules, setup, log[:done])
        yield Update(entries, before, after)
        before = after


def _moment(entry: Entry) -> tuple[int, int]:
    alone = entry.by == "players" or isinstance(entry.what, Answer | Finished)
    return entry.frame, entry.id if alone else 0


@dataclass(frozen=True)
class Step:
    match: Match
    frame: Frame
    update: Update | None


def play(frames: Iterable[Frame], setup: Setup, watcher: Watcher) -> Iterator[Step]:
    """Referees a recording. Its end ends the game, and a cleared table starts another round in a new `Match`.

    The last frame comes twice if the end of the recording is what finishes the round. A round after the first is
    yielded only from its first launch. If `frames` raises, the round is finished before the error is passed on.
    """
    match, first, last = Match(setup, watcher), True, None
    shown = match
    try:
        for last in frames:
            update = match.see(last)
            if first or match.ruling.state.has_begun:
                shown = match
            yield Step(shown, last, update if shown is match else None)
            if update and update.cleared:
                match, first = Match(setup, watcher, after_clearing=True), False
    except RefereeError:
        yield from _ending(shown, last)
        raise
    yield from _ending(shown, last)


def _ending(match: Match, last: Frame | None) -> Iterator[Step]:
    if last and not match.ruling.outcome:
        yield Step(match, last, match.finish(Finished("recording")))
