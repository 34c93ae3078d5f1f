from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from referee.match import play
from referee.rules.reasons import Reason
from tests.vision.kiwis import camera_faults

LAST = 96
SHOWS_EVERYTHING = [
    "dark_start",
    "torn_frames",
    "vivid_camera",
    "dull_camera",
    "trembling_stand",
    "grain",
    "dusk",
    "patch_of_sun",
    "soft_focus",
    "drop_in_resolution",
    "five_frames_a_second",
]
HIDES = {"blackout": "dark", "monochrome": "colorless", "half_covered": None, "paused": "gap", "frozen": "frozen"}


@pytest.fixture
def played(game):
    whole = game("kiwis-3", "video.mp4")
    return replace(whole, frames=whole.frames[: LAST + 1])


@pytest.mark.parametrize("fault", SHOWS_EVERYTHING)
def test_a_fault_that_hides_nothing_changes_no_call(played, landings, fault):
    judged = played.judged(getattr(camera_faults, fault)(played.frames))

    assert sorted(landings(judged)) == sorted(played.landings(until=LAST))
    assert judged["doubts"] == []


@pytest.mark.parametrize(("fault", "reason"), HIDES.items())
def test_landings_in_a_blind_spell_are_caught_up_with_and_the_result_is_a_question(played, landings, fault, reason):
    judged = played.judged(getattr(camera_faults, fault)(played.frames))

    assert sorted(landings(judged)) == sorted(played.landings(until=LAST))
    assert judged["result"]["provisional"]
    assert reason is None or [doubt["reason"] for doubt in judged["doubts"]] == [reason]


def test_a_blind_spell_in_which_nothing_changed_is_no_doubt(played):
    later = [replace(frame, time=frame.time + 1.4 * (frame.index > 15)) for frame in played.frames[:30]]

    assert played.judged(later)["doubts"] == []


@pytest.mark.parametrize(("every", "doubts"), [(2, ["gap"]), (10, [])])
def test_dropped_frames_are_one_doubt_if_they_can_hide_a_whole_flight(game, every, doubts):
    whole = game("kiwis-3", "video.mp4")
    kept = [frame for frame in whole.frames if frame.index % every != 1]
    thinned = [kept[0], *(now.after((now.index - last.index - 1) / 30) for last, now in pairwise(kept))]

    assert [doubt["reason"] for doubt in whole.judged(thinned)["doubts"]] == doubts


def test_a_picture_that_is_too_grainy_to_read_says_so(played):
    frames = [*played.frames[:60], *camera_faults.blizzard(played.frames[60:])]
    *_, last = play(frames, played.setup, played.table.watcher())

    assert last.match.watcher.view.trouble == Reason.GRAINY
    assert last.match.ruling.provisional


def test_a_camera_that_is_turned_in_mid_game_invents_no_landing(played, landings):
    frames = [
        replace(frame, image=np.rot90(frame.image).copy()) if frame.index > 65 else frame for frame in played.frames
    ]

    assert sorted(landings(played.judged(frames))) == sorted(played.landings(until=LAST))


def test_another_box_is_not_refereed(game, table_of):
    played = game("kiwis-6", "stills")
    *_, last = play(played.frames[:3], played.setup, table_of("kiwis-3").watcher())

    assert last.match.watcher.view.trouble == Reason.WRONG_BOX
    assert not last.match.ruling.state.has_begun
