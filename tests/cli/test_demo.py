import tomllib
from pathlib import Path

import pytest

from referee.games import GAMES

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("options", "verdict"),
    [([], "Flying kiwis! Blue wins."), (["--game", "splash"], "Player 1 wins with 6 balloons.")],
)
def test_the_demo_ends_with_the_true_verdict(run, options, verdict):
    ran = run("demo", *options)
    assert (ran.code, ran.out.splitlines()[-1]) == (0, verdict)


@pytest.mark.parametrize(("options", "shown"), [([], ["kiwis"]), (["--no-browser"], []), (["--json"], [])])
def test_at_a_desktop_the_page_is_shown_too(run, table, monkeypatch, options, shown):
    pages = []
    monkeypatch.setattr("referee.cli.serving.show_demo", pages.append)
    monkeypatch.setattr("referee.cli.demo.is_at_a_desktop", lambda: True)
    assert "Nothing was played." in run("demo", *options).out and pages == shown


@pytest.mark.parametrize("game", GAMES)
def test_the_wheel_is_told_to_carry_each_demo(game):
    carried = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]["targets"]["wheel"]
    video = GAMES[game].demo.video
    assert GAMES[game].demo.calibration().game == game
    for path in (video, video.parent / "calibration"):
        target = carried["force-include"][path.relative_to(ROOT).as_posix()]
        assert target == f"referee/games/{game}/demo/{path.name}"
