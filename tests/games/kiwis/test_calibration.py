from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.file import Calibration, Photo
from referee.errors import RefereeError
from referee.games import learn
from referee.games.kiwis.detection.faces import SHARP, Deck, Print, agreement
from referee.games.kiwis.registration.plan import turned
from referee.imaging.color_names import suggested_name
from referee.imaging.grid import Grid
from referee.imaging.light import colors_of, tones

DULL = {"rose": (150, 150, 190), "sage": (150, 180, 150), "slate": (185, 160, 145)}


def board(rows, cols, discs, pitch=60, slant=0.0):
    """A flat printed board with plain discs, and its corners."""
    size = np.array([cols + 2, rows + 2]) * pitch
    image = np.full((*size[::-1], 3), (90, 100, 110), np.uint8)
    cv2.rectangle(image, (pitch, pitch), (size - pitch).tolist(), (205, 215, 220), -1)
    for row, column in np.ndindex(rows, cols):
        corner = np.array([column + 1, row + 1]) * pitch
        cv2.rectangle(image, corner.tolist(), (corner + pitch).tolist(), (40, 40, 40), max(1, pitch // 25))
        if color := discs.get((row, column)):
            cv2.circle(image, (corner + pitch // 2).tolist(), round(0.38 * pitch), DULL[color], -1, cv2.LINE_AA)
    corners = np.float32([[1, 1], [cols + 1, 1], [cols + 1, rows + 1], [1, rows + 1]]) * pitch
    seen = corners + np.float32([[1, 1], [-1, 1], [0, 0], [0, 0]]) * slant * cols * pitch
    image = cv2.warpPerspective(
        image, cv2.getPerspectiveTransform(corners, np.float32(seen)), size.tolist(), borderMode=1
    )
    noise = np.random.default_rng(len(discs)).normal(0, 2, image.shape)
    return (cv2.GaussianBlur(image, (0, 0), 0.7) + noise).clip(0, 255).astype(np.uint8), seen


@pytest.mark.parametrize(
    ("rows", "cols", "pitch", "slant"), [(3, 3, 60, 0), (8, 8, 50, 0), (4, 6, 30, 0), (5, 5, 70, 0.17)]
)
def test_plain_dull_discs_are_read_on_other_boards(rows, cols, pitch, slant):
    def photo(discs):
        return board(rows, cols, discs, pitch, slant)

    empty, corners = photo({})
    samples = {color: Photo.of(color, photo({(0, n): color, (2, 1): color})[0]) for n, color in enumerate(DULL)}
    given_corners = tuple(map(tuple, corners.tolist())) if slant else None
    table = learn(Calibration("kiwis", Photo.of("empty", empty), samples, corners=given_corners))
    tops = np.random.default_rng(1).choice([*DULL, None], (rows, cols)).tolist()

    discs = {(row, column): tops[row][column] for row, column in np.ndindex(rows, cols)}
    assert table.inspect(photo(discs)[0]).facts["tops"] == tops


def test_a_photo_with_no_grid_is_refused_by_name(calibration_of):
    cloth = Photo.of("cloth.jpg", np.full((480, 640, 3), 128, np.uint8))
    with pytest.raises(RefereeError, match=r"no grid of crates in cloth\.jpg.*--corners"):
        learn(replace(calibration_of("kiwis-3"), empty=cloth))


def test_a_sample_with_no_kiwi_is_refused_by_name(calibration_of):
    calibration = calibration_of("kiwis-6")
    with pytest.raises(RefereeError, match=r"no kiwi in empty\.jpg; lay a few teal"):
        learn(replace(calibration, samples={**calibration.samples, "teal": calibration.empty}))


def test_two_colours_that_look_the_same_are_refused_by_name(calibration_of):
    calibration = calibration_of("kiwis-6")
    twin = Photo.of("ruby.jpg", cv2.convertScaleAbs(calibration.samples["red"].image, alpha=0.9))
    with pytest.raises(RefereeError, match=r"red\.jpg and ruby\.jpg look the same"):
        learn(replace(calibration, samples={**calibration.samples, "ruby": twin}))


def test_corners_in_the_wrong_order_are_refused(calibration_of):
    crossed = ((400, 150), (850, 550), (850, 150), (400, 550))
    with pytest.raises(RefereeError, match="top left, top right"):
        learn(replace(calibration_of("kiwis-3"), corners=crossed, grid=(4, 4)))


@given(st.integers(0, 2**32 - 1), st.integers(0, SHARP.spokes - 1))
def test_a_face_matches_itself_at_any_turn_and_the_turn_is_found(seed, spokes):
    pattern = np.random.default_rng(seed).normal(0, 0.3, (len(SHARP.radii), 12, 3))
    smooth = np.fft.irfft(np.fft.rfft(pattern, axis=1), SHARP.spokes, axis=1).astype(np.float32)
    face = Print(smooth, np.ones(smooth.shape[:2], np.float32))
    degrees = spokes * 360 / SHARP.spokes
    seen = face.turned(degrees)

    assert Deck([face], SHARP).compare(seen.tones[None], seen.seen[None])[0, 0] < 1e-6
    assert abs(agreement(seen, face).argmax() - degrees) <= 1


@given(st.integers(2, 8), st.integers(2, 8), st.integers(0, 3))
def test_turning_a_grid_renumbers_its_corners(rows, cols, quarters):
    grid = Grid.from_corners(np.array([[10, 20], [300, 5], [320, 250], [0, 280]]), rows, cols)

    assert np.allclose(turned(grid, quarters).corners, np.roll(grid.corners, -quarters, axis=0), atol=1e-3)


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_tones_lose_nothing_of_a_colour(color):
    pixel = np.array([[color]], np.uint8)

    assert np.array_equal(colors_of(tones(pixel)), pixel)


@pytest.mark.parametrize(
    ("rgb", "taken", "name"),
    [((200, 40, 40), [], "red"), ((200, 50, 40), ["Red"], "orange"), ((240, 240, 235), [], "white")],
)
def test_a_colour_gets_the_likeliest_free_name(rgb, taken, name):
    assert suggested_name(rgb, taken) == name
