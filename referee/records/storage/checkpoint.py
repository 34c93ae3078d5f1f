"""What a restart needs besides the latest round's log: its pause, the table at rest, and colours learned in play.

Play never depends on it, so a file that cannot be written or read counts as not there.
"""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from calibration.file import Calibration
from referee.errors import RefereeError
from referee.imaging.arrays import Image
from referee.imaging.jpeg import decoded, encoded
from referee.records.storage.private_file import replace_file

# The number is the version of the names and files in it.
FOLDER = "checkpoint-1"
PAUSED = "paused"
LEARNED = "learned.calibration"
# A watcher compares this picture with the camera's next, so compression must not look like a change.
QUALITY = 97


@dataclass(frozen=True, eq=False)
class TableAtRest:
    image: Image
    frame: int
    entries: int
    """How long the log was."""


class Checkpoint:
    """A folder that is named by the round's id."""

    def __init__(self, state_dir: Path, *, keeps_pictures: bool = True) -> None:
        self._path, self._keeps_pictures = state_dir / FOLDER, keeps_pictures

    def clear(self) -> None:
        shutil.rmtree(self._path, ignore_errors=True)

    def is_paused(self, game: int) -> bool:
        return any(self._folder(game).glob(PAUSED))

    def keep_paused(self, game: int, paused: bool) -> None:
        self._replace(game, PAUSED, {PAUSED: b""} if paused else {})

    def table(self, game: int) -> TableAtRest | None:
        with suppress(OSError, ValueError):
            for path in self._folder(game).glob("table-*.jpg"):
                frame, entries = map(int, path.stem.split("-")[1:])
                if (image := decoded(path.read_bytes())) is not None:
                    return TableAtRest(image, frame, entries)
        return None

    def keep_table(self, game: int, table: TableAtRest | None) -> None:
        files = {}
        if table and self._keeps_pictures:
            files[f"table-{table.frame}-{table.entries}.jpg"] = encoded(table.image, QUALITY)
        self._replace(game, "table-*.jpg", files)

    def learned(self, game: int) -> Calibration | None:
        with suppress(RefereeError):
            return Calibration.load(self._folder(game) / LEARNED)
        return None

    def keep_learned(self, game: int, learned: Calibration) -> None:
        self._replace(game, LEARNED, {LEARNED: learned.to_bytes()})

    def _replace(self, game: int, pattern: str, files: dict[str, bytes]) -> None:
        """Leaves only these files of those that match the pattern. An interruption leaves none half written."""
        folder = self._folder(game)
        with suppress(OSError):
            for name, data in files.items():
                replace_file(folder / name, data, durable=True)
            for path in list(folder.glob(pattern)):
                if path.name not in files:
                    path.unlink()

    def _folder(self, game: int) -> Path:
        return self._path / str(game)
