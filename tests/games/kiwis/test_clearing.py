"""Clearing the box, in the ways that people do it."""

import pytest

from tests.rules.games import lands
from tests.table.filmed_box import FilmedBox


@pytest.fixture(scope="module")
def sampled(calibration_of, table_of):
    return FilmedBox(calibration_of("kiwis-6"), table_of("kiwis-6"), 2 / 3)


@pytest.fixture
def box(sampled):
    sampled.kiwis = {}
    return sampled


@pytest.fixture
def results(game):
    played = game("kiwis-6", "stills")
    return lambda *shots: [judged["result"] for judged in played.rounds(played.filmed(*shots))]


def fourteen_kiwis(box):
    kiwis = *lands("red", "A1 C1 B2 D2 A3 C3 A4 C4"), *lands("blue", "B1 D1 A2 C2 B3 D3")
    return [(1, box.empty), *box.launch(*kiwis, seconds=0.3), (0.5, box.picture())]


def test_a_kiwi_that_was_taken_out_before_the_win_is_no_part_of_the_clearing_after_it(box, results):
    shots = [(1, box.empty), *box.launch(*lands("blue", "D4"), *lands("red", "A1 B1 C1"), seconds=0.4)]
    shots += [*box.reach([(3, 3)]), (0.5, box.picture()), *box.launch(*lands("red", "D1"))]
    (result,) = results(*shots, *box.clear(), (0.6, box.empty))

    assert result["announcement"] == "Flying kiwis! Red wins."


def test_an_arm_that_rummages_for_long_leaves_no_doubt_on_the_points(box, results):
    shots = [*fourteen_kiwis(box), *box.reach([(2, 0), (2, 1), (3, 0)], stay=9), (0.5, box.picture())]
    (result,) = results(*shots, *box.clear(), (0.6, box.empty))

    assert result["announcement"] == "Red wins with 8 points."


def test_a_box_that_was_cleared_while_the_camera_saw_nothing_leaves_the_points_in_doubt(box, game):
    played = game("kiwis-6", "stills")
    before = list(played.filmed(*fourteen_kiwis(box)))
    after = [frame.again(frame.index + 300, frame.time + 20) for frame in played.filmed((1, box.empty))]

    assert played.judged(before + after)["result"]["announcement"] == "Did Red win with 8 points?"
