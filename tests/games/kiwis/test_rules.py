from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.games.kiwis.rules import KiwiState
from referee.games.questions import question
from referee.rules.log import Askew, BoxSeen, Doubt, Finished, Landed, Missed, Reached, Replace
from referee.rules.reasons import Reason
from referee.rules.ruling import judge
from referee.rules.setup import SHAPES, Setup
from tests.rules.games import kiwis, lands, log_of


@pytest.mark.parametrize(
    ("crates", "reason"),
    [
        ("B2 C2 B3 C3", "square"),
        ("A2 B2 C2 D2", "line"),
        ("C1 C2 C3 C4", "line"),
        ("A1 B2 C3 D4", "line"),
        ("D1 C2 B3 A4", "line"),
    ],
)
def test_the_first_group_of_four_tops_wins_at_that_instant(crates, reason):
    result = kiwis(*lands("pink", crates))["result"]

    assert (result["winners"], result["reason"], result["frame"]) == (["pink"], reason, 3)
    assert result["announcement"] == "Flying kiwis! Pink wins."


@pytest.mark.parametrize("crates", ["A1 B1 C1", "A1 B1 C1 C2", "A1 A1 A1 A1", "D1 A2 B2 C2"])
def test_other_arrangements_do_not_win(crates):
    assert kiwis(*lands("pink", crates))["result"] is None


def test_a_covered_kiwi_is_no_part_of_a_group():
    assert kiwis(*lands("pink", "A1 B1 A2"), *lands("blue", "A1"), *lands("pink", "B2"))["result"] is None


def test_a_win_stands_when_it_is_covered_and_the_view_stops_there():
    judged = kiwis(*lands("pink", "A1 B1 A2 B2"), *lands("blue", "A1"))

    assert judged["result"]["winners"] == ["pink"]
    assert len(judged["events"]) == 4
    assert judged["stacks"][0][0] == ["pink"]


def test_landings_in_one_frame_are_all_applied_before_looking_for_a_group():
    assert kiwis(*lands("pink", "A1 B1 A2"), lands("pink", "B2") + lands("blue", "A1"))["result"] is None


def test_groups_completed_together_share_the_win_and_a_square_names_it():
    before = lands("pink", "A1 B1 A2") + lands("blue", "A4 B4 C4")
    result = kiwis(*before, lands("blue", "D4") + lands("pink", "B2"))["result"]

    assert (result["winners"], result["reason"]) == (["pink", "blue"], "square")
    assert result["announcement"] == "Flying kiwis! Pink and Blue share the win."


@pytest.mark.parametrize(
    ("win", "crates"), [(("square",), "A1 B1 C1 D1"), (("line",), "A1 B2 C3 D4"), (("diagonal",), "A1 B1 A2 B2")]
)
def test_an_edition_knows_only_its_own_shapes(win, crates):
    assert kiwis(*lands("pink", crates), win=win)["result"] is None


def test_the_box_and_the_colours_are_not_assumed():
    judged = kiwis(BoxSeen(3, 6), *lands("mauve", "C3 D3 E3 F3"), players=())

    assert judged["result"]["winners"] == ["mauve"]
    assert [len(row) for row in judged["stacks"]] == [6, 6, 6]


def test_a_kiwi_askew_or_outside_is_neither_a_top_nor_in_a_stack():
    judged = kiwis(*lands("pink", "A1 B1 A2"), Askew((1, 1), "pink"), Missed("pink"), Finished())

    assert judged["result"]["scores"] == {"pink": 3, "blue": 0}
    assert judged["kiwis_left"]["pink"] == 5


def test_a_kiwi_knocked_flat_counts_from_then_and_was_launched_once():
    judged = kiwis(Askew((1, 1), "pink"), *lands("pink", "A1 B1 A2"), Landed((1, 1), "pink", fell=True))

    assert judged["result"]["frame"] == 4
    assert (judged["kiwis_left"]["pink"], judged["askew"]) == (6, [])


def test_misses_are_not_launched_again_and_an_eleventh_kiwi_counts_with_a_doubt():
    ten = [Missed("pink")] * 10
    state = judge(KiwiState, Setup("kiwis", ("pink", "blue")), log_of(*ten)).state

    assert "no kiwis left" in question(state.objection(Landed((0, 0), "pink")))
    assert state.objection(Landed((0, 0), "blue")) is None
    assert kiwis(*ten, *lands("pink", "A1"))["stacks"][0][0] == ["pink"]


def test_the_round_is_played_out_when_every_kiwi_is_accounted_for():
    setup = Setup("kiwis", ("pink", "blue"), kiwis={"pink": 1, "blue": 2})
    launches = [Missed("pink"), Askew((0, 0), "blue"), *lands("blue", "B1")]

    assert [judge(KiwiState, setup, log_of(*launches[:n])).state.all_launched for n in (2, 3)] == [False, True]


def test_with_no_group_each_crate_pays_its_top_a_point_for_every_kiwi():
    result = kiwis(*lands("pink", "A1 A1 B1"), *lands("blue", "A1"), Finished())["result"]

    assert (result["winners"], result["reason"], result["scores"]) == (["blue"], "points", {"pink": 1, "blue": 3})
    assert result["announcement"] == "Blue wins with 3 points."


def test_equal_scores_share_the_win():
    assert kiwis(*lands("pink", "A1"), *lands("blue", "B1"), Finished())["result"]["winners"] == ["pink", "blue"]


