"""Outlines, and fitting them to a picture."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.games.splash.detection.gaps import gap_between
from referee.games.splash.outlines.borders import border_width, card_size, round_card
from referee.games.splash.outlines.fitting import fit_outline
from referee.games.splash.outlines.footprint import ANGLES, RAY_COUNT, Footprint, turned

ROUND = np.ones(RAY_COUNT)
PEAR = 0.95 + 0.3 * np.exp(-(((ANGLES - np.pi) / 0.3) ** 2))
turns = st.floats(0, 2 * np.pi)


def tile(radii, x, y, radius, turn=0.0):
    return Footprint(radii, np.array([x, y]), radius * turned(turn))


@settings(max_examples=30)
@given(gap=st.floats(-15, 40), bearing=turns, turn=turns)
def test_the_gap_between_discs_is_their_distance_less_their_radii(gap, bearing, turn):
    x, y = turned(bearing) @ (70 + gap, 0)
    assert gap_between(tile(ROUND, x, y, 20, turn), tile(ROUND, 0, 0, 50))[0] == pytest.approx(gap, abs=0.05)


def test_a_knot_can_close_a_gap_that_the_body_leaves():
    rabbit = tile(ROUND, 0, 0, 50)
    assert gap_between(tile(PEAR, 74, 0, 20), rabbit)[0] < 0 < gap_between(tile(PEAR, 74, 0, 20, np.pi), rabbit)[0]


@settings(max_examples=25)
@given(x=st.floats(-2.5, 2.5), y=st.floats(-2.5, 2.5), turn=turns, light=turns, size=st.floats(0.93, 1.07))
def test_an_outline_is_fitted_to_the_tile_and_not_to_its_shade_however_it_is_turned(x, y, turn, light, size):
    true = tile(PEAR, 50 + x, 50 + y, 25 * size, turn)
    fine = np.zeros((800, 800), np.uint8)
    true.carried(lambda points: points * 8 + 3.5).paint(fine, 255)
    face = cv2.GaussianBlur(cv2.resize(fine, (100, 100), interpolation=cv2.INTER_AREA) / 255, (0, 0), 0.8)[..., None]
    shade = cv2.warpAffine(face, np.column_stack([np.eye(2), turned(light) @ (3, 0)]), (100, 100))[..., None]
    table = np.full((100, 100, 3), (130, 150, 170), np.uint8)
    picture = (table * (1 - 0.35 * shade) * (1 - face) + face * (160, 80, 40)).astype(np.uint8)
    fitted = fit_outline(tile(PEAR, 50, 50, 25), np.eye(2), picture, table).footprint
    errors = [cv2.pointPolygonTest(fitted.points.astype(np.float32), point, True) for point in true.points.tolist()]
    assert np.abs(errors).max() < 1


RED, WHITE, BLACK = (50, 45, 200), (240, 240, 240), (30, 30, 50)


@pytest.mark.parametrize(
    ("face", "rim", "pixels"), [(RED, WHITE, 3), (RED, BLACK, 2), (RED, RED, 0), (WHITE, WHITE, 0), (BLACK, BLACK, 0)]
)
def test_a_border_is_measured_and_neither_shade_nor_the_face_is_one(face, rim, pixels):
    bare = np.full((800, 800, 3), 140, np.uint8)
    drawn = cv2.circle(bare.copy(), (420, 420), 250, (85, 85, 85), -1)
    cv2.circle(drawn, (400, 400), 240 + 10 * pixels, rim, -1)
    cv2.circle(drawn, (400, 400), 240, face, -1)
    small = (cv2.resize(one, (80, 80), interpolation=cv2.INTER_AREA) for one in (drawn, bare))
    now, table = (cv2.GaussianBlur(one, (0, 0), 0.7) for one in small)
    assert 24 * border_width(tile(ROUND, 39.5, 39.5, 24), now, table) == pytest.approx(pixels, abs=0.6)


@pytest.mark.parametrize(("card", "size"), [((141, 141, 141), 1.4), (WHITE, None)])
def test_a_card_in_the_tables_colour_is_found_by_the_shade_round_it(card, size):
    bare = np.full((900, 900, 3), 140, np.uint8)
    drawn = cv2.circle(cv2.circle(bare.copy(), (455, 455), 228, (115, 115, 115), -1), (450, 450), 210, card, -1)
    cv2.circle(drawn, (420, 450), 150, RED, -1)
    now, table = (cv2.resize(one, (90, 90), interpolation=cv2.INTER_AREA) for one in (drawn, bare))
    outline = tile(ROUND, 41.5, 44.5, 15) if size else tile(ROUND, 44.5, 44.5, 21)
    assert card_size([(outline, now, table)]) == pytest.approx(size, abs=0.06)
    if size:
        assert round_card(size, outline, now, table)[0].centre == pytest.approx((44.5, 44.5), abs=0.7)
