"""All that the rest of the program knows about a game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calibration.file import Calibration, Photo
from referee.games.commentary import Commentator
from referee.games.options import Options
from referee.games.photo_checks import PhotoChecks
from referee.games.words import Words
from referee.rules.setup import Setup
from referee.rules.state import State
from referee.vision.watcher import Learner, Table


@dataclass(frozen=True)
class Needs:
    """The wizard's steps besides the empty table and the colours."""

    grid: bool = False
    rabbits: bool = False


@dataclass(frozen=True)
class Demo:
    """A rendered recording among the fixtures, with its calibration photos. A wheel has it in the game's folder."""

    setup: Setup
    fixture: str
    colors: tuple[str, ...]

    @property
    def video(self) -> Path:
        games = Path(__file__).parent
        in_wheel = games / self.setup.game / "demo"
        return (in_wheel if in_wheel.is_dir() else games.parents[1] / "fixtures/images" / self.fixture) / "video.mp4"

    def calibration(self) -> Calibration:
        photos = {
            path.stem: Photo(path.name, path.read_bytes()) for path in self.video.parent.glob("calibration/*.jpg")
        }
        samples = {color: photos[color] for color in self.colors}
        return Calibration(self.setup.game, photos["empty"], samples, photos.get("rabbit"))


@dataclass(frozen=True)
class Game:
    """The functions import the game's vision when it is first wanted, which spares a Pi the other games' memory."""

    name: str
    """That of its folder, which also holds `phrases.toml` and, in `static/`, its parts of the pages."""
    title: str
    rules: type[State]
    words: Words[Any]
    learn: Callable[[Calibration], Table]
    demo: Demo
    options: Options[Any]
    commentator: Commentator[Any]
    needs: Needs = Needs()
    photo_checks: Callable[[], type[PhotoChecks]] = lambda: PhotoChecks
    uncalibrated: Callable[[Sequence[str]], Learner] | None = None
    """A table that learns the pieces as they land, given the colours' names if they are known."""

    @property
    def folder(self) -> Path:
        return Path(__file__).with_name(self.name)
