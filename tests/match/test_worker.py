import signal
import sys

import pytest

from referee.match import worker as module
from referee.match.worker import SAVE_AFTER_READINGS, RemoteReader, Worker
from tests.match.staged import CloseUp, Reader


@pytest.fixture(scope="module")
def worker():
    yield (worker := Worker())
    worker.stop()


def test_a_worker_that_dies_is_replaced_with_nothing_lost(worker, caplog):
    here, there, lessons = Reader(), RemoteReader(Reader(), worker), []
    for index in range(SAVE_AFTER_READINGS + 4):
        if index == SAVE_AFTER_READINGS + 2:
            worker.start().kill()
        assert there.read(close_up := CloseUp(index, lessons), ()) == here.read(close_up, ())
        there.save()

    assert [record.levelname for record in caplog.records] == ["WARNING"]


def test_two_readers_take_turns_in_one_worker(worker):
    odd, even = RemoteReader(Reader(), worker), RemoteReader(Reader(), worker)
    found = [(even, odd)[index % 2].read(CloseUp(index, []), ()) for index in range(4)]

    assert [one.so_far for one in found] == [(0,), (1,), (0, 2), (1, 3)]


def test_a_reading_that_fails_says_where_whatever_it_prints(worker):
    with pytest.raises(RuntimeError, match=r"(?s)staged\.py.*no such frame"):
        RemoteReader(Reader(), worker).read(CloseUp(-1, []), ())


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_worker_that_hangs_is_replaced(worker, monkeypatch):
    reader, hung = RemoteReader(Reader(), worker), worker.start()
    reader.read(CloseUp(0, []), ())
    hung.send_signal(signal.SIGSTOP)
    limits, timer = [0], module.threading.Timer
    monkeypatch.setattr(module.threading, "Timer", lambda usual, kill: timer(limits.pop() if limits else usual, kill))

    assert reader.read(CloseUp(1, []), ()).so_far == (0, 1)
    assert hung.poll() is not None
