"""What an archive plays again of a round."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.records.evidence.archive import Archive, pack
from referee.rules.log import Landed
from tests.records.evidence.painted import CRATE, DARK, FPS, GREY, LIGHT, PaintedRound, shade

KIWI = Landed((0, 0), "pink")


def archived(round):
    round.footage.flush()
    path = round.folder.store.path / "game.zip"
    path.write_bytes(b"".join(pack(round.match.setup, round.match.log, None, round.folder)))
    return Archive.open(path)


def told(frames):
    return [(frame.index, f"{frame.time:.3f}", frame.lost, frame.still, shade(frame.image, CRATE)) for frame in frames]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from([GREY, DARK, LIGHT]), st.sampled_from([0.1, 0.9, 1.2, 4])), max_size=5))
def test_every_frame_comes_again_at_its_time_whether_or_not_the_watcher_noticed_the_change(spells):
    with tempfile.TemporaryDirectory() as folder:
        round = PaintedRound(Path(folder))
        for level, seconds in spells:
            round.paint(CRATE, level)
            round.wait(seconds)
        round.land(KIWI)
        assert told(archived(round).frames()) == told(round.seen)


def test_a_rest_takes_no_room_and_does_not_look_like_a_frozen_camera(tmp_path):
    round, grain = PaintedRound(tmp_path), np.random.default_rng(0)
    for _ in range(20 * FPS):
        round.image = grain.integers(LIGHT - 5, LIGHT + 6, (120, 160, 1), np.uint8).repeat(3, axis=2)
        round.frame()
    round.land(KIWI)
    archive = archived(round)
    rest = [frame.image for frame in archive.frames()][50:60]
    assert sum(len(clip.stamps) for clip in archive.manifest.clips) < 4 * FPS
    assert not any(map(np.array_equal, rest, rest[1:]))


def test_what_the_camera_lost_or_the_writer_dropped_is_lost_again_and_the_size_may_change(tmp_path):
    round = PaintedRound(tmp_path)
    round.wait(2)
    round.index += 20
    round.frame(lost=2.0)
    round.index += 5
    round.image = np.full((91, 121, 3), GREY, np.uint8)
    round.wait(0.2)
    frames = list(archived(round).frames())
    assert [(frame.index, frame.lost) for frame in frames if frame.lost] == [(50, 2.0), (56, pytest.approx(0.6))]
    assert frames[-1].image.shape == (90, 120, 3)


def test_a_game_that_was_resumed_plays_on_from_its_last_call(tmp_path):
    round = PaintedRound(tmp_path)
    called = round.land(KIWI, DARK)
    round.wait(3)
    round.restart()
    round.land(KIWI, LIGHT)
    frames = list(archived(round).frames())
    assert [frame.index for frame in frames] == list(range(called + 4))
    assert [shade(frame.image, CRATE) for frame in frames[called:]] == [DARK, LIGHT, LIGHT, LIGHT]


def test_pictures_stand_in_for_the_clips_that_made_room_or_that_a_power_cut_lost(tmp_path):
    round = PaintedRound(tmp_path)
    for level in (DARK, LIGHT):
        round.land(KIWI, level)
        round.wait(2)
    round.land(KIWI, GREY)
    round.restart()
    next(tmp_path.rglob("clip-000001.mkv")).unlink()
    frames = list(archived(round).frames())
    assert [shade(frame.image, CRATE) for frame in frames if frame.still] == [GREY, DARK, GREY]
    assert all(np.diff([frame.time for frame in frames]) > 0) and not frames[2].still and frames[-1].still
