from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.games import check_setup
from referee.games.kiwis.rules import KiwiState
from referee.records.game_json import game_json
from referee.rules.log import Answer, Doubt, Finished, Insert, Landed, Replace, Retract, Undo
from referee.rules.reasons import Reason
from referee.rules.ruling import judge
from referee.rules.setup import Setup
from tests.rules.games import kiwis, lands, log_of

SETUP = Setup("kiwis", ("pink", "blue"))
PINK, BLUE = Landed((0, 0), "pink"), Landed((0, 0), "blue")
SQUARE = lands("pink", "A1 B1 A2 B2")


@pytest.mark.parametrize(
    ("correction", "stack"),
    [
        (Retract(1), ["blue"]),
        (Replace(2, PINK), ["pink", "pink"]),
        (Insert(BLUE, 0), ["blue", "pink", "blue"]),
        (Insert(PINK, 1), ["pink", "pink", "blue"]),
        (Insert(PINK), ["pink", "blue", "pink"]),
        (Undo(2), ["pink"]),
    ],
)
def test_a_correction_rebuilds_the_stack(correction, stack):
    assert kiwis(PINK, BLUE, correction)["stacks"][0][0] == stack


def test_undoing_a_win_brings_back_what_landed_after_it():
    log = log_of(*SQUARE, BLUE)
    assert judge(KiwiState, SETUP, log).last_undoable == 4
    judged = kiwis(*SQUARE, BLUE, Undo(4))

    assert (judged["result"], judged["stacks"][0][0]) == (None, ["pink", "blue"])


def test_the_camera_cannot_change_a_call_that_the_players_have_ruled_on():
    *log, mending = log_of(PINK, Replace(1, BLUE), Replace(1, PINK))

    assert judge(KiwiState, SETUP, [*log, replace(mending, by="camera")]).state.top((0, 0)) == "blue"


@pytest.mark.parametrize(
    ("doubt", "yes", "stack"),
    [
        (Doubt(Reason.POSTURE, values={"color": "pink"}, about=1), True, ["pink"]),
        (Doubt(Reason.POSTURE, values={"color": "pink"}, about=1), False, []),
        (Doubt(Reason.POSTURE, values={"color": "pink"}, about=1, instead=BLUE), False, ["blue"]),
        (Doubt(Reason.POSTURE, values={"color": "pink"}, instead=BLUE), True, ["pink", "blue"]),
        (Doubt(Reason.POSTURE, values={"color": "pink"}, instead=BLUE), False, ["pink"]),
        (Doubt(Reason.POSTURE, values={"color": "pink"}), False, ["pink"]),
    ],
)
def test_an_answer_closes_its_doubt(doubt, yes, stack):
    assert len(kiwis([PINK, doubt])["doubts"]) == 1
    judged = kiwis([PINK, doubt], Answer(2, yes))

    assert (judged["stacks"][0][0], judged["doubts"]) == (stack, [])


def test_a_win_that_rests_on_a_doubt_is_a_question_until_it_is_answered():
    doubtful = [*SQUARE[:3], [SQUARE[3], Doubt(Reason.POSTURE, values={"color": "pink"}, about=4)]]

    assert kiwis(*doubtful)["result"]["provisional"]
    assert kiwis(*doubtful)["result"]["announcement"] == "Did Pink win?"
    assert kiwis(*doubtful, Answer(5, True))["result"]["announcement"] == "Flying kiwis! Pink wins."


def test_a_doubt_that_cannot_change_the_winner_leaves_the_win_outright():
    assert not kiwis([*lands("blue", "D4"), Doubt(Reason.POSTURE, values={"color": "pink"}, about=1)], *SQUARE)[
        "result"
    ]["provisional"]


def test_two_doubts_that_change_the_winner_only_together_make_it_provisional():
    pinks = lands("pink", "A1 B1 C1")
    log = [
        [pinks[0], Doubt(Reason.POSTURE, values={"color": "pink"}, about=1)],
        [pinks[1], Doubt(Reason.POSTURE, values={"color": "pink"}, about=3)],
        pinks[2],
        *lands("blue", "A4"),
    ]

    assert kiwis(*log, Finished())["result"]["provisional"]
    assert not kiwis(*log, Answer(2, True), Finished())["result"]["provisional"]


def test_buried_kiwis_put_points_in_doubt_but_not_a_group():
    assert kiwis(PINK, Doubt(Reason.WORDED, values={"text": "Buried?"}), Finished())["result"]["provisional"]
    assert not kiwis(Doubt(Reason.WORDED, values={"text": "Buried?"}), *SQUARE)["result"]["provisional"]


@pytest.mark.parametrize("mending", [Replace(4, Landed((1, 1), "pink")), Insert(Landed((1, 1), "pink"), 4)])
def test_a_win_that_the_camera_makes_by_mending_a_call_is_not_backdated(mending):
    later = Replace(1, Landed((0, 0), "pink", fell=True))
    log = log_of(*lands("pink", "A1 A2 B1"), *lands("blue", "B2 D4"), mending, later)
    ruling = judge(KiwiState, Setup("kiwis", ("pink", "blue")), [replace(entry, by="camera") for entry in log])
    assert (ruling.outcome.winners, game_json(ruling)["result"]["frame"]) == (("pink",), 5)


def test_what_is_seen_while_the_box_is_being_cleared_does_not_count():
    judged = kiwis(PINK, Doubt(Reason.TAKEN_OUT, values={"color": "pink"}, about=1), BLUE, Finished(unsettled=2.0))

    assert (judged["result"]["winners"], judged["doubts"]) == (["pink"], [])


@pytest.mark.parametrize(
    "choices",
    [
        {"players": ("Zoë", "ZOË")},
        {"players": (" ", "bo")},
        {"win": ()},
        {"kiwis": {"pink": 0}},
        {"game": "splash", "balloons": 0},
        {"players": ("a", "b"), "first": 2},
    ],
)
def test_a_set_up_that_makes_no_game_is_refused(choices):
    with pytest.raises(RefereeError):
        check_setup(Setup(**{"game": "kiwis", **choices}))


landings = st.builds(Landed, st.tuples(st.integers(0, 2), st.integers(0, 2)), st.sampled_from(SETUP.players))
ids = st.integers(1, 12)
corrections = st.one_of(st.builds(Retract, ids), st.builds(Replace, ids, landings), st.builds(Insert, landings, ids))


@given(st.lists(landings | corrections, max_size=20), corrections)
def test_undoing_a_correction_restores_the_game_exactly(before, correction):
    assert kiwis(*before, correction, Undo(len(before) + 1)) == kiwis(*before)
