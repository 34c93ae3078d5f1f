"""One open stream to the loudspeaker: through aplay on Linux, and PortAudio elsewhere. Writing keeps its pace."""

import re
import select
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TypeAlias

import numpy as np

from referee.errors import RefereeError, tr_error
from referee.table.voice.audio import RATE, Sound

Write: TypeAlias = Callable[[Sound], None]

# Samples, or 12 ms. A new sound waits behind two blocks, the player's period of 15 ms, and the card's buffer.
BLOCK = 256
# The card's buffer: short enough for a plop to come with its landing.
BUFFER_SECONDS = 0.06
# A pipe of one page is ready for more only when it is empty, so it never holds more than a block.
PIPE_BYTES = 4096
# A sound device that takes nothing for this long has hung.
HUNG_SECONDS = 10.0
CLOSING_SECONDS = 2.0


def devices() -> list[str]:
    """Each card's `sysdefault` converts to whatever it takes. `plughw` cannot make the samples of a Pi's HDMI."""
    with suppress(OSError, subprocess.TimeoutExpired):
        listing = subprocess.run(["aplay", "-L"], capture_output=True, errors="replace", timeout=CLOSING_SECONDS)
        return re.findall(r"^sysdefault:\S+", listing.stdout, re.MULTILINE)
    return []


def opened(device: str) -> AbstractContextManager[Write]:
    return _aplay(device) if sys.platform == "linux" else _port_audio(device)


def _samples(block: Sound) -> bytes:
    """In stereo, and never all zeros: some televisions and sound bars fall asleep on digital silence."""
    samples = (block * 32766).astype("<i2")
    samples[::2] |= 1
    return np.repeat(samples, 2).tobytes()


def _broken() -> RefereeError:
    return tr_error("The loudspeaker does not play", "plug it in, or choose another in the settings.")


@contextmanager
def _aplay(device: str) -> Iterator[Write]:
    form = ["-t", "raw", "-f", "S16_LE", "-c", "2", "-r", str(RATE), "-B", str(round(BUFFER_SECONDS * 10**6))]
    command = ["aplay", "-q", *(["-D", device] if device else []), *form]
    quiet = subprocess.DEVNULL
    try:
        player = subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, pipesize=PIPE_BYTES)
    except OSError as error:
        raise tr_error(
            "alsa-utils is not installed, so the table is silent", "install it, or switch on a phone's voice."
        ) from error

    def write(block: Sound) -> None:
        assert player.stdin
        if not select.select([], [player.stdin], [], HUNG_SECONDS)[1]:
            raise TimeoutError
        player.stdin.write(_samples(block))

    try:
        yield write
    except OSError as error:
        raise _broken() from error
    finally:
        with player:
            with suppress(subprocess.TimeoutExpired):
                player.communicate(timeout=CLOSING_SECONDS)
            player.kill()
    if player.returncode:
        raise _broken()


@contextmanager
def _port_audio(device: str) -> Iterator[Write]:
    import sounddevice

    try:
        with sounddevice.RawOutputStream(RATE, BLOCK, device or None, 2, "int16", BUFFER_SECONDS) as stream:
            yield lambda block: stream.write(_samples(block))
    except (sounddevice.PortAudioError, ValueError) as error:
        raise _broken() from error
