"""Runs the table from practice through countdown and play to the next round. It has no thread or timer of its own."""

import time
from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias

from referee.errors import RefereeError
from referee.games import agree, game_named
from referee.language import tr
from referee.live.camera_trouble import CameraTrouble, Trouble
from referee.live.game_tables import GameTable, Tables
from referee.live.host import Host
from referee.live.resuming import CheckpointWriter, matching_picture, table_of
from referee.live.round_timer import QuietPrompt, QuietWarning, RoundTimer
from referee.live.rounds import Round, new_match, next_setup, practice_at
from referee.live.view_timer import ViewTimer
from referee.match import Match, Update, updates
from referee.moment import Moment
from referee.questions import trouble_text
from referee.rules.log import Answer, Correction, Finished
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.settings import PlaySettings
from referee.sources.frame import Frame
from referee.sources.realtime import Capture
from referee.storage.checkpoint import Checkpoint
from referee.storage.games import Games
from referee.voice.commentary import Commentary
from referee.voice.line import COUNTDOWN, COUNTDOWN_SECONDS, SpokenLine
from referee.voice.phrases import Phrases

Phase: TypeAlias = Literal["waiting", "clearing", "countdown", "playing", "over"]

# The table must stay bare this long: between two handfuls it may only look so.
CLEARED_SECONDS = 1.0
# Looking for the other game is dear, so it is done only this often, and only while this one is out of sight.
RECOGNISE_SECONDS = 3.0


