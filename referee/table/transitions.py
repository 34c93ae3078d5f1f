"""What the table holds in each phase, and what is done on the way from one phase to the next."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Literal

from referee.match import Match, Update
from referee.records.moment import Moment
from referee.records.storage.checkpoint import Checkpoint
from referee.records.storage.games import Games
from referee.rules.log import Finished
from referee.rules.setup import Setup
from referee.settings import PlaySettings
from referee.sources.frame import Frame
from referee.sources.realtime import Capture
from referee.table.announcer import Announcer
from referee.table.camera_trouble import CameraTrouble, Trouble
from referee.table.first_launch import LaunchWatch
from referee.table.game_tables import GameTable, Tables
from referee.table.host import Host
from referee.table.lineup import Lineup
from referee.table.phases import TRANSITIONS, Phase, Trigger
from referee.table.round_book import RoundBook
from referee.table.round_timer import RoundTimer
from referee.table.rounds import Round, renames_the_colors, rewound_match
from referee.table.view_timer import ViewTimer
from referee.table.voice.commentary import Commentary
from referee.table.voice.line import COUNTDOWN_SECONDS, SpokenLine
from referee.table.voice.phrases import Phrases

# The table must stay bare this long: between two handfuls it may only look so.
CLEARED_SECONDS = 1.0


class Transitions:
    """It changes phase only when it is told to. `GameFlow` adds what tells it."""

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
        self.phase: Phase = "waiting"
        self._book, self._lineup = RoundBook(games, checkpoint, host), Lineup(games, host.party)
        self._voice = Announcer(phrases, lambda line: self.say(line), lambda lines: self.prepare(lines))
        self._voice.meet(newcomers=not self._lineup.has_played)
        self._rewind = self._recording_ended = False
        self._invitation: Literal["when_bare", "when_somebody_comes", "given"]
        self.table: GameTable
        self.upcoming: Setup
        self.view_timer: ViewTimer
        self._watch: LaunchWatch
        self._wait(None)

    @property
    def _is_in_a_round(self) -> bool:
        return self.phase in ("playing", "over")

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
        return self.current.match if self._is_in_a_round else self.practice

    @property
    def setup(self) -> Setup:
        """Of the round on the table, or else of the next."""
        return self.current.match.setup if self._is_in_a_round else self.upcoming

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
        if not self.host.party.is_on:
            return None
        setup = self._lineup.following(self.table) if self._is_in_a_round else self.upcoming
        return setup if setup.players else None

    @property
    def camera_lent(self) -> bool:
        return self.now < self._lent_until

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

    def _on(self, trigger: Trigger) -> None:
        """The only way to another phase. A trigger that this one does not expect is a fault in the program."""
        self.phase = TRANSITIONS[self.phase][trigger]

    def _wait(self, game: str | None, carried: Match | None = None, *, after_clearing: bool = False) -> None:
        self._on("free")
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
            self._on("free")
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
        self._on("signal")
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
        if bare and match.log:  # What came between it and the launch was not filmed, so it counts as a photo.
            self._tell(Moment(round.id, bare[0], replace(bare[1], still=True), None))
        if match.log:
            self._record(match.so_far(seen), frame)

    def _play(self, table: GameTable, signal: str | None, *, is_quiet: bool = False) -> None:
        match = self.current.match
        self._on("start")
        if match.ruling.outcome:
            self._on("result")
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
        round, is_leaving = self.current, update.leaves_the_table and self._is_in_a_round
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
        if any(entry.is_a_sighted_launch for entry in update.entries):
            self._lineup.note_play(round.id)
        self._voice.tell(update)
        if is_leaving:
            self._free_the_table(update, carried)
        else:
            self._follow_the_result(update)
        self._tell(Moment(round.id, round.match, frame, update))
        if self.host.party.is_on or not self._is_in_a_round:
            self._seat_the_next()
            self._call_the_next()

    def _follow_the_result(self, update: Update) -> None:
        table = self.current.table
        if self.phase == "playing" and update.after.outcome:
            self._on("result")
            self.view_timer.saw_pieces = False
        elif self.phase == "over" and not update.after.outcome:
            self._on("play_on")
        elif update.reopened and table and not self._is_in_a_round:
            table.watcher.new_round()
            self._play(table, None, is_quiet=True)

    def _free_the_table(self, update: Update, carried: Match | None) -> None:
        is_seen_cleared = bool(update.sightings)
        if is_seen_cleared and not self.table.learning:  # A piece that it wrongly remembered would hold up play.
            self.table.start_afresh()
        self._wait(self.table.game, carried, after_clearing=is_seen_cleared)

    def _seat_the_next(self) -> None:
        if not self._is_in_a_round:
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
