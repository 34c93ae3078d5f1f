"""Takes the table from one phase to the next, on what the camera sees, the clock and the players' requests.

It has no thread or timer of its own.
"""

from referee.errors import tr_error
from referee.match.checks import as_entered
from referee.records.moment import Moment
from referee.records.storage.games import StoredGame
from referee.rules.log import Answer, Correction, Finished, Insert, Seated, TurnOf
from referee.rules.setup import Setup
from referee.settings import PlaySettings
from referee.sources.frame import Frame
from referee.table.game_tables import Tables
from referee.table.resuming import matching_picture, resumed_round, take_up
from referee.table.round_timer import WARNING_SECONDS, RoundTimer
from referee.table.rounds import seated
from referee.table.transitions import Transitions

# Looking for the other game is dear, so it is done only this often, and only while this one is out of sight.
RECOGNISE_SECONDS = 3.0


class GameFlow(Transitions):
    """For the match thread only. `now` is set by `tick`, which comes before anything else."""

    _was_lent = False

    def resume(self, now: float) -> None:
        """Takes up the last stored game where it was, unless its pieces have left the table."""
        self.now = now
        if not (stored := self.games.latest()):
            return
        self._wait(stored.setup.game)
        timer, checkpoint = RoundTimer(self._settings, now), self._book.checkpoint
        self._book.follow(round := resumed_round(stored, self.tables, self.games, checkpoint, timer))
        if round.table and not round.match.has_left_the_table and stored.id == self.games.last_id:
            take_up(round, round.table, checkpoint, self._capture)
            self._play(round.table, None if round.match.ruling.outcome else "resumed")

    # What the players can ask for.

    def start(self, setup: Setup) -> None:
        """Starts a round at once, with no countdown. What was launched onto the table before it counts."""
        self._get_ready(setup)
        self._begin()

    def ready(self, setup: Setup | None = None) -> None:
        """The ready signal from a button: the countdown follows as soon as the table is bare."""
        is_cluttered = self._is_cluttered and (setup is None or setup.game == self.table.game)
        self._get_ready(setup)
        if is_cluttered:
            self._on("clutter")
            self._watch.must_be_cleared = True
            self._voice.ask_to_clear(urgent=True)
        else:
            self._count_down()

    def correct(self, correction: Correction) -> None:
        match, table = self.current.match, self.current.table
        self._record(match.correct(as_entered(correction, match.ruling.state, table.table.swatches if table else ())))

    def undo(self) -> None:
        self._record(self.current.match.undo())

    def finish(self) -> None:
        """Two screens may ask at once, so asking again is no mistake."""
        self._end(Finished("asked"))

    def abandon(self) -> None:
        """Gives up the round in play, or the one that was asked for. A result that has been announced stands."""
        if self._is_in_play:
            self._leave("abandoned")
        elif not self._is_in_a_round:
            self._wait(self.table.game)

    def seat(self, change: Seated | TurnOf, *, from_the_start: bool = False) -> None:
        """Changes how many play or whose turn it is: in the round on the table, or else in the next."""
        if self._is_in_a_round:
            self.correct(Insert(change, 0 if from_the_start else None))
        else:
            self._lineup.ask_for(seated(self.upcoming, change))
            self._seat_the_next()
            self._voice.speak(self.commentary.seating() if self.phase == "waiting" else ())

    def answer(self, game: StoredGame, answer: Answer) -> None:
        """A doubt of any round, however long ago."""
        if self.round and self.round.id == game.id:
            self.correct(answer)
        else:
            self._book.answer_earlier(game, answer)
            self._call_the_next()

    def teach(self) -> None:
        self._voice.teach(self.setup, urgent=True)

    def pause(self, paused: bool) -> None:
        """Stops or starts the round's timers. The camera goes on watching, so nothing that lands is lost."""
        if paused != self.current.timer.paused:
            self._book.set_paused(paused, self.now)
            self._voice.announce("paused" if paused else "unpaused", urgent=True)

    def delete(self, id: int) -> None:
        """Takes a game out of the history, and off the scoreboard if it is the last one."""
        is_on_the_table = self._is_in_a_round and self.current.id == id
        if is_on_the_table and self.phase == "playing":
            raise tr_error("This game is still being played", "finish it first.")
        self._book.delete(id)
        if is_on_the_table:
            self._wait(self.table.game)
        self.party_changed()

    def party_changed(self) -> None:
        if self.phase == "waiting":
            self._lineup.ask_for(None)
        self._seat_the_next()
        self._call_the_next()

    def change_settings(self, settings: PlaySettings) -> None:
        """The round in play takes the new waits too, and the lines are made ready in the new voice."""
        self._settings = settings
        if self.round:
            self.round.timer.settings = settings
        self._voice.rehearse(self.setup, self.colors)

    def lend_camera(self, seconds: float) -> None:
        """Makes no calls for this long; 0 goes on at once. It lapses by itself, so a closed page cannot stop play."""
        self._lent_until = self.now + seconds

    def use(self, tables: Tables) -> None:
        """Changes to newly loaded calibrations. A round in play keeps the one that it began with."""
        self.tables = tables
        if not self._is_in_play:
            self._wait(self.table.game)

    # What the match loop feeds it.

    def see(self, frame: Frame) -> None:
        self.frame = frame
        self.camera.note_frame(frame, self.now)
        was_lent, self._was_lent = self._was_lent, self.camera_lent
        if self.camera_lent:
            return
        if was_lent and self.phase == "waiting":  # Whatever came meanwhile was laid out for a calibration.
            self._wait(self.table.game)
        if self._is_in_a_round:
            self._see_the_round(frame)
        else:
            self._see_between_rounds(frame)

    def tick(self, now: float) -> None:
        self.now = now
        if self.camera_lent:
            if self.round:
                self.round.timer.hold(now)
            return
        self.camera.follow(self.view_timer.view, now, playing=self.phase == "playing")
        self._voice.trouble(self.camera.trouble, playing=self.phase == "playing")
        if self._lineup.lapses(now):
            self._expect_newcomers()
        match self.phase:
            case "waiting":
                self._while_waiting()
            case "clearing" if self._is_bare:
                self._count_down()
            case "countdown" if now >= self._starts:
                self._begin(signal=None)
            case "playing":
                self._keep_time()
            case "over":
                self._while_over()
        self._end_with_the_recording()
        self._recognise()

    def recover(self) -> None:
        """Replaces a watcher that failed. The table stays, and with it the colours that were learned in play."""
        kept = matching_picture(self._book.checkpoint, self.current) if self._is_in_a_round else None
        self.table.watcher = self.table.table.watcher()
        self.followed.hand_over(self.table.watcher, kept.image if kept else None, was_away=True)

    # Each phase's work.

    def _see_between_rounds(self, frame: Frame) -> None:
        first_launch = self._watch.see(frame)
        self.view_timer.see(self.practice.watcher.view, self.now)
        if first_launch and not self._rewind:
            self._begin(signal=None, frame=frame, seen=first_launch)
        elif self._watch.is_ignoring_play:
            self._voice.ask_to_clear()

    def _see_the_round(self, frame: Frame) -> None:
        match = self.current.match
        update = match.see(frame)
        self.view_timer.see(match.watcher.view, self.now)
        if self.view_timer.view.status == "watching":
            self.tables.keep_learning(self.table)
        if update:
            self._record(update, frame)
        else:
            self._tell(Moment(self.current.id, match, frame, None))
        if self._is_in_a_round:
            self._book.keep_picture(frame, update, self.now)

    def _while_waiting(self) -> None:
        has_come = self._invitation == "when_somebody_comes" and self.view_timer.view.status == "hand"
        if self.view_timer.held >= 1:
            self._count_down()
        elif has_come or (self._invitation == "when_bare" and self._is_bare):
            self._invitation = "given"
            self._call_the_next()
            self._voice.invite(self.upcoming)

    def _keep_time(self) -> None:
        round, view = self.current, self.view_timer.view if self.camera.is_seeing(self.now) else None
        match round.timer.due(round.match.ruling, view, self.now):
            case Finished() as finished:
                self._end(finished)
            case str(phrase):
                self._voice.announce(phrase, seconds=WARNING_SECONDS)

    def _while_over(self) -> None:
        timer = self.view_timer
        if not self.current.unconfirmed:
            if self._is_bare or timer.has_been("searching", RECOGNISE_SECONDS):
                self._wait(self.table.game)
        # Balloons are collected as they are won, so a table that was bare all along has not been cleared.
        elif timer.held >= 1 or (self._is_bare and timer.saw_pieces):
            self._leave("cleared")

    def _end_with_the_recording(self) -> None:
        was_ended, self._recording_ended = self._recording_ended, self._capture.ended
        if self._recording_ended and not was_ended and self._is_in_play and self._has_begun:
            self._end(Finished("recording"))

    def _recognise(self) -> None:
        """A round that has not begun, or has a result, does not keep the referee from noticing another game."""
        idle = self.phase in ("waiting", "over") or (self.phase == "playing" and not self._has_begun)
        lost = self.camera.is_seeing(self.now) and self.view_timer.has_been("searching", RECOGNISE_SECONDS / 3)
        if idle and lost and self.frame and self.now - self._recognised >= RECOGNISE_SECONDS:
            self._recognised = self.now
            if other := self.tables.recognise(self.frame.image, besides=self.table):
                if self._is_in_play:
                    self._leave("cleared")
                self._wait(other.game)

    def _expect_newcomers(self) -> None:
        """Pieces on the table keep their round open, since its players may come back to it."""
        if self._is_in_play and self._is_bare and not self.current.timer.paused:
            self._leave("cleared")
        elif self.phase == "clearing":
            self._on("free")
        self._voice.meet(newcomers=True)
        self._invitation = "when_somebody_comes" if not self._is_cluttered else "when_bare"
        self._seat_the_next()
