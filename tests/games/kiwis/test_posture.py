"""Kiwis that are painted into the empty box at a known tilt, as its camera would see them."""

import cv2
import numpy as np
import pytest

from calibration.gridfinder import find_grid
from referee.games.kiwis.registration.walls import viewpoint_of
from referee.games.kiwis.uncalibrated.table import KiwiLearner
from referee.match import play
from referee.records.game_json import game_json
from referee.rules.setup import Setup
from referee.sources.frame import Frame

RADIUS, SIDE = 0.34, 128
SKY, RED, GREEN, YELLOW = (235, 170, 60), (40, 40, 210), (50, 170, 60), (40, 210, 240)


def face(ground, figure):
    picture = np.full((SIDE, SIDE, 3), ground, np.uint8)
    cv2.ellipse(picture, (58, 70), (36, 26), 20, 0, 360, figure, -1)
    return cv2.circle(picture, (84, 40), 16, figure, -1)


@pytest.fixture(scope="module")
def painter(calibration_of):
    empty = calibration_of("kiwis-6").empty.image
    grid = find_grid(empty)
    view = viewpoint_of(empty, grid)

    def paint(image, picture, cell, degrees=0):
        """A tilted kiwi rests on the top of the wall to its right, and overhangs it a little."""
        tilt, square = np.radians(degrees), np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        across = 1.03 + RADIUS * np.cos(tilt) * (square[:, 0] - 1) if degrees else 0.5 + RADIUS * square[:, 0]
        depths = RADIUS * np.sin(tilt) * (1 - square[:, 0]) if degrees else np.full(4, view.depth)
        places = np.column_stack([across, 0.5 + RADIUS * square[:, 1]]) + cell[::-1]
        corners = grid.to_pixels(np.array([view.seen_at(*each) for each in zip(places, depths, strict=True)]))
        placing = cv2.getPerspectiveTransform(np.float32((square + 1) * SIDE / 2), np.float32(corners))
        disc = cv2.circle(np.zeros((SIDE, SIDE), np.float32), (SIDE // 2, SIDE // 2), SIDE // 2 - 1, 1, -1)
        drawn, cover = (cv2.warpPerspective(each, placing, image.shape[1::-1]) for each in (picture, disc))
        return np.uint8(image + (drawn - image.astype(np.float32)) * cover[..., None])

    def judged(*kiwis, players=()):
        images = [empty]
        for kiwi in kiwis:
            images.append(paint(images[-1], *kiwi))
        frames = (Frame(image, index, index, still=True) for index, image in enumerate(images))
        *_, last = play(frames, Setup("kiwis", players), KiwiLearner(players).watcher())
        return game_json(last.match.ruling)

    return judged


@pytest.mark.parametrize(("degrees", "call"), [(0, "landed"), (22, "askew"), (35, "askew")])
def test_a_kiwi_that_leans_on_a_wall_does_not_count(painter, degrees, call):
    judged = painter((face(RED, YELLOW), (0, 0)), (face(RED, YELLOW), (2, 1), degrees))

    assert [event["type"] for event in judged["events"]] == ["landed", call]


def test_players_who_share_a_background_are_told_apart_and_the_first_call_is_mended(painter):
    cells = [(0, 0), (0, 1), (1, 0), (1, 1)]
    judged = painter(*((face(SKY, figure), cell) for figure, cell in zip([RED, YELLOW] * 2, cells, strict=True)))

    assert [row[:2] for row in judged["stacks"][:2]] == [[["red"], ["yellow"]]] * 2
    assert judged["result"]["reason"] == "points"


def test_a_group_in_the_only_colour_ever_seen_is_a_question(painter):
    judged = painter(*((face(GREEN, YELLOW), cell) for cell in [(0, 0), (0, 1), (1, 0), (1, 1)]))

    assert (judged["result"]["reason"], judged["result"]["provisional"]) == ("square", True)


@pytest.mark.parametrize(("unseen", "is_a_question"), [("blue", False), ("pink", True)])
def test_a_group_is_a_question_while_a_player_may_have_been_taken_for_another(painter, unseen, is_a_question):
    square = [(face(RED, YELLOW), cell) for cell in [(0, 0), (0, 1), (1, 0), (1, 1)]]
    result = painter((face(GREEN, YELLOW), (2, 2)), *square, players=("red", "green", unseen))["result"]

    assert (result["winners"], result["provisional"]) == (["red"], is_a_question)
