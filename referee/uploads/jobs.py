"""Referees uploaded recordings on a thread of their own, and keeps the last few verdicts in memory."""

import logging
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from referee.api.replaying import Replay, rounds
from referee.errors import RefereeError
from referee.game_json import game_json
from referee.live.game_tables import GameTable
from referee.live.loop import BusyError
from referee.live.round_timer import RoundTimer
from referee.live.rounds import Round
from referee.match import Match, Step
from referee.rules.log import Correction
from referee.rules.setup import Setup
from referee.settings import PlaySettings
from referee.sources.photos import SUFFIXES, read_photo
from referee.sources.recording import Photos, Recording
from referee.sources.video import Video
from referee.vision.watcher import Table

log = logging.getLogger(__name__)

# A photo after every throw of the longest game, with plenty to spare.
MOST_PHOTOS = 200
# What one recording's photos may take up together, in multiples of the largest upload.
UPLOADS_OF_ROOM = 3
VERDICTS_KEPT = 3


class ScoringJob:
    """One recording: first its files, then the work, then its rounds. The files go as soon as they have been read."""

    def __init__(self, folder: Path, setup: Setup, table: Table | None, room: int) -> None:
        """With no `table`, the pieces are learned as they land."""
        self.id, self.folder, self._setup, self._table, self._room = folder.name, folder, setup, table, room
        self.state: Literal["uploading", "scoring", "done"] = "uploading"
        self._learning = table is None
        self._names: dict[Path, str] = {}
        self._video: Video | None = None
        self._lock = threading.Lock()
        self._rounds: list[Match] = []
        self._problem: str | None = None
        self._frames = 0
        self._length: int | None = None
        self._cancelled = False

    def place_for(self, name: str, size: int) -> Path:
        """Where to put an upload of that size, or a refusal before any of it is read."""
        suffix = Path(name).suffix.lower()
        if self.state != "uploading":
            raise RefereeError("This recording has been scored already; start another.")
        if self._video or (self._names and suffix not in SUFFIXES):
            raise RefereeError(f"{name} cannot be added; choose either photos or one video.")
        if len(self._names) >= MOST_PHOTOS:
            raise RefereeError(f"A recording has {MOST_PHOTOS} photos at most; score one game at a time.")
        if size > self._room:
            raise RefereeError(f"There is no room for {name} beside the other photos; use fewer or smaller ones.")
        return self.folder / (secrets.token_hex(8) + (suffix if suffix[1:].isalnum() and len(suffix) < 8 else ""))

    def add(self, path: Path, name: str) -> None:
        """Accepts the file at `place_for`, if it can be read."""
        with self._lock:
            self.place_for(name, size := path.stat().st_size)
            try:
                if path.suffix in SUFFIXES:
                    read_photo(path)
                else:
                    self._video = Video.open(path)
            except RefereeError as error:
                raise RefereeError(str(error).replace(str(path), name)) from error
            self._names[path], self._room = name, self._room - size

    def start(self) -> None:
        with self._lock:
            if self.state != "uploading":
                return
            if not self._names:
                raise RefereeError("There is nothing to score yet; add photos or a video.")
            self.state = "scoring"
        threading.Thread(target=self._run, name="scoring", daemon=True).start()

    def cancel(self) -> None:
        self._cancelled = True
        if self.state != "scoring":
            shutil.rmtree(self.folder, ignore_errors=True)

    def change(self, round: int, change: Callable[[Match], object]) -> None:
        with self._lock:
            if self.state != "done" or not 0 <= round < len(self._rounds):
                raise RefereeError("This recording has no such round; wait for its verdict, or choose another round.")
            change(self._rounds[round])

    def correct(self, round: int, correction: Correction) -> None:
        """As for a round at the table, where colours are checked and a late addition goes in before the end."""

        def corrected(match: Match) -> None:
            table = GameTable(self._setup.game, self._table, None) if self._table else None
            Round(round, match, table, RoundTimer(PlaySettings(), 0.0), 0.0).correct(correction)

        self.change(round, corrected)

    def as_json(self) -> dict[str, object]:
        with self._lock:
            done = self.state == "done"
            swatches = self._table.swatches if done and self._table else {}
            return {
                "id": self.id,
                "state": self.state,
                "frames": self._frames,
                "length": self._length,
                "learning": self._learning,
                "problem": self._problem,
                "swatches": {color: list(map(int, rgb)) for color, rgb in swatches.items()},
                "rounds": [_round_json(match) for match in self._rounds] if done else [],
            }

    def _run(self) -> None:
        try:
            for match in rounds(self._steps()):
                self._rounds.append(match)
        except RefereeError as error:
            self._problem = str(error)
            for path, name in self._names.items():
                self._problem = self._problem.replace(str(path), name)
        except Exception:
            log.exception("Scoring a recording failed")
            self._problem = "The referee stumbled over this recording; try it with `referee replay`."
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.state = "done"

    def _steps(self) -> Iterator[Step]:
        recording: Recording = self._video or Photos(tuple(self._names))
        setup, self._length = self._setup, recording.length
        replay = Replay(recording, self._table, setup) if self._table else Replay.prepare(recording, None, setup)
        self._table = replay.table
        for step in replay.steps():
            if self._cancelled:
                return
            self._frames = step.frame.index + 1
            yield step


def _round_json(match: Match) -> dict[str, object]:
    by_hand = match.ruling.last_undoable is not None and match.log[match.ruling.last_undoable - 1].by == "players"
    return {**game_json(match.ruling), "setup": asdict(match.setup), "can_undo": by_hand}


class ScoringJobs:
    """One recording is uploaded or scored at a time, since a Pi may be refereeing a game as well."""

    def __init__(self, state_dir: Path, most_upload_bytes: int) -> None:
        self._folder, self._room = state_dir / "uploads", most_upload_bytes * UPLOADS_OF_ROOM
        self._kept: dict[str, ScoringJob] = {}
        self._lock = threading.Lock()

    def __getitem__(self, id: str) -> ScoringJob:
        if job := self._kept.get(id):
            return job
        raise RefereeError("That recording is no longer kept; upload it again.")

    def new(self, setup: Setup, table: Table | None) -> ScoringJob:
        """Also clears away an upload that was never finished, or that a power cut left behind."""
        with self._lock:
            if any(job.state == "scoring" for job in self._kept.values()):
                raise BusyError("Another recording is being scored; try again when it is done.")
            done = [job for job in self._kept.values() if job.state == "done"]
            shutil.rmtree(self._folder, ignore_errors=True)
            folder = self._folder / secrets.token_hex(8)
            try:
                folder.mkdir(mode=0o700, parents=True)
            except OSError as error:
                raise RefereeError(f"Cannot write in {self._folder} ({error.strerror}); free some space.") from error
            new = ScoringJob(folder, setup, table, self._room)
            self._kept = {job.id: job for job in (*done, new)[-VERDICTS_KEPT:]}
            return new

    def forget(self, id: str) -> None:
        with self._lock:
            if job := self._kept.pop(id, None):
                job.cancel()
