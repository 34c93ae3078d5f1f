"""The latest round: its match, kept in step with the database, and the players' corrections to it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from referee.errors import RefereeError, tr_error
from referee.games import game_named
from referee.games.sentences import refusal_text
from referee.match import Match, Update
from referee.records.storage.games import CalibrationFile, Games, StoredGame
from referee.rules.log import Askew, Correction, Insert, Landed, Missed, Observation, Replace, Seated, Thrown, TurnOf
from referee.rules.setup import Setup
from referee.rules.words import LONGEST_NAME, same_name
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

    def correct(self, correction: Correction) -> Update:
        ruling = self.match.ruling
        if isinstance(correction, Replace | Insert):
            correction = replace(correction, call=self._spelled(correction.call))
        if isinstance(correction, Insert) and correction.id is None and ruling.state.has_ended:
            correction = self._before_the_end(correction)
        return self.match.correct(correction)

    def _before_the_end(self, insert: Insert) -> Insert:
        """A piece that is added to a finished game was launched before it ended, or it could change nothing.

        To lie on top of a piece that came with the win, it must have come in the same moment.
        """
        state = self.match.ruling.state
        calls = [event.call for event in state.events]
        if state.outcome and state.outcome.cells:
            earlier = [call for call in calls if call.frame < state.outcome.frame] or calls[:-1]
            crates = {call.what.cell for call in calls if call not in earlier and isinstance(call.what, Landed)}
            if isinstance(insert.call, Landed) and insert.call.cell in crates:
                return replace(insert, id=calls[-1].id, together=True)
            calls = earlier
        return replace(insert, id=calls[-1].id if calls else 0)

    def _spelled(self, call: Observation) -> Observation:
        if isinstance(call, Thrown):
            call = replace(call, gap=None)
        if not isinstance(call, Landed | Askew | Missed | Thrown) or call.color is None:
            return call
        state = self.match.ruling.state
        known = list(state.players) if state.setup.players and state.players_are_colors else []
        known = known or (list(self.table.table.swatches) if self.table else [])
        for color in known:
            if same_name(color, call.color):
                return replace(call, color=color)
        name = call.color[:LONGEST_NAME]
        if not known:
            raise tr_error("No colour in this game is called {name!r}", "calibrate this game first.", name=name)
        choices = ", ".join(known)
        raise tr_error(
            "No colour in this game is called {name!r}", "choose from {choices}.", name=name, choices=choices
        )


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
