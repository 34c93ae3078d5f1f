"""`referee replay`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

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
    from referee.api.calibrating import load_calibration, saved_calibrations
    from referee.api.replaying import Replay, setup_of
    from referee.cli.transcript import show
    from referee.records.evidence.archive import Archive, open_recording_or_archive

    if calibration and (learn or save_calibration):
        raise RefereeError("--learn and --save-calibration work without a calibration", "leave out --calibration.")
    outputs = list(filter(None, (annotate, report, trace, save_calibration)))
    for out in outputs:
        check_output(out, [*source, calibration])
    if len({out.resolve() for out in outputs}) < len(outputs):
        raise RefereeError("Two options would write the same file", "give each a name of its own.")
    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        raise RefereeError(f"{report} is not a page's name", "give --report a file that ends with .html.")
    recording = open_recording_or_archive(source, fps)
    if calibration or learn or save_calibration:
        known = load_calibration(calibration, game) if calibration else None
    elif isinstance(recording, Archive):
        known = recording.calibration()
    else:
        known = saved_calibrations(state_dir).current(game)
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
            prepared.save_learned(save_calibration)
        raise
    prepared.save_learned(save_calibration)
