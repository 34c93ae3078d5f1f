"""Gives each line its sound, from a recording or a synthesiser, and keeps the latest ones."""

import logging
import threading
from collections import Counter, OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from referee.errors import RefereeError
from referee.games.commentary import Effect
from referee.language import tr
from referee.settings import Settings
from referee.table.voice import synthesis
from referee.table.voice.audio import SILENCE, SPEECH_PEAK, Sound, arranged
from referee.table.voice.effects import EFFECTS, PEAK, effect_sound
from referee.table.voice.line import COUNTDOWN, COUNTDOWN_SECONDS, SpokenLine, beats
from referee.table.voice.phrases import built_in
from referee.table.voice.recordings import Recordings, recorded

log = logging.getLogger(__name__)

# Several times what one round has ready, and about 25 MB.
MOST_KEPT = 160


class Script(NamedTuple):
    """All that decides how a line sounds."""

    text: str
    recording: Path | None = None
    on_beats: bool = False


class Renderer:
    """`render` is slow and for one thread. The rest is quick."""

    def __init__(self, settings: Settings) -> None:
        self._voice = voice = settings.voice
        models = synthesis.piper_voices(settings.voices_dir, voice.language)
        self._model = (
            None if voice.name == synthesis.ESPEAK else models.get(voice.name, next(iter(models.values()), None))
        )
        self._recordings = Recordings(settings.sounds_dir, {*EFFECTS, *(name for _, name in built_in())})
        self._kept: OrderedDict[Script, Sound] = OrderedDict()
        self._lock, self._times_played = threading.Lock(), Counter[str]()
        self.problem: str | None = None
        """Why something does not sound as it was meant to."""
        self.has_no_voice = False
        for name in self._recordings.strays[:1]:
            self._complain(tr("{name} replaces nothing; name it after a phrase or an effect.", name=name))
        self._effects = {effect: self._takes_of(effect) for effect in EFFECTS}

    def scripts(self, line: SpokenLine) -> list[Script]:
        takes: Sequence[Path | None] = self._recordings.takes(line.phrase, line.about) or (None,)
        return [Script(line.text, take, line.phrase == COUNTDOWN) for take in takes]

    def next_script(self, line: SpokenLine) -> Script:
        scripts = self.scripts(line)
        return scripts[self._count(line.phrase) % len(scripts)]

    def effect(self, effect: Effect) -> Sound:
        takes = self._effects[effect]
        return takes[self._count(effect) % len(takes)]

    def ready(self, script: Script) -> Sound | None:
        with self._lock:
            if script in self._kept:
                self._kept.move_to_end(script)
            return self._kept.get(script)

    def render(self, script: Script) -> Sound:
        if (sound := self.ready(script)) is not None:
            return sound
        sound = self._recorded(script.recording) if script.recording else SILENCE
        if not len(sound):
            sound = self._countdown(script.text) if script.on_beats else self._spoken(script.text)
        with self._lock:
            self._kept[script] = sound
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)
        return sound

    def _countdown(self, text: str) -> Sound:
        ticks = [(second, self.effect("tick")) for second in range(COUNTDOWN_SECONDS)]
        words = [(second, self._spoken(part)) for second, part in beats(text)]
        return arranged([*ticks, (COUNTDOWN_SECONDS, self.effect("whoosh")), *words]) if text else SILENCE

    def _spoken(self, text: str) -> Sound:
        try:
            if self._model:
                return synthesis.piper(text, self._model)
            return synthesis.espeak(text, self._voice.language) if text else SILENCE
        except RefereeError as error:
            self._complain(str(error))
            failed, self._model = self._model, None
            self.has_no_voice = not failed
            return self._spoken(text) if failed else SILENCE

    def _recorded(self, path: Path) -> Sound:
        try:
            return recorded(path)
        except RefereeError as error:
            self._complain(str(error))
            return SILENCE

    def _takes_of(self, effect: Effect) -> list[Sound]:
        if not self._voice.effects:
            return [SILENCE]
        own = [sound for sound in map(self._recorded, self._recordings.takes(effect)) if len(sound)]
        softer = np.float32(1 if effect == "fanfare" else PEAK / SPEECH_PEAK)
        return [sound * softer for sound in own] or [effect_sound(effect)]

    def _count(self, name: str) -> int:
        self._times_played[name] += 1
        return self._times_played[name] - 1

    def _complain(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("%s", problem)
        self.problem = problem
