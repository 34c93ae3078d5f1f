"""A short game on the drawn table, through the faults and slants of real cameras."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from calibration.file import Photo
from referee.games.splash.calibration.table import SplashTable
from referee.games.splash.registration.plane import Plane
from referee.rules.log import Finished, Thrown
from referee.rules.reasons import Reason
from tests.games.splash.disturbances import banded, lit, moved, smeared
from tests.games.splash.tabletop import HEIGHT, LAID, WIDTH, Game, Tile, beside, calibration, photo

MISS, HIT = Tile("red", 580, 150), beside("red", -4)


@cache
def _grains():
    return np.random.default_rng(0).standard_normal((HEIGHT // 2 + 40, WIDTH // 2, 3), np.float32)


def grainy(image, number, levels):
    grain = cv2.resize(_grains()[number % 40 :][: HEIGHT // 2] * levels, (WIDTH, HEIGHT), interpolation=0)
    return cv2.add(image, grain, dtype=cv2.CV_8U)


def saturated(image, factor):
    return cv2.transform(image, np.eye(3) * factor + (1 - factor) / 3)


def covered(image, where, level):
    image = image.copy()
    image[where] = level
    return image


def sunlit(image):
    return np.hstack([image[:, :330], lit(image[:, 330:520], (1.25, 1.38, 1.45)), image[:, 520:]])


HARMLESS = {
    "dark start": lambda image, n: image // 3 if n < 2 else image,
    "grey start": lambda image, n: covered(image, np.s_[100:], 128) if n == 0 else image,
    "torn frames": lambda image, n: covered(image, np.s_[270:], 255) if n % 7 == 6 else image,
    "vivid camera": lambda image, _: saturated(image, 1.4),
    "dull camera": lambda image, _: saturated(image, 0.6),
    "colour swing": lambda image, n: lit(image, 1 + np.array([-0.12, 0, 0.12]) * np.sin(n / 7)),
    "jitter": lambda image, n: np.roll(image, (round(1.4 * np.sin(n * 2.3)), round(1.4 * np.sin(n * 1.7))), (0, 1)),
    "grain": lambda image, n: grainy(image, n, 12),
    "dusk": lambda image, n: grainy(lit(image, [0.4] * 3), n, 4),
    "patch of sun": lambda image, n: sunlit(image) if n > 12 else image,
    "soft focus": lambda image, _: cv2.GaussianBlur(image, (0, 0), 2),
    "drop in size": lambda image, n: cv2.resize(image, (480, 360), interpolation=cv2.INTER_AREA) if n > 12 else image,
    "dimmed LED": lambda image, n: banded(image, n / 15),
    "turning over": lambda image, n: cv2.rotate(image, cv2.ROTATE_180) if n > 14 else image,
    "knock": lambda image, n: moved(image, (45, -30), 4) if n > 12 else image,
}


@pytest.mark.parametrize("fault", HARMLESS)
def test_a_fault_that_hides_nothing_changes_no_call(fault):
    game = Game(camera=HARMLESS[fault])
    game.throw(MISS)
    game.show()
    game.throw(HIT)
    assert (game.throws, game.doubts) == ([("red", 0), ("red", 2)], [])


def test_the_last_game_in_a_webcams_buffers_is_not_taken_for_this_one():
    game = Game(camera=lambda image, n: photo((*LAID, MISS, HIT)) if n < 4 else image)
    game.show(0.6)
    game.throw(MISS, HIT)
    assert (game.throws, game.doubts) == ([("red", 0), ("red", 2)], [])


def test_five_pictures_a_second_are_enough():
    game = Game(fps=5)
    game.throw(MISS, HIT)
    assert (game.throws, game.doubts) == ([("red", 0), ("red", 2)], [])


BLINDING = {
    Reason.DARK: lambda image: image * 0,
    Reason.COLORLESS: lambda image: saturated(image, 0),
    Reason.SMEARED: smeared,
    Reason.COVERED: lambda image: covered(image, np.s_[:, :360], (40, 70, 100)),
}


@pytest.mark.parametrize("reason", BLINDING)
def test_a_blind_spell_is_a_doubt_in_the_same_round(reason):
    game = Game()
    game.throw(MISS)
    game.show(3.5, filter=BLINDING[reason])
    game.show()
    game.throw(HIT)
    assert not game.is_cleared
    game.match.finish(Finished("recording"))
    assert (game.throws, [doubt.reason for doubt in game.doubts]) == ([("red", 0), ("red", 2)], [reason])
    assert game.match.ruling.provisional


@pytest.mark.parametrize(("frames", "seconds"), [(8, []), (44, [3.0])])
def test_a_stall_that_hides_a_flight_is_a_doubt_only_if_it_can_hide_a_whole_turn(frames, seconds):
    game = Game()
    game.throw(MISS)
    game.index += frames
    game.tiles.append(HIT)
    game.show(1.5)
    assert game.throws == [("red", 0), ("red", 2)]
    assert [doubt.values["seconds"] for doubt in game.doubts] == seconds


def test_a_hit_that_was_collected_during_a_smear_is_offered_and_nobody_is_told_to_put_anything_back():
    game = Game()
    game.throw(MISS)
    game.show(2, filter=smeared)
    game.tiles.remove(MISS)
    game.show(1)
    assert (game.remarks, game.doubts[-1].instead) == ([], Thrown("red", hit=True))


def test_a_freeze_long_enough_for_a_whole_turn_is_a_doubt():
    game = Game(camera=lambda image, n: grainy(image, min(n, 20) if n < 60 else n, 2))
    game.throw(MISS)
    game.show(3.5)
    assert [doubt.reason for doubt in game.doubts] == [Reason.FROZEN]


def test_grey_photos_are_a_doubt_and_not_an_empty_game():
    game = Game(fps=None, camera=lambda image, _: saturated(image, 0))
    game.throw(MISS, HIT)
    game.match.finish(Finished("recording"))
    assert ({doubt.reason for doubt in game.doubts}, game.match.ruling.provisional) == ({Reason.PHOTO_SKIPPED}, True)


def test_a_game_is_followed_at_forty_degrees():
    view = Plane((WIDTH, HEIGHT), 1.0, (-0.7, 0.0)).homography @ [[1, 0, -WIDTH / 2], [0, 1, -HEIGHT / 2], [0, 0, 1]]

    def slanted(image, _=0):
        return cv2.warpPerspective(image, view, (WIDTH, HEIGHT), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def retaken(photo):
        return Photo.of(photo.name, slanted(photo.image, 0))

    flat = calibration()
    samples = {color: retaken(photo) for color, photo in flat.samples.items()}
    table = SplashTable(replace(flat, empty=retaken(flat.empty), samples=samples, rabbits=retaken(flat.rabbits)))
    game = Game(camera=slanted, learned=table)
    game.throw(Tile("blue", 300, 70), Tile("yellow", 480, 450), Tile("blue", 350, 435), beside("red", 0))
    assert (game.throws, game.doubts) == ([("blue", 0), ("yellow", 0), ("blue", 0), ("red", 1)], [])


PLACES = np.random.default_rng(1).uniform((200, 120), (520, 420), (7, 2))


@pytest.mark.parametrize("tilt", [(0, 0), (0.3, -0.2), (-0.7, 0)])
def test_the_tilt_is_found_from_the_tiles(tilt):
    true = Plane((WIDTH, HEIGHT), 1.3, tilt, -0.2)
    found = Plane(true.size).fitted(PLACES, true.axes_at(PLACES))
    assert (*found.tilt, found.zoom) == pytest.approx((*tilt, 1.3), abs=0.03)


def test_oval_tiles_that_all_lie_one_way_are_no_tilt():
    found = Plane((WIDTH, HEIGHT)).fitted(PLACES, [np.diag([1, 0.75])] * 7)
    assert found.tilt == pytest.approx((0, 0), abs=0.1)
