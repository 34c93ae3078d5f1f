"""Every game's pictures on the disk, under a cap. They are kept apart from the results, which are never dropped."""

import glob
import logging
import math
import shutil
import tempfile
import threading
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from referee.errors import RefereeError
from referee.language import tr
from referee.records.storage.private_file import replace_file

log = logging.getLogger(__name__)

# The number is the version of the names and files in it.
FOLDER = "pictures-1"
# Pictures leave this much of the disk to the results and the system: room for thousands of games.
RESERVE_BYTES = 50 * 10**6
# What a file takes up is a whole number of these on most disks.
BLOCK_BYTES = 4096
SET_ASIDE = "set-aside-"
CLIP_PREFIX = "clip-"
# Video is many times the size of a game's other pictures, so it has this share of the cap and is the first to go.
CLIP_SHARE = 0.5


def set_aside(state_dir: Path) -> None:
    """For a new history, whose games get the same numbers as those of a database that was moved away."""
    folder = state_dir / FOLDER
    if not any(folder.glob("*")):
        return
    try:
        kept = folder.rename(Path(tempfile.mkdtemp(prefix=SET_ASIDE, dir=state_dir)) / FOLDER)
    except OSError as error:
        raise RefereeError(f"Cannot set {folder} aside ({error.strerror})", "move it away too.") from error
    log.warning("A new history begins. The pictures of the last one are now in %s.", kept)


def delete_set_aside(state_dir: Path) -> None:
    for folder in state_dir.glob(f"{SET_ASIDE}*"):
        shutil.rmtree(folder, ignore_errors=True)


class PictureStore:
    """A folder for each game. Any thread may use it."""

    def __init__(self, state_dir: Path, cap_bytes: int) -> None:
        self.path, self.cap_bytes = state_dir / FOLDER, cap_bytes
        self.problem: str | None = None
        """Why the latest picture was not kept."""
        self._writing = threading.RLock()

    def keep(self, game: int, name: str, data: bytes) -> None:
        """A file that there is no room for is just not kept."""
        with self._writing:
            try:
                self._remove_file(game, name)
                if not (lack := self.make_room(_taken(len(data)), game, name.startswith(CLIP_PREFIX))):
                    self._write(game, name, data)
                self._note(lack)
            except OSError as error:
                self._note(tr("Pictures cannot be kept ({cause}); check the disk.", cause=error.strerror))

    def make_room(self, wanted: int = 0, sparing: int | None = None, for_clip: bool = False) -> str | None:
        """Drops the oldest clips, or the oldest games' pictures. Returns why that is not enough, if it is not."""
        with self._writing:
            while True:
                too_much_video = sum(self._clips.values()) + wanted * for_clip > CLIP_SHARE * self.cap_bytes
                over_cap = sum(self._sizes.values()) + wanted > self.cap_bytes
                disk_full = shutil.disk_usage(self.path.parent).free - wanted < RESERVE_BYTES
                if not (too_much_video or over_cap or disk_full):
                    return None
                oldest = min(self._sizes.keys() - {sparing}, default=None)
                if self._clips and (too_much_video or disk_full or oldest is None):
                    self._remove_file(*min(self._clips))
                elif oldest is not None and not (too_much_video or (disk_full and for_clip)):
                    self.remove(oldest)
                elif disk_full:
                    return tr("The disk is nearly full, so no pictures are kept; free some space.")
                else:
                    return tr("This game's pictures have reached the cap; raise picture_cap_mb in the settings.")

    def remove(self, game: int) -> None:
        with self._writing:
            shutil.rmtree(self.folder(game), ignore_errors=True)
            self._sizes.pop(game, None)
            for clip in [clip for clip in self._clips if clip[0] == game]:
                del self._clips[clip]

    def keep_only(self, games: Collection[int]) -> None:
        for game in set(self._games()).difference(games):
            self.remove(game)

    def _write(self, game: int, name: str, data: bytes) -> None:
        replace_file(self.folder(game) / name, data)
        self._sizes[game] = self._sizes.get(game, BLOCK_BYTES) + _taken(len(data))
        if name.startswith(CLIP_PREFIX):
            self._clips[game, name] = _taken(len(data))

    def _remove_file(self, game: int, name: str) -> None:
        path = self.folder(game) / name
        self._clips.pop((game, name), None)
        if game in self._sizes and path.exists():
            self._sizes[game] -= _taken(path.stat().st_size)
            path.unlink()

    def _note(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            log.warning("%s", problem)
        self.problem = problem

    def folder(self, game: int) -> Path:
        return self.path / str(game)

    def _games(self) -> list[int]:
        return [int(folder.name) for folder in self.path.glob("*/") if folder.name.isdecimal()]

    @cached_property
    def _sizes(self) -> dict[int, int]:
        return {
            game: BLOCK_BYTES + sum(_taken(path.stat().st_size) for path in self.folder(game).glob("*"))
            for game in self._games()
        }

    @cached_property
    def _clips(self) -> dict[tuple[int, str], int]:
        paths = ((game, path) for game in self._games() for path in self.folder(game).glob(f"{CLIP_PREFIX}*"))
        return {(game, path.name): _taken(path.stat().st_size) for game, path in paths}


@dataclass(frozen=True)
class GameFolder:
    """One game's part of a store."""

    store: PictureStore
    game: int

    def names(self) -> list[str]:
        return sorted(glob.glob("*", root_dir=self.store.folder(self.game)))  # noqa: PTH207 (Path's lists drafts too)

    def read(self, name: str) -> bytes | None:
        try:
            return (self.store.folder(self.game) / name).read_bytes() or None
        except OSError:
            return None

    def keep(self, name: str, data: bytes) -> None:
        self.store.keep(self.game, name, data)


def _taken(size: int) -> int:
    return math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES
