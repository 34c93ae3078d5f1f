"""`referee demo`."""

from typing import Annotated

import typer

from referee.cli.options import GameOption, JsonOption
from referee.cli.text import is_at_a_desktop


def demo(
    game: GameOption = None,
    browser: Annotated[bool, typer.Option(help="At a terminal, show the game on the scoreboard as well.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Referee a bundled recording. It needs no camera, sound or network."""
    from referee.api.replaying import Replay
    from referee.cli.transcript import show
    from referee.games import USUAL_GAME, game_named
    from referee.sources.recording import open_recording

    bundled = game_named(game or USUAL_GAME).demo
    recording = open_recording([bundled.video])
    if browser and not as_json and is_at_a_desktop():
        from referee.cli.serving import show_demo

        show_demo(bundled.setup.game)
    show(Replay.prepare(recording, bundled.calibration(), bundled.setup), as_json)
