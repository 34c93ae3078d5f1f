import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.sources.in_memory import read_picture

ORIENTATION = 0x0112


@settings(max_examples=40)
@given(st.integers(16, 40), st.integers(16, 40), st.sampled_from(["RGB", "RGBA", "L"]))
def test_an_image_and_its_array_in_opencvs_order_read_the_same(width, height, mode):
    pixels = np.random.default_rng(width).integers(0, 256, (height, width, 4), np.uint8)
    image = PIL.Image.fromarray(pixels).convert(mode)
    array = np.asarray(image)
    array = {"RGB": array[..., ::-1], "RGBA": pixels[..., [2, 1, 0, 3]], "L": array}[mode]
    read = read_picture(array, "It")
    assert np.array_equal(read.image, read_picture(image, "It").image) and not np.shares_memory(read.image, array)


def test_a_large_image_is_turned_and_scaled_like_its_file_and_left_as_it_was(tmp_path):
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = 6
    PIL.Image.new("RGB", (3200, 200), "red").save(path := tmp_path / "sideways.jpg", exif=exif)
    image = PIL.Image.open(path)
    for read in (read_picture(image, "It"), read_picture(path, "It"), read_picture(np.zeros((3200, 200), "u1"), "It")):
        assert (read.image.shape, read.scale) == ((1600, 100, 3), 2)
    assert image.size == (3200, 200) and image.getexif()[ORIENTATION] == 6


def test_a_closed_or_truncated_image_is_refused(images, tmp_path):
    with PIL.Image.open(path := images / "kiwis-3/stills/001.jpg") as closed:
        (tmp_path / "cut.jpg").write_bytes(path.read_bytes()[:9000])
    with pytest.raises(RefereeError, match="has been closed"):
        read_picture(closed, "It")
    with pytest.raises(RefereeError, match="truncated"), PIL.Image.open(tmp_path / "cut.jpg") as cut:
        read_picture(cut, "It")


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (b"\xff\xd8", "of type bytes"),
        (np.zeros((40, 40, 3)), "holds float64"),
        (np.zeros((3, 40, 40), np.uint8), r"shape \(3, 40, 40\)"),
        (np.zeros(40, np.uint8), r"shape \(40,\)"),
        (np.zeros((0, 0, 3), np.uint8), "too small"),
        (np.broadcast_to(np.uint8(0), (9000, 9000, 3)), "over 65 megapixels"),
    ],
    ids=range(6),
)
def test_what_is_no_picture_is_refused_with_the_cause(picture, message):
    with pytest.raises(RefereeError, match=message):
        read_picture(picture, "It")
