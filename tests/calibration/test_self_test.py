"""What a calibration must read in its own photos before it is saved."""

from dataclasses import replace

import numpy as np
import pytest

from calibration.file import Photo
from calibration.self_test import SampleReading, check_read_back
from referee.errors import RefereeError
from referee.games import check_calibration
from referee.vision.watcher import Mark
from tests.games.splash import tabletop

PHOTO = Photo("pink.jpg", b"")


def check(read_as, labels, lead=0.5):
    held_out = [SampleReading("pink", color, None, lead) for color in read_as] + [SampleReading("red", "pink", None, 1)]
    check_read_back("pink", PHOTO, [Mark(np.zeros((4, 2)), "pink", label) for label in labels], held_out)


@pytest.mark.parametrize(
    ("read_as", "labels", "message"),
    [
        (["pink", "pink", "red", "red"], [""] * 4, r"pink pieces in pink\.jpg are read as red; retake"),
        (["pink"] * 4, ["", "", "askew", "askew"], r"kiwis in pink\.jpg do not look flat; lay"),
        (["pink"] * 4, [""] * 2, r"Only 2 of the 4 pieces in pink\.jpg"),
        (["pink"], [], r"Only 0 of the 1 pieces in pink\.jpg"),
    ],
)
def test_a_photo_that_is_misread_is_named_with_its_remedy(read_as, labels, message):
    check(["pink", "pink", "pink", "red"], ["", "", "", "askew"])
    with pytest.raises(RefereeError, match=message):
        check(read_as, labels)


def test_one_piece_that_is_plainly_of_another_colour_is_refused_though_the_rims_are_alike():
    with pytest.raises(RefereeError, match=r"more than one colour in pink\.jpg"):
        check(["pink", "pink", "pink", "red"], [""] * 4, lead=0.97)


def test_each_sample_is_read_by_the_others(table_of):
    readings = table_of("kiwis-played").sample_readings

    assert len(readings) == 16
    assert all(one.read_as == one.color and one.chance_flat > 0.9 for one in readings)
    assert any(abs(one.lead - 1) > 0.02 for one in readings)


def test_a_balloon_among_the_rabbits_is_refused_by_that_photos_name():
    left_over = tabletop.photo((*tabletop.SPREAD, tabletop.Tile("blue", 620, 420)))

    with pytest.raises(RefereeError, match=r"Something in mixed\.jpg is read as a blue piece"):
        check_calibration(replace(tabletop.calibration(), rabbits=Photo.of("mixed.jpg", left_over)))
