from dataclasses import replace

import numpy as np
import pytest

from tests.games.kiwis import living_room

# Eight kiwis have landed by the one frame, and four by the other, which will do for a disturbance that never changes.
LONG, SHORT = 240, 96
IN_A_VIDEO = {
    "lamp_switched": LONG,
    "drifting_exposure": LONG,
    "passing_shadow": LONG,
    "mains_flicker": SHORT,
    "glare": LONG,
    "out_of_focus": LONG,
    "knocked": LONG,
    "held_in_the_hand": SHORT,
    "put_back_elsewhere": SHORT,
    "half_the_resolution": LONG,
    "ten_frames_a_second": LONG,
    "sixty_frames_a_second": LONG,
}


@pytest.mark.parametrize("disturbance", IN_A_VIDEO)
def test_a_disturbance_loses_and_invents_no_call(game, landings, disturbance):
    played = game("kiwis-3", "video.mp4").until(IN_A_VIDEO[disturbance])
    judged = played.judged(getattr(living_room, disturbance)(played.frames))

    assert sorted(landings(judged)) == sorted(played.landings())
    assert judged["doubts"] == []
    assert "reached" not in [event["type"] for event in judged["events"]]


def test_crates_are_numbered_from_the_first_picture_when_the_box_is_turned(game, landings):
    played = game("kiwis-3", "stills").until(9)
    judged = played.judged(living_room.turned_a_quarter(played.frames))

    assert sorted(landings(judged)) == sorted(((3 - column, row), color) for (row, column), color in played.landings())


@pytest.mark.parametrize("name", ["kiwis-3", "kiwis-6"])
def test_photos_taken_by_hand_are_each_aligned(game, name):
    played = game(name, "stills").until(9)
    judged = played.judged(living_room.photographed_by_hand(played.frames))

    assert judged["stacks"] == played.stacks()


def test_a_box_is_known_by_its_kiwis_when_the_phone_is_turned_between_photos(game, landings):
    played = game("kiwis-6", "stills").until(17)
    turned = (
        replace(frame, image=np.rot90(frame.image, frame.index % 4).copy()) if frame.index > 12 else frame
        for frame in played.frames
    )
    assert sorted(landings(played.judged(turned))) == sorted(played.landings())
