"""Makes a calibration from photos, and finds one that was saved."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from calibration.file import MOST_COLORS, Calibration, Corners, Photo
from referee.api.arguments import PathName, check_output, checked_grid, corners_in
from referee.errors import RefereeError
from referee.games import GAMES, check_calibration, game_named
from referee.records.storage.calibrations import Calibrations
from referee.rules.words import LONGEST_NAME, is_name, same_name, tidy
from referee.settings import load_settings
from referee.sources.in_memory import Picture, read_picture
from referee.sources.photos import ScaledPhoto

EMPTY_NAME = "the empty photo"


def calibrate(
    game: str,
    empty: Picture,
    samples: Mapping[str, Picture],
    out: PathName | None = None,
    *,
    rabbits: Picture | None = None,
    grid: tuple[int, int] | None = None,
    corners: Sequence[Sequence[float]] | None = None,
    name: str | None = None,
    state_dir: PathName | None = None,
) -> None:
    """Learns a table from photos, and saves the calibration as the file `out`, or under `name` in the state directory.

    A photo is a path, a PIL image, or a uint8 array in OpenCV's order (BGR). `samples` has one for each colour's name.
    `grid` is rows and columns. `corners` are four (x, y) in the pixels of `empty`: top left, top right, bottom right,
    bottom left. Saving under a name replaces any calibration of that name, and makes this one the game's current one.
    """
    if (out is None) == (name is None):
        raise RefereeError("A calibration is saved in one place", "give either the file `out` or a `name`.")
    if out is not None:
        check_output(out, [empty, rabbits, *samples.values()])
    calibration = read_calibration(game, empty, samples, rabbits, grid, corners)
    check_calibration(calibration)
    if out is not None:
        calibration.save(Path(out).absolute())
    if name is not None:
        saved_calibrations(state_dir).save(name, calibration)


def read_calibration(
    game: str,
    empty: Picture,
    samples: Mapping[str, Picture],
    rabbits: Picture | None = None,
    grid: tuple[int, int] | None = None,
    corners: Sequence[Sequence[float]] | None = None,
) -> Calibration:
    game_named(game)
    colors, picture = color_names(samples), read_picture(empty, EMPTY_NAME.capitalize())
    return Calibration(
        game,
        Photo.of(_name(empty, EMPTY_NAME), picture.image),
        {color: _photo(photo, f"the {color} photo") for color, photo in zip(colors, samples.values(), strict=True)},
        None if rabbits is None else _photo(rabbits, "the rabbits' photo"),
        checked_grid(grid),
        None if corners is None else _corners(picture, corners),
    )


def color_names(typed: Iterable[str]) -> list[str]:
    names = list(typed)
    if not 1 <= len(names) <= MOST_COLORS:
        raise RefereeError(f"A calibration holds 1 to {MOST_COLORS} colours", "give --sample COLOR=PHOTO for each.")
    for position, name in enumerate(names):
        if not is_name(name) or "," in name:
            raise RefereeError(
                f"{name!r} cannot name a colour", f"use 1 to {LONGEST_NAME} printable characters, no comma."
            )
        if any(same_name(name, earlier) for earlier in names[:position]):
            raise RefereeError(f"There are two samples of {name}", "give one photo for each colour.")
    return [tidy(name) for name in names]


def _photo(photo: Picture, unnamed: str) -> Photo:
    return Photo.of(_name(photo, unnamed), read_picture(photo, unnamed.capitalize()).image)


def _name(photo: Picture, unnamed: str) -> str:
    return Path(photo).name.encode(errors="replace").decode() if isinstance(photo, str | os.PathLike) else unnamed


def _corners(picture: ScaledPhoto, corners: Sequence[Sequence[float]]) -> Corners:
    first, second, third, fourth = ((float(x), float(y)) for x, y in corners_in(picture, corners))
    return first, second, third, fourth


def saved_calibrations(state_dir: PathName | None) -> Calibrations:
    return Calibrations(Path(state_dir or load_settings().state_dir))


def load_calibration(given: PathName, game: str | None = None, state_dir: PathName | None = None) -> Calibration:
    """A string that is not a file's path is the name of a saved calibration."""
    if not isinstance(given, str | os.PathLike):
        raise RefereeError(f"The calibration is of type {type(given).__name__}", "give its path or its saved name.")
    if isinstance(given, str) and not os.path.isfile(given):  # noqa: PTH113 (Path's raises for a name too long)
        return _named(given, game, saved_calibrations(state_dir))
    calibration = Calibration.load(Path(given))
    if game and game != calibration.game:
        held, wanted = game_named(calibration.game).title, game_named(game).title
        raise RefereeError(f"{given} is a calibration for {held}", f"give one for {wanted}, or leave out --game.")
    return calibration


def _named(name: str, game: str | None, saved: Calibrations) -> Calibration:
    known = [(its_game, its_name) for its_game in ([game] if game else GAMES) for its_name in saved.names(its_game)]
    games = [its_game for its_game, its_name in known if same_name(its_name, name)]
    if len(set(games)) > 1:
        choices = " or ".join(f"game={its_game!r}" for its_game in games)
        raise RefereeError(f"Each game has a saved calibration called {name!r}", f"give {choices} as well.")
    if not games:
        kind = f"saved calibration of {game_named(game).title}" if game else "saved calibration"
        names = ", ".join(sorted({its_name for _, its_name in known}))
        remedy = f"choose from {names}" if names else "check the path, or calibrate first"
        raise RefereeError(f"There is no file or {kind} called {name!r}", f"{remedy}.")
    return saved.load(games[0], name)
