"""A rendered recording of each game, with the photos that calibrate it."""

from dataclasses import dataclass
from pathlib import Path

from calibration.file import Calibration, Photo
from referee.games import game_named
from referee.rules.setup import Setup


@dataclass(frozen=True)
class _Demo:
    folder: str
    colors: tuple[str, ...]
    players: tuple[str, ...]
    rabbits: str | None = None


_DEMOS = {
    "kiwis": _Demo("kiwis-played", ("blue", "pink", "yellow", "green"), ("blue", "pink", "yellow")),
    "splash": _Demo("splash-1", ("red", "blue", "yellow", "green", "purple"), ("Player 1", "Player 2"), "rabbit"),
}


def demo_calibration(game: str) -> Calibration:
    folder, demo = _folder(game) / "calibration", _DEMOS[game]

    def photo(name: str) -> Photo:
        return Photo(f"{name}.jpg", (folder / f"{name}.jpg").read_bytes())

    samples = {color: photo(color) for color in demo.colors}
    return Calibration(game, photo("empty"), samples, photo(demo.rabbits) if demo.rabbits else None)


def demo_recording(game: str) -> Path:
    return _folder(game) / "video.mp4"


def demo_setup(game: str) -> Setup:
    return Setup(game, _DEMOS[game_named(game).name].players)


def _folder(game: str) -> Path:
    """A wheel carries the files beside this module; a checkout has them among the fixtures."""
    here, name = Path(__file__).parent, _DEMOS[game_named(game).name].folder
    return here / game / "demo" if (here / game / "demo").is_dir() else here.parents[1] / "fixtures" / "images" / name
