import io
import struct
import zlib

import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageCms

from referee.errors import RefereeError
from referee.sources.photos import read_photo

ORIENTATION = 0x0112
QUARTERS = np.array([[(220, 40, 40), (40, 200, 60)], [(30, 60, 210), (230, 220, 50)]], np.uint8)


def quarters(width=96, height=64):
    return PIL.Image.fromarray(QUARTERS).resize((width, height), PIL.Image.Resampling.NEAREST)


def saved(picture, format, **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def assert_upright(image):
    height, width = image.shape[:2]
    assert width > height
    centres = image[height // 4 :: height // 2, width // 4 :: width // 2, ::-1]
    assert centres.astype(int) == pytest.approx(QUARTERS.astype(int), abs=8)


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("IMG_1.JPG", "RGB"),
        ("print.jpg", "CMYK"),
        ("mon été.png", "RGBA"),
        ("a.png", "P"),
        ("a.webp", "RGBA"),
        ("a.HEIC", "RGB"),
        ("a.heic", "RGBA"),
        ("a.tiff", "RGB"),
        ("a.bmp", "RGB"),
    ],
)
def test_every_format_gives_the_same_picture(tmp_path, name, mode):
    (quarters().quantize() if mode == "P" else quarters().convert(mode)).save(tmp_path / name)
    picture = read_photo(tmp_path / name)
    assert (picture.image.shape, picture.scale) == ((64, 96, 3), 1)
    assert_upright(picture.image)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF", "TIFF"])
@pytest.mark.parametrize(("orientation", "turn"), [(6, "ROTATE_90"), (8, "ROTATE_270"), (3, "ROTATE_180")])
def test_a_phone_held_any_way_up_gives_an_upright_picture(format, orientation, turn):
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = orientation
    data = saved(quarters().transpose(PIL.Image.Transpose[turn]), format, exif=exif.tobytes())
    picture = read_photo(io.BytesIO(data))
    assert (picture.image.shape, picture.scale) == ((64, 96, 3), 1)
    assert_upright(picture.image)


@pytest.mark.parametrize(("format", "width"), [("JPEG", 8064), ("JPEG", 4033), ("PNG", 3301), ("WEBP", 2000)])
def test_a_large_photo_is_scaled_down_and_keeps_its_geometry(format, width):
    picture = read_photo(io.BytesIO(saved(quarters(width, width // 8), format)))
    assert picture.image.shape == (200, 1600, 3) and picture.scale == width / 1600
    assert_upright(picture.image)
    assert np.count_nonzero(picture.image[50, :, 2] > 130) == pytest.approx(800, abs=1)


def test_a_colour_profile_is_applied():
    """The profile is sRGB with its red and blue primaries exchanged."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exchanged = profile.replace(b"rXYZ", b"@@@@").replace(b"bXYZ", b"rXYZ").replace(b"@@@@", b"bXYZ")
    stored = PIL.Image.fromarray(np.asarray(quarters())[..., ::-1])
    assert_upright(read_photo(io.BytesIO(saved(stored, "JPEG", icc_profile=exchanged))).image)


def test_a_damaged_colour_profile_is_ignored():
    assert_upright(read_photo(io.BytesIO(saved(quarters(), "JPEG", icc_profile=b"nonsense"))).image)


@pytest.mark.parametrize("side", [9000, 12000, 60000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = saved(quarters(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    claiming = data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    with pytest.raises(RefereeError, match=r"big\.png has over 65 megapixels"):
        read_photo(io.BytesIO(claiming), "big.png")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_a_truncated_photo_is_named(format, capfd):
    data = saved(PIL.Image.fromarray(np.random.default_rng(0).integers(0, 255, (64, 96, 3), np.uint8)), format)
    with pytest.raises(RefereeError, match=r"half is .*damaged"):
        read_photo(io.BytesIO(data[: len(data) // 2]), "half")
    assert capfd.readouterr().err == ""


def test_a_missing_photo_is_named(tmp_path):
    with pytest.raises(RefereeError, match=r"Cannot read .*gone\.jpg"):
        read_photo(tmp_path / "gone.jpg")


WHOLE = [saved(quarters(), format) for format in ("JPEG", "PNG", "WEBP", "HEIF", "BMP")]


@settings(max_examples=150)
@given(st.sampled_from(WHOLE), st.integers(0, 700), st.binary(min_size=1, max_size=4))
def test_a_damaged_photo_is_read_or_named(data, position, noise):
    try:
        image = read_photo(io.BytesIO(data[:position] + noise + data[position + len(noise) :]), "shot").image
    except RefereeError as error:
        assert "shot" in str(error)
    else:
        assert image.dtype == np.uint8 and image.shape[2] == 3 and max(image.shape) <= 1600


@pytest.mark.parametrize("name", ["grey.png", "grey.tif"])
def test_sixteen_bit_grey_keeps_its_shades(tmp_path, name):
    PIL.Image.fromarray(np.tile(np.array([0, 100, 255], np.uint16).repeat(20) * 257, (40, 1))).save(tmp_path / name)
    assert read_photo(tmp_path / name).image[0, ::20].tolist() == [[0] * 3, [100] * 3, [255] * 3]


@pytest.mark.parametrize("size", [(1, 1), (4000, 2), (30, 4000)])
def test_a_picture_too_small_or_narrow_to_show_a_game_is_refused(tmp_path, size):
    PIL.Image.new("RGB", size).save(tmp_path / "strip.png")
    with pytest.raises(RefereeError, match=f"strip.png is {size[0]}×{size[1]}, which is too small"):
        read_photo(tmp_path / "strip.png")
