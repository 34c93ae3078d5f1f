"""A set-up with known truth: a folder of `truth.json`, `calibration/` photos and recordings."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from pydantic import AliasChoices, BaseModel, Field, ValidationError, model_validator

from referee.api.calibrating import read_calibration
from referee.api.replaying import Replay
from referee.errors import RefereeError
from referee.games import agree, learn
from referee.rules.setup import SHAPES, Mode, Setup, Shape
from referee.rules.words import Cell, same_name
from referee.sources.photos import SUFFIXES
from referee.sources.recording import open_recording
from referee.vision.watcher import Table

TRUTH = "truth.json"
# A thousand times a game's truth.
MOST_BYTES = 8 * 2**20


class TableRefusedError(RefereeError):
    """The calibration photos are all there, and the referee cannot learn the table from them."""


class TrueCall(BaseModel):
    """A landing or a throw. Only the keys that the file gives are compared."""

    frame: int = Field(ge=0)
    """The first frame or photo that shows the piece at rest."""
    earliest: int | None = Field(None, ge=0, validation_alias=AliasChoices("down", "earliest"))
    """A call is right from this one on: the piece is down but still rattling, or the moment is not known better."""
    color: str | None
    """None for a throw that ended out of view."""
    cell: Cell | None = None
    player: str | None = None
    hit: bool | None = None
    collected: int | None = None
    arguable: bool = False
    """Fair people could differ: such a landing may be called or not, and such a throw may be a hit or a miss."""

    @model_validator(mode="after")
    def _says_what_happened(self) -> Self:
        if self.cell is None and self.hit is None:
            raise ValueError("a landing needs a cell, and a throw needs hit")
        return self


class TrueResult(BaseModel):
    winners: list[str]
    reason: Literal["square", "line", "points"]
    frame: int | None = None
    down: int | None = None
    scores: dict[str, int] | None = None


class TrueGame(BaseModel, allow_inf_nan=False):
    fps: float | None = Field(None, gt=0)
    conditions: str = ""
    players: tuple[str, ...] = ()
    mode: Mode = "classic"
    win: tuple[Shape, ...] = SHAPES
    events: list[TrueCall]
    result: TrueResult
    other_results: list[TrueResult] = []
    """Verdicts that are as right as `result`, on another reading of the arguable calls."""


class Truth(BaseModel):
    version: Literal[1] = 1
    game: str
    colors: list[str]
    recordings: dict[str, TrueGame] = Field(min_length=1)


@dataclass(frozen=True)
class KnownSetup:
    folder: Path
    truth: Truth

    @classmethod
    def load(cls, folder: Path) -> "KnownSetup":
        path = folder / TRUTH
        try:
            if path.stat().st_size > MOST_BYTES:
                raise RefereeError(
                    f"{path} is over {MOST_BYTES >> 20} MB", "split its recordings among several folders."
                )
            return cls(folder, Truth.model_validate(json.loads(path.read_bytes())))
        except OSError as error:
            raise RefereeError(
                f"Cannot read {path} ({error.strerror})", f"give a folder that has a {TRUTH}."
            ) from error
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
            raise RefereeError(f"{path} is not JSON in UTF-8 ({error})", "correct it.") from error
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the top level"
            raise RefereeError(f"In {path}, {where} is wrong ({first['msg'].lower()})", "correct it.") from error

    @cached_property
    def table(self) -> Table:
        samples = {color: self._needed(color) for color in self.truth.colors}
        rabbits = self._photo("rabbit") or self._photo("rabbits")
        calibration = read_calibration(self.truth.game, self._needed("empty"), samples, rabbits)
        try:
            return learn(calibration)
        except RefereeError as error:
            raise TableRefusedError(error.cause, error.remedy) from error

    def replay(self, name: str, *, learn: bool = False) -> Replay:
        """The referee is told what the players would tell it, and nothing of what happens.

        With `learn` it is not shown the calibration photos either.
        """
        game = self.truth.recordings[name]
        setup = Setup(self.truth.game, game.players, game.mode, game.win)
        recording = open_recording([self.folder / name], game.fps)
        if learn:
            return Replay.prepare(recording, None, setup)
        return Replay(recording, self.table, agree(setup, self.table.swatches))

    def label(self, name: str) -> str:
        return f"{self.folder.resolve().name}/{name}"

    def _photo(self, stem: str) -> Path | None:
        photos = (path for path in sorted((self.folder / "calibration").glob("*")) if path.suffix.lower() in SUFFIXES)
        return next((path for path in photos if same_name(path.stem, stem)), None)

    def _needed(self, stem: str) -> Path:
        if photo := self._photo(stem):
            return photo
        raise RefereeError(f"There is no photo called {stem} in {self.folder / 'calibration'}", f"add {stem}.jpg.")
