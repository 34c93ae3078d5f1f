"""The real espeak-ng, with a stand-in for aplay that keeps what it is given."""

import os
import shutil
import sys
import types
import wave
from contextlib import contextmanager
from importlib.machinery import ModuleSpec

import numpy as np
import pytest

from referee.settings import Settings, VoiceSettings
from referee.table.voice import output, speaker, synthesis
from referee.table.voice.audio import RATE
from referee.table.voice.line import SpokenLine
from referee.table.voice.rendering import Renderer
from referee.table.voice.speaker import Speaker, speak_now
from tests.table.waiting import eventually

pytestmark = pytest.mark.skipif(not shutil.which("espeak-ng") or sys.platform != "linux", reason="needs espeak-ng")

WIN = SpokenLine("Flying kiwis! Pink wins.", True, "group_win", ("Pink", "pink", "kiwis"))


def write_tone(file, seconds, rate=44100):
    """With half a second of silence before it, as a phone's recording has."""
    tone = np.concatenate([np.zeros(rate // 2), 3000 * np.sin(np.arange(round(seconds * rate)) / 9)])
    file.setparams((1, 2, rate, 0, "NONE", ""))
    file.writeframes(tone.astype("<i2").tobytes())


def record(path, seconds):
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        write_tone(file, seconds)


def seconds_of(renderer, line):
    return round(len(renderer.render(renderer.next_script(line))) / RATE, 1)


@pytest.fixture
def aplay(tmp_path, monkeypatch):
    """It takes its stream at about the pace of a sound card."""
    script = tmp_path / "aplay"
    script.write_text(
        f"#!{sys.executable} -S\nimport sys, time\n"
        f'print(*sys.argv[1:], file=open("{tmp_path}/started", "a"), flush=True)\n'
        f'out = open("{tmp_path}/stream", "ab", 0)\n'
        "while out.write(sys.stdin.buffer.read(8192)):\n    time.sleep(0.02)\n"
    )
    script.chmod(0o755)
    (tmp_path / "stream").touch()
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(speaker, "WAKING_SECONDS", 0.5)
    return script


@contextmanager
def running(tmp_path, **voice):
    loudspeaker = Speaker(Settings(state_dir=tmp_path, voice=VoiceSettings(**voice)))
    loudspeaker.start()
    try:
        yield loudspeaker
    finally:
        loudspeaker.stop()


def heard(tmp_path):
    data = (tmp_path / "stream").read_bytes()
    return np.frombuffer(data[: len(data) // 4 * 4], "<i2")[::2]


def test_one_stream_carries_every_line_and_the_first_waits_until_a_tv_has_woken(tmp_path, aplay):
    with running(tmp_path, device="plughw:1", volume=50) as loudspeaker:
        loudspeaker.set_mute(True)
        loudspeaker.say(SpokenLine("Unheard.", urgent=True))
        loudspeaker.set_mute(False)
        for text in ("One.", "Two."):
            loudspeaker.say(SpokenLine(text))
        eventually(lambda: len(loud := np.flatnonzero(abs(heard(tmp_path)) > 999)) and np.ptp(loud) > 0.7 * RATE)
    stream = heard(tmp_path)
    (started,) = (tmp_path / "started").read_text().splitlines()
    assert started.startswith("-q -D plughw:1 -t raw")
    assert abs(stream[: RATE // 2]).max() == 1
    assert abs(stream).max() == pytest.approx(0.5 * 0.7 * 32767, rel=0.01)


@pytest.mark.parametrize("player", ["exit 1", "exec sleep 60"], ids=["fails", "hangs"])
def test_missing_sound_is_a_problem_to_show_and_no_error(tmp_path, aplay, monkeypatch, player):
    aplay.write_text(f"#!/bin/sh\n{player}\n")
    for wait in ("HUNG_SECONDS", "CLOSING_SECONDS"):
        monkeypatch.setattr(output, wait, 0.1)
    with running(tmp_path) as loudspeaker:
        loudspeaker.say(SpokenLine("Nobody hears this."))
        assert "loudspeaker does not play" in eventually(lambda: loudspeaker.problem)
    monkeypatch.setenv("PATH", str(tmp_path))
    renderer = Renderer(Settings(state_dir=tmp_path))
    assert (seconds_of(renderer, WIN), "espeak-ng is not installed" in renderer.problem) == (0, True)


def test_away_from_linux_the_same_samples_go_to_port_audio(tmp_path, monkeypatch):
    written = []

    @contextmanager
    def stream(rate, block, device, channels, kind, latency):
        assert (rate, device, channels, kind) == (RATE, None, 2, "int16")
        yield types.SimpleNamespace(write=written.append)

    monkeypatch.setitem(sys.modules, "sounddevice", types.SimpleNamespace(RawOutputStream=stream))
    monkeypatch.setattr(output, "sys", types.SimpleNamespace(platform="darwin"))
    speak_now(Settings(state_dir=tmp_path), WIN)
    samples = np.frombuffer(b"".join(written), "<i2")
    assert 1.5 < len(samples) / 2 / RATE < 4 and samples.std() > 1000


@pytest.mark.parametrize(("name", "plain"), [("[[Mia]]", "  Mia  "), ("\x010AMia", " 0AMia")])
def test_a_name_is_no_command_to_espeak(name, plain):
    assert np.array_equal(synthesis.espeak(name, "en"), synthesis.espeak(plain, "en"))


def test_an_espeak_that_drops_its_last_byte_says_the_whole_word(tmp_path, monkeypatch):
    whole = synthesis.espeak("Two", "en")
    (unpatched := tmp_path / "espeak").write_text('#!/bin/sh\nhead -c -1 | espeak-ng "$@"\n')
    unpatched.chmod(0o700)
    monkeypatch.setattr(synthesis, "ESPEAK", str(unpatched))
    assert np.array_equal(synthesis.espeak("Two", "en"), whole)


def test_the_familys_recordings_replace_lines_and_effects(tmp_path):
    takes = {"Miss.WAV": 0.2, "miss (2).wav": 0.3, "group_win.wav": 0.4, "group_win Pink.wav": 0.5, "plop.wav": 0.6}
    for name, seconds in takes.items():
        record(tmp_path / "sounds" / name, seconds)
    (tmp_path / "sounds" / "._miss.wav").write_text("what a Mac leaves on a memory stick")
    renderer = Renderer(Settings(state_dir=tmp_path))
    assert {seconds_of(renderer, SpokenLine("", phrase="miss")) for _ in range(2)} == {0.2, 0.3}
    assert [seconds_of(renderer, line) for line in (WIN, SpokenLine("x", phrase="group_win"))] == [0.5, 0.4]
    assert (round(len(renderer.effect("plop")) / RATE, 1), renderer.problem) == (0.6, None)


@pytest.mark.parametrize(
    ("name", "seconds", "complaint"),
    [("group_win.m4a", None, "cannot be played"), ("group_win.wav", 21, "over 20 seconds"), ("win.wav", 1, "nothing")],
)
def test_a_recording_that_cannot_be_used_is_named_and_the_line_is_spoken(tmp_path, name, seconds, complaint):
    record(path := tmp_path / "sounds" / name, seconds or 0)
    if not seconds:
        path.write_text("no sound")
    renderer = Renderer(Settings(state_dir=tmp_path))
    assert 1.5 < seconds_of(renderer, WIN) < 4
    assert name in renderer.problem and complaint in renderer.problem


def test_piper_is_used_if_it_has_a_voice_for_the_language_and_espeak_stands_in(tmp_path, monkeypatch):
    class PiperVoice:
        @staticmethod
        def load(model):
            return types.SimpleNamespace(
                synthesize_wav=lambda _, file: write_tone(file, float(model.read_text()), 16000)
            )

    piper = types.SimpleNamespace(PiperVoice=PiperVoice, __spec__=ModuleSpec("piper", None))
    monkeypatch.setitem(sys.modules, "piper", piper)
    (tmp_path / "voices").mkdir()
    for name, content in {"de_DE-a-low": "0.2", "en_GB-b-low": "0.3", "en_US-c-low": "damaged"}.items():
        (tmp_path / "voices" / f"{name}.onnx").write_text(content)
    renderers = [
        Renderer(Settings(state_dir=tmp_path, voice=voice))
        for voice in ({"language": "de"}, {}, {"name": "espeak-ng"}, {"name": "en_US-c-low"})
    ]
    german, english, plain, damaged = (seconds_of(renderer, WIN) for renderer in renderers)
    assert (german, english, damaged) == (0.2, 0.3, plain)
    assert "en_US-c-low cannot be used" in renderers[-1].problem
