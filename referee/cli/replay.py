"""`referee replay`."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from referee.cli.options import (
    CalibrationOption,
    GameOption,
    JsonOption,
    LanguageOption,
    LearnOption,
    StateDirOption,
    listed,
)
from referee.errors import RefereeError
from referee.language import speaking

if TYPE_CHECKING:
    from calibration.file import Calibration
    from referee.api.replaying import Replay
    from referee.match import Step
    from referee.vision.watcher import Learner


def replay(
    source: Annotated[
        list[Path], typer.Argument(metavar="SOURCE", help="A video, a folder of photos, photos, or a wrong call's zip.")
    ],
    calibration: CalibrationOption = None,
    learn: LearnOption = False,
    game: GameOption = None,
    players: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="Kiwis: the colours in play. Splash: names in throwing order.")
    ] = None,
    mode: Annotated[
        str | None, typer.Option(metavar="classic|turns", help="All at once (the default), or taking turns.")
    ] = None,
    win: Annotated[
        str | None, typer.Option(metavar="SHAPES", help="The groups that win; square,line,diagonal by default.")
    ] = None,
    relaunch: Annotated[
        bool, typer.Option("--relaunch", help="House rule: a kiwi that misses the box is launched again.")
    ] = False,
    as_json: JsonOption = False,
    annotate: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Draw the calls: into a video, a folder, or one last picture.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Write a page with the verdict, timeline and evidence.")
    ] = None,
    trace: Annotated[
        Path | None,
        typer.Option(metavar="OUT", help="Write why each call was or was not made, and draw it with --annotate."),
    ] = None,
    save_calibration: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save what was learned without a calibration.")
    ] = None,
    fps: Annotated[
        float | None, typer.Option(metavar="N", min=1, max=1000, help="The frame rate of a raw .h264 or .mjpeg file.")
    ] = None,
    state_dir: StateDirOption = None,
    language: LanguageOption = None,
) -> None:
    """Referee a recorded game, with the saved calibration by default."""
    from referee.api.arguments import check_output
    from referee.api.calibration_files import load_calibration
    from referee.api.replaying import Replay, own_calibration, setup_of
    from referee.records.evidence.archive import Archive, open_recording_or_archive

    if calibration and (learn or save_calibration):
        raise RefereeError("--learn and --save-calibration work without a calibration; leave out --calibration.")
    outputs = list(filter(None, (annotate, report, trace, save_calibration)))
    for out in outputs:
        check_output(out, [*source, calibration])
    if len({out.resolve() for out in outputs}) < len(outputs):
        raise RefereeError("Two options would write the same file; give each a name of its own.")
    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        raise RefereeError(f"{report} is not a page's name; give --report a file that ends with .html.")
    recording = open_recording_or_archive(source, fps)
    if calibration:
        known: Calibration | None = load_calibration(calibration, game)
    elif learn or save_calibration:
        known = None
    else:
        known = own_calibration(recording) if isinstance(recording, Archive) else _saved(game, state_dir)
    shapes = None if win is None else listed(win.lower())
    setup = setup_of(recording, known, game, listed(players), mode and mode.lower(), shapes, relaunch)
    prepared = Replay.prepare(recording, known, setup)
    if not (known or learn or save_calibration):
        print("There is no saved calibration, so the pieces are learned as they land.", file=sys.stderr)
    try:
        with speaking(language or "en"):
            show(prepared, as_json, annotate, report, trace, learning=known is None)
    except RefereeError:
        with suppress(RefereeError):
            _save_learned(prepared, save_calibration)
        raise
    _save_learned(prepared, save_calibration)


def show(
    prepared: "Replay",
    as_json: bool = False,
    annotate: Path | None = None,
    report: Path | None = None,
    trace: Path | None = None,
    *,
    learning: bool = False,
) -> None:
    from referee.api.annotating import annotated
    from referee.api.replaying import rounds
    from referee.api.tracing import TraceLayers, traced
    from referee.api.unreadable import refusing_unreadable
    from referee.cli.transcript import commentate, with_progress
    from referee.records.game_json import game_json

    steps = prepared.steps()
    if trace:
        steps = traced(steps, trace)
    if annotate:
        steps = annotated(steps, prepared, annotate, TraceLayers() if trace else None)
    if report:
        from referee.records.evidence.report import reported

        steps = reported(steps, prepared.table, report)
    steps = refusing_unreadable(steps)
    if learning:
        steps = _explaining_silence(steps)
    steps = with_progress(steps, prepared.recording.length)
    if as_json:
        for match in rounds(steps):
            print(json.dumps(game_json(match.ruling)), flush=True)
    else:
        commentate(prepared, steps)


def _explaining_silence(steps: Iterable["Step"]) -> Iterator["Step"]:
    """Learning takes the first picture for the empty box, and so misses what is in it."""
    played = False
    for step in steps:
        played = played or step.match.ruling.state.has_begun
        yield step
    if not played:
        print(
            "No kiwi was seen to land. Learning needs the empty box in the first picture; "
            "start with that, or give a --calibration.",
            file=sys.stderr,
        )


def _save_learned(prepared: "Replay", path: Path | None) -> None:
    from referee.games import check_calibration

    if path:
        calibration = cast("Learner", prepared.table).calibration()
        check_calibration(calibration)
        calibration.save(path.absolute())


def _saved(game: str | None, state_dir: Path | None) -> "Calibration | None":
    from referee.api.calibration_files import saved_calibrations

    saved = saved_calibrations(state_dir)
    return saved.current(game) if game else saved.latest()
