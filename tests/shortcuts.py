"""Takes the waits and start-ups that no test is about out of every test that runs a referee."""

import asyncio
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from referee.match.worker import Worker
from referee.records.storage import database
from referee.table import loop


@pytest.fixture(autouse=True, scope="session")
def no_waiting_for_the_disk():
    """No test cuts the power, and each commit would wait for the disk four times."""
    with patch.object(database, "SETTINGS", (*database.SETTINGS, "synchronous = OFF")):
        yield


@pytest.fixture(autouse=True, scope="session")
def no_waiting_for_uvicorn():
    """It looks ten times a second whether it should stop, and then rests as long again."""
    hurried = SimpleNamespace(**vars(asyncio) | {"sleep": lambda seconds: asyncio.sleep(seconds / 10)})
    with patch("uvicorn.server.asyncio", hurried):
        yield


@pytest.fixture(autouse=True, scope="session")
def one_worker_for_all_referees():
    """A worker process takes over a second to start, and holds nothing that its next reader does not replace."""
    latest = SimpleNamespace(wake=None)
    worker = Worker(lambda: latest.wake())

    def lent(wake):
        latest.wake = wake
        return worker

    with patch.object(loop, "Worker", lent), patch.object(worker, "stop", lambda: worker.beside(bool).result()):
        yield
    worker.stop()
