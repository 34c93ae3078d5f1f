"""Mixes one endless stream: lines one after another, and effects on top. Its only clock is the samples it gives."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from referee.table.voice.audio import RATE, SILENCE, Sound, arranged
from referee.table.voice.line import SpokenLine
from referee.table.voice.rendering import Renderer, Script

# Room for a last throw, five scores, the winner and the next group, or for a word to each child at a party's end.
MOST_WAITING = 48
BREATH_SECONDS = 0.25
# An aside needs this much silence before it, so that the referee does not chatter.
ASIDE_SECONDS = 1.2
# Words wait until the loud part of their own effect is over.
EFFECT_SECONDS = 0.35
# News starts within this many seconds. It cuts off what would take longer, or is dropped if that must be heard.
LONGEST_LAG_SECONDS = 2.0
# More at once would only clip.
MOST_EFFECTS = 3


@dataclass(eq=False)
class Cue:
    line: SpokenLine
    script: Script
    not_before: int
    not_after: float
    sound: Sound | None
    """None until it has been rendered."""


class Mixer:
    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer
        self.waiting: deque[Cue] = deque(maxlen=MOST_WAITING)
        self._speech, self._effects = SILENCE, list[Sound]()
        self._now = self._held_until = 0
        self._is_kept = False
        self._spoke = -round(ASIDE_SECONDS * RATE)

    @property
    def is_idle(self) -> bool:
        return not (self.waiting or len(self._speech) or self._effects)

    def add(self, line: SpokenLine) -> None:
        if line.urgent:
            self.hush()
        elif line.news:
            self._make_way()
        effect = self.renderer.effect(line.effect) if line.effect else SILENCE
        if len(effect):
            self._effects = [*self._effects, effect][-MOST_EFFECTS:]
        if line.aside and (self.waiting or self._now - self._spoke < ASIDE_SECONDS * RATE):
            return
        for stale in [cue for cue in self.waiting if line.topic and cue.line.topic == line.topic]:
            self.waiting.remove(stale)
        script = self.renderer.next_script(line)
        if script.text or script.recording or line.fanfare:
            not_before = self._now + min(len(effect), round(EFFECT_SECONDS * RATE))
            not_after = self._now + LONGEST_LAG_SECONDS * RATE if line.news and not line.kept else np.inf
            self.waiting.append(Cue(line, script, not_before, not_after, self.renderer.ready(script)))

    def _make_way(self) -> None:
        self.waiting = deque((cue for cue in self.waiting if cue.line.kept), MOST_WAITING)
        if not self._is_kept and len(self._speech) > (LONGEST_LAG_SECONDS - 2 * BREATH_SECONDS) * RATE:
            self._speech = SILENCE

    def hush(self) -> None:
        self.waiting.clear()
        self._speech = SILENCE

    def clear(self) -> None:
        self.hush()
        self._effects = []

    def hold(self, seconds: float) -> None:
        """Only what is urgent starts before then."""
        self._held_until = self._now + round(seconds * RATE)

    def read(self, samples: int) -> Sound:
        if len(self._speech):
            latest = self._now + len(self._speech) + BREATH_SECONDS * RATE
            self.waiting = deque((cue for cue in self.waiting if cue.not_after >= latest), MOST_WAITING)
        elif self.waiting:
            self._start(self.waiting[0])
        block = np.zeros(samples, np.float32)
        for sound in (self._speech, *self._effects):
            block[: len(sound)] += sound[:samples]
        self._now += samples
        if len(self._speech):
            self._spoke = self._now
        self._speech = self._speech[samples:]
        self._effects = [effect[samples:] for effect in self._effects if len(effect) > samples]
        return np.clip(block, -1, 1)

    def _start(self, cue: Cue) -> None:
        free = 0 if cue.line.urgent else max(self._held_until, self._spoke + round(BREATH_SECONDS * RATE))
        if cue.sound is None or self._now < max(free, cue.not_before):
            return
        self._is_kept = self.waiting.popleft().line.kept
        # The round starts on time, so a countdown that was rendered late joins in where the beat is by now.
        self._speech = cue.sound[self._now - cue.not_before :] if cue.script.on_beats else cue.sound
        if cue.line.fanfare:
            after = len(cue.sound) / RATE + BREATH_SECONDS / 2
            self._speech = arranged([(0, cue.sound), (after, self.renderer.effect("fanfare"))])
