import PIL.Image
import pytest

from referee.errors import RefereeError
from referee.sources.recording import open_recording


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "Partie d'été [1]"
    path.mkdir()
    return path


def shoot(folder, *names):
    """Photos whose grey tells their place among the names."""
    for number, name in enumerate(names):
        PIL.Image.new("RGB", (16, 16), (20 * number,) * 3).save(folder / name)
    return [folder / name for name in names]


def seen(*paths):
    return [round(frame.image.mean() / 20) for frame in open_recording(paths).frames()]


def test_a_folder_plays_in_number_order_whatever_the_case_and_format(folder):
    shoot(folder, "shot1.png", "Shot2.JPG", "shot03.webp", "shot10.jpeg", "SHOT11.heic")
    recording = open_recording([folder])
    assert recording.length == 5 and seen(folder) == [0, 1, 2, 3, 4]
    assert [(frame.index, frame.still) for frame in recording.frames()] == [(index, True) for index in range(5)]


def test_clutter_is_passed_over_in_a_folder_and_in_a_wildcard(folder):
    shoot(folder, "1.jpg", "2.jpg")
    for name in (".DS_Store", "._1.jpg", ".trashed-3.jpg", "Thumbs.db", "desktop.ini", "notes.txt", "1.MOV"):
        (folder / name).write_bytes(b"\0\5\26\7")
    assert seen(folder) == seen(*sorted(folder.iterdir())) == [0, 1]


@pytest.mark.parametrize("wildcard", [["shot1", "shot10", "shot2"], ["shot10", "shot1", "shot2"]], ids=["C", "English"])
def test_a_wildcards_order_is_put_right(folder, wildcard):
    shoot(folder, "shot1.jpg", "shot2.jpg", "shot10.jpg")
    assert seen(*(folder / f"{name}.jpg" for name in wildcard)) == [0, 1, 2]


def test_an_order_that_was_chosen_is_kept(folder):
    assert seen(*shoot(folder, "start.jpg", "middle.jpg", "the end.jpg")) == [0, 1, 2]


def test_a_repeated_photo_is_seen_once_and_the_others_keep_their_numbers(folder):
    first, *_ = shoot(folder, "shot1.jpg", "shot2.jpg")
    (folder / "shot1 copy.jpg").write_bytes(first.read_bytes())
    assert seen(folder) == [0, 1]
    assert [frame.index for frame in open_recording([folder]).frames()] == [0, 2]


def test_one_photo_is_a_recording(folder):
    assert seen(shoot(folder, "a.jpg", "b.jpg")[1]) == [1]


def test_the_photos_before_a_truncated_one_are_kept(folder):
    last, frames = shoot(folder, "1.jpg", "2.jpg", "3.jpg")[-1], []
    last.write_bytes(last.read_bytes()[:-12])
    with pytest.raises(RefereeError, match=r"3\.jpg is .*damaged"):
        frames.extend(open_recording([folder]).frames())
    assert len(frames) == 2


def test_an_empty_folder_is_named(folder):
    with pytest.raises(RefereeError, match=r"no photos in .*Partie"):
        open_recording([folder])


def test_a_missing_file_is_named_before_any_is_read(folder):
    with pytest.raises(RefereeError, match=r"Cannot read .*gone\.jpg"):
        open_recording([*shoot(folder, "a.jpg"), folder / "gone.jpg"])


def test_two_videos_are_refused(images):
    with pytest.raises(RefereeError, match="one video"):
        open_recording([images / "kiwis-3/video.mp4", images / "kiwis-6/video.mp4"])
