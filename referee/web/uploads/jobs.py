"""Referees uploaded recordings on a thread of their own, and keeps the last few verdicts in memory."""

import logging
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from referee.api.replaying import Replay, rounds
from referee.api.unreadable import refusing_unreadable
from referee.errors import RefereeError, os_errors, tr_error
from referee.language import tr
from referee.match import Match, Step
from referee.records.game_json import game_json
from referee.rules.setup import Setup
from referee.table.loop import BusyError
from referee.vision.watcher import Rgb, Table
from referee.web.uploads.files import UPLOADS_OF_ROOM, UploadedFiles

log = logging.getLogger(__name__)

VERDICTS_KEPT = 3
# With the room that each may take, this bounds the disk that uploads use.
MOST_UNFINISHED = 3
# Far longer than a page waits between two files, or than a phone's screen is likely to stay locked meanwhile.
ABANDONED_SECONDS = 600.0


class ScoringJob:
    """One recording: first its files, then the work, then its rounds. The files go as soon as they have been read."""

    def __init__(
        self,
        files: UploadedFiles,
        setup: Setup,
        table: Table | None,
        turn: threading.Lock,
        give_way: Callable[[], None],
    ) -> None:
        """With no `table`, the pieces are learned as they land. The work waits for `turn`, and each frame gives way."""
        self.id, self.files, self._setup, self._table, self._turn = files.folder.name, files, setup, table, turn
        self.state: Literal["uploading", "scoring", "done"] = "uploading"
        self._learning, self._give_way = table is None, give_way
        self._lock = threading.Lock()
        self._rounds: list[Match] = []
        self._problem: str | None = None
        self._frames = 0
        self._length: int | None = None
        self._cancelled = False

    def start(self) -> None:
        with self._lock:
            if self.state != "uploading":
                return
            self.files.close()
            self.state = "scoring"
        threading.Thread(target=self._run, name="scoring", daemon=True).start()

    def cancel(self) -> None:
        self._cancelled = True
        if self.state != "scoring":
            self.files.delete()

    def change(self, round: int, change: Callable[[Match], object]) -> dict[str, object]:
        with self._lock:
            if self.state != "done" or not 0 <= round < len(self._rounds):
                raise tr_error("This recording has no such round", "wait for its verdict, or choose another round.")
            change(self._rounds[round])
        return self.as_json()

    @property
    def swatches(self) -> Mapping[str, Rgb]:
        return self._table.swatches if self._table else {}

    def as_json(self) -> dict[str, object]:
        with self._lock:
            done = self.state == "done"
            swatches = self.swatches if done else {}
            return {
                "id": self.id,
                "state": self.state,
                "frames": self._frames,
                "length": self._length,
                "learning": self._learning,
                "problem": self._problem,
                "left_out": self.files.left_out() if done else [],
                "swatches": {color: list(map(int, rgb)) for color, rgb in swatches.items()},
                "rounds": [_round_json(match) for match in self._rounds] if done else [],
            }

    def _run(self) -> None:
        try:
            with self._turn:
                for match in rounds(self._steps()):
                    self._rounds.append(match)
        except RefereeError as error:
            self._problem = self.files.with_users_names(str(error))
        except Exception:
            log.exception("Scoring a recording failed")
            self._problem = tr("The referee stumbled over this recording; try other photos or another video.")
        finally:
            self.files.delete()
            self.state = "done"

    def _steps(self) -> Iterator[Step]:
        recording = self.files.recording()
        setup, self._length = self._setup, recording.length
        replay = Replay(recording, self._table, setup) if self._table else Replay.prepare(recording, None, setup)
        self._table = replay.table
        for step in refusing_unreadable(replay.steps()):
            if self._cancelled:
                return
            self._frames = step.frame.index + 1
            yield step
            self._give_way()


def _round_json(match: Match) -> dict[str, object]:
    by_hand = match.ruling.last_undoable is not None and match.log[match.ruling.last_undoable - 1].by == "players"
    return {**game_json(match.ruling), "setup": asdict(match.setup), "can_undo": by_hand}


class ScoringJobs:
    """Several people may upload at once. One recording is scored at a time, since a Pi may be refereeing as well."""

    def __init__(self, state_dir: Path, most_upload_bytes: int, give_way: Callable[[], None] = lambda: None) -> None:
        self._folder, self._room = state_dir / "uploads", most_upload_bytes * UPLOADS_OF_ROOM
        shutil.rmtree(self._folder, ignore_errors=True)  # Whatever was being sent when the referee last stopped.
        self._kept: dict[str, ScoringJob] = {}
        self._lock, self._turn, self._give_way = threading.Lock(), threading.Lock(), give_way

    def __getitem__(self, id: str) -> ScoringJob:
        if job := self._kept.get(id):
            return job
        raise tr_error("That recording is no longer kept", "upload it again.")

    def new(self, setup: Setup, table: Table | None, names: Sequence[str]) -> ScoringJob:
        with self._lock:
            self._make_room()
            folder = self._folder / secrets.token_hex(8)
            with os_errors("Cannot store the recording ({cause})", "free some space."):
                folder.mkdir(mode=0o700, parents=True)
            job = ScoringJob(UploadedFiles(folder, self._room, names), setup, table, self._turn, self._give_way)
            self._kept[job.id] = job
            return job

    def forget(self, *ids: str) -> None:
        """These, or else all."""
        with self._lock:
            for id in ids or list(self._kept):
                self._drop(id)

    def _make_room(self) -> None:
        """Clears away old verdicts and abandoned uploads."""
        jobs = list(self._kept.values())
        uploading = [job for job in jobs if job.state == "uploading"]
        old = [job for job in jobs if job.state == "done"][:-VERDICTS_KEPT]
        for job in old + [job for job in uploading if job.files.idle_seconds > ABANDONED_SECONDS]:
            self._drop(job.id)
        if sum(job.state != "done" for job in self._kept.values()) >= MOST_UNFINISHED:
            if not (unused := [job for job in uploading if not job.files.begun]):
                raise tr_error("Other recordings are being sent or scored", "try again in a few minutes.", BusyError)
            self._drop(unused[0].id)

    def _drop(self, id: str) -> None:
        if job := self._kept.pop(id, None):
            job.cancel()
