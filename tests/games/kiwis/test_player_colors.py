"""Which faces are one player's, from prints of a ground and a figure."""

import numpy as np
import pytest

from referee.games.kiwis.detection.faces import SHARP, Print
from referee.games.kiwis.uncalibrated.player_colors import Look, grouped, named
from referee.imaging.light import tones

RED, GREEN, BLUE, YELLOW = (40, 40, 210), (50, 170, 60), (200, 90, 30), (40, 210, 240)
BROWN, CREAM, SKY = (70, 100, 130), (190, 225, 240), (235, 190, 110)
BIRD, FRUIT = (0.2, 0.55, 0.3), (0.0, 0.4, 0.4)


def look(ground, figure, drawing=BIRD, quality=1.0):
    shift, wide, tall = drawing
    is_figure = np.hypot((SHARP.across - shift) / wide, SHARP.down / tall) < 1
    colors = np.where(is_figure[:, None], figure, ground).reshape(-1, SHARP.spokes, 3)
    return Look(Print(tones(np.uint8(colors)), np.ones(colors.shape[:2], np.float32)), quality)


@pytest.mark.parametrize("color", [RED, BROWN, CREAM])
def test_any_colour_of_the_rim_can_be_a_players_however_vivid_the_drawing(color):
    faces = [look(color, GREEN, FRUIT), look(BLUE, GREEN, FRUIT), look(color, YELLOW), look(BLUE, YELLOW)]
    grouping = grouped(faces, 4, are_several=False)

    assert (grouping.groups, grouping.is_proven) == ([0, 1, 0, 1], True)


@pytest.mark.parametrize("ground", [CREAM, SKY])
def test_on_a_shared_background_the_figure_is_the_players(ground):
    grouping = grouped([look(ground, RED), look(ground, GREEN), look(ground, RED, FRUIT)], 4, are_several=False)

    assert (grouping.groups, grouping.is_proven) == ([0, 1, 0], True)


def test_two_drawings_on_one_ground_are_one_players_until_there_are_too_many_kiwis():
    faces = [look(BLUE, RED), look(BLUE, GREEN, FRUIT)]
    few, many = (grouped(faces, 4, are_several) for are_several in (False, True))

    assert (few.groups, few.is_proven, many.groups) == ([0, 0], False, [0, 1])


def test_a_face_between_two_players_has_a_rival():
    grouping = grouped([look(color, GREEN) for color in (RED, YELLOW, (40, 120, 230))], 2, are_several=False)

    assert grouping.rival_of(2) == 1 - grouping.groups[2]


def test_names_are_shared_out_among_all_the_players_together():
    lime, lemon = (170, 215, 60), (240, 220, 50)

    assert named([lime, lemon], ["yellow", "green"], {"yellow": lime}) == ["green", "yellow"]


def test_one_drawing_in_two_colours_outweighs_a_drawing_that_fills_the_rim():
    whole = (0.0, 1.0, 1.0)
    faces = [look(CREAM, GREEN), look(CREAM, BLUE), look(CREAM, BLUE, whole), look(CREAM, GREEN, whole)]

    assert grouped(faces, 2, are_several=False).groups == [0, 1, 1, 0]


def test_bare_card_that_the_light_tints_is_nobodys_colour():
    warm, cool, greenish = (160, 190, 200), (195, 190, 185), (165, 195, 175)
    faces = [look(warm, BLUE), look(cool, RED, FRUIT), look(cool, BLUE, FRUIT), look(greenish, RED)]

    assert grouped(faces, 2, are_several=False).groups == [0, 1, 0, 1]
