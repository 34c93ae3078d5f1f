"""Whole rounds as they sound: the game flow, the real espeak-ng and the mixer, all on a simulated clock."""

import re
import shutil
from dataclasses import dataclass

import numpy as np
import pytest

from referee.language import use_language
from referee.rules.log import Finished, Missed, Thrown
from referee.rules.setup import Setup
from referee.settings import PlaySettings, Settings
from referee.table.voice.audio import RATE
from referee.table.voice.mixer import Mixer
from referee.table.voice.rendering import Renderer
from tests.rules.games import hit, lands, miss
from tests.table.room import Room

pytestmark = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")

STEP = RATE // 50


@dataclass
class Heard:
    text: str
    start: float
    end: float


class Studio:
    """A line that was not made ready beforehand takes half a second to render, as it might on a Pi."""

    def __init__(self, state_dir, language):
        use_language(language)
        self.room, self.renderer = (
            Room(state_dir),
            Renderer(Settings(state_dir=state_dir, voice={"language": language})),
        )
        self.mixer, self.blocks, self.lines, self._asked = Mixer(self.renderer), [], [], {}
        self.room.flow.say, self.room.flow.prepare = self.mixer.add, self._prepare
        self.room.flow.change_settings(PlaySettings())

    def _prepare(self, lines):
        for line in lines:
            self.renderer.render(self.renderer.scripts(line)[0])

    @property
    def now(self):
        return len(self.blocks) * STEP / RATE

    def wait(self, seconds):
        for step in range(round(seconds * 50)):
            if step % 5 == 0:
                self.room.wait(0.1)
            for cue in self.mixer.waiting:
                if cue.sound is None and self.now - self._asked.setdefault(cue, self.now) >= 0.5:
                    cue.sound = self.renderer.render(cue.script)
            first = next(iter(self.mixer.waiting), None)
            block = self.mixer.read(STEP)
            if first and first not in self.mixer.waiting:
                self.lines.append(Heard(first.line.text, self.now, self.now + len(first.sound) / RATE))
            self.blocks.append(block)

    def loudness(self, start, seconds):
        return abs(np.concatenate(self.blocks)[round(start * RATE) :][: round(seconds * RATE)]).max()


@pytest.fixture
def studio_in(tmp_path):
    made = []
    yield lambda language: made.append(Studio(tmp_path, language)) or made[-1]
    made[-1].room.flow.games.close()


def test_a_round_of_kiwis_has_a_beat_a_plop_for_each_landing_and_a_win_call_that_cuts_in(studio_in):
    studio = studio_in("en")
    studio.wait(0.5)
    studio.room.flow.ready(Setup("kiwis", ("pink", "blue")))
    studio.wait(2.9)
    assert studio.room.flow.phase == "countdown"
    studio.wait(2.6)
    assert studio.room.flow.phase == "playing"
    for beat in (0.5, 1.5, 2.5, 3.5):
        assert studio.loudness(beat, 0.1) > 0.1 and studio.loudness(beat - 0.25, 0.24) == 0
    landed = []
    for call in (*lands("blue", "D4"), *lands("pink", "A1 A2"), Missed("blue"), *lands("pink", "B1 B2")):
        landed.append(studio.now)
        studio.room.box.show(call)
        studio.wait(0.9)
    studio.wait(5)
    assert all(studio.loudness(moment, 0.04) > 0.1 for moment in landed)
    *_, one_more, win = studio.lines
    assert (one_more.text, win.text) == ("Pink needs one more!", "Flying kiwis! Pink wins.")
    assert win.start - landed[-1] < 0.03 and one_more.end > win.start
    assert studio.loudness(win.end + 0.5, 1) > 0.3, "the fanfare"
    assert studio.loudness(0, studio.now) < 1


def test_quick_throws_leave_no_stale_turn_and_no_nought_is_spoken(studio_in):
    studio = studio_in("de")
    studio.room.flow.start(Setup("splash", ("Ana", "Bo", "Cy"), balloons=6))
    studio.wait(3)
    for throw in (miss("blue"), miss("red"), hit("blue"), Thrown(None), hit("green"), miss("red")):
        studio.room.rabbits.show(throw)
        said = len(studio.lines)
        studio.wait(2.5)
        turns = [line.text for line in studio.lines[said:] if re.search("dran|Jetzt du|Nun kommt", line.text)]
        assert all(studio.room.ruling.state.turn in text for text in turns)
    studio.wait(16)
    texts = [line.text for line in studio.lines]
    assert {"Platsch! Cy, nimm dir 2 blaue Ballons.", "Platsch! Bo, nimm dir deinen grünen Ballon."} < set(texts)
    assert texts[-3:] == ["Bo hat einen Ballon.", "Cy hat 2 Ballons.", "Cy gewinnt!"]
    assert len(set(texts)) == len(texts) and not re.search(r"\b0\b", " ".join(texts))


def test_every_throw_is_answered_within_two_seconds_however_much_there_was_to_say(studio_in):
    studio = studio_in("de")
    studio.room.flow.start(Setup("splash", ("Annabelle", "Bartholomäus")))
    studio.room.flow.teach()
    studio.room.flow.say = lambda line: (studio.room.said.append(line), studio.mixer.add(line))
    for throw in [*[miss("red")] * 3, hit("red"), Thrown(None), hit("blue")] * 2:
        studio.wait(2.1)
        studio.room.rabbits.show(throw)
        thrown, said, heard = studio.now, len(studio.room.said), len(studio.lines)
        studio.wait(2)
        starts = {line.text: line.start for line in studio.lines[heard:]}
        assert starts[studio.room.said[said].text] - thrown <= 2


def test_the_winner_is_heard_out_though_the_next_game_starts_at_once(studio_in):
    studio = studio_in("en")
    studio.room.flow.start(Setup("splash", ("Ana", "Bo"), balloons=2))
    studio.room.rabbits.show(miss("red"), hit("red"), Finished("cleared"), miss("blue"))
    studio.wait(6)
    texts = [line.text for line in studio.lines]
    assert "Bo wins!" in texts and "Bo has 2 balloons." not in texts