def test_nobody_wins_when_nothing_was_launched():
    assert kiwis(Finished())["result"]["winners"] == []


def test_taking_turns_has_no_instant_win():
    assert kiwis(*lands("pink", "A1 B1 A2 B2"), mode="turns")["result"] is None


def test_taking_turns_pays_a_crate_to_its_majority_and_a_tie_to_nobody():
    judged = kiwis(*lands("pink", "A1 A1 B1"), *lands("blue", "A1 B1 C1"), Finished(), mode="turns")

    assert judged["result"]["scores"] == {"pink": 1, "blue": 1}


def test_taking_turns_goes_one_kiwi_at_a_time():
    assert kiwis(mode="turns", first=1)["turn"] == "blue"
    assert kiwis(Missed("blue"), mode="turns")["turn"] == "pink"
    assert kiwis(Missed("pink"), Missed("blue"), mode="turns", kiwis={"pink": 1})["turn"] == "blue"
    assert kiwis()["turn"] is None


def test_reaching_over_is_said_once_a_round():
    assert [event["type"] for event in kiwis(Reached(), Reached())["events"]] == ["reached"]


def test_a_landing_under_a_hand_is_questioned():
    assert "hand" in question(KiwiState(Setup("kiwis")).objection(Landed((0, 0), "pink", under_hand=True)))


@pytest.mark.parametrize("players", [("pink",), ("a", "b", "c", "d", "e")])
def test_two_to_four_play(players):
    with pytest.raises(RefereeError, match="2 to 4 players"):
        kiwis(players=players)


COLORS = ("pink", "blue", "green")


def shape_of(cells):
    """What four crates in reading order make, stated with no table of shapes."""
    steps = {(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(cells)}
    if all(max(axis) - min(axis) == 1 for axis in zip(*cells, strict=True)):
        return "square"
    return {((0, 1),): "line", ((1, 0),): "line", ((1, 1),): "diagonal", ((1, -1),): "diagonal"}.get(tuple(steps))


def brute_force(frames, mode, win):
    landed = []
    for index, frame in enumerate(frames):
        landed += frame
        tops = {each.cell: each.color for each in landed}
        groups = [
            (color, shape_of(four))
            for color in COLORS
            for four in combinations(sorted(cell for cell in tops if tops[cell] == color), 4)
            if shape_of(four) in win
        ]
        if groups and mode == "classic":
            return (
                {color for color, _ in groups},
                "square" if "square" in dict(map(reversed, groups)) else "line",
                index,
            )
    scores = dict.fromkeys(COLORS, 0)
    for cell in {each.cell for each in landed}:
        stack = [each.color for each in landed if each.cell == cell]
        for color in COLORS:
            if mode == "classic":
                scores[color] += len(stack) * (stack[-1] == color)
            else:
                scores[color] += all(stack.count(color) > stack.count(other) for other in COLORS if other != color)
    return {color for color in COLORS if scores[color] == max(scores.values())}, "points", scores


@st.composite
def games(draw):
    rows, cols = draw(st.integers(2, 5)), draw(st.integers(2, 5))
    cells = st.tuples(st.integers(0, rows - 1), st.integers(0, cols - 1))
    landing = st.builds(Landed, cells, st.sampled_from((*COLORS, "pink", "pink")), st.just(False), st.just(False))
    return BoxSeen(rows, cols), draw(st.lists(st.lists(landing, min_size=1, max_size=3), min_size=8, max_size=25))


@given(games(), st.sampled_from(["classic", "classic", "turns"]), st.sets(st.sampled_from(SHAPES), min_size=1))
def test_the_rules_agree_with_a_brute_force_statement_of_them(game, mode, win):
    box, frames = game
    result = kiwis([box, *frames[0]], *frames[1:], Finished(), players=COLORS, mode=mode, win=tuple(win))["result"]

    said = set(result["winners"]), result["reason"], result.get("scores", result["frame"])
    assert said == brute_force(frames, mode, win)


@pytest.mark.parametrize(("relaunch", "left"), [(False, 8), (True, 9)])
def test_a_miss_uses_a_kiwi_up_unless_the_house_rule_lets_it_fly_again(relaunch, left):
    assert kiwis(Missed("pink"), *lands("pink", "A1"), relaunch=relaunch)["kiwis_left"]["pink"] == left


@pytest.mark.parametrize(
    ("recoloring", "color"),
    [(Replace(2, Landed((0, 0), "blue", fell=True)), "blue"), (Replace(1, Askew((0, 0), "blue")), "pink")],
)
def test_a_kiwi_that_was_knocked_flat_is_one_kiwi_whichever_of_its_calls_is_recoloured(recoloring, color):
    judged = kiwis(Askew((0, 0), "pink"), Landed((0, 0), "pink", fell=True), recoloring)

    assert (judged["askew"], judged["stacks"][0][0]) == ([], [color])
    assert judged["kiwis_left"] == {"pink": 10, "blue": 10, color: 9}


@pytest.mark.parametrize(("crate", "provisional"), [("A1", False), ("D4", True)])
def test_a_short_gap_makes_points_provisional_only_if_one_more_kiwi_there_would_change_the_winner(crate, provisional):
    gap = Doubt(Reason.GAP, values={"seconds": 0.6, "crates": (crate,)})
    judged = kiwis([*lands("pink", "A1 A1"), *lands("blue", "D4"), gap], Finished())

    assert (judged["result"]["winners"], judged["result"]["provisional"]) == (["pink"], provisional)
