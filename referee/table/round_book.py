"""Keeps the database, the checkpoint and the party in step with the rounds."""

import time
from contextlib import suppress
from dataclasses import replace

from referee.errors import RefereeError, tr_error
from referee.match import Match, Update
from referee.match.checks import check_open
from referee.records.storage.checkpoint import Checkpoint
from referee.records.storage.games import Games, StoredGame
from referee.rules.log import Answer, Entry
from referee.sources.frame import Frame
from referee.table.game_tables import GameTable
from referee.table.host import Host
from referee.table.resuming import CheckpointWriter
from referee.table.round_timer import RoundTimer
from referee.table.rounds import Round


class RoundBook:
    def __init__(self, games: Games, checkpoint: Checkpoint, host: Host) -> None:
        self._games, self.checkpoint, self._host = games, checkpoint, host
        self.latest: Round | None = None
        self._before: Round | None = None
        """It is the latest again if this one turns out to be practice."""
        self._writer: CheckpointWriter | None = None

    @property
    def current(self) -> Round:
        if self.latest is None:
            raise tr_error("No game has been played yet", "start one.")
        return self.latest

    def open(self, match: Match, table: GameTable, timer: RoundTimer) -> Round:
        if self.latest and self.latest.match.ruling.state.has_ended and self.latest.match.ruling.doubts:
            self.latest.match.close()
            self.save()
        round = Round(self._games.new_id(), match, table, timer, time.time(), table.calibration)
        self.checkpoint.clear()
        self._before = self.latest
        self.follow(round)
        self.save()
        return round

    def follow(self, round: Round | None) -> None:
        self.latest, self._writer = round, CheckpointWriter(self.checkpoint, round) if round else None

    def save(self) -> None:
        round = self.current
        round.save(self._games)
        self._host.note(round.id, round.match.ruling)
        if round.match.has_left_the_table:
            self.checkpoint.keep_table(round.id, None)

    def keep_picture(self, frame: Frame, update: Update | None, now: float) -> None:
        if self._writer:
            self._writer.see(frame, update, now)

    def set_paused(self, paused: bool, now: float) -> None:
        round = self.current
        round.timer.paused = paused
        round.timer.hold(now)
        self.checkpoint.keep_paused(round.id, paused)

    def drop_practice(self) -> None:
        """If the disk refuses, it stays in the history as nobody's win."""
        before = self._before
        self.save()
        with suppress(RefereeError):
            self.delete(self.current.id)
            self.follow(before if before and before.id in self._games.every_id else None)

    def delete(self, id: int) -> None:
        self._games.delete(id)
        self._host.forget(id)
        if self.latest and self.latest.id == id:
            self.checkpoint.clear()
            self.follow(None)
            self._before = None

    def answer_earlier(self, game: StoredGame, answer: Answer) -> None:
        """For a round before the latest."""
        check_open(game.log, answer.id)
        last = game.log[-1]
        game = replace(game, log=[*game.log, Entry(last.id + 1, last.frame, last.time, answer, by="players")])
        self._games.save(game)
        self._host.note(game.id, game.ruling())
        if self._before and self._before.id == game.id:
            self._before.match.correct(answer)
