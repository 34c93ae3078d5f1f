import pytest

from referee.games.kiwis.rules import KiwiState
from referee.games.sentences import explanation
from referee.games.splash.rules import SplashState
from referee.rules.log import Entry, Finished, Landed, Thrown
from referee.rules.ruling import judge
from referee.rules.setup import Setup

STACKS = [Landed((0, 0), "blue"), Landed((0, 0), "blue"), Landed((0, 0), "pink"), Landed((2, 1), "pink"), Finished()]


def explained(rules, setup, calls):
    return explanation(judge(rules, setup, [Entry(id, id, id, what) for id, what in enumerate(calls, 1)]).state)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([(1, 1), (1, 2), (2, 1), (2, 2)], "a square: B2, C2, B3 and C3"),
        ([(2, column) for column in range(4)], "a row: A3, B3, C3 and D3"),
        ([(row, 1) for row in range(4)], "a column: B1, B2, B3 and B4"),
        ([(row, 3 - row) for row in range(4)], "a diagonal: D1, C2, B3 and A4"),
    ],
)
def test_a_group_is_given_by_its_shape_and_crates(cells, words):
    mode, group = explained(KiwiState, Setup("kiwis", names={"pink": "Mia"}), [Landed(cell, "pink") for cell in cells])
    assert mode.startswith("Played all at once") and group == f"Mia is on top in {words}."


@pytest.mark.parametrize(
    ("mode", "played", "sums"),
    [
        ("classic", "all at once", ["Blue has 0 points.", "Pink has 4 points: 3 from A1 and 1 from B3."]),
        ("turns", "in turns", ["Blue has 1 point: 1 from A1.", "Pink has 1 point: 1 from B3."]),
    ],
)
def test_points_are_given_by_crate_as_the_mode_counts_them(mode, played, sums):
    rule, *players = explained(KiwiState, Setup("kiwis", mode=mode), STACKS)
    assert played in rule and players == sums


def test_balloons_are_given_by_hit_and_a_game_in_play_has_nothing_to_explain():
    setup, throws = Setup("splash", ("Zoë", "Bo")), [Thrown("red"), Thrown("red", hit=True), Thrown(None)]
    assert explained(SplashState, setup, throws) == []
    sums = explained(SplashState, setup, [*throws, Finished()])[1:]
    assert sums == ["Zoë has 0 balloons.", "Bo has 2 balloons: 2 red from throw 2."]
