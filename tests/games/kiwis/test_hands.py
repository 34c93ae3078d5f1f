"""Arms, dark rooms, tipped boxes and corrections, filmed from the photos of one game."""

import cv2
import numpy as np
import pytest

from referee.match import Match
from referee.records.game_json import game_json
from referee.rules.log import Insert, Landed, Replace, Retract
from tests.games.kiwis.living_room import lit, with_arm


@pytest.fixture
def played(game):
    return game("kiwis-6", "stills")


@pytest.fixture
def photo(played):
    return [frame.image for frame in played.frames]


def centre_of(played, photo, cell):
    """A crate's place as shares of the picture's width and height."""
    corners = np.float32(played.table.inspect(photo).facts["grid"]["corners"])
    to_picture = cv2.getPerspectiveTransform(np.float32([[0, 0], [4, 0], [4, 4], [0, 4]]), corners)
    return cv2.perspectiveTransform(np.float32([[cell[::-1]]]) + 0.5, to_picture)[0, 0] / photo.shape[1::-1]


def reaching(before, after, place):
    """Shots of an arm that comes in over one picture, waits, and leaves another."""
    x, y = place
    return [
        (0.5, lambda part: with_arm(before, (x, 1.1 + (y - 1.1) * part))),
        (0.6, with_arm(before, place)),
        (0.6, with_arm(after, place)),
        (0.5, lambda part: with_arm(after, (x, y + (1.1 - y) * part))),
        (0.6, after),
    ]


def up_to(photo, last):
    return [(0.4, each) for each in photo[: last + 1]]


def follow(played, frames, match=None):
    match = match or Match(played.setup, played.table.watcher())
    return match, [(match.see(frame), match.watcher.view)[1] for frame in frames]


def test_an_arm_is_reported_once_and_changes_no_call(played, photo, landings):
    twice = reaching(photo[7], photo[7], (0.5, 0.45)) * 2
    judged = played.judged(played.filmed(*up_to(photo, 7), *twice, (0.5, photo[8])))

    assert sorted(landings(judged)) == sorted(played.landings(until=8))
    assert [event["type"] for event in judged["events"]].count("reached") == 1
    assert judged["doubts"] == []


@pytest.mark.parametrize("skin", [(125, 150, 205), (45, 65, 100), (90, 150, 190)], ids=["pale", "dark", "like wood"])
def test_a_hand_held_over_the_empty_box_is_seen_for_as_long_as_it_stays(played, photo, skin):
    def trembling(part):
        return with_arm(photo[0], (0.5 + 0.003 * np.sin(20 * part), 0.5), skin)

    match, views = follow(played, played.filmed((0.5, photo[0]), (3, trembling)))

    assert {(view.status, view.clear) for view in views[-38:]} == {("hand", True)}
    assert match.log == []


@pytest.mark.parametrize("skin", [(125, 150, 205), (45, 65, 100)], ids=["pale", "dark"])
def test_a_hand_that_is_there_from_the_first_picture_does_not_become_the_empty_box(played, photo, landings, skin):
    def leaving(part):
        return with_arm(photo[0], (0.5, 0.45 + 0.8 * part), skin)

    start = (0.8, leaving(0)), (0.5, leaving), (0.6, photo[0])
    match, views = follow(played, played.filmed(*start, *up_to(photo, 7)[1:]))

    assert (views[10].status, views[10].clear) == ("hand", False)
    assert (views[28].status, views[28].clear) == ("watching", True)
    assert sorted(landings(game_json(match.ruling))) == sorted(played.landings(until=7))
    assert not any(view.trouble for view in views) and match.ruling.doubts == ()


def test_a_deep_shadow_in_the_shape_of_an_arm_is_no_hand(played, photo, landings):
    def shadowed(image):
        return np.minimum(image, np.maximum(lit(image, (0.5, 0.45, 0.4)), with_arm(image | 255, (0.5, 0.4), (0, 0, 0))))

    later = [(0.4, shadowed(each)) for each in photo[3:8]]
    match, views = follow(played, played.filmed(*up_to(photo, 3), *later))

    assert sorted(landings(game_json(match.ruling))) == sorted(played.landings(until=7))
    assert "hand" not in {view.status for view in views} and match.ruling.doubts == ()


