"""The latest round: its match, kept in step with the database, and the players' corrections to it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from referee.errors import RefereeError
from referee.games import game_named
from referee.games.sentences import refusal_text
from referee.match import Match
from referee.records.storage.games import CalibrationFile, Games, StoredGame
from referee.rules.log import Seated, TurnOf
from referee.rules.setup import Setup
from referee.sources.realtime import Capture
from referee.table.game_tables import GameTable
from referee.table.round_timer import RoundTimer
from referee.vision.watcher import Rgb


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
    started_itself: bool = False
    """Its first launch started it, and nobody had asked for it."""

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

    def save(self, games: Games) -> None:
        for color, (red, green, blue) in self.table.table.swatches.items() if self.table else ():
            self.swatches.setdefault(color, (int(red), int(green), int(blue)))
        if self.table and self.table.learning and self.match.ruling.outcome and not self.calibration:
            with suppress(RefereeError):
                self.calibration = CalibrationFile(self.table.learned().to_bytes())
        games.save(self.stored, self.calibration)


def renames_the_colors(setup: Setup, table: GameTable) -> bool:
    """Whether the colours that were learned in play have other names than those that the players have now given."""
    return table.learning and bool(setup.players) and not set(setup.players) & set(table.table.swatches)


def rewound_match(setup: Setup, table: GameTable, recording: Capture) -> Match:
    """The recording plays again from its start."""
    table.start_afresh(setup.players)
    recording.rewind()
    return Match(setup, table.watcher)


def seated(setup: Setup, change: Seated | TurnOf) -> Setup:
    """A round that is still to come, with this many players or with this one starting."""
    state = game_named(setup.game).rules(setup)
    if refusal := state.refusal(change):
        raise RefereeError(refusal_text(refusal, change, state))
    if isinstance(change, TurnOf):
        return replace(setup, players=state.players, first=state.players.index(change.player))
    first = setup.first if setup.first < change.count else 0
    return replace(setup, players=game_named(setup.game).options.seats(change.count, state), first=first)
