"""Keeps a round's checkpoint up to date, and takes the round up again from it."""

import logging
from contextlib import suppress

from calibration.file import Calibration
from referee.errors import RefereeError
from referee.match import Match, Update, updates
from referee.records.storage.checkpoint import Checkpoint, TableAtRest
from referee.records.storage.games import Games, StoredGame
from referee.sources.frame import Frame
from referee.sources.realtime import Capture
from referee.table.game_tables import GameTable, Tables
from referee.table.round_timer import RoundTimer
from referee.table.rounds import Round

log = logging.getLogger(__name__)

# After a movement that led to no call, such as picking balloons up, any call that is still to come has come by now.
REST_SECONDS = 1.0


class CheckpointWriter:
    """Writes once for each change to the table, and nothing while the table is still."""

    def __init__(self, checkpoint: Checkpoint, round: Round) -> None:
        self._checkpoint, self._round = checkpoint, round
        self._picture_due: float | None = 0.0
        kept = checkpoint.learned(round.id)
        self._colors_tried = self._colors_kept = set(kept.samples if kept else ())

    def see(self, frame: Frame, update: Update | None, now: float) -> None:
        match, view = self._round.match, self._round.match.watcher.view
        at_rest = view.status == "watching" and not view.moving
        is_due = self._picture_due is not None and now >= self._picture_due and not view.is_stale
        if frame.is_placeholder or not at_rest:
            self._picture_due = now + REST_SECONDS
        elif update or frame.still or is_due:
            self._picture_due = None
            self._checkpoint.keep_table(self._round.id, TableAtRest(frame.image, match.frame, len(match.log)))
        if update and (table := self._round.table) and table.learning:
            self._keep_colors(table, at_rest)

    def _keep_colors(self, table: GameTable, at_rest: bool) -> None:
        """This is slow, so a colour that could not be kept when it was new is tried again only at rest."""
        colors = set(table.table.swatches)
        if colors != (self._colors_kept if at_rest else self._colors_tried):
            self._colors_tried = colors
            with suppress(RefereeError):
                learned = table.learned()
                self._checkpoint.keep_learned(self._round.id, learned)
                self._colors_kept = set(learned.samples)


def matching_picture(checkpoint: Checkpoint, round: Round) -> TableAtRest | None:
    """The kept picture, if it shows every launch in the log and no other."""
    kept, entries = checkpoint.table(round.id), round.match.log
    if kept is None or kept.entries > len(entries):
        return None
    return None if any(entry.is_a_sighted_launch for entry in entries[kept.entries :]) else kept


def resumed_round(stored: StoredGame, tables: Tables, games: Games, checkpoint: Checkpoint, timer: RoundTimer) -> Round:
    table = _table_of(stored, tables, games, checkpoint)
    match = Match(stored.setup, (table or tables.preferring(stored.setup.game)).watcher, stored.log)
    timer.recall(updates(stored.setup, stored.log))
    timer.paused = checkpoint.is_paused(stored.id)
    return Round(stored.id, match, table, timer, stored.started, swatches=dict(stored.swatches))


def take_up(round: Round, table: GameTable, checkpoint: Checkpoint, capture: Capture) -> None:
    """Has the table's watcher go on from the kept picture, and a recording from where it was."""
    match, kept = round.match, matching_picture(checkpoint, round)
    capture.rewind(max(match.frame, kept.frame if kept else 0) + 1 if match.log else 0)
    match.hand_over(table.watcher, kept.image if kept else None, was_away=not (kept and capture.rewinds))


def _table_of(stored: StoredGame, tables: Tables, games: Games, checkpoint: Checkpoint) -> GameTable | None:
    """The table that a stored round began with, or else the one that is in use for its game."""
    game, players = stored.setup.game, stored.setup.players
    in_use = tables.by_game.get(game)
    if in_use is None and tables.given:
        return None
    try:
        if learned := checkpoint.learned(stored.id):
            return GameTable.learner(game, players, learned)
        if (file := games.calibration(stored.id)) and not (in_use and in_use.has_photos_of(file)):
            return GameTable.calibrated(Calibration.from_bytes(file.data, f"The calibration of game {stored.id}"))
    except RefereeError as error:
        log.warning("%s", error)
    return GameTable.learner(game, players) if in_use and in_use.learning else in_use