class GameFlow:
    """For the match thread only. `now` is set by `tick`, which comes before anything else."""

    def __init__(
        self,
        tables: Tables,
        games: Games,
        checkpoint: Checkpoint,
        host: Host,
        capture: Capture,
        phrases: Phrases,
        settings: PlaySettings,
    ) -> None:
        self.tables, self.games, self._checkpoint, self._capture = tables, games, checkpoint, capture
        self.host, self._phrases, self._settings = host, phrases, settings
        self.listeners: list[Callable[[Moment], None]] = []
        self.say: Callable[[SpokenLine], None] = lambda line: None
        self.prepare: Callable[[Iterable[SpokenLine]], None] = lambda lines: None
        self.now = self.starts = self._lent_until = self._recognised = 0.0
        self.frame: Frame | None = None
        self._camera = CameraTrouble(recording=capture.rewinds)
        self._rewind = self._invited = self._ended = False
        self.round: Round | None = None
        self.phase: Phase
        self.practice: Match
        self.view_timer: ViewTimer
        self._writer: CheckpointWriter
        self._wait(None)

    def resume(self, now: float) -> None:
        """Takes up the last stored game where it was, unless its pieces have left the table."""
        self.now = now
        if not (stored := self.games.latest()):
            return
        self._wait(stored.setup.game)
        table = table_of(stored, self.tables, self.games, self._checkpoint)
        round = Round.resumed(stored, table, (table or self.table).watcher, RoundTimer(self._settings, now))
        for update in updates(stored.setup, stored.log):
            round.timer.note(update, now)
        round.timer.paused = self._checkpoint.is_paused(round.id)
        self._follow(round)
        if table and not round.left_the_table and stored.id == self.games.last_id:
            match, kept = round.match, matching_picture(self._checkpoint, round)
            self._capture.rewind(max(match.frame, kept.frame if kept else 0) + 1 if stored.log else 0)
            match.hand_over(table.watcher, kept.image if kept else None, was_away=not (kept and self._capture.rewinds))
            self._play(round, table, None if match.ruling.outcome else "resumed")

    # What the players can ask for.

    def start(self, setup: Setup) -> None:
        """Starts a round at once, with no countdown."""
        table = self.tables[setup.game]
        self._lent_until = 0.0
        self._begin(new_match(self._agreed(setup, table), table, self._capture), table, "go")

    def ready(self, setup: Setup | None = None) -> None:
        """The ready signal from a button: the countdown follows as soon as the table is bare."""
        table = self.tables[setup.game if setup else self.table.game]
        setup = self._agreed(setup, table) if setup else self._next_setup(table)
        if self.phase == "playing":
            self._end(Finished("abandoned"))
        if self.phase != "waiting" or table is not self.table:
            self._wait(table.game, keep_view=table is self.table)
        self.upcoming, self._rewind, self._lent_until = setup, self._capture.rewinds, 0.0
        if self._cluttered:
            self._ask_to_clear()
        else:
            self._count_down()

    def correct(self, correction: Correction) -> None:
        self._record(self.current.correct(correction))

    def undo(self) -> None:
        self._record(self.current.match.undo())

    def finish(self) -> None:
        """Two screens may ask at once, so asking again is no mistake."""
        self._end(Finished("asked"))

    def pause(self, paused: bool) -> None:
        """Stops or starts the round's timers. The camera goes on watching, so nothing that lands is lost."""
        if paused != self.current.timer.paused:
            self._set_paused(paused)
            self._announce("paused" if paused else "unpaused", urgent=True)

    def delete(self, id: int) -> None:
        """Takes a game out of the history, and off the scoreboard if it is the last one."""
        shown = self.round is not None and self.round.id == id
        if shown and self.phase == "playing":
            raise RefereeError(tr("This game is still being played; finish it first."))
        self.games.delete(id)
        self.host.forget(id)
        if shown:
            self.round = None
            self._checkpoint.clear()
            if self.phase == "over":
                self._wait(self.table.game)
        self.party_changed()

    def party_changed(self) -> None:
        if self.phase == "waiting":
            self.upcoming = self._next_setup(self.table)
        self._call_the_next()

    def change_settings(self, settings: PlaySettings) -> None:
        """The round in play takes the new waits too, and the lines are made ready in the new voice."""
        self._settings = settings
        if self.round:
            self.round.timer.settings = settings
        self._rehearse(self.current.match.setup if self.phase == "playing" else self.upcoming)

    def lend_camera(self, seconds: float) -> None:
        """Makes no calls for this long; 0 goes on at once. It lapses by itself, so a closed page cannot stop play."""
        self._lent_until = self.now + seconds

    def use(self, tables: Tables) -> None:
        """Changes to newly loaded calibrations. A round in play keeps the one that it began with."""
        self.tables = tables
        if not self._in_play:
            self._wait(self.table.game)

    @property
    def current(self) -> Round:
        if self.round is None:
            raise RefereeError(tr("No game has been played yet; start one."))
        return self.round

    @property
    def trouble(self) -> Trouble | None:
        return None if self.camera_lent else self._camera.trouble

    @property
    def colors(self) -> list[str]:
        return list(self.table.table.swatches)

    @property
    def next_group(self) -> Setup | None:
        """The guests whom the ready signal would start a round for."""
        if not self.host.is_on:
            return None
        setup = self._next_setup(self.table) if self.phase in ("playing", "over") else self.upcoming
        return setup if setup.players else None

    @property
    def camera_lent(self) -> bool:
        return self.now < self._lent_until

    @property
    def followed(self) -> Match:
        """The match that the frames go to. It follows a finished round too, so that a win can be undone."""
        return self.current.match if self.phase in ("playing", "over") else self.practice

    # What the match loop feeds it.

    def see(self, frame: Frame) -> None:
        self.frame = frame
        self._camera.note_frame(self.now)
        if self.camera_lent:
            return
        match = self.followed
        update = match.see(frame)
        self.view_timer.see(match.watcher.view, self.now)
        if self.phase not in ("playing", "over"):
            if update and self._invited and self.phase == "waiting":
                self._speak(self.commentary.on_practice(update))
            return
        if self.view_timer.view.status == "watching":
            self.tables.keep_learning(self.table)
        if update:
            self._record(update, frame)
        else:
            self._tell(Moment(self.current.id, match, frame, None))
        if not (update and update.cleared):
            self._writer.see(frame, update, self.now)

    def tick(self, now: float) -> None:
        self.now = now
        if self.camera_lent:
            if self.round:
                self.round.timer.hold(now)
            return
        if self.round:
            self._keep_time(self.round)
        self._mention_trouble()
        self._move_on()
        self._recognise()

    def recover(self) -> None:
        """Replaces a watcher that failed. The table stays, and with it the colours that were learned in play."""
        kept = None if self.followed is self.practice else matching_picture(self._checkpoint, self.current)
        self.table.watcher = self.table.table.watcher()
        self.followed.hand_over(self.table.watcher, kept.image if kept else None, was_away=True)

    @property
    def _in_play(self) -> bool:
        return self.phase == "playing" or (self.phase == "over" and self.current.unconfirmed)

    @property
    def _seeing(self) -> bool:
        return self._camera.is_seeing(self.now)

    @property
    def _cluttered(self) -> bool:
        view = self.view_timer.view
        return self._seeing and not self._capture.rewinds and view.status in ("watching", "hand") and not view.clear

    def _next_setup(self, table: GameTable) -> Setup:
        return self.host.seat(next_setup(self.games, table), list(table.table.swatches))

    def _agreed(self, setup: Setup, table: GameTable) -> Setup:
        """At a party, a round that names nobody is for the next group."""
        is_for_guests = self.host.is_on and not (setup.players or setup.names)
        return agree(self.host.seat(setup, list(table.table.swatches)) if is_for_guests else setup, table.colors)

    def _mention_trouble(self) -> None:
        match self._camera.news(self.view_timer.view, self.now, playing=self.phase == "playing"):
            case "over":
                self._announce("camera_back")
            case "no_camera":
                self._announce("camera_lost")
            case Reason.DARK:
                self._announce("too_dark")
            case Reason() as reason:
                self.say(self.commentary.line("trouble", message=trouble_text(reason)))

    def _call_the_next(self) -> None:
        is_open = self.phase == "over" and self.current.match.ruling.provisional
        if self.phase not in ("playing", "countdown") and not is_open:
            self._speak(self.host.news(group := self.next_group))
            if group:
                self._rehearse(group)

    def _rehearse(self, setup: Setup) -> None:
        players = setup.players or game_named(setup.game).rules(setup).players or self.colors
        self.prepare(Commentary(self._phrases, setup).foreseen(players))

    def _keep_time(self, round: Round) -> None:
        match, watched = round.match, self.phase == "playing" and self._seeing
        match round.timer.due(match.ruling, self.view_timer.view if watched else None, self.now):
            case Answer() as answer:
                self._record(match.correct(answer, by="camera"))
            case Finished() as finished:
                self._record(match.finish(finished))
            case QuietWarning(seconds):
                self.say(self.commentary.line("quiet", seconds=seconds))
            case QuietPrompt():
                self._announce("still_playing")
        was_ended, self._ended = self._ended, self._capture.ended
        if self._ended and not was_ended and self._in_play and match.ruling.state.has_begun:
            self._end(Finished("recording"))

    def _move_on(self) -> None:
        cleared = self.view_timer.clear_for(CLEARED_SECONDS)
        match self.phase:
            case "over" if self.current.unconfirmed:
                # Balloons are collected as they are won, so a table that was bare all along has not been cleared.
                if self.view_timer.held >= 1 or (cleared and self.view_timer.saw_pieces):
                    self._end(Finished("cleared"))
            case "over" if cleared or self.view_timer.has_been("searching", RECOGNISE_SECONDS):
                self._wait(self.table.game)
            case "waiting" if self.view_timer.held >= 1:
                self._rewind = False
                self.upcoming = self._next_setup(self.table)
                self._count_down()
            case "waiting" if cleared:
                if self.practice.ruling.state.has_begun or self.practice.ruling.outcome:
                    self.practice = practice_at(self.table)
                if not self._invited:
                    self._invited = True
                    self._call_the_next()
                    self._announce("ready")
            case "clearing" if cleared:
                if self.round and self.round.unconfirmed:
                    self._end(Finished("cleared"))
                self._count_down()
            case "countdown" if self.practice.ruling.state.has_begun and not self._rewind:
                self._ask_to_clear()
            case "countdown" if self.now >= self.starts:
                match = new_match(self.upcoming, self.table, self._capture) if self._rewind else self.practice
                self._begin(match, self.table, None)

    def _recognise(self) -> None:
        """A round that has not begun, or has a result, does not keep the referee from noticing another game."""
        idle = self.phase in ("waiting", "over") or (self._in_play and not self.followed.ruling.state.has_begun)
        lost = self._seeing and self.view_timer.has_been("searching", RECOGNISE_SECONDS / 3)
        if idle and lost and self.frame and self.now - self._recognised >= RECOGNISE_SECONDS:
            self._recognised = self.now
            if other := self.tables.recognise(self.frame.image, besides=self.table):
                if self._in_play:
                    self._end(Finished("cleared"))
                self._wait(other.game)

    def _wait(self, game: str | None, *, keep_view: bool = False) -> None:
        table = self.tables.preferring(game)
        self.phase, self.table, self._invited = "waiting", table, False
        self.practice, self.upcoming = practice_at(table), self._next_setup(table)
        self.commentary = Commentary(self._phrases, self.upcoming)
        self._rehearse(self.upcoming)
        if not keep_view:
            self.view_timer = ViewTimer(self.now)

    def _ask_to_clear(self) -> None:
        self.phase = "clearing"
        self._announce("clear_first", urgent=True)

    def _begin(self, match: Match, table: GameTable, signal: str | None) -> None:
        timer = RoundTimer(self._settings, self.now)
        round = Round(self.games.new_id(), match, table, timer, time.time(), table.calibration)
        self._checkpoint.clear()
        self._follow(round)
        round.save(self.games)
        self.host.note(round.id, match.ruling)
        self._play(round, table, signal)
        self._tell(Moment(round.id, match, None, None))

    def _follow(self, round: Round) -> None:
        self.round, self._writer = round, CheckpointWriter(self._checkpoint, round)

    def _end(self, finished: Finished) -> None:
        match = self.current.match
        if not match.ruling.state.has_ended:
            self._set_paused(False)
            self._record(match.finish(finished))

    def _set_paused(self, paused: bool) -> None:
        round = self.current
        round.timer.paused = paused
        round.timer.hold(self.now)
        self._checkpoint.keep_paused(round.id, paused)

    def _count_down(self) -> None:
        """The round's match watches the countdown as practice, so that it has found the table by the first launch."""
        self.phase, self.starts = "countdown", self.now + COUNTDOWN_SECONDS
        self.practice, self.view_timer = new_match(self.upcoming, self.table), ViewTimer(self.now)
        self._announce(COUNTDOWN, urgent=True)
        self._rehearse(self.upcoming)

    def _play(self, round: Round, table: GameTable, signal: str | None) -> None:
        match = round.match
        match.watcher = table.watcher
        self.phase = "over" if match.ruling.outcome else "playing"
        self.table, self.view_timer = table, ViewTimer(self.now)
        self._ended = self._capture.ended
        self.commentary = Commentary(self._phrases, match.setup)
        if signal:
            self._announce(signal, urgent=True)
        self._speak(self.commentary.turn(match.ruling))
        self._rehearse(match.setup)

    def _record(self, update: Update, frame: Frame | None = None) -> None:
        """Stores a change, and only then announces it."""
        round = self.current
        round.save(self.games)
        round.timer.note(update, self.now)
        self._speak(Commentary(self._phrases, round.match.setup).on(update))
        self.host.note(round.id, update.after)
        if update.cleared:
            self._checkpoint.keep_table(round.id, None)
        if update.cleared and self.phase in ("playing", "over"):
            if not self.table.learning:  # A piece that it wrongly remembered would hold up the next round.
                self.table.start_afresh()
            self._wait(self.table.game)
        elif update.after.outcome and self.phase == "playing":
            self.phase, self.view_timer.saw_pieces = "over", False
        elif not update.after.outcome and self.phase == "over":
            self.phase = "playing"
        elif update.reopened and self.phase != "over" and round.table:
            round.table.watcher.new_round()
            self._play(round, round.table, None)
        self._tell(Moment(round.id, round.match, frame, update))
        if self.host.is_on:
            self.party_changed()

    def _tell(self, moment: Moment) -> None:
        for listener in self.listeners:
            listener(moment)

    def _announce(self, phrase: str, *, urgent: bool = False) -> None:
        self.say(self.commentary.line(phrase, urgent=urgent))

    def _speak(self, lines: Iterable[SpokenLine]) -> None:
        for line in lines:
            self.say(line)
