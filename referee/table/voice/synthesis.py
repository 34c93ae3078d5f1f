"""Text into sound: with Piper where it and a voice for the language are installed, and else with espeak-ng."""

import io
import subprocess
import wave
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from referee.errors import tr_error
from referee.language.catalogue import language_of
from referee.table.voice.audio import LONGEST_SECONDS, SILENCE, Sound, decode, trimmed

ESPEAK = "espeak-ng"
# Slower than espeak-ng's usual 175, for small children.
WORDS_A_MINUTE = 150


def speakable(text: str) -> str:
    """Both engines take `[[` to start phonemes, and control characters as commands. A name must be only read out."""
    return "".join(letter if letter.isprintable() and letter not in "[]" else " " for letter in text)


def piper_voices(folder: Path, language: str) -> dict[str, Path]:
    """By name. Piper's names begin with their language, as de_DE-thorsten-medium does."""
    models = sorted(folder.rglob("*.onnx")) if find_spec("piper") else []
    return {model.stem: model for model in models if language_of(model.stem) == language_of(language)}


def espeak(text: str, language: str) -> Sound:
    command = [ESPEAK, "--stdin", "-b1", "-v", language, "-s", str(WORDS_A_MINUTE), "--stdout"]
    # Except as Debian builds it, espeak-ng drops the last byte that it reads.
    words = f"{speakable(text)}\n".encode()
    try:
        done = subprocess.run(command, input=words, capture_output=True, timeout=LONGEST_SECONDS, check=True)
    except OSError as error:
        raise tr_error(
            "espeak-ng is not installed, so the table is silent", "install it, or switch on a phone's voice."
        ) from error
    except subprocess.SubprocessError as error:
        raise tr_error(
            "espeak-ng cannot speak {language!r}", "choose another language in the settings.", language=language
        ) from error
    return trimmed(decode(done.stdout)) if done.stdout else SILENCE


def piper(text: str, model: Path) -> Sound:
    file = io.BytesIO()
    if not any(letter.isalnum() for letter in text):
        return SILENCE
    try:
        voice = _load(model)
        with wave.open(file, "wb") as out:
            voice.synthesize_wav(speakable(text), out)
    except Exception as error:  # onnxruntime's errors have no narrower base.
        raise tr_error(
            "The voice {name} cannot be used", "download it again, or choose another.", name=model.stem
        ) from error
    return trimmed(decode(file.getvalue()))


@lru_cache(maxsize=1)
def _load(model: Path) -> Any:
    from piper import PiperVoice

    return PiperVoice.load(model)
