"""Every game's pictures on the disk, under a cap. They are kept apart from the results, which are never dropped."""

import logging
import math
import shutil
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

log = logging.getLogger(__name__)

# The number is the version of the names and files in it.
FOLDER = "pictures-1"
# Pictures leave this much of the disk to the results and the system: room for thousands of games.
RESERVE_BYTES = 50 * 10**6
# What a file takes up is a whole number of these on most disks.
BLOCK_BYTES = 4096


class PictureStore:
    """A folder for each game. Any thread may read; one thread writes."""

    def __init__(self, state_dir: Path, cap_bytes: int) -> None:
        self.path, self.cap_bytes = state_dir / FOLDER, cap_bytes
        self.problem: str | None = None
        """Why the latest picture was not kept."""

    def names(self, game: int) -> list[str]:
        try:
            return sorted(path.name for path in self._folder(game).iterdir() if not path.name.startswith("."))
        except OSError:
            return []

    def read(self, game: int, name: str) -> bytes | None:
        try:
            return (self._folder(game) / name).read_bytes() or None
        except OSError:
            return None

    def keep(self, game: int, name: str, data: bytes | None) -> None:
        """Stores a file, or removes it if there is no `data`. One that there is no room for is just not kept."""
        path = self._folder(game) / name
        try:
            if game in self._sizes and path.exists():
                self._sizes[game] -= _taken(path.stat().st_size)
                path.unlink()
            if data:
                if not (lack := self.make_room(_taken(len(data)), sparing=game)):
                    self._write(game, path, data)
                self._note(lack)
        except OSError as error:
            self._note(f"Pictures cannot be kept ({error.strerror}); check the disk.")

    def make_room(self, wanted: int = 0, sparing: int | None = None) -> str | None:
        """Drops whole games' pictures, oldest first. Returns why that is not enough, if it is not."""
        while True:
            if sum(self._sizes.values()) + wanted > self.cap_bytes:
                lack = "This game's pictures have reached the cap; raise `picture_cap_mb` in the settings."
            elif shutil.disk_usage(self.path.parent).free - wanted < RESERVE_BYTES:
                lack = "The disk is nearly full, so no pictures are kept; free some space."
            else:
                return None
            if (oldest := min(self._sizes.keys() - {sparing}, default=None)) is None:
                return lack
            self.remove(oldest)

    def remove(self, game: int) -> None:
        shutil.rmtree(self._folder(game), ignore_errors=True)
        self._sizes.pop(game, None)

    def keep_only(self, games: Collection[int]) -> None:
        for game in set(self._games()).difference(games):
            self.remove(game)

    def _games(self) -> list[int]:
        return [int(folder.name) for folder in self.path.glob("*/") if folder.name.isdecimal()]

    def _write(self, game: int, path: Path, data: bytes) -> None:
        draft = path.with_name(".draft")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(data)
            draft.replace(path)
        except OSError:
            with suppress(OSError):
                draft.unlink()
            raise
        self._sizes[game] = self._sizes.get(game, BLOCK_BYTES) + _taken(len(data))

    def _note(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            log.warning("%s", problem)
        self.problem = problem

    def _folder(self, game: int) -> Path:
        return self.path / str(game)

    @cached_property
    def _sizes(self) -> dict[int, int]:
        return {
            game: BLOCK_BYTES + sum(_taken(path.stat().st_size) for path in self._folder(game).glob("*"))
            for game in self._games()
        }


def _taken(size: int) -> int:
    return math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES
