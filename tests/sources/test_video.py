import av
import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorTrc

from referee.errors import RefereeError
from referee.sources.video import Video
from tests.sources.films import truncate, write_film

COUNT = 30
BT2020_MATRIX = 9
NAMES = ["game.mp4", "GAME.MOV", "game.mkv", "game.avi", "mjpeg.avi", "game.h264", "game.mjpeg", "été: 1 à 2.mp4"]


@pytest.fixture(scope="module")
def images():
    """A red corner says which way is up, a grey patch which frame it is, and noise gives every frame some bytes."""
    pictures = np.random.default_rng(0).integers(100, 140, (COUNT, 64, 96, 1), np.uint8).repeat(3, axis=3)
    pictures[:, :16, :16] = (30, 60, 220)
    for index, picture in enumerate(pictures):
        picture[32:, 48:] = 8 * index
    return list(pictures)


def numbers(frames):
    return [round(frame.image[40:56, 56:88].mean() / 8) for frame in frames]


@pytest.mark.parametrize("name", NAMES)
def test_every_format_gives_the_same_frames_at_the_same_times(tmp_path, images, name):
    frames = list(Video.open(write_film(tmp_path / name, images), fps=15).frames())
    assert numbers(frames) == [frame.index for frame in frames] == list(range(COUNT))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(COUNT) / 15, abs=0.001)
    assert frames[0].image[8, 8].tolist() == pytest.approx((30, 60, 220), abs=8)
    assert not any(frame.still or frame.lost for frame in frames)


@pytest.mark.parametrize(("name", "fps", "length"), [("a.h264", 15, None), ("a.mjpeg", 30, None), ("a.mkv", 15, COUNT)])
def test_the_rate_is_the_one_stated_or_else_a_pi_cameras(tmp_path, images, name, fps, length):
    video = Video.open(write_film(tmp_path / name, images))
    assert (video.fps, video.length) == (fps, length)


@pytest.mark.parametrize("name", ["game.mp4", "game.mkv"])
def test_a_variable_frame_rate_is_timed_by_its_stamps(tmp_path, images, name):
    times = np.cumsum([0.02, 0.05, 0.3] * 10)
    frames = Video.open(write_film(tmp_path / name, images, times=list(times))).frames()
    assert [frame.time for frame in frames] == pytest.approx(times - times[0], abs=0.001)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_phone_held_any_way_up_gives_an_upright_picture(tmp_path, images, turns):
    stored = [np.rot90(image, -turns) for image in images]
    frames = list(Video.open(write_film(tmp_path / "phone.mov", stored, rotation=90 * turns)).frames())
    assert frames[0].image.shape == (64, 96, 3) and frames[0].image[8, 8, 2] > 200
    assert numbers(frames) == list(range(COUNT))


@pytest.mark.parametrize("name", ["game.mp4", "game.mkv"])
def test_sound_that_outlasts_the_pictures_is_no_damage(tmp_path, images, name):
    assert len(list(Video.open(write_film(tmp_path / name, images, sound_seconds=4)).frames())) == COUNT


def test_a_title_that_is_not_utf8_does_no_harm(tmp_path, images):
    path = write_film(tmp_path / "old.avi", images)
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Café".encode("latin-1")))
    assert len(list(Video.open(path).frames())) == COUNT


def test_large_frames_are_scaled_down(tmp_path):
    path = write_film(tmp_path / "large.mp4", [np.zeros((1080, 1920, 3), np.uint8)])
    assert next(Video.open(path).frames()).image.shape == (900, 1600, 3)


def test_frames_beyond_4k_are_refused(tmp_path):
    path = write_film(tmp_path / "huge.mjpeg", [np.zeros((3000, 4000, 3), np.uint8)])
    with pytest.raises(RefereeError, match="4000×3000, which is over 4K"):
        Video.open(path)


@pytest.mark.parametrize("name", [name for name in NAMES if name.isascii()])
def test_a_truncated_video_gives_its_whole_frames_and_then_names_the_damage(tmp_path, images, name):
    path, frames = truncate(write_film(tmp_path / name, images, movflags="faststart"), 0.63), []
    with pytest.raises(RefereeError, match=f"{name} is truncated or damaged after"):
        frames.extend(Video.open(path).frames())
    assert 12 <= len(frames) < COUNT
    assert numbers(frames)[:12] == list(range(12))


def test_an_mp4_cut_off_before_its_index_is_named(tmp_path, images):
    with pytest.raises(RefereeError, match=r"game\.mp4 is truncated"):
        Video.open(truncate(write_film(tmp_path / "game.mp4", images), 0.6))


