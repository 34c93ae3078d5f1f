from dataclasses import replace

import cv2
import numpy as np
import pytest

from referee.games.kiwis.report.blind_spells import LOST_FLIGHTS_SECONDS, BlindSpells
from referee.games.kiwis.rules import Kiwi, KiwiState
from referee.match import play
from referee.rules.log import Landed
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.vision.unread import Unread
from tests.games.kiwis import camera_faults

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
    "dimmed_led",
    "turning_over",
    "stale_start",
]
HIDES = {
    "blackout": "dark",
    "monochrome": "colorless",
    "half_covered": None,
    "paused": "gap",
    "frozen": "frozen",
    "smear": "smeared",
}


@pytest.fixture
def played(game):
    return game("kiwis-3", "video.mp4").until(LAST)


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


def without(frames, is_lost):
    return [frame for frame in frames if not is_lost(frame.index)]


def test_a_camera_that_stalls_for_half_a_second_now_and_then_raises_no_doubt(game, landings):
    whole = game("kiwis-3", "video.mp4")
    judged = whole.judged(without(whole.frames, lambda index: index % 60 > 42))

    assert sorted(landings(judged)) == sorted(whole.landings(until=240))
    assert judged["doubts"] == []


def test_a_gap_in_which_kiwis_can_bury_one_another_is_a_doubt_with_its_length_and_their_crates(played):
    *_, last = play(without(played.frames, lambda index: 20 < index < 80), played.setup, played.table.watcher())
    (asked,) = last.match.ruling.doubts

    assert (asked.doubt.reason, asked.doubt.values["seconds"]) == (Reason.GAP, 2.0)
    # A crate that has not yet been read again when the question is due is named as well.
    assert set(asked.doubt.values["crates"]) - {"D2"} == {"C2", "C3", "C4", "D3", "D4"}


@pytest.mark.parametrize(("crate", "is_asked"), [((0, 0), True), ((3, 3), False)])
def test_a_short_gap_is_a_doubt_if_the_order_of_its_landings_decides_a_win(crate, is_asked):
    state = KiwiState(Setup("kiwis", ("pink", "blue")))
    state.stacks = {cell: [Kiwi("pink", 0)] for cell in [(0, 0), (0, 1), (1, 0)]}
    came = {(1, 1): "pink", crate: "blue"}
    landings = [Landed(cell, color) for cell, color in came.items()]
    unread = Unread()
    unread.hide(came, Reason.GAP, 0.6, since=0)

    assert bool(BlindSpells().doubts(landings, [], unread, state)) == is_asked


def test_lost_flights_add_up_to_one_doubt():
    spells = BlindSpells()
    doubts = [doubt for _ in range(100) for doubt in spells.lose_flights(0.25)]

    assert [doubt.values["seconds"] for doubt in doubts] == [LOST_FLIGHTS_SECONDS]


def test_a_picture_that_is_too_grainy_to_read_says_so(played):
    frames = [*played.frames[:60], *camera_faults.blizzard(played.frames[60:])]
    *_, last = play(frames, played.setup, played.table.watcher())

    assert last.match.watcher.view.trouble == Reason.GRAINY
    assert last.match.ruling.provisional


def test_a_video_that_ends_in_a_smear_has_no_hand_and_no_outright_result(played):
    judged = played.judged(camera_faults.smear(played.frames[:76]))

    assert judged["result"]["provisional"]
    assert [doubt["reason"] for doubt in judged["doubts"]] == ["smeared"]
    assert "reached" not in [event["type"] for event in judged["events"]]


def test_a_camera_that_is_turned_in_mid_game_invents_no_landing(played, landings):
    frames = [
        replace(frame, image=np.rot90(frame.image).copy()) if frame.index > 65 else frame for frame in played.frames
    ]

    assert sorted(landings(played.judged(frames))) == sorted(played.landings(until=LAST))


@pytest.mark.parametrize("degrees", [-16, 16, 60])
def test_the_same_box_is_refereed_whatever_the_camera_makes_of_its_colours(game, degrees):
    played = game("kiwis-3", "stills")
    hues = cv2.cvtColor(played.frames[0].image, cv2.COLOR_BGR2HSV)
    hues[..., 0] = (hues[..., 0].astype(int) + degrees // 2) % 180
    photo = replace(played.frames[0], image=cv2.cvtColor(hues, cv2.COLOR_HSV2BGR))
    step = next(play([photo], played.setup, played.table.watcher()))

    assert step.match.watcher.view.status == "watching"


def test_another_box_is_not_refereed(game, table_of):
    played = game("kiwis-6", "stills")
    *_, last = play(played.frames[:2], played.setup, table_of("kiwis-3").watcher())

    assert last.match.watcher.view.trouble == Reason.WRONG_BOX
    assert not last.match.ruling.state.has_begun
