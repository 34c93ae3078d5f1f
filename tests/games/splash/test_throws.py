"""Calling throws on a drawn table, where every gap is known exactly."""

import cv2
import numpy as np
import pytest

from referee.games.splash.detection import balloons as detection
from referee.games.splash.outlines.fitting import fit_outline
from referee.rules.log import Thrown
from referee.rules.reasons import Reason
from tests.games.splash.tabletop import BALLOON, LAID, Game, Tile, beside

VIDEO_AND_PHOTOS = pytest.mark.parametrize("fps", [15, None])


@pytest.mark.parametrize(("gap", "hit"), [(-12, True), (0, True), (3, False), (25, False)])
def test_a_throw_is_measured_between_outlines(gap, hit):
    game = Game()
    game.throw(beside("red", gap))
    (sighting,) = game.sightings
    assert (sighting.what.color, sighting.what.hit, sighting.doubt) == ("red", hit, None)
    assert sighting.what.gap * 2 * BALLOON == pytest.approx(gap, abs=0.7)
    assert sighting.confidence > 0.9


def test_a_corner_is_touched_from_further_away_than_a_side_is_missed():
    game, rabbit = Game(), LAID[2]
    game.throw(Tile("blue", rabbit.x + 64, rabbit.y + 8), Tile("red", rabbit.x + 53, rabbit.y - 53))
    assert game.throws == [("blue", 0), ("red", 1)]


def test_a_gap_too_small_to_resolve_gets_a_doubt_and_an_enlarged_picture():
    game = Game()
    game.throw(balloon := beside("red", 1.4))
    (sighting,), (doubt,) = game.sightings, game.doubts
    assert doubt.instead == Thrown("red", not sighting.what.hit, sighting.what.gap)
    assert (doubt.reason == Reason.TOUCHING) == sighting.what.hit
    (gap,) = [mark for mark in sighting.marks if mark.enlarge]
    assert gap.outline[:, 0] == pytest.approx(balloon.x - BALLOON, abs=2)
    assert sighting.focus.left < balloon.x - BALLOON < sighting.focus.right


def test_a_balloon_on_a_balloon_is_new_and_touches_no_rabbit():
    game = Game()
    game.throw(Tile("red", 580, 150), Tile("red", 598, 160), Tile("blue", 575, 172))
    assert (game.throws, game.doubts, game.remarks) == ([("red", 0), ("red", 0), ("blue", 0)], [], [])


@pytest.mark.parametrize("color", ["red", "blue", "yellow"])
def test_a_balloon_on_print_of_its_own_colour_is_one_hit_and_leaves_nothing_behind(color):
    game = Game()
    game.throw(balloon := Tile(color, LAID[1].x, LAID[1].y))
    game.reach(take=[balloon])
    assert (game.throws, game.doubts, game.remarks) == ([(color, 1)], [], [])


@VIDEO_AND_PHOTOS
def test_a_pushed_rabbit_is_followed_and_is_no_throw(fps):
    game, pushed = Game(fps), Tile(5, LAID[5].x + 22, LAID[5].y + 12)
    game.reach(take=[LAID[5]], put=[pushed])
    game.throw(beside("red", 0, pushed))
    assert (game.throws, game.doubts) == ([("red", 1)], [])


def test_a_rabbit_pushed_too_far_to_follow_is_found_again_with_no_balloon_tried_on_it(monkeypatch):
    game, pushed, fitted = Game(), Tile(5, LAID[5].x + 60, LAID[5].y + 25), []
    monkeypatch.setattr(detection, "fit_outline", lambda *given: fitted.append(given) or fit_outline(*given))
    game.reach(take=[LAID[5]], put=[pushed])
    assert fitted == []
    game.throw(beside("red", 0, pushed))
    assert (game.throws, game.doubts) == ([("red", 1)], [])


def test_a_throw_that_pushes_the_rabbit_is_judged_where_both_stop():
    game, pushed = Game(), Tile(5, LAID[5].x - 9, LAID[5].y)
    game.tiles[5] = pushed
    game.throw(beside("blue", 6, pushed))
    assert game.throws == [("blue", 0)]


@VIDEO_AND_PHOTOS
def test_a_balloon_knocked_along_by_a_throw_is_not_another_throw(fps):
    game = Game(fps)
    game.throw(Tile("red", 580, 150))
    game.tiles[-1] = Tile("red", 625, 120)
    game.throw(Tile("blue", 575, 160))
    game.show(1.5)
    assert (game.throws, game.remarks, game.doubts) == ([("red", 0), ("blue", 0)], [], [])


def test_a_balloon_that_flies_off_uses_its_turn():
    game = Game()
    for x in range(655, 60, -118):
        game.show(0.07, also=[Tile("red", x, 80 + x // 20)])
    game.show(1)
    assert (game.throws, game.doubts) == ([(None, 0)], [])


def test_two_throws_in_one_photo_put_the_hit_last_and_ask():
    game = Game(fps=None)
    game.tiles += [beside("red", -10), Tile("red", 120, 150)]
    game.show()
    assert game.throws == [("red", 0), ("red", 2)]
    assert len(game.doubts) == 1


def test_a_throw_out_of_focus_waits_for_the_focus():
    game = Game()
    game.tiles.append(beside("red", 3))
    game.show(1, filter=lambda image: cv2.GaussianBlur(image, (0, 0), 4))
    assert game.throws == []
    game.show()
    assert (game.throws, game.doubts) == ([("red", 0)], [])


def test_a_dark_room_pauses_and_what_landed_meanwhile_is_called():
    game = Game()
    game.throw(Tile("red", 580, 150))
    game.tiles.append(Tile("blue", 120, 150))
    game.show(1, filter=lambda image: image // 20)
    assert (game.watcher.view.status, game.throws) == ("dark", [("red", 0)])
    game.show()
    assert (game.watcher.view.status, game.throws, game.remarks) == ("watching", [("red", 0), ("blue", 0)], [])


def test_glare_is_no_throw():
    spot = cv2.GaussianBlur(cv2.circle(np.zeros((540, 720, 3), np.uint8), (570, 200), 22, (110,) * 3, -1), (0, 0), 9)
    game = Game()
    game.show(filter=lambda image: cv2.add(image, spot))
    game.show()
    assert game.match.log == []
