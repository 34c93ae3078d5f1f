"""The real espeak-ng, with a stand-in for aplay that keeps what it is given."""

import io
import os
import shutil
import sys
import wave

import numpy as np
import pytest

from referee.settings import VoiceSettings
from referee.voice.commentary import SpokenLine
from referee.voice.speaker import NO_ESPEAK, Speaker, synthesize
from tests.live.waiting import eventually

pytestmark = pytest.mark.skipif(not shutil.which("espeak-ng") or sys.platform == "win32", reason="needs espeak-ng")

WIN = "Flying kiwis! Pink wins."


def samples(sound):
    with wave.open(io.BytesIO(sound)) as file:
        return np.frombuffer(file.readframes(10**7), np.int16).astype(float), file.getframerate()


@pytest.fixture
def speaker(tmp_path, monkeypatch):
    """Each sound goes to 0.wav, 1.wav and so on, and then plays for as long as the file `hang` exists."""
    aplay = tmp_path / "aplay"
    aplay.write_text(
        f'#!/bin/sh\ncd "{tmp_path}"\necho "$@" > arguments\ncat > draft\n'
        "mv draft $(ls | grep -c wav).wav\nwhile [ -e hang ]; do sleep 0.05 2>&-; done\n"
    )
    aplay.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    speaker = Speaker(VoiceSettings(device="plughw:1"))
    speaker.start()
    yield speaker
    speaker.stop()


def test_the_win_call_is_audible_speech_that_follows_the_volume():
    loud, rate = samples(synthesize(WIN, "en", 80))
    soft, _ = samples(synthesize(WIN, "en", 20))
    assert 1.5 < len(loud) / rate < 4
    assert loud.std() > max(1000, 3 * soft.std())


def test_the_win_call_is_prepared_and_cuts_in(speaker, tmp_path):
    synthesize.cache_clear()
    speaker.prepare([WIN])
    eventually(lambda: synthesize.cache_info().currsize)
    (tmp_path / "hang").touch()
    speaker.say(SpokenLine("A long story."))
    speaker.say(SpokenLine("Stale news."))
    eventually((tmp_path / "0.wav").exists)
    speaker.say(SpokenLine(WIN, urgent=True))
    eventually((tmp_path / "1.wav").exists)
    assert synthesize.cache_info().hits == 1
    assert (tmp_path / "1.wav").read_bytes() == synthesize(WIN, "en", 80)
    assert (tmp_path / "arguments").read_text().split() == ["-q", "-D", "plughw:1"]


def test_mute_is_silent(speaker, tmp_path):
    speaker.mute = True
    speaker.say(SpokenLine("Unheard."))
    speaker.mute = False
    speaker.say(SpokenLine(WIN))
    eventually((tmp_path / "0.wav").exists)
    assert (tmp_path / "0.wav").read_bytes() == synthesize(WIN, "en", 80)


@pytest.mark.parametrize(("name", "plain"), [("[[Mia]]", "  Mia  "), ("\x010AMia", " 0AMia")])
def test_a_name_is_no_command_to_espeak(name, plain):
    assert synthesize(name, "en", 80) == synthesize(plain, "en", 80)


def test_missing_sound_is_a_problem_to_show_and_no_error(speaker, tmp_path, monkeypatch):
    (tmp_path / "aplay").write_text("#!/bin/sh\nexit 1\n")
    speaker.say(SpokenLine("Nobody hears this."))
    assert "loudspeaker" in eventually(lambda: speaker.problem)
    monkeypatch.setenv("PATH", str(tmp_path))
    speaker.say(SpokenLine("Nor this."))
    eventually(lambda: speaker.problem == NO_ESPEAK)
