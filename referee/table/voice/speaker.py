"""The loudspeaker, with one thread that renders lines and one that plays. Nothing here can hold up or stop a game."""

import logging
import threading
import time
from collections.abc import Iterable

from referee.errors import RefereeError
from referee.settings import Settings
from referee.table.voice import output
from referee.table.voice.audio import RATE, Sound
from referee.table.voice.line import SpokenLine
from referee.table.voice.mixer import Mixer
from referee.table.voice.rendering import Renderer, Script

log = logging.getLogger(__name__)

# Televisions drop up to this much of each new stream. So one stream is kept open, and lines wait for it to be heard.
WAKING_SECONDS = 2.0
# With nobody at the table for this long, the sound card is let go.
AWAKE_SECONDS = 600.0
RETRY_SECONDS = 5.0


class Speaker:
    def __init__(self, settings: Settings) -> None:
        self._changed = threading.Condition()
        self._threads = [threading.Thread(target=run, name="voice", daemon=True) for run in (self._render, self._play)]
        self._stopping, self._awake_until = False, 0.0
        self._fault: str | None = None
        self.use(settings)

    def use(self, settings: Settings) -> None:
        """Reads the folders of voices and recordings again, too."""
        mixer = Mixer(Renderer(settings))
        with self._changed:
            self._mixer, self._to_prepare = mixer, list[Script]()
            self._device, self.mute, self.volume = settings.voice.device, settings.voice.mute, settings.voice.volume
            self._changed.notify_all()

    @property
    def problem(self) -> str | None:
        return self._fault or self._mixer.renderer.problem

    @property
    def is_silent(self) -> bool:
        """Whether there is no loudspeaker, or no voice to speak with."""
        return bool(self._fault) or self._mixer.renderer.has_no_voice

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(1.0)

    def wake(self) -> None:
        """Somebody is at the table, so there may soon be something to say."""
        with self._changed:
            was_asleep, self._awake_until = not self._is_awake, time.monotonic() + AWAKE_SECONDS
            if was_asleep and self._is_awake:
                self._changed.notify_all()

    def say(self, line: SpokenLine) -> None:
        with self._changed:
            if not self.mute:
                self._awake_until = time.monotonic() + AWAKE_SECONDS
                self._mixer.add(line)
                self._changed.notify_all()

    def prepare(self, lines: Iterable[SpokenLine]) -> None:
        """Has these ready as sound before they are wanted, the first first."""
        with self._changed:
            self._to_prepare = [script for line in lines for script in self._mixer.renderer.scripts(line)]
            self._changed.notify_all()

    def set_mute(self, mute: bool) -> None:
        with self._changed:
            self.mute = mute
            if mute:
                self._mixer.clear()
            self._changed.notify_all()

    @property
    def _is_awake(self) -> bool:
        return not (self.mute or self._stopping) and time.monotonic() < self._awake_until

    def _render(self) -> None:
        while True:
            with self._changed:
                cue = next((cue for cue in self._mixer.waiting if cue.sound is None), None)
                if self._stopping:
                    return
                if not cue and (self.mute or self._fault or not self._to_prepare):
                    self._changed.wait()
                    continue
                renderer, script = self._mixer.renderer, cue.script if cue else self._to_prepare.pop(0)
            sound = renderer.render(script)
            if cue:
                cue.sound = sound

    def _play(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._stopping or self._is_awake)
                if self._stopping:
                    return
                device = self._device
                self._mixer.hold(WAKING_SECONDS)
            try:
                self._stream(device)
            except RefereeError as error:
                self._rest_after(str(error), device)

    def _stream(self, device: str) -> None:
        with output.opened(device) as write:
            played = 0
            while self._is_awake and device == self._device:
                write(self._next_block())
                played += output.BLOCK
                if self._fault and played > RATE:
                    with self._changed:
                        self._fault = None
                        self._changed.notify_all()

    def _next_block(self) -> Sound:
        with self._changed:
            return self._mixer.read(output.BLOCK) * (self.volume / 100)

    def _rest_after(self, fault: str, device: str) -> None:
        """What was said meanwhile would be stale by the time that it was heard."""
        if fault != self._fault:
            log.warning("%s", fault)
        with self._changed:
            self._fault = fault
            if not self._changed.wait_for(lambda: self._stopping or device != self._device, RETRY_SECONDS):
                self._mixer.clear()


def speak_now(settings: Settings, line: SpokenLine) -> None:
    """Plays one line on this thread, and raises whatever kept it from being heard."""
    mixer = Mixer(renderer := Renderer(settings))
    renderer.render(renderer.scripts(line)[0])
    if renderer.problem:
        raise RefereeError(renderer.problem)
    mixer.hold(WAKING_SECONDS)
    mixer.add(line)
    with output.opened(settings.voice.device) as write:
        while not mixer.is_idle:
            write(mixer.read(output.BLOCK) * (settings.voice.volume / 100))
