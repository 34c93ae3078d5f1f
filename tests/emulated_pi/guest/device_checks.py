"""The kernel's test camera, vivid, and its loopback sound card, as the hardened service uses them."""

import io
import json
import subprocess
import wave

import numpy as np
from PIL import Image
from service import api, request, run_with, screen, settings, sh, unit, until, until_camera

WEBCAM = settings("usb:0")
# Like a Pi's HDMI, this way to the card serves one program at a time.
UNSHARED_CARD = "plughw:CARD=Loopback"
COLOR_BARS, RED, BLUE = 0, 7, 9
ESPEAK_RATE = 22050


def _picture():
    with request("/api/picture") as jpeg:
        return np.asarray(Image.open(io.BytesIO(jpeg.read())))


def _until_it_shows(pattern, rgb):
    sh(f"v4l2-ctl --set-ctrl osd_text_mode=2,test_pattern={pattern}")
    until(f"the picture is {rgb}", lambda: np.allclose(np.median(_picture(), axis=(0, 1)), rgb, atol=20))


def camera():
    """vivid has no exposure, white balance, focus or mains control, and the referee must do without them."""
    run_with(WEBCAM)
    until_camera("running")
    driver = sh("v4l2-ctl --get-fmt-video --get-parm")
    assert "640/360" in driver and "15.000" in driver, driver
    _until_it_shows(RED, (255, 0, 0))
    _until_it_shows(BLUE, (0, 0, 255))
    assert _picture().shape == (360, 640, 3)
    sh(f"v4l2-ctl --set-ctrl test_pattern={COLOR_BARS}")
    until("15 frames come in a second", lambda: 14 < api("health")["fps"] < 16)


def unplugging():
    """A damaged frame changes nothing. A camera that goes is reported, and used again when it is back."""
    run_with(WEBCAM)
    until_camera("running")
    process, frames = unit("MainPID"), api("health")["frames"]
    sh("v4l2-ctl --set-ctrl inject_v4l2_buf_flag_error=1")
    until("pictures go on", lambda: api("health")["frames"] > frames + 30)
    assert not screen()["problems"]
    sh("echo vivid.0 > /sys/bus/platform/drivers/vivid/unbind")
    until_camera("unavailable")
    assert "plug it in" in screen()["problems"][0]
    sh("echo vivid.0 > /sys/bus/platform/drivers/vivid/bind")
    print(sh("ls /dev/video*"))
    until_camera("running")
    _until_it_shows(RED, (255, 0, 0))
    assert unit("MainPID") == process and not screen()["problems"]


def _loudness(samples):
    """Of each hundredth of a second."""
    step = ESPEAK_RATE // 100
    return samples[: len(samples) // step * step].reshape(-1, step).std(axis=1)


def _open_the_scoreboard():
    """This wakes the loudspeaker."""
    with request("/api/screen"):
        until("the card plays", lambda: "RUNNING" in sh("cat /proc/asound/Loopback/pcm0p/sub0/status"), 10)


def speech():
    """What comes out of the sound card rises and falls as espeak-ng's own rendering of the line does."""
    run_with(WEBCAM)
    _open_the_scoreboard()
    record = f"arecord -q -D plughw:Loopback,1 -t raw -f S16_LE -c 1 -r {ESPEAK_RATE} -d 12 /tmp/heard"
    with subprocess.Popen(record.split()):
        sh("sleep 1")
        api("voice/test", {})
        line = screen()["said"][-1]["text"]
    assert screen()["voice"]["problem"] is None
    subprocess.run(["espeak-ng", "-v", "en", "-s", "150", "-w", "/tmp/said", line], check=True)
    with wave.open("/tmp/said") as file:
        said = np.trim_zeros(_loudness(np.frombuffer(file.readframes(-1), "<i2")))
    heard = _loudness(np.fromfile("/tmp/heard", "<i2"))
    windows = np.lib.stride_tricks.sliding_window_view(heard, len(said))
    likeness = max((np.corrcoef(window, said)[0, 1] for window in windows if window.max() > 500), default=0)
    print(f"{line!r} was heard with a likeness of {likeness:.2f}.")
    assert likeness > 0.8


def doctor():
    """While the service holds both the camera and the sound card."""
    run_with(settings("usb:0", device=UNSHARED_CARD))
    until_camera("running")
    _open_the_scoreboard()
    found = {finding["check"]: finding for finding in json.loads(sh("referee doctor --json", check=False))["findings"]}
    print(*(f"{check}: {finding['verdict']}. {finding['seen']}" for check, finding in found.items()), sep="\n")
    assert [found[check]["verdict"] for check in ("camera", "sound", "disk")] == ["ok"] * 3
    assert "sysdefault:CARD=Loopback" in found["sound"]["remedy"]
