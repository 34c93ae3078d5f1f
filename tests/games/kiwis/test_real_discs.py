"""Discs as real ones are: thick, bent, off centre, in squares that are not square, and with stickers on."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.file import Photo
from referee.errors import RefereeError
from referee.games import check_calibration, learn
from referee.games.kiwis.detection import posture
from referee.games.kiwis.registration.alignment import Level
from referee.games.kiwis.registration.viewpoint import Flatness, Viewpoint
from referee.match import play
from referee.records.game_json import game_json
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from tests.games.kiwis.board import FINE, PAINTS, PITCH, Board, Disc

OFFSETS = [(0.14, 0.02), (-0.02, -0.15), (-0.13, 0.1), (0.05, 0.13)]
KINDS = {
    "thick": lambda index: {"thickness": 0.04 + 0.02 * (index % 4), "offset": (0, -0.06)},
    "bent": lambda index: {"squash": 0.95 - 0.02 * (index % 3), "turn": 50 * index, "offset": (0.07, 0.05)},
    "off centre": lambda index: {"offset": OFFSETS[index % 4]},
    "neat": lambda index: {},
}


def laid(kind, cells):
    return [Disc(list(PAINTS)[index // 2 % 2], cell, **KINDS[kind](index)) for index, cell in enumerate(cells)]


def samples(kind="neat"):
    return laid(kind, [(0, 0), (1, 2), (0, 3), (1, 0), (2, 1), (3, 3), (2, 3), (3, 1)])


def tops(reading):
    return {(r, c): top for r, row in enumerate(reading.facts["tops"]) for c, top in enumerate(row) if top}


def judged(table, *images):
    frames = (Frame(image, index, index, still=True) for index, image in enumerate(images))
    *_, last = play(frames, Setup("kiwis", mode="turns"), table.watcher())
    return game_json(last.match.ruling)


def calls(game):
    return sorted((one["type"], tuple(one["cell"]), one["color"]) for one in game["events"] if one.get("cell"))


@pytest.mark.parametrize(
    ("kind", "board"),
    [
        ("thick", Board()),
        ("bent", Board()),
        ("off centre", Board()),
        ("neat", Board(height=0.88)),
    ],
    ids=["thick", "bent", "off centre", "oblong squares"],
)
def test_discs_like_the_samples_are_flat_and_fill_the_board_but_a_steep_one_is_not(kind, board):
    calibration = board.calibration(*samples(kind))
    check_calibration(calibration)
    table, full = learn(calibration), laid(kind, list(np.ndindex(4, 4))[::-1])

    assert tops(table.inspect(board.photo(*full))) == {disc.cell: disc.color for disc in full}
    steep = table.inspect(board.photo(Disc("red", (1, 1), (0, 0.27), squash=0.62)))
    assert (tops(steep), [mark.color for mark in steep.marks if mark.label == "askew"]) == ({}, ["red"])


def cues(oval=0.0, reach=0.42, overhang=0.0):
    reaches, overhangs = np.array([reach, 0.76 - reach, 0.38, 0.38]), np.array([overhang, 0, 0, 0])
    return posture.Cues(
        np.array([oval, 0]), 0.005, np.zeros(2), 0.38, reaches, np.full(4, 0.48), np.full(4, 0.01), overhangs
    )


def flatness(samples):
    return posture.with_samples(Viewpoint(np.array([2, 2, 10]), 0.35, 1.1, 0.007, Flatness(0.97)), samples).flatness


@given(st.floats(0.52, 0.58), st.floats(0, 0.8))
def test_reaching_past_a_wall_counts_for_less_where_the_samples_did(reach, overhang):
    kiwi = cues(0, reach, overhang)
    neat, sprawling = flatness([cues()] * 8), flatness([cues(reach=0.55, overhang=0.4)] * 3 + [cues()] * 5)

    assert neat.has_walls and not sprawling.has_walls
    assert posture.evidence_of_flat(kiwi, sprawling, posture.Company()) > max(
        0, posture.evidence_of_flat(kiwi, neat, posture.Company())
    )


@given(st.floats(0.46, 0.53))
def test_being_near_a_wall_does_not_overrule_a_round_outline(reach):
    evidence = posture.evidence_of_flat(cues(0, reach), flatness([cues()] * 16), posture.Company())

    assert posture.USUALLY_FLAT + evidence > 0


@pytest.mark.parametrize("mislaid", [cues(-0.07, 0.56, 0.7), cues(0, 0.78, 0.9)], ids=["leaning", "on the walls"])
def test_two_mislaid_samples_do_not_make_their_like_flat(mislaid):
    measured = flatness([cues()] * 14 + [mislaid] * 2)

    assert measured.trust_in_walls > 0.99
    assert posture.USUALLY_FLAT + posture.evidence_of_flat(mislaid, measured, posture.Company()) < 0


@pytest.mark.parametrize(("paint", "size"), [((245, 245, 245), 0.45), ((30, 30, 220), 0.5), ((25, 25, 25), 0.6)])
def test_a_kiwi_with_a_sticker_is_called_with_no_question_of_its_colour(calibration_of, table_of, paint, size):
    calibration, table = calibration_of("kiwis-6"), table_of("kiwis-6")
    color, photo = next(iter(calibration.samples.items()))
    reading, stuck = table.inspect(photo.image), photo.image.copy()
    for mark in (mark for mark in reading.marks if mark.color):
        centre = mark.outline.mean(axis=0)
        radius = np.linalg.norm(mark.outline - centre, axis=1).mean()
        cv2.circle(stuck, np.int32(centre + 0.15 * radius).tolist(), round(size * radius), paint, -1, cv2.LINE_AA)

    game = judged(table, calibration.empty.image, stuck)

    assert calls(game) == sorted(("landed", cell, color) for cell in tops(reading))
    assert "kiwi_color" not in [doubt["reason"] for doubt in game["doubts"]]


@pytest.mark.parametrize("degrees", [-16, 16])
def test_a_camera_with_other_hues_calls_the_same_colours(degrees):
    board, discs = Board(spots=(200, 120, 40)), laid("neat", [(0, 1), (1, 1), (2, 2), (3, 0)])

    def filmed(image):
        hues = cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_BGR2HSV)
        hues[..., 0] = (hues[..., 0] + degrees) % 360
        return np.uint8(cv2.cvtColor(hues, cv2.COLOR_HSV2BGR) * 255)

    game = judged(learn(board.calibration(*samples())), filmed(board.photo()), filmed(board.photo(*discs)))

    assert calls(game) == sorted(("landed", disc.cell, disc.color) for disc in discs)


def test_a_round_part_of_the_floor_in_another_light_is_not_learned_as_a_face():
    board = Board(spots=(140, 170, 185))
    table, warmer = learn(board.calibration(*samples())), replace(board, spots=(112, 165, 190)).photo()
    lit = board.photo()
    lit[90:154, 90:218] = warmer[90:154, 90:218]

    assert calls(judged(table, board.photo(), lit)) == []


def test_a_calibration_whose_samples_lie_across_the_walls_is_refused_by_the_photos_name():
    board = Board()
    across = board.photo(*(Disc("red", cell, (0.36, 0)) for cell in [(0, 0), (2, 1)]))
    calibration = board.calibration(*samples())

    with pytest.raises(RefereeError, match=r"across\.jpg.*retake"):
        check_calibration(replace(calibration, samples={**calibration.samples, "red": Photo.of("across.jpg", across)}))


def test_a_board_whose_rim_looks_quite_different_is_found_by_its_squares(monkeypatch):
    board, discs = Board(), laid("neat", [(0, 1), (1, 1), (2, 2), (3, 0)])
    table = learn(board.calibration(*samples()))
    monkeypatch.setattr(Level, "slide", lambda *_: (np.eye(3), 0.2))

    assert tops(table.inspect(board.photo(*discs))) == {disc.cell: disc.color for disc in discs}


@pytest.mark.parametrize(("squash", "is_upright"), [(0.1, True), (None, False)])
def test_a_disc_that_stands_on_its_edge_shows_as_a_line_along_a_wall(squash, is_upright):
    board, flat = Board(), Disc("red", (1, 1), offset=(0, -0.06))
    standing = [Disc("yellow", (1, 1), offset=(0, 0.41), squash=squash)] if squash else []
    frames = (Frame(image, n, n, still=True) for n, image in enumerate([board.photo(), board.photo(flat, *standing)]))
    *_, last = play(frames, Setup("kiwis", tuple(PAINTS)), learn(board.calibration(*samples())).watcher())

    (crate,) = last.match.watcher.view.trace.evidence[-1].crates
    assert (crate.upright > 0.8) == is_upright


def test_a_bold_print_on_one_face_is_not_taken_for_the_size_of_a_kiwi(monkeypatch):
    def draw(board, image, disc):
        middle = board._at(disc.cell[1] + 0.5, disc.cell[0] + 0.5)
        cv2.circle(image, middle, round(0.38 * PITCH * FINE), (63, 99, 45), -1)
        if disc.cell[0] % 3:
            cv2.circle(image, middle, round(0.24 * PITCH * FINE), PAINTS[disc.color], -1)
        else:
            cv2.circle(image, middle, round(0.36 * PITCH * FINE), PAINTS[disc.color], 4 * FINE)

    monkeypatch.setattr(Board, "_draw", draw)

    assert learn(Board().calibration(*samples()))._fitter.radius == pytest.approx(0.38, abs=0.03)
