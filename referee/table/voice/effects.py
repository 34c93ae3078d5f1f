"""The sound effects, made from sine waves and noise."""

from collections.abc import Callable
from functools import cache

import numpy as np

from referee.games.commentary import Effect
from referee.imaging.arrays import Floats
from referee.table.voice.audio import RATE, Sound, arranged

# Softer than speech, which must be understood through them.
PEAK = 0.3
FANFARE_PEAK = 0.55
# A trumpet's notes in hertz, with their start and length in seconds.
FANFARE = (
    *((392, 0.0, 0.13), (523, 0.15, 0.13), (659, 0.3, 0.13), (784, 0.45, 0.27), (659, 0.75, 0.13)),
    *((523, 0.9, 0.8), (659, 0.9, 0.8), (784, 0.9, 0.8)),
)


def _seconds(length: float) -> Floats:
    return np.arange(round(length * RATE), dtype=np.float32) / RATE


def _tone(hertz: Floats, fade: float, overtones: int = 1) -> Sound:
    """Follows a pitch given for each sample, and dies away by `fade` e-folds a second. Neither end clicks."""
    time, phase = _seconds(len(hertz) / RATE), 2 * np.pi * np.cumsum(hertz, dtype=float) / RATE
    wave = np.sum([np.sin(n * phase) / n for n in range(1, overtones + 1)], axis=0)
    ends = np.minimum(1, np.minimum(time / 0.004, time[::-1] / 0.03))
    return np.asarray(wave * ends * np.exp(-fade * time), np.float32)


def _noise(length: float, smoothing: int, swell: float, fade: float) -> Sound:
    time = _seconds(length)
    hiss = np.convolve(np.random.default_rng(0).normal(size=len(time)), np.hanning(smoothing), "same")
    return np.asarray(hiss / np.abs(hiss).max() * np.minimum(1, time / swell) * np.exp(-fade * time), np.float32)


def _bubble(hertz: float, loudness: float = 1) -> Sound:
    """A bubble's pitch rises as it nears the surface."""
    return _tone(hertz * (1 + 16 * _seconds(0.13)), fade=28) * np.float32(loudness)


def _splash() -> Sound:
    drops = [(0.12 + 0.07 * n, _bubble(hertz, 1 / (3 + n))) for n, hertz in enumerate((520, 760, 610, 900, 700))]
    return arranged([(0, _noise(0.6, 5, 0.015, 8)), (0, _bubble(150, 0.5)), *drops])


def _boing() -> Sound:
    time = _seconds(0.35)
    return _tone(220 + 260 * time + 45 * np.sin(2 * np.pi * 16 * time), fade=8, overtones=2)


def _whoosh() -> Sound:
    return arranged([(0, _noise(0.5, 9, 0.2, 6)), (0, _tone(500 + 2400 * _seconds(0.4), fade=4) * np.float32(0.17))])


def _fanfare() -> Sound:
    return arranged((start, _tone(hertz + 0 * _seconds(length), 2, overtones=6)) for hertz, start, length in FANFARE)


_MAKERS: dict[Effect, Callable[[], Sound]] = {
    "plop": lambda: _bubble(300),
    "splash": _splash,
    "boing": _boing,
    "tick": lambda: _tone(880 + 0 * _seconds(0.08), fade=50),
    "whoosh": _whoosh,
    "fanfare": _fanfare,
}
EFFECTS = tuple(_MAKERS)


@cache
def effect_sound(effect: Effect) -> Sound:
    sound = _MAKERS[effect]()
    return sound * np.float32((FANFARE_PEAK if effect == "fanfare" else PEAK) / np.abs(sound).max())
