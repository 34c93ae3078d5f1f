"""The truth that is read from scripted tracks, with no simulation and no pictures."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixtures.playroom.kiwis.box import FLOOR_MM, Box
from fixtures.playroom.kiwis.landings import read_landings
from fixtures.playroom.kiwis.plan import Ending, Plan
from fixtures.playroom.kiwis.readings import party_truth
from fixtures.playroom.kiwis.rules import GROUPS, groups_held, points, stacked
from fixtures.playroom.motion import CARD_MM, RATE, Track
from fixtures.playroom.splash.pieces import Pieces
from fixtures.playroom.splash.tally import Tally
from referee.benchmark.evaluation.truth import TrueGame
from referee.games import GAMES
from referee.rules.log import Entry, Finished, Landed
from referee.rules.ruling import judge
from referee.rules.setup import Setup

BOX = Box(pitch=50, top=FLOOR_MM + 20, kiwi_radius=17, rim_width=10)
PLAYERS = ("pink", "blue")
PLAN = Plan(BOX, PLAYERS, Ending.POINTS, fps=30)
SQUARE = [(0, 0), (0, 1), (1, 0), (1, 1)]


def track_of(*landings, seconds=6):
    """Each landing is a kiwi, the second from which it lies there, its cell, its tilt and its place in the stack."""
    track = np.tile([5000.0, 0, 1, 1, 0, 0, 0], (seconds * RATE, 20, 1))
    for kiwi, second, cell, degrees, level in landings:
        half_turn = np.radians(degrees) / 2
        height = FLOOR_MM + CARD_MM * (level + 0.5)
        track[round(second * RATE) :, kiwi] = *BOX.centre_of(cell), height, np.cos(half_turn), np.sin(half_turn), 0, 0
    return track


@pytest.mark.parametrize(
    ("degrees", "arguable", "others"), [(2, [False], 0), (8, [True], 1), (13, [True], 1), (20, [], 0)]
)
def test_a_slight_tilt_is_arguable_and_gives_a_second_result(degrees, arguable, others):
    true = TrueGame(**party_truth(PLAN, track_of((0, 1, (2, 1), degrees, 0))))
    assert ([event.arguable for event in true.events], len(true.other_results)) == (arguable, others)
    assert true.result.scores == {"pink": int(degrees < 10), "blue": 0}


def test_a_kiwi_that_is_knocked_into_another_crate_is_arguable_in_the_first():
    true = TrueGame(**party_truth(PLAN, track_of((10, 1, (0, 0), 0, 0), (10, 3, (0, 1), 0, 0))))
    assert [(event.cell, event.arguable) for event in true.events] == [((0, 0), True), ((0, 1), False)]
    assert true.result.scores == {"pink": 0, "blue": 1}


@pytest.mark.parametrize(("covered_at", "others"), [(4.2, ["points"]), (5, [])])
def test_a_group_wins_at_once_and_arguably_if_it_is_covered_in_a_moment(covered_at, others):
    square = [(kiwi, 1 + kiwi, cell, 0, 0) for kiwi, cell in enumerate(SQUARE)]
    true = TrueGame(**party_truth(PLAN, track_of(*square, (10, covered_at, (0, 0), 0, 1))))
    assert (true.result.winners, true.result.reason, true.result.frame) == (["pink"], "square", 120)
    assert [result.reason for result in true.other_results] == others


@pytest.mark.parametrize(
    ("second", "is_clear"),
    [((10, 2, (0, 0), 0, 1), True), ((10, 1.2, (0, 0), 0, 1), False), ((10, 2, (3, 3), 8, 0), False)],
    ids=["stacked", "buried unseen", "slightly tilted"],
)
def test_a_tidy_volley_stands_only_if_it_is_clear(second, is_clear):
    track = Track()
    track.states = list(track_of((0, 1, (0, 0), 0, 0), second, seconds=3))
    landings = read_landings(BOX, track, {}, [0, 10], since=0)
    assert (landings and [(one.cell, one.at_rest) for one in landings.values()]) == (
        [((0, 0), 1), ((0, 0), 2)] if is_clear else None
    )


def test_the_box_has_nine_squares_and_ten_lines():
    assert [sum(group.shape == shape for group in GROUPS) for shape in ("square", "line")] == [9, 10]


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from([*SQUARE, (0, 2), (0, 3)]), st.sampled_from(PLAYERS)), max_size=10),
    st.booleans(),
)
def test_the_playroom_and_the_referee_agree_on_the_rules(landings, in_turns):
    calls = [*(Landed(cell, color) for cell, color in landings), Finished()]
    log = [Entry(id, id, id, call) for id, call in enumerate(calls, 1)]
    state = judge(GAMES["kiwis"].rules, Setup("kiwis", PLAYERS, "turns" if in_turns else "classic"), log).state
    held = [groups_held(stacked(landings[: count + 1])) for count in range(len(landings))]
    if not in_turns and any(held):
        assert set(state.outcome.winners) == {color for _, color in next(filter(None, held))}
    else:
        assert state.scores() == points(stacked(landings), PLAYERS, in_turns=in_turns)


def test_a_hit_wins_the_balloons_in_view_that_have_its_colour_up():
    tally = Tally(Pieces(["red", "blue"], (15, 15), 30), player_count=2, fps=15)
    states = np.tile([0.0, 0, 1, 1, 0, 0, 0], (30, 1))
    states[1, 3:5] = 0, 1  # The odd balloons are blue on top, and this one is turned over.
    throws = [(0, 9, True), (1, 1, True), (2, 50, False), (3, 9, True), (4, 0, True)]
    won = [tally.record(balloon, states, gap, (1, 2), in_view=seen) for balloon, gap, seen in throws]
    true = TrueGame(**tally.truth())
    assert (won[-1], tally.loose, true.result.scores) == ([4, 1, 0], [3], {"p1": 3, "p2": 0})
    assert [event.color for event in true.events] == ["red", "red", None, "blue", "red"]
    assert [event.arguable for event in true.events] == [False, True, False, False, False]


@pytest.mark.parametrize(("bend_degrees", "arguable"), [(0, True), (7, False)])
def test_a_bent_kiwi_that_rests_on_one_half_lies_flat(bend_degrees, arguable):
    true = TrueGame(**party_truth(PLAN, track_of((0, 1, (2, 1), 8, 0)), np.tan(np.radians(bend_degrees))))
    assert [event.arguable for event in true.events] == [arguable]


def test_scores_follow_the_thrower_and_what_is_owed_whatever_is_picked_up():
    tally = Tally(Pieces(["red", "blue"], (15, 15), 30), player_count=2, fps=15)
    states = np.tile([0.0, 0, 1, 1, 0, 0, 0], (30, 1))
    for balloon, gap in [(0, 9), (1, 9), (2, 0)]:
        tally.record(balloon, states, gap, (1, 2))
    tally.mix_up(taken=1, overlooked=0)
    assert tally.record(3, states, 0, (1, 2), seat=0) == [3]
    assert tally.record(4, states, 0, (1, 2), seat=1) == [4, 0]
    true = TrueGame(**tally.truth())
    owed = [(event.player, event.collected, event.arguable) for event in true.events[2:]]
    assert owed == [("p1", 2, False), ("p1", 1, False), ("p2", 1, True)]
    assert [result.scores for result in (true.result, *true.other_results)] == [{"p1": 3, "p2": 1}, {"p1": 3, "p2": 2}]
