import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from calibration.gridfinder import count_crates, find_grid
from referee.sources.recording import open_recording
from tests.calibration.grid_scenes import KINDS, TABLES, Scene, miss

IMAGES = Path(__file__).parents[2] / "fixtures" / "images"
BOXES = sorted(IMAGES.glob("kiwis-*"))


def shape(grid):
    return grid and (grid.rows, grid.cols)


def assert_found(scene, within=0.03):
    found = find_grid(scene.paint())
    assert shape(found) == (scene.rows, scene.cols)
    assert miss(found, scene.grid) < within


def empty_photo(folder):
    return cv2.imread(str(folder / "calibration" / "empty.jpg"))


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("discs", [0, 1])
def test_a_box_is_found_on_its_wall_tops(table, discs):
    assert_found(Scene(table=table, discs=discs, seed=TABLES.index(table)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("rows", "cols"), [(3, 3), (6, 7), (8, 8)])
def test_boards_of_every_kind_and_size(kind, rows, cols):
    assert_found(Scene(kind, rows, cols, "wood", fill=0.75, discs=0.4, seed=rows), within=0.04)


@pytest.mark.parametrize(
    "scene",
    [Scene(size=(320, 240)), Scene(fill=0.34), Scene(fill=0.93, roll=1, tilt=2), Scene(tilt=35), Scene(barrel=0.1)],
    ids=["small picture", "far", "near", "tilted", "wide lens"],
)
def test_awkward_views(scene):
    assert_found(scene, within=0.04)


def test_the_lens_bend_is_measured():
    scene = Scene("drawn", 6, 6, fill=0.85, barrel=0.08)
    assert find_grid(scene.paint()).lens_bend == pytest.approx(scene.grid.lens_bend, rel=0.2)


@pytest.mark.parametrize(("roll", "expected"), [(40, (3, 5)), (50, (5, 3)), (-100, (5, 3)), (175, (3, 5))])
def test_rows_run_down_the_picture_from_its_top_left(roll, expected):
    found = find_grid(Scene(rows=3, cols=5, roll=roll, tilt=0).paint())
    top_left, top_right, _, bottom_left = found.corners
    assert shape(found) == expected
    assert (top_right - top_left)[0] > abs((top_right - top_left)[1])
    assert (bottom_left - top_left)[1] > abs((bottom_left - top_left)[0])


@pytest.mark.parametrize("table", [*TABLES, "dots"])
def test_a_bare_table_has_no_grid(table):
    assert find_grid(Scene("none", table=table, fill=0.45).paint()) is None


@pytest.mark.parametrize("size", [(1, 1), (40, 40), (40, 3000), (480, 640)])
def test_blank_and_noisy_pictures_have_no_grid(size):
    noise = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    assert find_grid(noise) is None
    assert find_grid(noise * 0) is None


def test_a_box_that_runs_out_of_the_picture_is_not_read_as_a_smaller_one():
    assert find_grid(Scene(rows=5, cols=5, roll=0).paint()[:, :430]) is None


def test_a_given_shape_must_be_the_one_in_the_picture():
    photo = Scene(rows=4, cols=5).paint()
    assert shape(find_grid(photo, (4, 5))) == (4, 5)
    assert find_grid(photo, (4, 4)) is None


def test_a_given_shape_may_be_larger_than_the_search_allows():
    photo = Scene("drawn", 10, 10, fill=0.8).paint()
    assert find_grid(photo) is None
    assert shape(find_grid(photo, (10, 10))) == (10, 10)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("rows", "cols"), [(4, 4), (6, 7), (8, 3)])
def test_crates_are_counted_between_corners_at_a_slant(kind, rows, cols):
    scene = Scene(kind, rows, cols, tilt=50, fill=0.7, discs=0.4, seed=cols)
    by_hand = scene.grid.corners + np.array([[2, -1], [-1, 2], [1, 1], [-2, 0]])
    assert count_crates(scene.paint(), by_hand) == (rows, cols)


def test_nothing_is_counted_on_a_bare_table_or_between_crossed_corners():
    scene = Scene()
    assert count_crates(replace(scene, kind="none").paint(), scene.grid.corners) is None
    assert count_crates(scene.paint(), scene.grid.corners[[0, 2, 1, 3]]) is None


@pytest.mark.parametrize("folder", BOXES, ids=lambda folder: folder.name)
def test_rendered_boxes_empty_and_full(folder):
    truth = json.loads((folder / "truth.json").read_text())
    *_, last = open_recording([max(folder.glob("stills/*.jpg"), default=folder / "video.mp4")]).frames()
    full = last.image
    for photo in (empty_photo(folder), full):
        found = find_grid(photo)
        assert shape(found) == count_crates(photo, found.corners) == (truth["rows"], truth["cols"])


@pytest.mark.parametrize("folder", BOXES, ids=lambda folder: folder.name)
def test_a_turned_small_dim_copy_gives_the_same_grid(folder):
    photo = empty_photo(folder)
    small = cv2.resize(photo, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    found, again = find_grid(photo), find_grid(np.ascontiguousarray(small[::-1, ::-1]) // 3)
    turned_back = np.array(photo.shape[1::-1]) - 1.5 - 2 * np.roll(again.corners, 2, axis=0)
    assert np.abs(turned_back - found.corners).max() < 0.04 * found.pitch
