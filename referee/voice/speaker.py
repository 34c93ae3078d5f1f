"""Speaks through espeak-ng, on a thread of its own. Nothing here can hold up or stop a game."""

import logging
import shutil
import subprocess
import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from referee.errors import RefereeError
from referee.settings import VoiceSettings
from referee.voice.commentary import SpokenLine

log = logging.getLogger(__name__)

# Slower than espeak-ng's usual 175, for small children.
WORDS_A_MINUTE = 150
# Room for a last throw, five scores and the winner. With more than that waiting, the oldest is stale.
MOST_WAITING = 10
# Far longer than any phrase: a sound device that takes this long has hung.
LONGEST_SECONDS = 20.0
NO_ESPEAK = "espeak-ng is not installed, so the table is silent; install it, or switch on a phone's voice."


def speakable(text: str) -> bytes:
    """espeak-ng takes `[[` to start phonemes and control characters as commands. A name must be only read out."""
    return "".join(letter if letter.isprintable() and letter not in "[]" else " " for letter in text).encode()


def _espeak(language: str, volume: int) -> list[str]:
    return ["espeak-ng", "--stdin", "-b1", "-v", language, "-s", str(WORDS_A_MINUTE), "-a", str(volume)]


@lru_cache(maxsize=32)
def synthesize(text: str, language: str, volume: int) -> bytes:
    """A WAV file of the text."""
    command = [*_espeak(language, volume), "--stdout"]
    try:
        done = subprocess.run(command, input=speakable(text), capture_output=True, timeout=LONGEST_SECONDS, check=True)
    except OSError as error:
        raise RefereeError(NO_ESPEAK) from error
    except subprocess.SubprocessError as error:
        raise RefereeError(f"espeak-ng cannot speak {language!r}; choose from `espeak-ng --voices`.") from error
    return done.stdout


class Speaker:
    def __init__(self, settings: VoiceSettings) -> None:
        self._settings = settings
        self.mute, self.volume = settings.mute, settings.volume
        self.problem: str | None = None
        """Why the last line was not heard."""
        self._waiting: deque[str] = deque(maxlen=MOST_WAITING)
        self._to_prepare: list[str] = []
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="voice", daemon=True)
        self._playing: subprocess.Popen[bytes] | None = None
        self._cancelled = self._stopping = False
        self._aplay = shutil.which("aplay")

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self.hush()
        if self._thread.is_alive():
            self._thread.join(1.0)

    def say(self, line: SpokenLine) -> None:
        with self._changed:
            if line.urgent:
                self.hush()
            if line.text and not self.mute:
                self._waiting.append(line.text)
                self._changed.notify()

    def prepare(self, texts: Iterable[str]) -> None:
        """Has these ready as sound before they are wanted."""
        with self._changed:
            self._to_prepare = [] if self.mute or not self._aplay else list(texts)
            self._changed.notify()

    def hush(self) -> None:
        with self._changed:
            self._waiting.clear()
            self._cancelled = True
            if self._playing:
                self._playing.kill()
            self._changed.notify()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._stopping or self._waiting or self._to_prepare)
                if self._stopping:
                    return
                aloud, self._cancelled = bool(self._waiting), False
                text = self._waiting.popleft() if aloud else self._to_prepare.pop()
            try:
                if aloud:
                    self.speak_now(text)
                else:
                    synthesize(text, self._settings.language, self.volume)
            except RefereeError as error:
                if self.problem != str(error):
                    log.warning("%s", error)
                self.problem = str(error)

    def speak_now(self, text: str) -> None:
        """aplay can play prepared sound. Where there is none (macOS, Windows), espeak-ng plays as it speaks."""
        device, language = self._settings.device, self._settings.language
        if self._aplay:
            self._play(
                [self._aplay, "-q", *(["-D", device] if device else [])], synthesize(text, language, self.volume)
            )
        else:
            self._play([*_espeak(language, self.volume), *(["-d", device] if device else [])], speakable(text))

    def _play(self, command: list[str], data: bytes) -> None:
        with self._changed:
            if self._cancelled:
                return
            try:
                player = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
                )
            except OSError as error:
                raise RefereeError(NO_ESPEAK) from error
            self._playing = player
        complaint = b""
        with player:
            with suppress(subprocess.TimeoutExpired):
                complaint = player.communicate(data, LONGEST_SECONDS)[1]
            player.kill()
        with self._changed:
            self._playing = None
            if self._cancelled:
                return
        # espeak-ng exits with 0 even when it could not open the device.
        if player.returncode or b"error:" in complaint:
            raise RefereeError("The loudspeaker does not play; check `device` under [voice] in the settings.")
        self.problem = None
