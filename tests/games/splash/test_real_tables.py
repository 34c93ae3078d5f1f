"""Tables as real ones are: vivid, pale, too bright, and with other things on them."""

from collections import Counter

import cv2
import numpy as np
import pytest

from calibration.file import Calibration, Photo
from referee.games import check_calibration, learn

PLACES = [(90, 100), (210, 180), (320, 90)]
RADIUS = 22
PALE_WOOD, VIVID_CLOTH = (195, 200, 212), (130, 190, 3)
CHIPS = {"blue": ((178, 100, 3), (225, 225, 225)), "green": ((111, 91, 3), (225, 225, 225))}
CHIPS |= {"white": ((232, 215, 200), (120, 50, 20)), "red": ((60, 42, 150), (225, 225, 225))}


def photo(table, chips=(), cards=(), noise=0, seed=0):
    """`noise` is in blocks, as a video's codec leaves it in the weakest channel."""
    rng, image = np.random.default_rng(seed), np.full((400, 560, 3), table, np.float32)
    for color, (x, y) in chips:
        face, dots = CHIPS[color]
        cv2.circle(image, (x + 1, y + 1), RADIUS + 1, [0.85 * level for level in table], -1)
        cv2.circle(image, (x, y), RADIUS, face, -1)
        for angle in np.arange(8) * np.pi / 4 + x:
            cv2.circle(image, (round(x + 17 * np.cos(angle)), round(y + 17 * np.sin(angle))), 2, dots, -1)
    for x, y in cards:
        checks = np.add.outer(np.arange(110) // 3, np.arange(80) // 3) % 2
        image[y : y + 110, x : x + 80] = np.where(checks[..., None], (50, 20, 170), (150, 140, 200))
    image[..., 2] += cv2.resize(rng.uniform(-noise, noise, (17, 23)), (560, 400), interpolation=cv2.INTER_NEAREST)
    return np.clip(cv2.GaussianBlur(image, (3, 3), 0.7) + rng.normal(0, 1, image.shape), 0, 255).astype(np.uint8)


def calibration(table, colors, noise=0):
    samples = {
        color: Photo.of(f"{color}.jpg", photo(table, [(color, at) for at in PLACES], noise=noise, seed=1))
        for color in colors
    }
    return Calibration("splash", Photo.of("empty.jpg", photo(table, noise=noise)), samples)


def counted(table, image):
    return Counter(balloon["color"] for balloon in table.inspect(image).facts["balloons"])


@pytest.fixture(scope="module")
def on_pale_wood():
    return learn(calibration(PALE_WOOD, CHIPS))


def test_noise_in_a_vivid_cloths_empty_channel_is_no_change():
    vivid = calibration(VIVID_CLOTH, ["red"], noise=9)
    check_calibration(vivid)
    thrown = photo(VIVID_CLOTH, [("red", (400, 300)), ("red", (120, 310))], noise=9, seed=2)

    assert counted(learn(vivid), thrown) == {"red": 2}


def test_patterned_cards_are_no_balloons_and_do_not_hide_a_pale_one(on_pale_wood):
    cards = [(10 + 92 * index, 280) for index in range(6)] + [(470, 10), (470, 140)]
    image = photo(PALE_WOOD, [("white", (100, 100)), ("red", (250, 120))], cards)

    assert counted(on_pale_wood, image) == {"white": 1, "red": 1}


def test_blue_stays_blue_in_a_picture_that_is_too_bright(on_pale_wood):
    image = photo(PALE_WOOD, [("blue", (100, 100)), ("green", (250, 220))]).astype(np.float32)
    bright = 255 * (1 - (1 - (image + 4) / 259) ** 1.6)

    assert counted(on_pale_wood, bright.astype(np.uint8)) == {"blue": 1, "green": 1}
