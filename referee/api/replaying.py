"""Referees a recording."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np

from calibration.file import Calibration
from referee.api.arguments import PathName
from referee.api.calibrating import load_calibration
from referee.api.unreadable import UnreadableError, refusing_unreadable
from referee.errors import RefereeError
from referee.games import USUAL_GAME, agree, check_calibration, game_named, learn
from referee.match import Match, Step, play
from referee.records.evidence.archive import Archive, open_recording_or_archive
from referee.records.game_json import game_json
from referee.rules.setup import Mode, Setup, Shape
from referee.sources.in_memory import Picture, Pictures
from referee.sources.recording import Recording
from referee.vision.watcher import Learner, Table


@dataclass(frozen=True, eq=False)
class Replay:
    """Everything that is needed to referee a recording."""

    recording: Recording
    table: Table
    setup: Setup

    @classmethod
    def prepare(cls, recording: Recording, calibration: Calibration | None, setup: Setup) -> "Replay":
        """With no calibration, the pieces are learned as they land."""
        if calibration:
            setup = agree(setup, calibration.samples)
            return cls(recording, learn(calibration), setup)
        game, setup = game_named(setup.game), agree(setup, ())
        if not game.uncalibrated:
            raise RefereeError(f"{game.title} needs a calibration", "run `referee calibrate`, or give --calibration.")
        return cls(recording, game.uncalibrated(setup.players), setup)

    def steps(self) -> Iterator[Step]:
        return play(self.recording.frames(), self.setup, self.table.watcher())

    def save_learned(self, path: Path | None) -> None:
        if path:
            check_calibration(calibration := cast(Learner, self.table).calibration())
            calibration.save(path.absolute())


def replay(
    source: Picture | Iterable[Picture],
    calibration: PathName | None = None,
    *,
    game: str | None = None,
    players: Sequence[str] = (),
    mode: str | None = None,
    win: Sequence[str] | None = None,
    relaunch: bool = False,
    fps: float | None = None,
    state_dir: PathName | None = None,
) -> Iterator[dict[str, Any]]:
    """Yields each round of a video, photos or the archive of a wrong call, as `referee replay --json` prints it.

    The source may also be PIL images, or uint8 arrays in OpenCV's order (BGR), from any iterable. They are photos of
    the table at rest, or with `fps` the frames of a video. The calibration is a file or a saved one's name.

    With no calibration, pieces are learned as they land. An archive brings its own calibration and set-up; otherwise
    the game is classic and every shape wins. A damaged recording yields what came before the damage, and then raises
    `RefereeError`. So does one in which nothing can be read, before it yields anything.
    """
    recording = _recording(source, fps)
    own = recording.calibration() if isinstance(recording, Archive) and not calibration else None
    loaded = load_calibration(calibration, game, state_dir) if calibration else own
    setup = setup_of(recording, loaded, game, players, mode, win, relaunch)
    steps = Replay.prepare(recording, loaded, setup).steps()
    return (game_json(match.ruling) for match in rounds(refusing_unreadable(steps)))


def _recording(source: Picture | Iterable[Picture], fps: float | None) -> Recording:
    if fps and not 0 < fps < np.inf:
        raise RefereeError(
            f"A video cannot have {fps} frames a second", "give its rate, or for photos leave out `fps`."
        )
    is_one = source.ndim < 4 if isinstance(source, np.ndarray) else isinstance(source, str | bytes)
    rest = iter(cast(Iterable[Picture], [source] if is_one or not isinstance(source, Iterable) else source))
    if not (given := list(islice(rest, 1))):
        raise RefereeError("There is nothing to referee", "give a video, a folder, or at least one photo.")
    if isinstance(given[0], str | os.PathLike):
        given += rest
    paths = [Path(picture) for picture in given if isinstance(picture, str | os.PathLike)]
    return open_recording_or_archive(paths, fps) if len(paths) == len(given) else Pictures(chain(given, rest), fps)


def setup_of(
    recording: Recording,
    calibration: Calibration | None,
    game: str | None,
    players: Sequence[str],
    mode: str | None,
    win: Sequence[str] | None,
    relaunch: bool = False,
) -> Setup:
    """Whatever is not given is as in the archived game, or else as usual."""
    if mode is not None and mode not in get_args(Mode):
        raise RefereeError(f"There is no mode called {mode!r}", f"choose {' or '.join(get_args(Mode))}.")
    setup = Setup(calibration.game if calibration else game or USUAL_GAME)
    if isinstance(recording, Archive):
        setup = recording.manifest.setup
        if {game, calibration and calibration.game} - {None, setup.game}:
            title = game_named(setup.game).title
            raise RefereeError(f"{recording.path} is a game of {title}", "leave out --game and --calibration.")
    if players:
        setup = replace(setup, players=tuple(players), first=0, others_may_join=False)
    shapes = setup.win if win is None else cast(tuple[Shape, ...], tuple(win))
    return replace(setup, mode=cast(Mode, mode or setup.mode), win=shapes, relaunch=relaunch or setup.relaunch)


def rounds(steps: Iterable[Step]) -> Iterator[Match]:
    """Each round once nothing more can change it. If the recording is damaged, the last one comes before the error.

    Practice is left out, unless the recording ends with it and has nothing else.
    """
    match, is_first = None, True
    try:
        for step in steps:
            if match and step.match is not match and not match.was_practice:
                yield match
                is_first = False
            match = step.match
    except RefereeError as error:
        if match and not isinstance(error, UnreadableError):
            yield match
        raise
    if match and (is_first or not match.was_practice):
        yield match
