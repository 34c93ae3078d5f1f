"""Takes the table from one phase to the next, on what the camera sees, the clock and the players' requests.

It has no thread or timer of its own.
"""

from collections.abc import Callable, Iterable
from typing import Literal

from referee.errors import RefereeError
from referee.language import tr
from referee.live.announcer import Announcer
from referee.live.camera_trouble import CameraTrouble, Trouble
from referee.live.first_launch import LaunchWatch
from referee.live.game_tables import GameTable, Tables
from referee.live.host import Host
from referee.live.lineup import Lineup
from referee.live.phases import Phase, Phases
from referee.live.resuming import matching_picture, resumed_round, take_up
from referee.live.round_book import RoundBook
from referee.live.round_timer import QuietPrompt, QuietWarning, RoundTimer
from referee.live.rounds import Round, renames_the_colors, rewound_match, seated
from referee.live.view_timer import ViewTimer
from referee.match import Match, Update
from referee.moment import Moment
from referee.rules.log import Answer, Correction, Finished, Insert, Launch, Seated, TurnOf
from referee.rules.setup import Setup
from referee.settings import PlaySettings
from referee.sources.frame import Frame
from referee.sources.realtime import Capture
from referee.storage.checkpoint import Checkpoint
from referee.storage.games import Games, StoredGame
from referee.voice.commentary import Commentary
from referee.voice.line import COUNTDOWN_SECONDS, SpokenLine
from referee.voice.phrases import Phrases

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
        self.tables, self.games, self.host, self._capture, self._settings = tables, games, host, capture, settings
        self.listeners: list[Callable[[Moment], None]] = []
        self.say: Callable[[SpokenLine], None] = lambda line: None
        self.prepare: Callable[[Iterable[SpokenLine]], None] = lambda lines: None
        self.now = self._starts = self._lent_until = self._recognised = 0.0
        self.frame: Frame | None = None
        self.camera = CameraTrouble(recording=capture.rewinds)
        self._phases, self._book, self._lineup = Phases(), RoundBook(games, checkpoint, host), Lineup(games, host)
        self._voice = Announcer(phrases, lambda line: self.say(line), lambda lines: self.prepare(lines))
        self._voice.meet(newcomers=not self._lineup.has_played)
        self._rewind = self._recording_ended = False
        self._invitation: Literal["when_bare", "when_somebody_comes", "given"]
        self.table: GameTable
        self.upcoming: Setup
        self.view_timer: ViewTimer
        self._watch: LaunchWatch
        self._wait(None)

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
            self._phases.on("clutter")
            self._watch.must_be_cleared = True
            self._voice.ask_to_clear(urgent=True)
        else:
            self._count_down()

    def correct(self, correction: Correction) -> None:
        self._record(self.current.correct(correction))

    def undo(self) -> None:
        self._record(self.current.match.undo())

    def finish(self) -> None:
        """Two screens may ask at once, so asking again is no mistake."""
        self._end(Finished("asked"))

    def abandon(self) -> None:
        """Gives up the round in play, or the one that was asked for. A result that has been announced stands."""
        if self._is_in_play:
            self._leave("abandoned")
        elif not self._phases.is_in_a_round:
            self._wait(self.table.game)

    def seat(self, change: Seated | TurnOf, *, from_the_start: bool = False) -> None:
        """Changes how many play or whose turn it is: in the round on the table, or else in the next."""
        if self._phases.is_in_a_round:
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
        is_on_the_table = self._phases.is_in_a_round and self.current.id == id
        if is_on_the_table and self.phase == "playing":
            raise RefereeError(tr("This game is still being played; finish it first."))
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

    # What the screens show.

    @property
    def phase(self) -> Phase:
        return self._phases.current

    @property
    def round(self) -> Round | None:
        return self._book.latest

    @property
    def current(self) -> Round:
        return self._book.current

    @property
    def practice(self) -> Match:
        """What lies on the table between rounds."""
        return self._watch.match

    @property
    def followed(self) -> Match:
        """The match that the frames go to. It follows a finished round too, so that a win can be undone."""
        return self.current.match if self._phases.is_in_a_round else self.practice

    @property
    def setup(self) -> Setup:
        """Of the round on the table, or else of the next."""
        return self.current.match.setup if self._phases.is_in_a_round else self.upcoming

    @property
    def commentary(self) -> Commentary:
        return self._voice.commentary

    @property
    def trouble(self) -> Trouble | None:
        return None if self.camera_lent else self.camera.trouble

    @property
    def colors(self) -> list[str]:
        return list(self.table.table.swatches)

    @property
    def next_group(self) -> Setup | None:
        """The guests whom the next round is for."""
        if not self.host.is_on:
            return None
        setup = self._lineup.following(self.table) if self._phases.is_in_a_round else self.upcoming
        return setup if setup.players else None

    @property
    def camera_lent(self) -> bool:
        return self.now < self._lent_until

    # What the match loop feeds it.

    def see(self, frame: Frame) -> None:
        self.frame = frame
        self.camera.note_frame(frame, self.now)
        if self.camera_lent:
            return
        if self._phases.is_in_a_round:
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
        kept = matching_picture(self._book.checkpoint, self.current) if self._phases.is_in_a_round else None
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
        if self._phases.is_in_a_round:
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
            case QuietWarning(seconds):
                self._voice.announce("quiet", seconds=seconds)
            case QuietPrompt():
                self._voice.announce("still_playing")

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
            self._phases.on("free")
        self._voice.meet(newcomers=True)
        self._invitation = "when_somebody_comes" if not self._is_cluttered else "when_bare"
        self._seat_the_next()

    # The transitions.

    def _wait(self, game: str | None, carried: Match | None = None, *, after_clearing: bool = False) -> None:
        self._phases.on("free")
        self.table = self.tables.preferring(game)
        self._watch = LaunchWatch(self.table, carried, after_clearing=after_clearing)
        self.view_timer, self._invitation, self._rewind = ViewTimer(self.now), "when_bare", False
        self._seat_the_next()

    def _get_ready(self, setup: Setup | None) -> None:
        """Frees the table for a round that was asked for. Launches that no request had started are not forgotten."""
        table = self.tables[setup.game if setup else self.table.game]
        if setup:
            self._lineup.agreed(setup, table)
        is_on_this_table = table is self.table and self._is_cluttered
        if self.phase == "playing" and is_on_this_table and self.current.started_itself:
            self._leave("abandoned", carried=self.current.match.without_seating())
        elif self.phase == "playing":
            self._leave("abandoned")
        elif self.phase == "over":
            self._wait(table.game)
        if table is self.table:
            self._phases.on("free")
        else:
            self._wait(table.game)
        if setup:
            self._lineup.ask_for(setup)
        self._seat_the_next()
        self._rewind, self._lent_until = self._capture.rewinds, 0.0
        if not self._rewind and renames_the_colors(self.upcoming, table):
            table.start_afresh(self.upcoming.players)
            self._watch = LaunchWatch(table)

    def _count_down(self) -> None:
        if self.round and self.round.unconfirmed:
            self._leave("cleared")
        self._seat_the_next()
        self._phases.on("signal")
        self._starts = self.now + COUNTDOWN_SECONDS
        self._voice.count_down()

    def _begin(self, signal: str | None = "go", frame: Frame | None = None, seen: Update | None = None) -> None:
        """With the `frame` of a first launch and what was `seen` in it, or else by request."""
        was_asked_for = self.phase != "waiting" or seen is None
        if self.round and self.round.unconfirmed:
            self._leave("cleared" if seen else "abandoned")
        if not was_asked_for:
            self._seat_the_next()
        setup, table, bare = self.upcoming, self.table, None if self._rewind else self._watch.bare
        match = rewound_match(setup, table, self._capture) if self._rewind else self.practice.under(setup)
        round = self._book.open(match, table, RoundTimer(self._settings, self.now))
        round.started_itself = not was_asked_for
        self._lineup.note_start()
        self._play(table, signal, is_quiet=bool(match.log))
        self._tell(Moment(round.id, match, None, None))
        if bare and match.log:
            self._tell(Moment(round.id, *bare, None))
        if match.log:
            self._record(match.so_far(seen), frame)

    def _play(self, table: GameTable, signal: str | None, *, is_quiet: bool = False) -> None:
        match = self.current.match
        self._phases.on("start")
        if match.ruling.outcome:
            self._phases.on("result")
        match.watcher, self.table, self.view_timer = table.watcher, table, ViewTimer(self.now)
        self._recording_ended = self._capture.ended
        self._voice.set_the_scene(match.setup, self.colors)
        if signal:
            self._voice.announce(signal, urgent=True)
        if not is_quiet:
            self._voice.speak(self.commentary.turn(match.ruling))

    def _end(self, finished: Finished) -> None:
        if not self.current.match.ruling.state.has_ended:
            self._record(self.current.match.finish(finished))

    def _leave(self, cause: Literal["cleared", "abandoned"], carried: Match | None = None) -> None:
        self._record(self.current.match.finish(Finished(cause)), carried=carried)

    def _record(self, update: Update, frame: Frame | None = None, carried: Match | None = None) -> None:
        """Stores a change, and only then announces it."""
        round, is_leaving = self.current, update.leaves_the_table and self._phases.is_in_a_round
        if is_leaving and round.match.was_practice and (update.cleared or round.started_itself):
            self._book.drop_practice()
            self._lineup.note_practice()
            self._voice.speak(self.commentary.after_practice(update))
            self._free_the_table(update, carried)
            return
        self._book.save()
        round.timer.note(update, self.now)
        if round.timer.paused and update.after.state.has_ended and not update.before.state.has_ended:
            self._book.set_paused(False, self.now)
        if any(isinstance(entry.what, Launch) for entry in update.entries):
            self._lineup.note_play(round.id)
        self._voice.tell(update)
        if is_leaving:
            self._free_the_table(update, carried)
        else:
            self._follow_the_result(update)
        self._tell(Moment(round.id, round.match, frame, update))
        if self.host.is_on or not self._phases.is_in_a_round:
            self._seat_the_next()
            self._call_the_next()

    def _follow_the_result(self, update: Update) -> None:
        table = self.current.table
        if self.phase == "playing" and update.after.outcome:
            self._phases.on("result")
            self.view_timer.saw_pieces = False
        elif self.phase == "over" and not update.after.outcome:
            self._phases.on("play_on")
        elif update.reopened and table and not self._phases.is_in_a_round:
            table.watcher.new_round()
            self._play(table, None, is_quiet=True)

    def _free_the_table(self, update: Update, carried: Match | None) -> None:
        is_seen_cleared = bool(update.sightings)
        if is_seen_cleared and not self.table.learning:  # A piece that it wrongly remembered would hold up play.
            self.table.start_afresh()
        self._wait(self.table.game, carried, after_clearing=is_seen_cleared)

    def _seat_the_next(self) -> None:
        if not self._phases.is_in_a_round:
            self.upcoming = self._lineup.upcoming(self.table)
            self._voice.set_the_scene(self.upcoming, self.colors)

    def _call_the_next(self) -> None:
        is_open = self.phase == "over" and self.current.match.ruling.provisional
        if self.phase not in ("playing", "countdown") and not is_open:
            self._voice.speak(self.host.news(group := self.next_group))
            if group:
                self._voice.rehearse(group, self.colors)

    def _tell(self, moment: Moment) -> None:
        for listener in self.listeners:
            listener(moment)

    @property
    def _has_begun(self) -> bool:
        return self.followed.ruling.state.has_begun

    @property
    def _is_in_play(self) -> bool:
        return self.phase == "playing" or (self.phase == "over" and self.current.unconfirmed)

    @property
    def _is_bare(self) -> bool:
        return self.view_timer.clear_for(CLEARED_SECONDS)

    @property
    def _is_cluttered(self) -> bool:
        view, is_seeing = self.view_timer.view, self.camera.is_seeing(self.now)
        return is_seeing and not self._capture.rewinds and view.status in ("watching", "hand") and not view.clear
