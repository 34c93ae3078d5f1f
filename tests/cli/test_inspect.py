import json

import numpy as np
import PIL.Image

CORNERS = "10,10,150,10,150,110,10,110"


def test_without_a_calibration_the_grid_is_found_and_drawn(run, images, tmp_path):
    photo = images / "kiwis-3/calibration/empty.jpg"
    grid = json.loads(run("inspect", photo, "--json", "--annotate", tmp_path / "drawn.png").out)["grid"]
    assert (grid["rows"], grid["cols"]) == (4, 4)
    x, y = grid["corners"][0]
    assert np.asarray(PIL.Image.open(tmp_path / "drawn.png"))[y - 1 : y + 2, x - 1 : x + 2].min(axis=2).max() > 240


def test_a_photo_with_no_grid_says_so(run, photos):
    assert json.loads(run("inspect", photos / "0.jpg", "--json").out) == {"grid": None}
    assert run("inspect", photos / "0.jpg").out == "There is no grid in this photo.\n"


def test_a_given_grid_is_taken_at_its_word(run, photos):
    grid = json.loads(run("inspect", photos / "0.jpg", "--grid", "2x3", "--corners", CORNERS, "--json").out)["grid"]
    assert grid == {"rows": 2, "cols": 3, "corners": [[10, 10], [150, 10], [150, 110], [10, 110]]}


def test_corners_alone_read_the_same_tops_as_the_calibrated_box(run, images, truth_of, calibration_file_of):
    photo, calibration = sorted((images / "kiwis-6/stills").iterdir())[-1], calibration_file_of("kiwis-6")
    found = json.loads(run("inspect", photo, "--calibration", calibration, "--json").out)
    corners = ",".join(str(number) for corner in found["grid"]["corners"] for number in corner)
    given = json.loads(run("inspect", photo, "--calibration", calibration, "--corners", corners, "--json").out)
    stacks = truth_of("kiwis-6")["recordings"]["stills"]["stacks"]
    assert given["tops"] == found["tops"] == [[stack[-1] if stack else None for stack in row] for row in stacks]


def test_mistakes_are_one_sentence(run, table, calibrate, refused, photos, tmp_path):
    photo = photos / "0.jpg"
    calibrate("--game", "splash", "--out", tmp_path / "mine")
    refused(run("inspect", photo, "--calibration", tmp_path / "mine", "--grid", "4x4"), "without a grid")
    refused(run("inspect", photo, "--corners", CORNERS), "give --grid")
    refused(run("inspect", photo, "--annotate", photo), "would replace")
    refused(run("inspect", photo, "--annotate", tmp_path / "drawn.txt"), ".png or .jpg")
    refused(run("inspect", photos), "Cannot read")
