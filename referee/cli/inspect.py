"""`referee inspect`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from referee.cli.options import CalibrationOption, CornersOption, GridOption, JsonOption, parse_corners, parse_grid
from referee.cli.text import say


def inspect(
    photo: Annotated[Path, typer.Argument(metavar="PHOTO", show_default=False)],
    calibration: CalibrationOption = None,
    as_json: JsonOption = False,
    annotate: Annotated[Path | None, typer.Option(metavar="OUT.png", help="Draw what was found on a copy.")] = None,
    grid: GridOption = None,
    corners: CornersOption = None,
) -> None:
    """Read one photo: its grid, and with a calibration its pieces."""
    from referee.api.annotating import save_picture
    from referee.api.arguments import check_output
    from referee.api.calibrating import load_calibration
    from referee.api.inspecting import examine
    from referee.records.annotate import draw
    from referee.sources.photos import read_photo

    if annotate:
        check_output(annotate, [photo, calibration])
    shape, points = parse_grid(grid), parse_corners(corners)
    picture = read_photo(photo)
    reading, swatches = examine(picture, load_calibration(calibration) if calibration else None, shape, points)
    for line in [json.dumps(reading.facts)] if as_json else reading.lines:
        say(line)
    if annotate:
        save_picture(draw(picture.image, reading.marks, swatches), annotate)
