import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.file import MANIFEST, MOST_BYTES, MOST_LESSONS, Calibration, Photo
from referee.errors import RefereeError

VERSION_1 = Path(__file__).parents[1] / "formats" / "version-1.calibration"
VERSION_2 = VERSION_1.with_name("version-2.calibration")


def rewritten(members=None, **changes):
    """The version 1 file with other members, or other keys in its manifest."""
    file = io.BytesIO()
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        contents = {name: old.read(name) for name in old.namelist()}
        contents[MANIFEST] = json.dumps(json.loads(contents[MANIFEST]) | changes)
        for name, content in (contents | (members or {})).items():
            new.writestr(name, content)
    return file.getvalue()


def test_version_1_is_still_read():
    calibration = Calibration.load(VERSION_1)
    assert (calibration.game, calibration.grid) == ("kiwis", (3, 4))
    assert calibration.corners == ((2, 2), (30, 2.5), (30, 22), (2, 22))
    assert {color: photo.name for color, photo in calibration.samples.items()} == {
        "rosé": "rosé.jpg",
        "青": "blue.heic",
    }
    assert calibration.samples["青"].image[5, 5].tolist() == pytest.approx((220, 80, 30), abs=2)
    assert calibration.empty.image.shape == calibration.rabbits.image.shape == (24, 32, 3)
    assert calibration == calibration.untaught


def test_version_2_is_read_with_what_the_owner_added():
    calibration = Calibration.load(VERSION_2)
    assert calibration.untaught == Calibration.load(VERSION_1) and calibration.box_confirmed
    assert [(one.id, one.at, one.color, one.flat) for one in calibration.lessons] == [
        ("7-3-41-color", (0.25, 0.5), "青", None),
        ("7-5-90-posture", (0.75, 0.125), "rosé", False),
    ]
    assert calibration.lessons[0].photo.image[5, 5].tolist() == pytest.approx((220, 80, 30), abs=2)
    assert Calibration.from_bytes(calibration.to_bytes(), "saved") == calibration


def test_lessons_follow_a_renamed_colour_and_go_with_a_removed_one():
    earlier = Calibration.load(VERSION_2)
    changed = replace(earlier.untaught, samples={"rosé": earlier.samples["青"], "new": earlier.empty})
    assert [lesson.color for lesson in changed.with_lessons_of(earlier).lessons if lesson.flat is None] == ["rosé"]
    fewer = replace(earlier.untaught, samples={"青": earlier.empty}).with_lessons_of(earlier)
    assert [lesson.color for lesson in fewer.lessons] == ["青"] and fewer.box_confirmed


LESSON = {"id": "1", "photo": {"name": "", "member": "photo-0.jpg"}, "at": [0, 1], "color": "青", "flat": None}


@pytest.mark.parametrize(
    "lessons",
    [[LESSON | {"at": [0, 2]}], [LESSON | {"color": "red"}], [LESSON | {"id": "../a"}], [LESSON] * (MOST_LESSONS + 1)],
    ids=["place", "colour", "id", "too many"],
)
def test_a_lesson_that_no_referee_saved_is_damage(lessons):
    assert Calibration.from_bytes(rewritten(lessons=[LESSON]), "mine").lessons
    with pytest.raises(RefereeError, match="mine is damaged"):
        Calibration.from_bytes(rewritten(lessons=lessons), "mine")


@given(st.lists(st.text('aé青 "\\/.\0'), min_size=1, max_size=12, unique=True))
def test_any_colours_come_back_as_they_were_saved_and_in_order(colors):
    photo = Calibration.load(VERSION_1).empty
    calibration = Calibration("splash", photo, dict.fromkeys(colors, photo))
    read = Calibration.from_bytes(calibration.to_bytes(), "saved")
    assert read == calibration and list(read.samples) == colors


def test_a_large_photo_is_stored_scaled_down():
    assert Photo.of("large", np.zeros((400, 3200, 3), np.uint8)).image.shape == (200, 1600, 3)


def test_a_newer_version_is_named():
    with pytest.raises(RefereeError, match="mine was saved by a newer referee"):
        Calibration.from_bytes(rewritten(version=3, samples="another shape"), "mine")


def oversized_photo():
    file = io.BytesIO()
    PIL.Image.new("L", (1601, 8)).save(file, "JPEG")
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"{}",
        VERSION_1.read_bytes()[:-40],
        rewritten({MANIFEST: "[]"}),
        rewritten({"photo-0.jpg": "not a photo"}),
        rewritten({"photo-0.jpg": oversized_photo()}),
        rewritten(empty={"name": "a", "member": "missing.jpg"}),
        rewritten(corners=[[float("nan"), 0]] * 4),
        rewritten(version="one"),
    ],
    ids=["empty", "no zip", "truncated", "manifest", "photo", "large photo", "member", "corners", "version"],
)
def test_damage_is_named(data):
    with pytest.raises(RefereeError, match="mine is damaged"):
        Calibration.from_bytes(data, "mine")


@given(st.integers(0, VERSION_1.stat().st_size - 1), st.integers(1, 255))
def test_a_changed_byte_is_noticed_or_changes_nothing(position, flip):
    data = bytearray(VERSION_1.read_bytes())
    data[position] ^= flip
    try:
        assert Calibration.from_bytes(bytes(data), "mine") == Calibration.load(VERSION_1)
    except RefereeError as error:
        assert "mine" in str(error)


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused():
    with pytest.raises(RefereeError, match="over 64 MB"):
        Calibration.from_bytes(rewritten({"photo-0.jpg": bytes(MOST_BYTES)}), "mine")


def test_a_failed_save_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "mine").write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(RefereeError, match="No space left"):
        Calibration.load(VERSION_1).save(tmp_path / "mine")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
