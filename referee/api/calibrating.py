"""Makes a calibration from photo files."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from calibration.file import MOST_COLORS, Calibration, Corners, Photo
from referee.api.arguments import PathName, check_output, checked_grid, corners_in, save_calibration
from referee.errors import RefereeError
from referee.games import game_named
from referee.photo_checks import check_calibration
from referee.rules.words import LONGEST_NAME, is_name, same_name, tidy
from referee.sources.photos import ScaledPhoto, read_photo


def calibrate(
    game: str,
    empty: PathName,
    samples: Mapping[str, PathName],
    out: PathName,
    *,
    rabbits: PathName | None = None,
    grid: tuple[int, int] | None = None,
    corners: Sequence[Sequence[float]] | None = None,
) -> None:
    """Learns a table from photos, and saves the calibration as `out`.

    `samples` has a photo for each colour's name. `grid` is rows and columns. `corners` are four (x, y) in the pixels
    of `empty`: top left, top right, bottom right, bottom left.
    """
    check_output(out, [empty, rabbits, *samples.values()])
    calibration = read_calibration(game, empty, samples, rabbits, grid, corners)
    check_calibration(calibration)
    save_calibration(calibration, out)


def read_calibration(
    game: str,
    empty: PathName,
    samples: Mapping[str, PathName],
    rabbits: PathName | None = None,
    grid: tuple[int, int] | None = None,
    corners: Sequence[Sequence[float]] | None = None,
) -> Calibration:
    game_named(game)
    colors, picture = color_names(samples), read_photo(Path(empty))
    return Calibration(
        game,
        Photo.of(_name(empty), picture.image),
        {color: _photo(path) for color, path in zip(colors, samples.values(), strict=True)},
        _photo(rabbits) if rabbits else None,
        checked_grid(grid),
        None if corners is None else _corners(picture, corners),
    )


def color_names(typed: Iterable[str]) -> list[str]:
    names = list(typed)
    if not 1 <= len(names) <= MOST_COLORS:
        raise RefereeError(f"A calibration holds 1 to {MOST_COLORS} colours; give --sample COLOR=PHOTO for each.")
    for position, name in enumerate(names):
        if not is_name(name) or "," in name:
            raise RefereeError(
                f"{name!r} cannot name a colour; use 1 to {LONGEST_NAME} printable characters, no comma."
            )
        if any(same_name(name, earlier) for earlier in names[:position]):
            raise RefereeError(f"There are two samples of {name}; give one photo for each colour.")
    return [tidy(name) for name in names]


def _photo(path: PathName) -> Photo:
    return Photo.of(_name(path), read_photo(Path(path)).image)


def _name(path: PathName) -> str:
    return Path(path).name.encode(errors="replace").decode()


def _corners(picture: ScaledPhoto, corners: Sequence[Sequence[float]]) -> Corners:
    first, second, third, fourth = ((float(x), float(y)) for x, y in corners_in(picture, corners))
    return first, second, third, fourth
