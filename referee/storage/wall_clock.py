"""Notices when the wall clock is set, as a Pi's is when it finds the network."""

import sys
import time

# Smaller steps are the everyday trimming of a clock.
JUMP_SECONDS = 60.0


class WallClock:
    def __init__(self) -> None:
        self._ahead = time.time() - _steady_seconds()

    def jump(self) -> float:
        """The seconds by which it has been put forward since the last jump, or back if negative."""
        jump = time.time() - _steady_seconds() - self._ahead
        if abs(jump) < JUMP_SECONDS:
            return 0.0
        self._ahead += jump
        return jump


def _steady_seconds() -> float:
    """A clock that nobody sets, and that goes on while a laptop sleeps."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic() if sys.platform == "win32" else time.clock_gettime(time.CLOCK_MONOTONIC)
