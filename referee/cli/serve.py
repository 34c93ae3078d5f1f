"""`referee serve` and `referee link`."""

import sys
from typing import Annotated

import typer

from referee.cli.options import (
    CalibrationOption,
    CameraOption,
    HostOption,
    LanguageOption,
    LearnOption,
    PortOption,
    StateDirOption,
    settings_with,
)
from referee.cli.text import say
from referee.errors import RefereeError


def serve(
    camera: CameraOption = None,
    calibration: CalibrationOption = None,
    learn: LearnOption = False,
    host: HostOption = None,
    port: PortOption = None,
    state_dir: StateDirOption = None,
    language: LanguageOption = None,
) -> None:
    """Referee games as they are played, with a voice and a scoreboard."""
    from referee.cli.serving import run_server

    if calibration and learn:
        raise RefereeError("--learn works without a calibration", "leave out --calibration.")
    run_server(settings_with(state_dir, host, port), camera, calibration, learn, language=language)


def link(
    guest: Annotated[bool, typer.Option("--guest", help="A link that can only play, until the party ends.")] = False,
    host: Annotated[
        str | None, typer.Option("--host", metavar="HOST", help="The name or address by which phones reach the table.")
    ] = None,
    port: Annotated[int | None, typer.Option("--port", metavar="PORT", min=1, max=65535, help="Its port.")] = None,
    state_dir: StateDirOption = None,
) -> None:
    """Print the scoreboard's link, with the table's key, and its QR code."""
    import segno

    from referee.records.storage.games import party_link
    from referee.records.storage.keys import load_keys
    from referee.web import access

    settings = settings_with(state_dir, None, None)
    keys = load_keys(settings.state_dir)
    host, port = host or keys.host or settings.server.host, port or keys.port or settings.server.port
    address = access.link(host, port, keys.for_party(party_link(settings.state_dir)) if guest else keys.owner)
    say(address)
    segno.make(address, micro=False).terminal(compact=True, border=2)
    if access.is_loopback(host):
        print("Only this computer can open it; `referee serve --host 0.0.0.0` lets phones in.", file=sys.stderr)
