"""Loads and saves a calibration: as a file, or by its name in the state directory."""

import os
from pathlib import Path

from calibration.file import Calibration
from referee.api.arguments import PathName
from referee.errors import RefereeError
from referee.games import GAMES, game_named
from referee.records.storage.calibrations import Calibrations
from referee.rules.words import same_name
from referee.settings import load_settings


def saved_calibrations(state_dir: PathName | None) -> Calibrations:
    return Calibrations(Path(state_dir or load_settings().state_dir))


def load_calibration(given: PathName, game: str | None = None, state_dir: PathName | None = None) -> Calibration:
    """A string that is not a file's path is the name of a saved calibration."""
    if not isinstance(given, str | os.PathLike):
        raise RefereeError(f"The calibration is of type {type(given).__name__}; give its path or its saved name.")
    if isinstance(given, str) and not os.path.isfile(given):  # noqa: PTH113 (Path's raises for a name too long)
        return _named(given, game, saved_calibrations(state_dir))
    calibration = Calibration.load(Path(given))
    if game and game != calibration.game:
        held, wanted = game_named(calibration.game).title, game_named(game).title
        raise RefereeError(f"{given} is a calibration for {held}; give one for {wanted}, or leave out --game.")
    return calibration


def _named(name: str, game: str | None, saved: Calibrations) -> Calibration:
    known = [(its_game, its_name) for its_game in ([game] if game else GAMES) for its_name in saved.names(its_game)]
    games = [its_game for its_game, its_name in known if same_name(its_name, name)]
    if len(set(games)) > 1:
        choices = " or ".join(f"game={its_game!r}" for its_game in games)
        raise RefereeError(f"Each game has a saved calibration called {name!r}; give {choices} as well.")
    if not games:
        kind = f"saved calibration of {game_named(game).title}" if game else "saved calibration"
        names = ", ".join(sorted({its_name for _, its_name in known}))
        remedy = f"choose from {names}" if names else "check the path, or calibrate first"
        raise RefereeError(f"There is no file or {kind} called {name!r}; {remedy}.")
    return saved.load(games[0], name)
