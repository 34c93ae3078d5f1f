"""Photos that would teach the wrong thing, on a box whose floor is printed with fruit."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import referee
from calibration.file import Photo
from referee.errors import RefereeError
from referee.games.kiwis.crate_shapes import CrateShapes
from referee.imaging.grid import Grid
from referee.web.wizard.camera_steps import AimStep
from referee.web.wizard.draft import Draft

PINK, BLUE, GREEN = (150, 90, 230), (220, 120, 40), (60, 190, 110)


@pytest.fixture
def folder(images):
    return images / "kiwis-3"


def photo(path):
    return Photo(path.name, path.read_bytes())


def test_mixed_kiwis_are_no_colour_in_the_wizard_or_on_the_command_line(folder, tmp_path):
    empty, mixed = folder / "calibration" / "empty.jpg", folder / "stills" / "014.jpg"
    draft = Draft("kiwis").with_empty(photo(empty)).with_color(photo(folder / "calibration" / "blue.jpg"))
    with pytest.raises(RefereeError, match=r"more than one colour in 014\.jpg"):
        draft.with_color(photo(mixed))
    with pytest.raises(RefereeError, match=r"more than one colour in 014\.jpg"):
        referee.calibrate("kiwis", empty, {"pink": mixed}, tmp_path / "mine")
    assert not (tmp_path / "mine").exists()


def test_a_box_with_kiwis_in_it_is_queried_at_once_and_refused_with_the_first_colour(folder, tmp_path):
    pink, blue, green = (folder / "calibration" / f"{color}.jpg" for color in ("pink", "blue", "green"))
    advice = AimStep().look(Draft("kiwis"), photo(pink).image, 0).advice
    assert [each.text for each in advice] == ["I see something round in B1, B2, D2 and C3. Take every kiwi out."]
    with pytest.raises(RefereeError, match=r"not empty in pink\.jpg"):
        Draft("kiwis").with_empty(photo(pink)).with_color(photo(blue))
    with pytest.raises(RefereeError, match=r"not empty in pink\.jpg"):
        referee.calibrate("kiwis", pink, {"blue": blue, "green": green}, tmp_path / "mine")


def test_a_calibration_that_was_saved_with_a_mixed_photo_still_opens(folder, calibration_of):
    saved = replace(calibration_of("kiwis-3"), samples={"pink": photo(folder / "stills" / "014.jpg")})
    assert Draft.of(saved).calibration().samples == saved.samples


def crates(discs, quarters=0):
    """A box of 3×3 crates, darker towards one corner, with a disc of each colour in its cell."""
    image = (np.add.outer(np.arange(180), 2 * np.arange(180))[..., None] / 9 + (40, 70, 110)).astype(np.uint8)
    for (row, column), color in discs.items():
        cv2.circle(image, (60 * column + 30, 60 * row + 30), 22, color, -1)
    corners = np.array([[0, 0], [180, 0], [180, 180], [0, 180]])
    return CrateShapes.of(np.rot90(image, quarters).copy(), Grid.from_corners(corners, 3, 3))


@pytest.mark.parametrize(
    ("empty", "sample", "kiwis"),
    [
        ({(0, 1): GREEN}, {(0, 1): GREEN, (2, 2): BLUE}, []),
        ({(0, 1): GREEN}, {(0, 1): BLUE, (2, 2): BLUE}, []),
        ({(0, 1): PINK}, {(1, 0): BLUE, (2, 2): BLUE}, [(0, 1)]),
        ({(0, 1): PINK}, {(0, 1): PINK, (2, 2): PINK}, [(0, 1)]),
    ],
    ids=["print", "print under a kiwi", "taken out later", "left in throughout"],
)
@pytest.mark.parametrize("quarters", [0, 1])
def test_print_as_large_as_a_kiwi_is_told_from_one_that_was_left(empty, sample, kiwis, quarters):
    assert crates(empty).discs == list(empty)
    assert crates(empty).kiwis_shown_by(crates(sample, quarters)) == kiwis
