"""`referee demo`."""

import sys
from typing import Annotated

import typer

from referee.cli.options import GameOption, JsonOption
from referee.cli.replay import show


def demo(
    game: GameOption = None,
    browser: Annotated[bool, typer.Option(help="At a terminal, show the game on the scoreboard as well.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Referee a bundled recording. It needs no camera, sound or network."""
    from referee.api.replaying import Replay
    from referee.games import USUAL_GAME, game_named
    from referee.sources.recording import open_recording

    bundled = game_named(game or USUAL_GAME).demo
    recording = open_recording([bundled.video])
    if browser and not as_json and _can_show_a_page():
        from referee.cli.serve import show_demo

        show_demo(bundled.setup.game)
    show(Replay.prepare(recording, bundled.calibration(), bundled.setup), as_json)


def _can_show_a_page() -> bool:
    """Whether someone is at a terminal, and a browser would open in a window and not take the terminal over."""
    import os
    import webbrowser

    windows = sys.platform in ("win32", "darwin") or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not (sys.stdin.isatty() and sys.stdout.isatty() and windows):
        return False
    try:
        webbrowser.get()
    except webbrowser.Error:
        return False
    return True