def test_a_kiwi_put_in_by_hand_is_a_doubt_and_so_is_the_win_that_it_makes(played, photo):
    cell = played.landings()[-2][0]
    hand = reaching(photo[17], photo[18], centre_of(played, photo[0], (1.5, 0.5)))
    judged = played.judged(played.filmed(*up_to(photo, 17), *hand))

    assert list(cell) in [doubt.get("cell") for doubt in judged["doubts"]]
    assert judged["result"]["winners"] == ["red"]
    assert judged["result"]["provisional"]
    assert "Flying kiwis!" not in judged["result"]["announcement"]


@pytest.mark.parametrize("last", [6, 7], ids=["from the floor", "from a stack"])
def test_a_kiwi_taken_out_is_a_doubt_and_no_landing(played, photo, landings, last):
    cell = played.landings(until=last)[-1][0]
    hand = reaching(photo[last], photo[last - 1], centre_of(played, photo[0], cell))
    judged = played.judged(played.filmed(*up_to(photo, last), *hand))

    assert sorted(landings(judged)) == sorted(played.landings(until=last))
    assert [(doubt["cell"], "has gone" in doubt["message"]) for doubt in judged["doubts"]] == [(list(cell), True)]


def test_a_dark_room_pauses_the_game_until_the_light_is_back(played, photo, landings):
    match, views = follow(played, played.filmed(*up_to(photo, 6), (1, lit(photo[6], 0.04)), (0.6, photo[7])))

    assert [view.status for view in views].count("dark") == 15
    assert sorted(landings(game_json(match.ruling))) == sorted(played.landings(until=7))


def test_a_cleared_box_ends_the_round_as_it_last_lay_and_the_next_begins(played, photo, landings):
    tipping = reaching(photo[7], photo[0], (0.5, 0.45))
    first, second = played.rounds(played.filmed(*up_to(photo, 7), *tipping, *up_to(photo, 4)))

    assert sorted(landings(first)) == sorted(played.landings(until=7))
    assert first["result"]["reason"] == "points"
    assert not first["result"]["provisional"]
    assert sorted(landings(second)) == sorted(played.landings(until=4))


def test_a_folder_of_photos_is_split_into_rounds_too(played):
    first, second = played.rounds(played.frames + played.frames[:2])

    assert first["result"]["reason"] == "line"
    assert second["result"]["reason"] == "points"


def test_a_lifted_box_ends_the_round(played, photo):
    corners = np.int32(played.table.inspect(photo[0]).facts["grid"]["corners"])
    box = cv2.dilate(
        cv2.fillConvexPoly(np.zeros(photo[0].shape[:2], np.uint8), corners, 1), np.ones((121, 121), np.uint8)
    )
    bare_table = photo[7].copy()
    bare_table[box > 0] = np.median(photo[7][box == 0], axis=0)
    match, views = follow(played, played.filmed(*up_to(photo, 7), (3, bare_table)))

    assert views[-1].status == "searching"
    assert match.ruling.outcome.reason == "points"
    assert sum(match.ruling.outcome.scores.values()) == len(played.landings(until=7))


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize("how", ["retract", "recolour", "add"])
def test_the_camera_does_not_overrule_a_correction(played, photo, how, restarted):
    match, _ = follow(played, played.filmed(*up_to(photo, 7)))
    cell, color = played.landings(until=7)[-1]
    other = Landed(cell, "blue" if color == "red" else "red")
    top = match.ruling.state.stacks[cell][-1].id
    match.correct({"retract": Retract(top), "recolour": Replace(top, other), "add": Insert(other)}[how])
    corrected = game_json(match.ruling)["stacks"]

    if restarted:
        match = Match(played.setup, played.table.watcher(), match.log)
    follow(played, played.filmed((1.5, photo[7])), match)

    assert game_json(match.ruling)["stacks"] == corrected
    assert match.ruling.doubts == ()


def test_a_resumed_game_reads_only_what_changed_meanwhile(played, photo, landings):
    match, _ = follow(played, played.filmed(*up_to(photo, 5)))
    resumed, _ = follow(played, played.filmed((1, photo[6])), Match(played.setup, played.table.watcher(), match.log))

    assert sorted(landings(game_json(resumed.ruling))) == sorted(played.landings(until=6))
    assert resumed.ruling.doubts == ()