@pytest.mark.parametrize("name", ["a.mp4", "a.h264", "a.mjpeg", "a.txt"])
@pytest.mark.parametrize("content", [b"", b"Not a video at all.\n" * 50])
def test_what_is_no_video_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RefereeError, match=name):
        list(Video.open(tmp_path / name).frames())


def test_sound_alone_is_no_video(tmp_path):
    with av.open(str(tmp_path / "song.mkv"), "w") as container:
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), "s16", "mono")
        silence.sample_rate = 8000
        container.mux(container.add_stream("pcm_s16le", 8000).encode(silence))
    with pytest.raises(RefereeError, match="has no pictures"):
        Video.open(tmp_path / "song.mkv")


def test_a_playlist_is_not_followed(tmp_path, images):
    write_film(tmp_path / "game.mp4", images)
    (tmp_path / "list.ffconcat").write_text("ffconcat version 1.0\nfile game.mp4\n")
    with pytest.raises(RefereeError, match="not a video"):
        Video.open(tmp_path / "list.ffconcat")


def spliced(path, *sizes):
    """A stream that carries on at another size, as one from a phone on weak Wi-Fi does."""
    pictures = [np.full((height, width, 3), (30, 60, 220), np.uint8) for width, height in sizes]
    path.write_bytes(b"".join(write_film(path, [picture] * 2).read_bytes() for picture in pictures))
    return path


@pytest.mark.parametrize("name", ["game.h264", "game.mjpeg"])
def test_a_video_that_changes_size_gives_each_frame_at_its_own(tmp_path, name):
    frames = list(Video.open(spliced(tmp_path / name, (96, 64), (64, 48), (200, 120))).frames())
    assert [frame.image.shape[1::-1] for frame in frames[::2]] == [(96, 64), (64, 48), (200, 120)]
    assert [frame.reduced(2).shape[1::-1] for frame in frames[1::2]] == [(48, 32), (32, 24), (100, 60)]
    assert all(frame.image[-1, -1].tolist() == pytest.approx((30, 60, 220), abs=8) for frame in frames)


@pytest.mark.parametrize(("size", "cause"), [((4000, 2400), "over 4K"), ((4000, 2), "too small or narrow")])
def test_the_limits_on_size_hold_for_every_frame(tmp_path, size, cause):
    frames = []
    with pytest.raises(RefereeError, match=f"Frame 2 of .* {cause}"):
        frames.extend(Video.open(spliced(tmp_path / "game.mjpeg", (96, 64), size)).frames())
    assert len(frames) == 2


def hlg(light):
    scene = light * (light @ (0.2627, 0.678, 0.0593))[..., None] ** (-1 / 6) * 0.203 ** (1 / 1.2)
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), 0.17883 * np.log(np.abs(12 * scene - 0.28467)) + 0.55991)


def pq(light):
    level = (light * 203 / 10000) ** 0.159302
    return ((0.835938 + 18.851563 * level) / (1 + 18.6875 * level)) ** 78.84375


@pytest.mark.parametrize(("transfer", "curve"), [(ColorTrc.ARIB_STD_B67, hlg), (ColorTrc.SMPTE2084, pq)])
def test_hdr_video_has_the_colours_of_an_ordinary_one(tmp_path, transfer, curve):
    """The curves are those of ITU-R BT.2100, with white at 203 cd/m²."""
    colors = np.array([[[205, 95, 140], [215, 190, 60], [80, 160, 70], [55, 120, 195], [60, 60, 60], [200, 200, 200]]])
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
    signal = curve(((colors / 255 + 0.055) / 1.055) ** 2.4 @ to_bt2020.T).repeat(32, axis=0).repeat(32, axis=1)
    frame = av.VideoFrame.from_ndarray(np.round(signal * 65535).astype(np.uint16), "rgb48le")
    with av.open(str(tmp_path / "phone.mov"), "w") as container:
        stream = container.add_stream("libx264", 30, {"crf": "1"}, width=192, height=32, pix_fmt="yuv420p10le")
        codec = stream.codec_context
        codec.color_trc, codec.color_primaries, codec.colorspace = transfer, ColorPrimaries.BT2020, BT2020_MATRIX
        container.mux([*stream.encode(frame.reformat(format="yuv420p10le", dst_colorspace="bt2020")), *stream.encode()])
    (read,) = Video.open(tmp_path / "phone.mov").frames()
    assert read.image[16:17, 16::32, ::-1].astype(int) == pytest.approx(colors, abs=5)
