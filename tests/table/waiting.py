"""Waits for another thread or process. The limit only stops a broken test from hanging."""

import time


def eventually(condition, limit=60):
    deadline = time.monotonic() + limit
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result
