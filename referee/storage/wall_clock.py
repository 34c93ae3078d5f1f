"""Notices when the wall clock is set, as a Pi's is when it finds the network."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from referee.errors import RefereeError
from referee.storage.private_file import write_private

FILE = "clock.json"
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
# Smaller steps are the everyday trimming of a clock.
JUMP_SECONDS = 60.0


class _Reading(BaseModel, frozen=True, allow_inf_nan=False):
    version: Literal[1] = 1
    boot: str
    ahead: float
    """The seconds by which the wall clock is ahead of the steady one."""
    first_game: int


class WallClock:
    """On Linux it also notices a jump while the referee was stopped. How long a computer was off, nobody can tell."""

    def __init__(self, state_dir: Path, next_game: int) -> None:
        self._path, self._reading = state_dir / FILE, _Reading(boot="", ahead=_ahead(), first_game=next_game)
        with suppress(OSError, ValidationError):
            self._reading = self._reading.model_copy(update={"boot": BOOT_ID.read_text().strip()})
            if (kept := _Reading.model_validate_json(self._path.read_bytes())).boot == self._reading.boot:
                self._reading = kept
                return
        self._keep()

    @property
    def first_game(self) -> int:
        """The first that this clock has dated since the computer started."""
        return self._reading.first_game

    def jump(self) -> float:
        """The seconds by which it has been put forward since the last jump, or back if negative."""
        ahead = _ahead()
        if abs(jump := ahead - self._reading.ahead) < JUMP_SECONDS:
            return 0.0
        self._reading = self._reading.model_copy(update={"ahead": ahead})
        self._keep()
        return jump

    def _keep(self) -> None:
        with suppress(RefereeError):
            write_private(self._path, self._reading.model_dump_json(indent=1).encode())


def _ahead() -> float:
    return time.time() - _steady_seconds()


def _steady_seconds() -> float:
    """A clock that nobody sets, and that goes on while a laptop sleeps."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic() if sys.platform == "win32" else time.clock_gettime(time.CLOCK_MONOTONIC)
