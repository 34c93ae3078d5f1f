"""Named calibrations in the state directory: one file each, under `calibrations/GAME/`.

A game's current calibration is its file with the latest modification time, so there is no index to fall out of step.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

from calibration.file import Calibration
from referee.errors import RefereeError, tr_error
from referee.games import GAMES, game_named
from referee.language import tr
from referee.rules.words import LONGEST_NAME, is_name, same_name, tidy

SUFFIX = ".calibration"
# The coarsest step in which a file system (FAT) keeps modification times.
CLOCK_STEP_SECONDS = 2


class Calibrations:
    def __init__(self, state_dir: Path) -> None:
        self._folder = state_dir / "calibrations"

    def names(self, game: str) -> list[str]:
        return sorted(map(_name_of, self._files(game)), key=str.casefold)

    def load(self, game: str, name: str) -> Calibration:
        return _read(self._existing(game, name))

    def save(self, name: str, calibration: Calibration) -> None:
        """Replaces the calibration of that name in one step, and makes it the current one."""
        name = tidy(name)
        if not is_name(name):
            raise tr_error(
                "That name cannot be used", "give the calibration 1 to {most} letters or digits.", most=LONGEST_NAME
            )
        game = game_named(calibration.game).name
        path = self._find(game, name) or self._folder / game / f"{_file_stem(name)}{SUFFIX}"
        with self._writing():
            path.parent.mkdir(parents=True, exist_ok=True)
            calibration.save(path)
        self.choose(game, name)

    def choose(self, game: str, name: str) -> None:
        """Dates the file after all the others, since a Pi with no network can start with its clock set back."""
        path = self._existing(game, name)
        with self._writing():
            others = [other.stat().st_mtime + CLOCK_STEP_SECONDS for other in self._files(*GAMES) if other != path]
            moment = max([time.time(), *others])
            os.utime(path, (moment, moment))

    def delete(self, game: str, name: str) -> None:
        """The calibration that was current before it takes its place."""
        with self._writing():
            self._existing(game, name).unlink()

    def current(self, game: str | None) -> Calibration | None:
        """With no game, the one that was saved or chosen last, of any."""
        return _read(path) if (path := self.current_path(*([game] if game else GAMES))) else None

    def current_name(self, game: str) -> str | None:
        return _name_of(path) if (path := self.current_path(game)) else None

    def _files(self, *games: str) -> list[Path]:
        return [path for game in games for path in (self._folder / game_named(game).name).glob(f"[!.]*{SUFFIX}")]

    def current_path(self, *games: str) -> Path | None:
        return max(self._files(*games), key=lambda path: (path.stat().st_mtime, path), default=None)

    def _find(self, game: str, name: str) -> Path | None:
        return next((path for path in self._files(game) if same_name(_name_of(path), name)), None)

    def _existing(self, game: str, name: str) -> Path:
        if path := self._find(game, name):
            return path
        if not (names := ", ".join(self.names(game))):
            raise tr_error("There is no saved calibration called {name!r}", "calibrate first.", name=name)
        raise tr_error("There is no saved calibration called {name!r}", "choose from {names}.", name=name, names=names)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (RefereeError, OSError) as error:
            cause = getattr(error.__cause__ or error, "strerror", error)
            raise tr_error(
                "Cannot change the saved calibrations ({cause})", "check the referee's disk.", cause=cause
            ) from error


def _read(path: Path) -> Calibration:
    """Its messages reach the pages, so they give its name and not its path."""
    return Calibration.load(path, tr("The saved calibration {name}", name=_name_of(path)))


def _file_stem(name: str) -> str:
    """Escapes what means something in a path on any system."""
    return re.sub(r'[%/\\:*?"<>|]', lambda found: quote(found[0], safe=""), name).replace(".", "%2E")


def _name_of(path: Path) -> str:
    return tidy(unquote(path.stem))
