import errno
import os
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from referee.records.storage.pictures import RESERVE_BYTES, GameFolder, PictureStore

PICTURE = bytes(40_000)


def names(store, game):
    return GameFolder(store, game).names()


def stored(store):
    return sum(path.stat().st_size for path in store.path.rglob("*") if path.is_file())


def test_the_oldest_games_pictures_make_room_even_after_a_restart(tmp_path):
    for game in (9, 10, 11):
        store = PictureStore(tmp_path, 200_000)
        for name in ("table-0.jpg", "1-after.jpg"):
            store.keep(game, name, PICTURE)
    assert [len(names(store, game)) for game in (9, 10, 11)] == [0, 2, 2]
    lowered = PictureStore(tmp_path, 100_000)
    lowered.make_room()
    assert [GameFolder(lowered, game).read("table-0.jpg") for game in (10, 11)] == [None, PICTURE]


def test_one_game_over_the_cap_keeps_its_start_and_says_why(tmp_path):
    store = PictureStore(tmp_path, 100_000)
    for frame in range(4):
        store.keep(1, f"table-{frame}.jpg", PICTURE)
    assert names(store, 1) == ["table-0.jpg", "table-1.jpg"] and "picture_cap_mb" in store.problem


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.integers(1, 4), st.sampled_from(["a", "b", "clip-1", "clip-2"]), st.integers(1, 70_000)),
        max_size=20,
    )
)
def test_the_cap_holds_and_a_file_is_whole_or_absent(writes):
    with tempfile.TemporaryDirectory() as folder:
        store = PictureStore(Path(folder), 120_000)
        for game, name, size in writes:
            store.keep(game, name, bytes(size))
            assert stored(store) <= 120_000 and GameFolder(store, game).read(name) in (None, bytes(size))


def test_a_nearly_full_disk_is_left_to_the_results(tmp_path, monkeypatch):
    store = PictureStore(tmp_path, 10**9)
    store.keep(1, "table-0.jpg", PICTURE)
    room = RESERVE_BYTES + 60_000
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=room - stored(store)))
    store.keep(2, "table-0.jpg", PICTURE)
    store.keep(2, "table-1.jpg", PICTURE)
    assert (names(store, 1), names(store, 2)) == ([], ["table-0.jpg"]) and "nearly full" in store.problem


def test_a_write_that_fails_half_way_leaves_nothing(tmp_path, monkeypatch):
    def half(handle, mode):
        os.write(handle, b"half")
        os.close(handle)
        raise OSError(errno.ENOSPC, "No space left on device")

    store = PictureStore(tmp_path, 10**9)
    monkeypatch.setattr(os, "fdopen", half)
    store.keep(1, "table-0.jpg", PICTURE)
    assert stored(store) == 0 and "No space left" in store.problem


def test_clips_take_half_the_cap_at_most_and_the_oldest_go_before_any_games_pictures(tmp_path):
    for game in (1, 2):
        store = PictureStore(tmp_path, 300_000)
        store.keep(game, "table-0.jpg", PICTURE)
        for clip in range(1, 5):
            store.keep(game, f"clip-{clip}", PICTURE)
    assert (names(store, 1), names(store, 2)) == (["table-0.jpg"], ["clip-2", "clip-3", "clip-4", "table-0.jpg"])
