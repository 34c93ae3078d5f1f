"""The wall clock and the steady one, as a test moves them."""

import time
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from referee.records.storage import wall_clock


class Clocks:
    def __init__(self):
        self.wall, self.steady, self.boots = time.time(), 1000.0, 0

    @contextmanager
    def in_use(self):
        with (
            patch.object(time, "time", lambda: self.wall),
            patch.object(wall_clock, "_steady_seconds", lambda: self.steady),
            patch.object(wall_clock, "_boot", lambda: f"boot {self.boots}"),
        ):
            yield self

    def let_pass(self, seconds):
        self.wall += seconds
        self.steady += seconds

    def restart_computer(self):
        self.steady, self.boots = 30.0, self.boots + 1


@pytest.fixture
def clocks():
    with Clocks().in_use() as clocks:
        yield clocks
