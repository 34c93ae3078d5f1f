import json
import sys
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import typer

from referee.cli.doctor import doctor
from referee.records.storage.calibrations import Calibrations
from referee.records.storage.keys import Keys, save_keys
from referee.settings import Settings, VoiceSettings
from referee.sources.phone import Phone
from referee.web.doctor import calibration_checks, camera_checks, computer
from referee.web.doctor.camera_checks import CameraSample
from referee.web.doctor.checkup import check_up, sample_camera
from referee.web.doctor.running_referee import RunningReferee
from tests.sources.network_cameras import listening
from tests.table.scripted import StillCamera
from tests.table.waiting import eventually
from tests.web.guided import served

CHECKS = ["camera", "frame rate", "focus", "light", "sound", "calibration", "disk", "temperature", "power"]
KEYS = Keys(owner="o" * 16)


@pytest.fixture
def photo(images):
    return images / "splash-1" / "calibration" / "rabbit.jpg"


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """`tools(name=script)` makes these the only programs on the path."""
    if sys.platform == "win32":
        pytest.skip("the stand-ins are shell scripts")
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(**scripts):
        for name, script in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)

    return install


@pytest.fixture
def running(photo, tmp_path):
    """A referee whose camera shows the photo, and settings whose own camera is missing."""
    with served(tmp_path, StillCamera(cv2.imread(str(photo))), keys=KEYS) as (live, http):
        save_keys(tmp_path, KEYS.model_copy(update={"host": "0.0.0.0", "port": http.base_url.port}))
        settings = Settings(state_dir=tmp_path, camera={"source": str(tmp_path / "gone.mp4")}, voice={"mute": True})
        eventually(lambda: live.frame)
        yield SimpleNamespace(live=live, settings=settings, port=http.base_url.port)


def findings(settings, **named):
    return {finding.check: finding for finding in check_up(settings, **named)}


def test_a_camera_that_the_referee_holds_is_checked_by_it(running, tmp_path):
    found = findings(running.settings)
    assert list(found) == CHECKS and [found[check].verdict for check in ("camera", "focus", "light")] == ["ok"] * 3
    assert found["calibration"].seen == "There is no calibration."
    assert "gone.cal" in findings(running.settings, calibration=tmp_path / "gone.cal")["calibration"].seen


def test_without_the_key_the_camera_is_tried_directly(running, tmp_path):
    save_keys(tmp_path, Keys(owner="x" * 16, host="127.0.0.1", port=running.port))
    camera = findings(running.settings)["camera"]
    assert camera.verdict == "fault" and "gone.mp4" in camera.seen and camera.remedy == "Check the name."


def test_another_program_on_the_referees_port_is_not_shown_the_key(tmp_path):
    keys_shown = []

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            keys_shown.append(self.headers["Authorization"])
            self.send_error(404)

    with listening(Other) as address:
        save_keys(tmp_path, KEYS.model_copy(update={"host": "127.0.0.1", "port": int(address.partition(":")[2])}))
        assert (RunningReferee.of(Settings(state_dir=tmp_path)), keys_shown) == (None, [None])


def test_no_other_camera_is_tried_while_the_referee_waits_for_a_phone(running, monkeypatch):
    monkeypatch.setattr("referee.sources.phone.STALL_SECONDS", 0)
    running.live.capture.use(Phone())
    eventually(lambda: running.live.capture.health().problem)
    camera = findings(running.settings)["camera"]
    assert camera.verdict == "fault" and "phone" in camera.seen and "scan" in camera.remedy.lower()


def test_the_frame_rate_is_measured(images):
    video = images / "splash-1" / "video.mp4"
    assert sample_camera(str(video), Settings()).fps == pytest.approx(cv2.VideoCapture(video).get(cv2.CAP_PROP_FPS))


@pytest.mark.parametrize(("fps", "dropped", "verdict"), [(30, 0.1, "ok"), (10, 0, "fault"), (30, 0.5, "warning")])
def test_frame_rate(fps, dropped, verdict):
    assert camera_checks.frame_rate(CameraSample("pi", None, fps, dropped)).verdict == verdict


