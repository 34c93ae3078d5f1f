"""How long ago something happened, even if the clock has been set since, as a Pi's is when it finds the network."""

import secrets
import sys
import time
from functools import cache
from pathlib import Path
from typing import Self

from pydantic import BaseModel

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
# Seconds. Smaller steps are the everyday trimming of a clock.
JUMP_SECONDS = 60.0


class Instant(BaseModel, frozen=True, allow_inf_nan=False):
    wall: float
    """Seconds since 1970, by the clock as it was set then."""
    steady: float = 0.0
    """Seconds on a clock that nobody sets. They mean nothing once the computer has been restarted."""
    boot: str = ""

    @classmethod
    def now(cls) -> Self:
        return cls(wall=time.time(), steady=_steady_seconds(), boot=_boot())

    def seconds_ago(self) -> float:
        return _steady_seconds() - self.steady if self.boot == _boot() else time.time() - self.wall

    def by_the_present_clock(self) -> Self:
        """The same instant, as it must be stored to outlast a restart of the computer."""
        wall = time.time() - self.seconds_ago()
        return self if abs(wall - self.wall) < JUMP_SECONDS else self.model_copy(update={"wall": wall})


@cache
def _boot() -> str:
    """Only Linux names each start of the computer. Elsewhere, every start of the referee counts as one."""
    return BOOT_ID.read_text().strip() if BOOT_ID.exists() else secrets.token_hex(8)


def _steady_seconds() -> float:
    """It goes on while a laptop sleeps."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic() if sys.platform == "win32" else time.clock_gettime(time.CLOCK_MONOTONIC)
