"""The latest round: its match, kept in step with the database, and the players' corrections to it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from referee.errors import RefereeError
from referee.games import game_named
from referee.language import tr
from referee.live.game_tables import GameTable
from referee.live.round_timer import RoundTimer
from referee.match import Match, Update
from referee.rules.corrections import corrected
from referee.rules.log import Askew, Correction, Finished, Insert, Landed, Missed, Observation, Replace, Thrown
from referee.rules.setup import Setup
from referee.rules.words import same_name
from referee.sources.realtime import Capture
from referee.storage.games import CalibrationFile, Games, StoredGame
from referee.vision.watcher import Rgb, Watcher


@dataclass
class Round:
    id: int
    match: Match
    table: GameTable | None
    """The one that it began with. A stored game that cannot be watched again has none, but can still be corrected."""
    timer: RoundTimer
    started: float
    calibration: CalibrationFile | None = None
    swatches: dict[str, Rgb] = field(default_factory=dict)

    @classmethod
    def resumed(cls, stored: StoredGame, table: GameTable | None, watcher: Watcher, timer: RoundTimer) -> Self:
        match = Match(stored.setup, watcher, stored.log)
        return cls(stored.id, match, table, timer, stored.started, swatches=dict(stored.swatches))

    @property
    def stored(self) -> StoredGame:
        return StoredGame(self.id, self.started, self.match.setup, tuple(self.match.log), dict(self.swatches))

    @property
    def revision(self) -> str:
        """Changes whenever the players change something, so that a screen can tell that another was quicker."""
        return f"{self.id}.{sum(entry.by == 'players' for entry in self.match.log)}"

    @property
    def unconfirmed(self) -> bool:
        outcome = self.match.ruling.outcome
        return outcome is not None and outcome.unconfirmed

    @property
    def left_the_table(self) -> bool:
        """Whether its pieces were cleared away, or the players turned to another game."""
        ends = (call.what for call in corrected(self.match.log).calls.values() if isinstance(call.what, Finished))
        return any(end.cause in ("cleared", "abandoned") for end in ends)

    def save(self, games: Games) -> None:
        for color, (red, green, blue) in self.table.table.swatches.items() if self.table else ():
            self.swatches.setdefault(color, (int(red), int(green), int(blue)))
        if self.table and self.table.learning and self.match.ruling.outcome and not self.calibration:
            with suppress(RefereeError):
                self.calibration = CalibrationFile(self.table.learned().to_bytes())
        games.save(self.stored, self.calibration)

    def correct(self, correction: Correction) -> Update:
        ruling = self.match.ruling
        if isinstance(correction, Replace | Insert):
            correction = replace(correction, call=self._spelled(correction.call))
        if isinstance(correction, Insert) and correction.id is None and ruling.state.has_ended:
            correction = replace(correction, id=self._last_before_the_end())
        return self.match.correct(correction)

    def _last_before_the_end(self) -> int:
        """A piece that is added to a finished game was launched before it ended, or it could change nothing."""
        state = self.match.ruling.state
        calls = [event.call for event in state.events]
        if state.outcome and state.outcome.cells:
            calls = [call for call in calls if call.frame < state.outcome.frame] or calls[:-1]
        return calls[-1].id if calls else 0

    def _spelled(self, call: Observation) -> Observation:
        if isinstance(call, Thrown):
            call = replace(call, gap=None)
        if not isinstance(call, Landed | Askew | Missed | Thrown) or call.color is None:
            return call
        setup = self.match.setup
        known = list(setup.players) if game_named(setup.game).rules.players_are_colors else []
        known = known or (list(self.table.table.swatches) if self.table else [])
        for color in known:
            if same_name(color, call.color):
                return replace(call, color=color)
        if not known:
            raise RefereeError(
                tr("No colour in this game is called {name!r}; calibrate this game first.", name=call.color[:40])
            )
        choices = ", ".join(known)
        raise RefereeError(
            tr(
                "No colour in this game is called {name!r}; choose from {choices}.",
                name=call.color[:40],
                choices=choices,
            )
        )


def new_match(setup: Setup, table: GameTable, capture: Capture | None = None) -> Match:
    """If `capture` is a recording, it plays again from its start."""
    rewind = capture is not None and capture.rewinds
    if rewind or (table.learning and setup.players and not set(setup.players) & set(table.table.swatches)):
        table.start_afresh(setup.players)
    if capture and rewind:
        capture.rewind()
    return Match(setup, table.watcher)


def practice_at(table: GameTable) -> Match:
    """Taking turns has no instant win, so practice can go on for as long as the players like."""
    return Match(Setup(table.game, mode="turns"), table.watcher)


def next_setup(games: Games, table: GameTable) -> Setup:
    """The same players and house rules as last time, with the next player starting."""
    with suppress(RefereeError):
        if last := games.latest(table.game):
            setup, rules = last.setup, game_named(table.game).rules
            players = rules(setup).players
            if not (rules.players_are_colors and table.colors) or set(setup.players) <= set(table.colors):
                return replace(setup, first=(setup.first + 1) % len(players) if players else 0)
    return Setup(table.game)