@pytest.mark.parametrize(
    ("check", "spoil", "verdict", "remedy"),
    [
        (camera_checks.focus, lambda image: cv2.GaussianBlur(image, (0, 0), 4), "fault", "lens"),
        (camera_checks.focus, np.zeros_like, "warning", "under the camera"),
        (camera_checks.light, lambda image: image // 5, "fault", "lamp"),
        (camera_checks.light, lambda image: cv2.circle(image, (300, 300), 120, (255,) * 3, -1), "warning", "one side"),
    ],
)
def test_a_spoilt_picture_gets_its_remedy(photo, check, spoil, verdict, remedy):
    finding = check(spoil(cv2.imread(str(photo))))
    assert finding.verdict == verdict and remedy in finding.remedy


def test_calibrations(photo, tmp_path, calibration_of):
    def found(image):
        return [(finding.verdict, finding.seen) for finding in calibration_checks.calibrations(tmp_path, None, image)]

    image = cv2.imread(str(photo))
    assert found(image) == [("warning", f"None is saved in {tmp_path}.")]
    Calibrations(tmp_path).save("kitchen", calibration_of("splash-1"))
    ((verdict, seen),) = found(image)
    assert verdict == "ok" and seen.startswith("Splish") and seen.endswith("is in view.")
    assert found(cv2.imread(str(photo.with_name("empty.jpg"))))[0][0] == "warning"
    next(tmp_path.rglob("*.calibration")).write_bytes(b"torn")
    ((verdict, seen),) = found(image)
    assert verdict == "fault" and "damaged" in seen


@pytest.mark.parametrize(
    ("device", "verdict"), [("sysdefault:CARD=Speaker", "ok"), ("sysdefault:CARD=Gone", "warning")]
)
def test_sound_is_played_on_the_device_and_the_others_are_listed(tools, tmp_path, device, verdict):
    listed = "plughw:CARD=Speaker\\nsysdefault:CARD=Speaker\\n  USB\\n"
    aplay = f'[ "$1" = -L ] && printf "{listed}" || {{ [ "$3" = sysdefault:CARD=Speaker ] && /bin/cat; }}'
    tools(aplay=aplay, **{"espeak-ng": ""})
    finding = computer.sound(Settings(state_dir=tmp_path, voice=VoiceSettings(device=device)))
    assert finding.verdict == verdict and finding.remedy.endswith("There are: sysdefault:CARD=Speaker")


@pytest.mark.parametrize(
    ("voice", "verdict", "asked"),
    [
        ({}, "ok", 1),
        ({"problem": "unplugged"}, "warning", 1),
        ({"device": "usb"}, "warning", 0),
        ({"mute": True}, "warning", 0),
    ],
)
def test_a_sound_card_that_the_referee_holds_is_tried_through_it(tools, monkeypatch, tmp_path, voice, verdict, asked):
    def answer(referee, path, method="GET"):
        requests.append((method, path))
        return {"device": "hdmi", "mute": False, "problem": None} | voice

    requests = []
    monkeypatch.setattr("referee.web.doctor.running_referee.SPEAKING_SECONDS", 0)
    monkeypatch.setattr(RunningReferee, "ask", answer)
    tools(aplay="exit 1", **{"espeak-ng": ""})
    finding = computer.sound(Settings(state_dir=tmp_path, voice={"device": "hdmi"}), RunningReferee("", 0, ""))
    assert (finding.verdict, requests.count(("POST", "/api/voice/test"))) == (verdict, asked)


def test_missing_speech_is_a_warning_and_missing_phrases_a_fault(tools, tmp_path):
    assert "espeak-ng is not installed" in computer.sound(Settings(state_dir=tmp_path)).seen
    assert computer.sound(Settings(voice={"phrases": tmp_path / "gone.toml"})).verdict == "fault"


@pytest.mark.parametrize(("free_mb", "verdict"), [(5000, "ok"), (300, "warning"), (10, "fault")])
def test_disk(tmp_path, monkeypatch, free_mb, verdict):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=free_mb * 10**6))
    assert computer.disk(tmp_path / "not" / "yet").verdict == verdict
    assert not list(tmp_path.iterdir())


def test_a_state_directory_that_cannot_be_written(photo):
    assert computer.disk(photo / "state").seen.startswith("Cannot write")


@pytest.mark.parametrize(
    ("text", "verdict"), [("48200", "ok"), ("76000", "warning"), ("84000", "fault"), ("", "skipped")]
)
def test_temperature(tmp_path, monkeypatch, text, verdict):
    (tmp_path / "temp").write_text(text + "\n")
    monkeypatch.setattr(computer, "THERMOMETER", tmp_path / "temp")
    assert computer.temperature().verdict == verdict


@pytest.mark.parametrize(
    ("flags", "verdict"),
    [("0x0", "ok"), ("0x80000", "ok"), ("0x50000", "warning"), ("0x50005", "fault"), ("", "skipped")],
)
def test_power(tools, flags, verdict):
    tools(vcgencmd=f"echo throttled={flags}")
    assert computer.power().verdict == verdict


def test_the_command_lists_every_check_and_exits_1_only_on_a_fault(photo, tools, tmp_path, monkeypatch, capsys):
    (tmp_path / "settings.toml").write_text("state_dir = 'state'")
    monkeypatch.setenv("REFEREE_SETTINGS", str(tmp_path / "settings.toml"))
    monkeypatch.setattr(computer, "THERMOMETER", tmp_path / "none")
    doctor(camera=str(photo), as_json=True)
    assert [finding["check"] for finding in json.loads(capsys.readouterr().out)["findings"]] == CHECKS
    tools(vcgencmd="echo throttled=0x1")
    with pytest.raises(typer.Exit) as stopped:
        doctor(camera=str(photo))
    assert stopped.value.exit_code == 1 and "official power supply" in capsys.readouterr().out
