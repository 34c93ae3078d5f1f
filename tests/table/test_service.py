import os
import socket
import sys
import tempfile
from contextlib import suppress

import pytest

from referee.table.service import Notifier

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the service runs only on Linux")


@pytest.fixture(params=["file", "abstract"])
def heard(request, monkeypatch):
    """What has arrived at a real socket like systemd's since the last call."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        name = f"{folder}/notify" if request.param == "file" else f"@referee-test-{os.getpid()}"
        systemd.bind(name.replace("@", "\0"))
        systemd.setblocking(False)
        monkeypatch.setenv("NOTIFY_SOCKET", name)
        monkeypatch.setenv("WATCHDOG_USEC", "60000000")

        def messages():
            with suppress(BlockingIOError):
                while True:
                    yield systemd.recv(100).decode()

        yield lambda: list(messages())


def test_a_life_is_ready_then_a_few_signs_a_period_then_stopping(heard):
    notifier = Notifier(clock=iter(range(60)).__next__)
    notifier.ready()
    for _ in range(60):
        notifier.alive()
    notifier.stopping()
    assert heard() == ["READY=1", *["WATCHDOG=1"] * 4, "STOPPING=1"]


def test_without_a_watchdog_no_sign_of_life_is_sent(heard, monkeypatch):
    monkeypatch.delenv("WATCHDOG_USEC")
    Notifier().alive()
    assert heard() == []


def test_a_full_socket_does_not_hold_up_the_game(heard, caplog):
    notifier = Notifier()
    for _ in range(2000):
        notifier.ready()
    assert 0 < len(heard()) < 2000 and "Cannot send READY=1" in caplog.text


def test_outside_a_service_nothing_is_tried(monkeypatch, caplog):
    monkeypatch.delenv("NOTIFY_SOCKET", raising=False)
    Notifier().ready()
    assert not caplog.text
