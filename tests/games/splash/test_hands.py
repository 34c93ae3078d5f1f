"""Collecting, tidying and correcting: everything on the table that is not a throw."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from referee.match import Match
from referee.rules.log import Finished, Thrown
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from tests.games.splash.disturbances import lit
from tests.games.splash.tabletop import LAID, Game, Tile, beside, photo

VIDEO_AND_PHOTOS = pytest.mark.parametrize("fps", [15, None])
RED, BLUE, YELLOW, OTHER_RED = (
    Tile("red", 580, 150),
    Tile("blue", 140, 200),
    Tile("yellow", 150, 330),
    Tile("red", 560, 400),
)
RED_HIT = beside("red", -10)


@VIDEO_AND_PHOTOS
def test_collecting_every_balloon_on_the_table_is_neither_a_throw_nor_a_clearing(fps):
    game = Game(fps)
    game.throw(RED, OTHER_RED, RED_HIT)
    game.reach(take=[RED_HIT, RED, OTHER_RED])
    game.throw(BLUE)
    assert game.throws == [("red", 0), ("red", 0), ("red", 3), ("blue", 0)]
    assert (game.remarks, game.doubts, game.is_cleared) == ([], [], False)


def test_wrong_and_forgotten_balloons_are_named_once():
    game = Game(fps=None)
    game.throw(RED, BLUE, replace(BLUE, y=270), RED_HIT)
    game.reach(take=[RED_HIT, BLUE])
    game.throw(YELLOW, OTHER_RED)
    assert game.remarks == [
        "Put back 1 blue balloon that nobody has won.",
        "Pick up 1 red balloon that somebody has already won.",
    ]
    assert game.doubts == []


def test_a_balloon_that_is_put_back_or_moved_or_hidden_is_not_new():
    game = Game()
    game.throw(RED, BLUE)
    game.reach(take=[RED])
    game.reach(put=[replace(RED, y=230)])
    game.reach(take=[BLUE], put=[replace(BLUE, y=300)])
    game.show(3, hand=(140, 280))
    game.show(4)
    assert (game.throws, game.doubts) == ([("red", 0), ("blue", 0)], [])
    assert game.remarks == ["Put back 1 red balloon that nobody has won."]


@VIDEO_AND_PHOTOS
def test_a_pile_is_not_thrown(fps):
    game = Game(fps)
    game.throw(RED_HIT)
    game.reach(take=[RED_HIT], put=[Tile("red", 66, 470)])
    game.throw(BLUE)
    assert (game.throws, game.remarks, game.doubts) == ([("red", 1), ("blue", 0)], [], [])


def test_a_supply_is_not_thrown_and_taking_from_it_is_no_mistake():
    supply = [Tile("red", 590, 120), Tile("blue", 625, 140), Tile("yellow", 600, 175), Tile("red", 640, 185)]
    game = Game(tiles=[*LAID, *supply])
    game.reach(take=supply[-1:])
    game.throw(RED_HIT)
    assert (game.throws, game.remarks, game.doubts) == ([("red", 1)], [], [])


def test_nothing_is_called_under_a_hand_and_what_landed_there_is_asked_about():
    game = Game()
    game.throw(BLUE)
    game.tiles.append(RED_HIT)
    game.show(1, hand=(490, 280))
    assert (game.watcher.view.status, game.throws) == ("hand", [("blue", 0)])
    game.show()
    assert game.throws == [("blue", 0), ("red", 1)]
    assert [doubt.reason for doubt in game.doubts] == [Reason.PUT_DOWN]


@VIDEO_AND_PHOTOS
def test_a_broad_shadow_that_stays_is_no_hand(fps):
    def shadowed(image, number):
        return np.hstack([image[:, :400], lit(image[:, 400:], (0.55, 0.47, 0.4))]) if number > 6 * bool(fps) else image

    game = Game(fps, camera=shadowed)
    game.show(1.5)
    game.throw(RED, OTHER_RED, RED_HIT)
    assert (game.throws, game.doubts) == ([("red", 0), ("red", 0), ("red", 3)], [])


@pytest.mark.parametrize("fps", [5, None])
def test_a_thing_that_is_left_over_one_rabbit_is_asked_about_and_then_holds_up_nothing(fps):
    game = Game(fps)
    game.throw(BLUE)
    game.camera = lambda image, _: cv2.line(image.copy(), (350, 350), (350, 600), (120, 150, 205), 90)
    for _ in range(4):
        game.show(2.5)
    game.throw(RED)
    assert (game.watcher.view.status, game.watcher.view.trouble) == ("watching", None)
    assert (game.throws, len(game.doubts)) == ([("blue", 0), ("red", 0)], 1)


def test_a_hand_that_is_there_from_the_first_picture_does_not_become_the_bare_table():
    game = Game(
        camera=lambda image, number: photo(LAID, hand=(350, 330 + 40 * max(0, number - 8))) if number < 16 else image
    )
    game.show(2.5)
    assert (game.watcher.view.status, game.watcher.view.clear) == ("watching", True)
    assert cv2.absdiff(game.watcher.reader._scene.bare, photo())[430:].max() < 20
    game.throw(RED, RED_HIT)
    assert (game.throws, game.doubts) == ([("red", 0), ("red", 2)], [])


def test_an_arm_elsewhere_holds_up_nothing():
    game = Game()
    game.show(hand=(80, 400))
    game.tiles.append(RED_HIT)
    game.show(hand=(84, 380))
    assert (game.watcher.view.status, game.throws, game.doubts) == ("watching", [("red", 1)], [])


@pytest.mark.parametrize(("fps", "taken"), [(None, [RED, BLUE, YELLOW]), (15, LAID[:4])], ids=["balloons", "rabbits"])
def test_clearing_the_table_finishes_the_round_once(fps, taken):
    game = Game(fps)
    game.throw(RED, BLUE, YELLOW)
    game.reach(take=taken)
    game.show(3)
    assert [entry.what for entry in game.match.log[3:]] == [Finished("cleared")]


def test_a_hit_that_was_collected_between_two_photos_is_offered():
    game = Game(fps=None)
    game.throw(RED, BLUE, OTHER_RED)
    game.reach(take=[RED, OTHER_RED])
    assert [doubt.instead for doubt in game.doubts] == [Thrown("red", hit=True)]


def test_a_recording_that_starts_late_gives_what_can_be_seen_and_a_provisional_result():
    game = Game(tiles=[*LAID, RED, BLUE, RED_HIT])
    game.match.finish(Finished("recording"))
    assert sorted(game.throws) == [("blue", 0), ("red", 0), ("red", 2)]
    assert [(doubt.about, doubt.instead) for doubt in game.doubts] == [(None, None)]
    assert game.told["result"]["provisional"]


def test_a_resumed_game_reports_only_what_differs():
    before = Game()
    before.throw(RED, BLUE)
    same = Game(tiles=list(before.tiles), log=before.match.log)
    assert same.match.log == before.match.log
    same.throw(RED_HIT)
    same.reach(take=[RED_HIT, RED])
    assert (same.throws[2:], same.remarks) == ([("red", 2)], [])


def test_practice_throws_left_lying_do_not_count_in_the_next_round():
    game = Game()
    assert game.watcher.view.clear
    game.throw(RED)
    game.match = Match(game.setup, game.watcher)
    game.show()
    assert not game.watcher.view.clear
    game.throw(RED_HIT)
    game.reach(take=[RED_HIT])
    game.throw(BLUE)
    assert (game.throws, game.remarks) == ([("red", 1), ("blue", 0)], [])


def test_rabbits_are_found_as_they_are_laid():
    game = Game(tiles=[])
    assert game.watcher.view.status == "searching"
    game.reach(put=LAID[:5])
    game.reach(put=LAID[5:])
    game.throw(RED_HIT)
    assert (game.watcher.view.status, game.throws, game.doubts) == ("watching", [("red", 1)], [])


@pytest.mark.parametrize(("rabbits", "doubts"), [(7, 1), (6, 0)])
def test_a_missing_rabbit_is_asked_about(rabbits, doubts):
    game = Game(tiles=list(LAID[:6]), setup=Setup("splash", rabbits=rabbits))
    game.throw(RED, BLUE)
    assert len(game.doubts) == doubts
