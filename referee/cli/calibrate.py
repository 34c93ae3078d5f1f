"""`referee calibrate`."""

import os
from pathlib import Path
from typing import Annotated

import typer

import referee
from referee.cli.options import (
    CameraOption,
    CornersOption,
    GameOption,
    GridOption,
    HostOption,
    PortOption,
    StateDirOption,
    parse_corners,
    parse_grid,
)
from referee.cli.text import say
from referee.errors import RefereeError

USUAL_NAME = "My table"


def calibrate(
    game: GameOption = None,
    empty: Annotated[Path | None, typer.Option(metavar="PHOTO", help="The empty box, or the bare table.")] = None,
    sample: Annotated[
        list[str] | None,
        typer.Option(metavar="COLOR=PHOTO", help="A few pieces of one colour, where they would land. Once a colour."),
    ] = None,
    rabbits: Annotated[Path | None, typer.Option(metavar="PHOTO", help="Splash: the rabbits on the table.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save to this file, and not in the state directory.")
    ] = None,
    name: Annotated[
        str, typer.Option("--name", metavar="NAME", help="What to call the calibration in the state directory.")
    ] = USUAL_NAME,
    grid: GridOption = None,
    corners: CornersOption = None,
    state_dir: StateDirOption = None,
    camera: CameraOption = None,
    host: HostOption = None,
    port: PortOption = None,
) -> None:
    """Learn what your box, table and pieces look like. With no photos, a wizard opens in the browser."""
    from referee.games import USUAL_GAME, game_named
    from referee.language import listed

    if not (empty or sample or rabbits):
        if out or grid or corners or name != USUAL_NAME:
            raise RefereeError(
                "There are no photos to learn from",
                "give --empty PHOTO and --sample COLOR=PHOTO, "
                "or leave out --out, --name, --grid and --corners to open the wizard.",
            )
        from referee.cli.serving import open_wizard

        open_wizard(game and game_named(game).name, camera, host, port, state_dir)
        return
    if camera or host or port is not None:
        raise RefereeError("--camera, --host and --port are for the wizard", "leave out either them or the photos.")
    if not empty:
        raise RefereeError("The photo of the empty box or bare table is missing", "give it with --empty PHOTO.")
    chosen, samples = game_named(game or USUAL_GAME), _samples(sample or [])
    referee.calibrate(
        chosen.name,
        empty,
        samples,
        out,
        rabbits=rabbits,
        grid=parse_grid(grid),
        corners=parse_corners(corners),
        name=None if out else name,
        state_dir=state_dir,
    )
    say(f"Learned {listed(list(samples))} for {chosen.title}, and saved the calibration as {out or name}.")


def _samples(typed: list[str]) -> dict[str, Path]:
    from referee.api.calibrating import color_names

    pairs = [text.partition("=") for text in typed]
    for color, _, photo in pairs:
        if not photo:
            raise RefereeError(f"--sample {color} needs a colour and a photo", "give it like --sample pink=pink.jpg.")
    colors = color_names(color for color, _, _ in pairs)
    # Some shells leave the ~ in pink=~/pink.jpg alone. Path.expanduser would raise for a file called ~pink.jpg.
    photos = (Path(os.path.expanduser(photo)) for _, _, photo in pairs)  # noqa: PTH111
    return dict(zip(colors, photos, strict=True))
