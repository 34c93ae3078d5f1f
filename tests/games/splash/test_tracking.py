"""Explaining what came and went, with no pictures."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.games.splash.comparison.evidence import Sight
from referee.games.splash.lookout.lookout import TABLE
from referee.match import Match
from referee.rules.log import Answer, Finished, Flipped, Insert, Replace, Retract, Thrown
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from tests.games.splash.script import Script, balloon

HIT = 1.5


def test_a_balloon_that_is_knocked_against_a_rabbit_is_no_hit():
    game = Script()
    red = game.throw("red", 3)
    game.throw("blue", 3.5, also=[balloon("red", 1.8)], left=[red])
    assert (game.throws, game.doubts) == ([("ada", "red", 0), ("bo", "blue", 0)], [])


def test_a_knocked_balloon_that_stops_first_leaves_the_flight_to_the_thrown_one():
    game = Script()
    red = game.throw("red", 4.5)
    game.fly(10j, 4)
    game.read(balloon("red", 5.2), left=[red])
    game.fly(4, 3 - 2j)
    game.read(balloon("blue", 3 - 2j))
    game.wait()
    assert (game.throws, game.doubts) == ([("ada", "red", 0), ("bo", "blue", 0)], [])


def test_a_balloon_that_is_knocked_over_is_won_with_its_other_colour():
    game = Script()
    red = game.throw("red", 4.5)
    game.throw("green", -4, also=[balloon("blue", 5)], left=[red])
    game.throw("blue", HIT)
    assert game.throws == [("ada", "red", 0), ("bo", "green", 0), ("ada", "blue", 2)]
    assert Flipped(1, "blue") in [entry.what for entry in game.match.log]


def test_two_of_a_colour_that_may_have_changed_places_are_a_question():
    game = Script()
    red = game.throw("red", 2.4)
    game.fly(10j, 2.4)
    game.wait(0.15)
    game.read(balloon("red", 1.9), balloon("red", 2.9), left=[red])
    (asked,) = game.match.ruling.doubts
    assert (len(game.throws), asked.doubt.instead.hit) == (2, not game.throws[1][2])


def test_a_balloon_that_pauses_and_rolls_on_is_called_where_it_stays():
    game = Script()
    game.fly(10j, HIT)
    game.wait(0.15)
    game.read(paused := balloon("red", HIT))
    game.fly(HIT, 4, steps=5)
    game.wait(0.15)
    game.read(balloon("blue", 4), left=[paused])
    game.wait()
    assert (game.throws, game.doubts) == ([("ada", "blue", 0)], [])


def test_a_poor_likeness_is_a_throw_only_at_the_end_of_a_flight():
    game = Script()
    game.read(balloon("red", 3, look=-1))
    game.throw("blue", -3, look=-1)
    assert (game.throws, game.doubts) == ([("ada", "blue", 0)], [])


def test_a_throw_that_flies_out_of_view_uses_its_turn():
    game = Script()
    game.fly(10j, -10.5j, steps=8)
    game.wait()
    game.throw("red", HIT)
    assert (game.throws, game.doubts) == ([("ada", None, 0), ("bo", "red", 1)], [])


@pytest.mark.parametrize(("start", "end"), [(9j, 13.5 + 0.5j), (-1, -13.5)], ids=["wide", "seen late"])
def test_a_throw_that_is_not_seen_to_head_for_the_rabbits_uses_its_turn_too(start, end):
    game = Script()
    game.fly(start, end, steps=7)
    game.wait()
    assert game.throws == [("ada", None, 0)]


def test_what_a_hand_tosses_from_among_the_rabbits_is_no_throw():
    game = Script()
    game.wait(0.4, has_arm=True, covered=TABLE)
    game.fly(1, 13.5, steps=6)
    game.wait()
    assert (game.throws, game.doubts) == ([], [])


def test_a_balloon_that_rocks_for_long_is_still_its_flights():
    game = Script()
    red = game.throw("red", 3)
    game.fly(10j, 3)
    game.wait(0.4)
    game.read(balloon("red", 3.8), left=[red])
    game.fly(4 + 2j, 4 + 2.1j, steps=20)
    game.read(balloon("blue", 4 + 2.1j))
    game.wait()
    assert (game.throws, game.doubts) == ([("ada", "red", 0), ("bo", "blue", 0)], [])


def test_a_collected_balloon_that_rolls_off_its_pile_is_no_throw():
    game = Script()
    red = game.throw("red", HIT)
    game.wait(0.4, has_arm=True, covered=TABLE)
    game.read(left=[red], by_hand=True)
    game.fly(-10, -6, steps=5)
    game.read(balloon("blue", -6))
    game.wait()
    assert game.throws == [("ada", "red", 1)]


def test_a_dud_beside_the_pile_that_has_just_grown_is_a_throw():
    game = Script()
    game.take(game.throw("red", HIT), put=[balloon("red", 5 - 4j, by_hand=True)])
    game.fly(6 - 2j, 4.2 - 2j, steps=5)
    game.read(balloon("blue", 4.2 - 2j))
    assert game.throws == [("ada", "red", 1), ("bo", "blue", 0)]


def test_a_supply_that_is_still_scattering_is_no_throw_even_if_little_of_it_is_made_out():
    game = Script()
    game.read(balloon("red", -9), sight=Sight.FOUND)
    game.fly(-8, -2.5, steps=4)
    game.read(balloon("blue", -2.5))
    game.wait()
    assert game.throws == []


def test_a_balloon_that_the_pictures_edge_cuts_off_has_left_the_table():
    game = Script()
    game.throw("red", -10.8j, from_edge=0.2)
    game.throw("red", HIT)
    assert game.throws == [("ada", None, 0), ("bo", "red", 1)]


def test_fingers_that_dart_in_and_out_are_no_throw():
    game = Script()
    game.fly(10.5j, 3j, steps=4)
    game.fly(5j, 10.5j, steps=3)
    game.wait()
    assert game.throws == []


def test_a_camera_whose_clock_starts_again_misses_no_throw():
    game = Script(found=[balloon("red", -9, is_in_heap=True)])
    game.throw("red", 4)
    game.index = 0
    game.throw("blue", -4)
    assert (game.throws, game.doubts) == ([("ada", "red", 0), ("bo", "blue", 0)], [])


def test_a_catapult_that_passes_for_balloons_is_scenery():
    game = Script()
    game.fly(10 * np.exp(1j), 10, steps=15)
    game.read(*(balloon("red", 9.2 + 0.8 * place, look=look, crowding=0.6) for place, look in enumerate((1, 5, 1))))
    game.throw("red", HIT, side=0)
    assert (game.throws, game.doubts) == ([("ada", "red", 1)], [])


def test_a_balloon_that_is_loaded_on_the_catapult_is_not_thrown_yet():
    game = Script()
    game.fly(10 * np.exp(1j), 10, steps=15)
    game.read(balloon("red", 10, crowding=0.36))
    assert game.throws == []


def test_a_supply_and_its_strays_are_scenery():
    supply = [balloon("red", -9 + 1j * row, is_in_heap=True) for row in range(4)]
    game = Script(found=[*supply, stray := balloon("red", -3.5)])
    game.take(supply[0], side=3)
    game.throw("blue", -8 + 1j, also=[balloon("red", -9.5 + 1j)], left=supply[1:2])
    game.take(stray, side=3)
    game.throw("red", HIT)
    assert (game.throws, game.doubts, game.remarks) == ([("ada", "blue", 0), ("bo", "red", 1)], [], [])


def test_one_balloon_too_many_withdraws_the_least_likely_and_mends_the_turns():
    game = Script(balloons=3)
    game.throw("red", 3)
    game.wait(6)
    game.read(balloon("green", 3j, look=3))
    game.throw("blue", -3)
    game.throw("red", HIT)
    assert game.throws == [("ada", "red", 0), ("bo", "blue", 0), ("ada", "red", 2)]
    assert (Reason.ONE_TOO_MANY in game.doubts, game.match.ruling.provisional) == (True, True)


def test_a_false_throw_is_still_withdrawn_after_many_close_calls():
    game = Script(balloons=6)
    game.read(balloon("green", 3j, look=3))
    game.wait()
    for turn, color in enumerate(("red", "blue", "yellow", "purple", "pink")):
        game.fly(10j, place := 4 * 1j ** (turn / 2))
        game.wait(0.15)
        game.read(replace(balloon(color, place), color_log_odds=0.1))
        game.wait()
    game.throw("orange", HIT)
    assert (game.throws[0][:2], game.throws[-1]) == (("ada", "red"), ("bo", "orange", 1))


@pytest.mark.parametrize(("gap", "collected"), [(0.045, True), (0.09, True), (0.025, False)])
def test_a_close_call_follows_the_players(gap, collected):
    game = Script()
    red = game.throw("red", 2 + gap)
    assert game.throws == [("ada", "red", int(not collected))]
    game.take(*[red] * collected)
    game.throw("blue", -4)
    assert (game.throws, game.remarks) == ([("ada", "red", int(collected)), ("bo", "blue", 0)], [])


def test_a_hit_that_cannot_be_made_out_is_offered_when_its_colour_is_collected():
    game = Script()
    reds = game.throw("red", 4), game.throw("red", -4)
    game.fly(10j, 0)
    game.wait()
    game.take(*reds)
    calls = [asked.doubt.instead for asked in game.match.ruling.doubts]
    assert game.throws[2] == ("ada", "red", 3) or Thrown("red", hit=True) in calls


def test_a_plain_miss_stays_one_when_the_child_takes_it():
    game = Script()
    game.take(game.throw("blue", HIT))
    game.take(game.throw("red", 2.4))
    assert (game.throws[1:], game.remarks, game.doubts) == ([("bo", "red", 0)], [(Reason.PUT_BACK, ("red",))], [])


def test_a_close_last_throw_that_decides_the_game_is_asked_about():
    game = Script(balloons=2)
    game.take(game.throw("red", HIT))
    game.throw("blue", 2.06)
    assert (game.doubts, game.match.ruling.provisional) == ([Reason.CLEAR], True)


def test_wrong_and_forgotten_balloons_are_named_once():
    game = Script()
    game.throw("red", 4)
    blue = game.throw("blue", -4)
    game.take(game.throw("red", HIT), blue)
    game.throw("green", -4j)
    game.throw("green", 4 - 4j)
    assert (game.remarks, game.doubts) == ([(Reason.PUT_BACK, ("blue",)), (Reason.PICK_UP, ("red",))], [])


@pytest.mark.parametrize(("is_put_back", "won"), [(True, 2), (False, 1)])
def test_a_balloon_that_was_wrongly_taken_can_be_won_only_if_it_is_put_back(is_put_back, won):
    game = Script()
    blue = game.throw("blue", -4)
    game.take(game.throw("red", HIT), blue)
    game.take(put=[balloon("blue", -3, by_hand=True)] * is_put_back)
    game.throw("blue", HIT)
    assert (game.throws[1:], game.doubts) == ([("bo", "red", 1), ("ada", "blue", won)], [])


def test_a_collected_balloon_put_down_on_its_other_side_among_the_rabbits_is_asked_about():
    game = Script()
    game.take(game.throw("red", HIT), put=[balloon("blue", -3, by_hand=True)])
    (asked,) = game.match.ruling.doubts
    game.match.correct(Answer(asked.id, yes=True))
    game.throw("green", 4)
    assert asked.doubt.reason == Reason.PUT_DOWN
    assert game.throws == [("ada", "red", 1), ("bo", "blue", 0), ("ada", "green", 0)]


def test_clearing_the_table_finishes_the_round_once():
    game = Script()
    game.take(game.throw("red", 4), game.throw("blue", -4), game.throw("green", -4j))
    game.wait()
    assert [entry.what for entry in game.match.log[3:]] == [Finished("cleared")]


def test_corrections_hold_and_decide_what_is_to_be_collected():
    game = Script()
    red, blue, _ = game.throw("red", 4), game.throw("blue", -4), game.throw("green", -4j)
    game.match.correct(Replace(2, Thrown("red")))
    game.match.correct(Retract(3))
    hit = game.throw("red", HIT)
    assert [mark.color for mark in game.report.marks(game.match.ruling.believed) if mark.color] == ["red"] * 3
    game.take(hit, red, blue)
    game.throw("red", 4)
    assert (game.throws[2:], game.remarks) == ([("ada", "red", 3), ("bo", "red", 0)], [])


def test_a_throw_that_the_players_entered_under_a_hand_is_not_called_again():
    game = Script()
    game.match.correct(Insert(Thrown("red")))
    game.take(put=[balloon("red", 4, by_hand=True)])
    assert (game.throws, game.doubts) == ([("ada", "red", 0)], [])


def test_a_resumed_game_reports_only_what_differs():
    before = Script()
    red, blue = before.throw("red", 4), before.throw("blue", -4)
    same = Script(found=[red, blue], log=before.match.log)
    assert same.match.log == before.match.log
    same.take(same.throw("red", HIT), red)
    assert (same.throws[2:], same.remarks) == ([("ada", "red", 2)], [])
    assert Script(found=[red, blue, balloon("green", 3j)], log=before.match.log).throws[2:] == [("ada", "green", 0)]
    assert Script(found=[red], log=before.match.log).doubts == [Reason.BALLOONS_MISSING]


def test_the_first_throw_can_still_be_mended_when_the_round_is_given_its_players():
    game = Script(players=())
    red = game.throw("red", 2.045)
    game.match = game.match.under(Setup("splash", ("ada", "bo", "cy"), first=2))
    game.take(red)
    assert (game.throws, game.doubts) == ([("cy", "red", 1)], [])


def test_practice_throws_left_lying_keep_the_table_from_being_clear_in_the_next_round():
    game = Script()
    assert game.report.is_clear
    red = game.throw("red", 4)
    game.match = Match(game.match.setup, game)
    assert not game.report.is_clear
    game.take(red)
    assert (game.report.is_clear, game.match.log) == (True, [])


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from(["red", "blue"]), st.floats(-1, 1), st.booleans()), min_size=2, max_size=6))
def test_each_flight_brings_one_throw_whatever_it_shoves(turns):
    game, lying = Script(), []
    for number, (color, shove, is_struck) in enumerate(turns):
        struck, lying = (lying[-2:], lying[:-2]) if is_struck else ([], lying)
        came = [balloon(one.color, complex(*one.place) + shove * 1j) for one in struck]
        lying += [*came, game.throw(color, 2.5 + 1.2 * number, also=came, left=struck)]
    assert [color for _, color, _ in game.throws] == [color for color, _, _ in turns]
