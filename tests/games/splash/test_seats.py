"""Who threw, by the sides of the table that flights and hands come from."""

import cmath

import numpy as np
import pytest

from referee.games.splash.rules import UNNAMED_PLAYERS
from referee.rules.log import Insert, Seated, TurnOf
from tests.games.splash.script import Script

PLAYERS = "a", "b", "c", "d"


def side(seat, count=4):
    return 0.4 - 2 * np.pi * seat / count


def play(game, sides):
    for turn, bearing in enumerate(sides):
        game.throw("red", cmath.rect(3 + turn % 2, bearing + 2.5 + turn % 5 / 4), bearing)
    return game


@pytest.mark.parametrize("order", ["abcdabcdacbdab", "abcdabcdacdabc"], ids=["swapped", "passed over"])
def test_a_throw_out_of_turn_goes_to_the_child_who_made_it(order):
    game = play(Script(PLAYERS), [side(PLAYERS.index(player)) for player in order])
    assert [(player, color) for player, color, _ in game.throws] == [(player, "red") for player in order]
    assert TurnOf("c") in [event.call.what for event in game.match.ruling.state.events]


def test_where_all_step_up_to_one_place_the_order_decides():
    game = play(Script(PLAYERS), [0.4] * 10)
    assert ("".join(game.throwers), game.doubts) == ("abcdabcdab", [])


@pytest.mark.parametrize("seed", range(4))
def test_where_nobody_keeps_to_a_side_the_order_decides(seed):
    game = play(Script(PLAYERS[:3]), np.random.default_rng(seed).uniform(-3, 3, 15))
    assert "".join(game.throwers) == "abc" * 5


def test_a_child_who_moves_to_another_side_keeps_their_turn():
    game = play(Script(PLAYERS[:2]), [0, 3] * 3 + [1.5, 3] * 3)
    assert ("".join(game.throwers), game.doubts) == ("ab" * 6, [])


def test_at_one_place_the_collecting_hands_mend_a_slip():
    game, order = Script(PLAYERS[:3]), "abcabcab" + "abc"
    for player in order:
        game.take(game.throw("red", 1.5), side=side(PLAYERS.index(player), 3))
    assert "".join(player for player, color, _ in game.throws if color) == order


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_the_number_of_players_is_learned_as_the_second_lap_begins(count):
    game = play(Script(players=()), [side(turn, count) for turn in range(count + 2)])
    assert (game.throwers, game.doubts) == ([UNNAMED_PLAYERS[turn % count] for turn in range(count + 2)], [])


@pytest.mark.parametrize("seed", range(4))
def test_where_nobody_keeps_to_a_side_the_number_of_players_ends_as_it_began(seed):
    game = play(Script(players=()), np.random.default_rng(seed).uniform(-3, 3, 20))
    assert len(game.match.ruling.state.seats) == 2


def test_the_players_own_word_on_their_number_holds():
    named, told = Script(("ada", "bo")), Script(players=())
    told.match.correct(Insert(Seated(4), 0))
    for game in (named, told):
        play(game, [side(turn, 3) for turn in range(8)])
    assert [len(game.match.ruling.state.seats) for game in (named, told)] == [2, 4]


def test_a_throw_that_went_unseen_in_the_first_lap_is_found_when_the_sides_come_round():
    game = play(Script(PLAYERS[:3]), [side(PLAYERS.index(player), 3) for player in "acabcabc"])
    throwers = [player for player, color, _ in game.throws if color]
    assert (len(game.throws), throwers[2::3]) == (9, ["a", "a"])
