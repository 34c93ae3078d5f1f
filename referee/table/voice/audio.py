"""Sound as arrays: one channel, one rate, and samples from -1 to 1."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import av
import numpy as np
from numpy.typing import NDArray

Sound: TypeAlias = NDArray[np.float32]

# The rate of espeak-ng and of most Piper voices.
RATE = 22050
SILENCE: Sound = np.zeros(0, np.float32)
# Leaves room for an effect on top of speech.
SPEECH_PEAK = 0.7
# What is this much softer than a sound's peak, at its start or end, is the room and not the speaker.
HUSH = 0.03
MARGIN_SECONDS = 0.01
LONGEST_SECONDS = 20


def decode(source: Path | bytes) -> Sound:
    """Reads any sound file, and stops just past `LONGEST_SECONDS`."""
    resampler, parts, length = av.AudioResampler("flt", "mono", RATE), [SILENCE], 0
    with av.open(io.BytesIO(source) if isinstance(source, bytes) else str(source), "r") as file:
        for frame in file.decode(audio=0):
            for part in resampler.resample(frame):
                parts.append(part.to_ndarray().ravel().astype(np.float32))
                length += part.samples
            if length > LONGEST_SECONDS * RATE:
                break
    return np.concatenate(parts)


def trimmed(sound: Sound) -> Sound:
    """Without the silence at its ends, so that it starts on time, and as loud as all other speech."""
    if not (peak := float(np.abs(sound).max(initial=0))):
        return SILENCE
    heard, margin = np.flatnonzero(np.abs(sound) > HUSH * peak), round(MARGIN_SECONDS * RATE)
    return sound[max(0, heard[0] - margin) : heard[-1] + margin] * np.float32(SPEECH_PEAK / peak)


def arranged(parts: Iterable[tuple[float, Sound]]) -> Sound:
    """Adds up sounds that each start at their own second."""
    placed = [(round(second * RATE), sound) for second, sound in parts]
    whole = np.zeros(max((start + len(sound) for start, sound in placed), default=0), np.float32)
    for start, sound in placed:
        whole[start : start + len(sound)] += sound
    return whole
