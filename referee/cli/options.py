"""The options that several commands share, and how their text is read."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.errors import RefereeError

if TYPE_CHECKING:
    from referee.settings import Settings

GameOption = Annotated[str | None, typer.Option("--game", metavar="kiwis|splash", parser=str.lower, help="Which game.")]
CalibrationOption = Annotated[Path | None, typer.Option("--calibration", metavar="FILE", help="A calibration file.")]
FoldersArgument = Annotated[
    list[Path], typer.Argument(metavar="FOLDER", help="Folders with truth.json, calibration/ and recordings.")
]


def _language(code: str) -> str:
    from referee.language.catalogue import languages

    if code.lower() not in languages():
        raise RefereeError(f"There is no language {code!r}", f"choose {' or '.join(languages())}.")
    return code.lower()


LanguageOption = Annotated[
    str | None,
    typer.Option(
        "--language", metavar="en|de", callback=lambda value: value and _language(value), help="For the calls."
    ),
]
LearnOption = Annotated[bool, typer.Option("--learn", help="Use no calibration: learn the kiwis as they land.")]
CameraOption = Annotated[
    str | None,
    typer.Option(metavar="auto|phone|pi|usb:N|URL|SOURCE", help="A camera, or a recording to play in its place."),
]
HostOption = Annotated[
    str | None,
    typer.Option("--host", metavar="HOST", help="127.0.0.1 for this computer, 0.0.0.0 for the home network."),
]
PortOption = Annotated[
    int | None, typer.Option("--port", metavar="PORT", min=0, max=65535, help="0 takes any free one.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON in place of words.")]
StateDirOption = Annotated[
    Path | None, typer.Option("--state-dir", metavar="DIR", help="Where the named calibrations are kept.")
]
GridOption = Annotated[
    str | None, typer.Option("--grid", metavar="ROWSxCOLS", help="The number of crates, if they are miscounted.")
]
CornersOption = Annotated[
    str | None,
    typer.Option(
        "--corners",
        metavar="X,Y,X,Y,X,Y,X,Y",
        help="The grid's outer corners in the photo's pixels: top left, top right, bottom right, bottom left.",
    ),
]


def listed(text: str | None) -> list[str]:
    return [word.strip() for word in (text or "").split(",") if word.strip()]


def parse_grid(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"\s*(\d{1,4})\s*[xX×]\s*(\d{1,4})\s*", text)):
        raise RefereeError(f"--grid {text} is not a number of rows and columns", "give it like 4x4.")
    return int(found[1]), int(found[2])


def parse_corners(text: str | None) -> list[tuple[float, float]] | None:
    if text is None:
        return None
    try:
        x1, y1, x2, y2, x3, y3, x4, y4 = map(float, text.replace(",", " ").split())
    except ValueError as error:
        raise RefereeError("--corners needs eight numbers", "give X,Y for each corner, from the top left.") from error
    return [(x1, y1), (x2, y2), (x3, y3), (x4, y4)]


def settings_with(state_dir: Path | None, host: str | None, port: int | None) -> "Settings":
    from referee.settings import load_settings

    settings = load_settings()
    server = {name: value for name, value in {"host": host or None, "port": port}.items() if value is not None}
    changes = {"state_dir": state_dir or settings.state_dir, "server": settings.server.model_copy(update=server)}
    return settings.model_copy(update=changes)
