import cv2
import numpy as np
import pytest

from referee.imaging.quality import LEAST_BRIGHTNESS, LEAST_SHARPNESS, MOST_GLARE, brightness, glare, sharpness


@pytest.fixture(params=["kiwis-3/calibration/empty.jpg", "splash-1/calibration/rabbit.jpg"])
def photo(request, images):
    return cv2.imread(str(images / request.param))


def noisy(image):
    return np.clip(image + np.random.default_rng(0).normal(0, 4, image.shape), 0, 255).astype(np.uint8)


def test_a_good_photo_passes(photo):
    assert sharpness(photo) > LEAST_SHARPNESS and brightness(photo) > LEAST_BRIGHTNESS and glare(photo) < MOST_GLARE


def test_noise_does_not_pass_for_sharpness(photo):
    assert sharpness(noisy(cv2.GaussianBlur(photo, (0, 0), 4))) < LEAST_SHARPNESS


def test_a_dim_photo_is_dark_but_as_sharp(photo):
    assert brightness(photo // 4) < LEAST_BRIGHTNESS
    assert sharpness(photo // 4) == pytest.approx(sharpness(photo), abs=0.02)


def test_more_pixels_are_not_blur(photo):
    assert sharpness(cv2.resize(photo, None, fx=3, fy=3)) == pytest.approx(sharpness(photo), abs=0.05)


def test_a_blank_table_has_no_sharpness():
    assert sharpness(noisy(np.full((480, 640, 3), 120))) is None


def test_glare_is_white_not_a_strong_colour():
    image = np.full((100, 100, 3), (0, 255, 255), np.uint8)
    image[:10] = 255
    assert glare(image) == pytest.approx(0.1)
