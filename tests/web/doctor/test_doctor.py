import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import typer

from referee.cli.doctor import doctor
from referee.records.storage.calibrations import Calibrations
from referee.records.storage.keys import Keys, save_keys
from referee.settings import Settings, VoiceSettings
from referee.table.camera_choice import PHONE, PI
from referee.web.doctor import calibration_checks, camera_checks, computer
from referee.web.doctor.camera_sample import CameraSample, through_camera
from referee.web.doctor.checkup import check_up

CHECKS = ["camera", "frame rate", "focus", "light", "sound", "calibration", "disk", "temperature", "power"]
KEYS = {"owner": "o" * 16, "guest": "g" * 16}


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
    """A stand-in for a running referee, and settings whose own camera is missing."""
    health = {"camera": "running", "fps": 30, "frames": 1000, "dropped": 2}
    voice, posted = {"device": "hdmi", "mute": False, "problem": None}, []
    cameras = {"in_use": PI.model_dump()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            keyed = self.headers["Authorization"] == f"Bearer {KEYS['owner']}"
            self.send_response(200 if keyed or self.path == "/api/health" else 401)
            self.end_headers()
            answer = {"/api/health": health, "/api/settings": voice, "/api/cameras": cameras}.get(self.path)
            self.wfile.write(json.dumps(answer).encode() if answer else photo.read_bytes())

        def do_POST(self):
            posted.append(self.path)
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        save_keys(tmp_path, Keys(**KEYS, host="0.0.0.0", port=server.server_port))
        settings = Settings(state_dir=tmp_path, camera={"source": str(tmp_path / "gone.mp4")}, voice={"mute": True})
        yield SimpleNamespace(
            cameras=cameras, health=health, voice=voice, posted=posted, settings=settings, port=server.server_port
        )
        server.shutdown()


def verdicts(settings):
    return [finding.verdict for finding in check_up(settings)][:4]


def test_a_camera_that_the_referee_holds_is_checked_through_it(running):
    assert verdicts(running.settings) == ["ok"] * 4


def test_without_the_key_the_picture_is_not_judged(running, tmp_path):
    save_keys(tmp_path, Keys(owner="x" * 16, host="127.0.0.1", port=running.port))
    assert verdicts(running.settings) == ["warning", "ok", "skipped", "skipped"]


@pytest.mark.parametrize("health", [{"camera": "unavailable"}, {"fps": "another program's"}])
def test_unless_a_referee_has_pictures_the_camera_is_tried_directly(running, health):
    running.health.update(health)
    camera = next(check_up(running.settings))
    assert camera.verdict == "fault" and "gone.mp4" in camera.seen and camera.remedy == "Check the name."


@pytest.mark.parametrize("state", ["starting", "stalled", "unavailable"])
def test_no_other_camera_is_tried_while_the_referee_waits_for_a_phone(running, state):
    running.health["camera"], running.cameras["in_use"] = state, PHONE.model_dump()
    camera = next(check_up(running.settings))
    assert camera.verdict == "fault" and "waiting for a phone" in camera.seen and "Scan the code" in camera.remedy


def test_the_frame_rate_is_measured(images):
    video = images / "splash-1" / "video.mp4"
    assert through_camera(str(video), Settings()).fps == pytest.approx(cv2.VideoCapture(video).get(cv2.CAP_PROP_FPS))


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
def test_a_sound_card_that_the_referee_holds_is_tried_through_it(running, tools, monkeypatch, voice, verdict, asked):
    monkeypatch.setattr("referee.web.doctor.running_referee.SPEAKING_SECONDS", 0)
    tools(aplay="exit 1", **{"espeak-ng": ""})
    running.voice.update(voice)
    finding = computer.sound(running.settings.model_copy(update={"voice": VoiceSettings(device="hdmi")}))
    assert (finding.verdict, running.posted) == (verdict, ["/api/voice/test"] * asked)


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
