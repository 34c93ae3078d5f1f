"""Learning a table, and reading single photos of it."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.file import Photo
from referee.errors import RefereeError
from referee.games.splash.calibration.table import SplashTable
from referee.match import Match
from referee.records.game_json import game_json
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from tests.games.splash.disturbances import lit, moved
from tests.games.splash.tabletop import LAID, PAINTS, SPREAD, Tile, beside, calibration, photo, samples_of, table

BALLOONS = (
    Tile("blue", 120, 100),
    Tile("yellow", 580, 150),
    Tile("red", 600, 165),
    beside("red", 0),
    Tile("blue", 350, 380),
)


def with_sample(color, tiles):
    return replace(calibration(), samples={**calibration().samples, color: Photo.of(f"{color}.png", photo(tiles))})


def colors_in(reading):
    return Counter(balloon["color"] for balloon in reading.facts["balloons"])


def test_a_photo_gives_every_tile_in_the_callers_pixels():
    reading = table().inspect(photo((*LAID, *BALLOONS)), scale=2)
    balloons, rabbits = reading.facts["balloons"], reading.facts["rabbits"]
    assert [(one["color"], one["touching"]) for one in balloons] == [
        ("blue", False),
        ("yellow", False),
        ("red", False),
        ("red", True),
        ("blue", True),
    ]
    for seen, tiles in ((balloons, BALLOONS), (rabbits, LAID)):
        places = np.array(sorted((one["x"], one["y"]) for one in seen), float)
        true = np.array([(2 * tile.x, 2 * tile.y) for tile in tiles])
        assert len(places) == len(true)
        assert np.abs(places[:, None] - true).max(axis=2).min(axis=0).max() <= 4
    assert reading.lines[:2] == ["5 balloons: 2 red, 2 blue and 1 yellow.", "7 rabbits."]


def test_every_photo_of_the_fixture_shows_the_balloons_that_the_rules_leave(table_of, truth_of, images):
    loose = Counter()
    for event in truth_of("splash-1")["recordings"]["stills"]["events"][:4]:
        loose[event["color"]] += 1
        reading = table_of("splash-1").inspect(cv2.imread(str(images / f"splash-1/stills/{event['frame']:03}.jpg")))
        assert colors_in(reading) == loose
        assert sum(balloon["touching"] for balloon in reading.facts["balloons"]) == event["hit"]
        assert len(reading.facts["rabbits"]) == 7
        loose -= Counter({event["color"]: event["collected"]})


def test_it_is_set_up_only_with_the_rabbits_out():
    assert table().is_set_up(photo(LAID))
    assert not table().is_set_up(photo(BALLOONS))


def test_swatches_are_the_balloons_colours():
    assert list(table().swatches) == list(PAINTS)
    for color, swatch in table().swatches.items():
        assert swatch == pytest.approx(PAINTS[color][::-1], abs=20)


def test_samples_may_touch_each_other():
    heap = tuple(Tile("red", 300 + 40 * x, 200 + 40 * y) for x in range(2) for y in range(3))
    reading = SplashTable(with_sample("red", heap)).inspect(photo((*LAID, *BALLOONS)))
    assert colors_in(reading) == {"red": 2, "blue": 2, "yellow": 1}


def test_rabbits_may_touch_each_other_in_the_calibration():
    touching = tuple(Tile(n, 160 + 108 * (n % 4), 200 + 160 * (n // 4), 45) for n in range(7))
    learned = SplashTable(replace(calibration(), rabbits=Photo.of("rabbits.jpg", photo(touching))))
    reading = learned.inspect(photo((*LAID, beside("red", 0), Tile("blue", 196, 280))))
    assert len(reading.facts["rabbits"]) == 7
    assert {one["color"]: one["touching"] for one in reading.facts["balloons"]} == {"red": True, "blue": False}


def test_calibration_photos_may_be_taken_by_hand():
    samples = {
        color: Photo.of(color, lit(moved(photo(samples_of(color)), (8 * n, -5), 3 * n, 1 + n / 30), [0.8 + n / 8] * 3))
        for n, color in enumerate(PAINTS)
    }
    reading = SplashTable(replace(calibration(), samples=samples)).inspect(photo((*LAID, *BALLOONS)))
    assert colors_in(reading) == {"red": 2, "blue": 2, "yellow": 1}


def test_without_rabbits_it_counts_balloons_but_cannot_referee():
    counter = SplashTable(replace(calibration(), rabbits=None))
    reading = counter.inspect(photo(BALLOONS))
    assert (colors_in(reading), reading.facts["rabbits"]) == ({"red": 2, "blue": 2, "yellow": 1}, [])
    with pytest.raises(RefereeError, match="photo of the rabbits"):
        counter.watcher()


@pytest.mark.parametrize(
    ("tiles", "message"),
    [
        ((), r"No green balloons can be seen in green\.png; .*retake"),
        (samples_of("red")[:2], r"red\.jpg \(red\) and green\.png \(green\) look alike; retake"),
        (SPREAD, r"green\.png are not the size of the other balloons; retake"),
    ],
)
def test_a_bad_sample_is_refused_by_name(tiles, message):
    with pytest.raises(RefereeError, match=message):
        SplashTable(with_sample("green", tiles))


def test_a_photo_without_rabbits_is_refused_by_name():
    with pytest.raises(RefereeError, match=r"No rabbits can be seen in bare\.jpg"):
        SplashTable(replace(calibration(), rabbits=Photo.of("bare.jpg", photo())))


@pytest.mark.parametrize("shape", [(8, 8), (30, 900), (240, 320)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_or_tiny_picture_shows_nothing(shape, level):
    assert table().inspect(np.full((*shape, 3), level, np.uint8)).facts == {"balloons": [], "rabbits": []}


def test_rabbits_that_are_all_drawn_alike_are_followed_from_photo_to_photo():
    alike = replace(
        calibration(), rabbits=Photo.of("rabbits.jpg", photo(tuple(replace(one, face=0) for one in SPREAD)))
    )
    laid = tuple(replace(one, face=0, turn=90 * one.face) for one in LAID)
    match = Match(Setup("splash"), SplashTable(alike).watcher())
    for index, color in enumerate([None, *PAINTS]):
        laid += (Tile(color, 560, 80 + 70 * index),) if color else ()
        view = cv2.getRotationMatrix2D((360, 270), 9 * (-1) ** index, 1 - 0.04 * index)
        match.see(
            Frame(cv2.warpAffine(photo(laid), view, (720, 540), borderMode=cv2.BORDER_REPLICATE), index, index, True)
        )
    assert [(event["frame"], event["color"]) for event in game_json(match.ruling)["events"]] == [*enumerate(PAINTS, 1)]
