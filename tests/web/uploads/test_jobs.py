import threading

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.match import Match
from referee.rules.log import Answer, Entry
from referee.rules.setup import Setup
from referee.settings import Settings, VoiceSettings
from referee.sources.frame import Frame
from referee.sources.realtime import Capture
from referee.table.loop import BusyError, Live
from referee.vision.watcher import Sighting
from referee.web.uploads.files import UploadedFiles
from referee.web.uploads.jobs import MOST_UNFINISHED, ScoringJobs
from tests.table.scripted import PINK_SQUARE, ScriptedTable, StillCamera, scripted_tables
from tests.table.waiting import eventually


def send(files, name, position=0, grey=0, side=32):
    with files.receiving(name, position, 0) as (slot, path):
        cv2.imwrite(str(path), np.full((side, side, 3), grey, np.uint8))
        files.add(slot, path)


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 1)), min_size=1, max_size=9))
def test_photos_keep_their_order_and_each_gap_is_told_once_however_they_arrive(tmp_path_factory, arrivals):
    names = [f"{number}.png" for number in range(6)]
    files, arrived = UploadedFiles(tmp_path_factory.mktemp("upload"), 2**20, names), {}
    for position, grey in arrivals:
        send(files, names[position], position, arrived.setdefault(position, grey))
    frames, order = list(files.recording().frames()), sorted(arrived)
    assert [frame.image[0, 0, 0] for frame in frames] == [arrived[order[frame.index]] for frame in frames]
    told = [(name, frame) for frame in frames for name in frame.missing]
    assert [name for name, _ in told] == [name for position, name in enumerate(names) if position not in arrived]
    assert all(frame is frames[-1] or names.index(name) < order[frame.index] for name, frame in told)
    assert len(list(files.folder.iterdir())) == len(arrived)


def test_a_refused_photo_is_a_gap_until_it_is_sent_again(tmp_path):
    files = UploadedFiles(tmp_path, 2**20, ["1.png", "2.png"])
    with pytest.raises(RefereeError, match=r"^1\.png is 1×1"):
        send(files, "1.png", side=1)
    send(files, "2.png", 1, grey=2)
    assert [frame.missing for frame in files.recording().frames()] == [("1.png",)]
    send(files, "1.png", grey=1)
    assert [(frame.image[0, 0, 0], frame.missing) for frame in files.recording().frames()] == [(1, ()), (2, ())]


def test_a_missing_photo_makes_even_a_group_provisional(monkeypatch):
    log, table = [Entry(n, 0, 0.0, landed) for n, landed in enumerate(PINK_SQUARE[:3], 1)], ScriptedTable("kiwis")
    monkeypatch.setattr(table, "see", lambda *_: [Sighting(PINK_SQUARE[3])])
    match = Match(Setup("kiwis", ("pink", "blue")), table, log)
    match.see(Frame(np.zeros((32, 32, 3), np.uint8), 1, 1.0, still=True, missing=("4.jpg",)))
    assert (match.ruling.outcome.reason, match.ruling.provisional) == ("square", True)
    match.correct(Answer(match.ruling.doubts[0].id, True))
    assert not match.ruling.provisional


def test_an_upload_is_dropped_for_another_only_once_it_is_abandoned(tmp_path, monkeypatch):
    (tmp_path / "uploads" / "before-a-power-cut").mkdir(parents=True)
    jobs, begun = ScoringJobs(tmp_path, 2**20), []
    assert not list(tmp_path.glob("uploads/*"))
    for _ in range(MOST_UNFINISHED):
        begun.append(jobs.new(Setup("kiwis"), None, ["1.png"]))
        send(begun[-1].files, "1.png")
    with pytest.raises(BusyError):
        jobs.new(Setup("kiwis"), None, ["1.png"])
    assert [jobs[job.id].files.recording().length for job in begun] == [1] * MOST_UNFINISHED
    assert {path.parent.name for path in tmp_path.glob("uploads/*/*")} == {job.id for job in begun}
    monkeypatch.setattr("referee.web.uploads.jobs.ABANDONED_SECONDS", -1)
    assert [jobs.new(Setup("kiwis"), None, ["1.png"]).id] == [
        folder.name for folder in (tmp_path / "uploads").iterdir()
    ]


def test_a_recording_that_cannot_be_read_has_a_cause_and_no_round(tmp_path):
    job = ScoringJobs(tmp_path, 2**20).new(Setup("kiwis"), None, ["1.png"])
    send(job.files, "1.png", grey=128, side=96)
    job.start()
    eventually(lambda: job.state == "done")
    assert "no colour" in job.as_json()["problem"] and job.as_json()["rounds"] == []


def test_scoring_waits_while_a_live_frame_is_analysed(tmp_path, monkeypatch):
    tables, analysing, release = scripted_tables(), threading.Event(), threading.Event()

    def slow(frame, believed):
        analysing.set()
        release.wait()
        return []

    monkeypatch.setattr(tables.by_game["kiwis"].table, "see", slow)
    monkeypatch.setattr("referee.table.loop.GIVE_WAY_SECONDS", 60)
    live = Live(Settings(state_dir=tmp_path, voice=VoiceSettings(mute=True)), Capture(StillCamera()), lambda: tables)
    names = ["0.png", "1.png", "2.png"]
    job = ScoringJobs(tmp_path, 2**20, live.give_way).new(Setup("kiwis"), ScriptedTable("kiwis"), names)
    for number, name in enumerate(names):
        send(job.files, name, number, grey=number)
    live.start()
    try:
        eventually(analysing.is_set)
        job.start()
        eventually(lambda: job.as_json()["frames"])
        assert not release.wait(0.1) and job.as_json()["frames"] == 1
        release.set()
        eventually(lambda: job.as_json()["frames"] == 3)
    finally:
        release.set()
        live.stop()
