"""One suite for every kind of camera, then what is particular to the Pi's and to webcams."""

import struct
import sys
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.settings import CameraSettings
from referee.sources import webcam
from referee.sources.cameras import AnyCamera, NamedWebcam, open_camera
from referee.sources.frame import Frame
from referee.sources.pi import Exposure, PiCamera, flicker_safe
from referee.sources.webcam import Webcam, webcam_names
from tests.sources import libcamera_stand_in, network_cameras, phone_stand_in, webcam_stand_in
from tests.sources.libcamera_stand_in import FOCUSED_DIOPTRES, MODULES
from tests.sources.room import Room

SMALL = CameraSettings(width=640, fps=15)
WELL_EXPOSED = pytest.approx([81, 117, 147], rel=0.13)
# Neither a network camera nor a browser can be told to hold its exposure.
that_hold = pytest.mark.parametrize("camera", ["pi", "webcam"], indirect=True)
a_phone = pytest.mark.parametrize("camera", ["phone"], indirect=True)


@pytest.fixture
def room():
    return Room()


@pytest.fixture
def module(request, room, monkeypatch, tmp_path):
    if sys.platform != "linux":
        pytest.skip("picamera2 runs only on Linux")
    camera = libcamera_stand_in.Camera(room, getattr(request, "param", "imx708"))
    libcamera_stand_in.install(monkeypatch, camera, tmp_path)
    return camera


@pytest.fixture
def capture(room, monkeypatch, tmp_path):
    capture = webcam_stand_in.Capture(room)
    webcam_stand_in.install(monkeypatch, capture, tmp_path)
    return capture


@pytest.fixture(params=["pi", "webcam", "phone", "stream"])
def camera(request, room, monkeypatch):
    match request.param:
        case "pi":
            yield SimpleNamespace(device=request.getfixturevalue("module"), source=PiCamera)
        case "webcam":
            device = request.getfixturevalue("capture")
            yield SimpleNamespace(device=device, source=lambda chosen: Webcam(0, chosen, lambda: room.time))
        case "phone":
            page = phone_stand_in.Page(room, monkeypatch)
            yield SimpleNamespace(device=page, source=page.source, shape=phone_stand_in.SIZE[::-1])
        case "stream":
            with network_cameras.RoomCamera(room, monkeypatch).serving() as device:
                yield SimpleNamespace(device=device, source=device.source)


@pytest.fixture
def frames(camera):
    with closing(camera.source(SMALL).frames()) as frames:
        yield frames


def watch(frames, seconds):
    """The colour of the uncovered table in each frame, and the time that was lost."""
    seen = [(frame.image[0, -1].tolist(), frame.lost) for _, frame in zip(range(seconds * 15), frames, strict=False)]
    return [color for color, _ in seen], sum(lost for _, lost in seen)


def test_the_first_frame_is_settled_and_blue_green_red(camera, frames):
    first, second = next(frames), next(frames)
    assert first.image.shape == (*getattr(camera, "shape", (360, 640)), 3)
    assert first.image[0, 0].tolist() == WELL_EXPOSED
    assert (first.index, second.index, second.time - first.time) == (0, 1, pytest.approx(1 / 15, rel=1e-3))


@that_hold
def test_an_arm_does_not_change_the_rest_of_the_picture(frames, room):
    before, _ = watch(frames, 1)
    room.arm = 0.4
    during, _ = watch(frames, 15)
    assert all(color == before[-1] for color in during)


@pytest.mark.parametrize(("factor", "seconds"), [(0.2, 2), (0.7, 12)], ids=["brief shadow", "slightly dimmer"])
@that_hold
def test_a_brief_or_small_change_of_light_keeps_the_hold(camera, frames, room, factor, seconds):
    watch(frames, 11)
    room.light *= factor
    watch(frames, seconds)
    room.light /= factor
    watch(frames, 4)
    assert camera.device.sensor.settlings == 0


@pytest.mark.parametrize("change", [{"light": 5}, {"light": 900}, {"tint": (0.3, 1, 1.5)}], ids=str)
@that_hold
def test_other_light_is_settled_on_once_without_losing_a_frame(camera, frames, room, change):
    watch(frames, 1)
    vars(room).update(change)
    colors, lost = watch(frames, 30)
    assert colors[-1] == WELL_EXPOSED
    assert (camera.device.sensor.settlings, camera.device.sensor.auto_exposure, lost) == (1, False, 0)


@that_hold
def test_a_camera_started_in_the_dark_recovers_when_the_lamp_is_lit(camera, frames, room):
    room.light = 0.01
    watch(frames, 15)
    assert camera.device.sensor.settlings == 0
    room.light = 40
    assert watch(frames, 8)[0][-1] == WELL_EXPOSED


@that_hold
def test_a_flashing_light_does_not_keep_the_camera_hunting(camera, frames, room):
    for light in (40, 4) * 5:
        room.light = light
        watch(frames, 4)
    assert camera.device.sensor.settlings <= 4


@pytest.mark.parametrize("mains_hz", [50, 60])
@that_hold
def test_the_held_exposure_is_whole_periods_of_flicker(camera, room, mains_hz):
    room.light = 55
    with closing(camera.source(CameraSettings(width=640, mains_hz=mains_hz)).frames()) as frames:
        next(frames)
        periods = camera.device.sensor.seconds * 2 * mains_hz
    assert periods in (pytest.approx(1, rel=0.01), pytest.approx(2, rel=0.01))


@a_phone
def test_a_phone_holds_its_colours_until_the_lamp_changes(camera, frames, room):
    watch(frames, 1)
    assert not camera.device.sensor.auto_balance
    room.tint = (0.3, 1, 1.5)
    colors, lost = watch(frames, 30)
    assert colors[0] != WELL_EXPOSED
    assert (colors[-1], camera.device.sensor.auto_balance, lost) == (WELL_EXPOSED, False, 0)


@a_phone
@pytest.mark.parametrize("size", [(120, 160), (213, 120)], ids=["turned", "wider"])
def test_a_picture_may_turn_or_change_its_size(camera, frames, size):
    watch(frames, 1)
    camera.device.size = size
    assert watch(frames, 2)[1] == 0
    assert next(frames).image.shape[1::-1] == size


def test_a_gap_is_reported_as_lost(frames, room):
    watch(frames, 1)
    room.time += 0.8
    assert watch(frames, 1)[1] == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize(("fault", "value"), [("plugged_in", False), ("busy", True), ("stalled", True)])
def test_a_fault_is_named_and_the_next_attempt_is_fresh(camera, room, fault, value):
    source = camera.source(SMALL)
    setattr(room, fault, value)
    with pytest.raises(RefereeError, match=r"(Pi camera|Webcam usb:0|phone|camera at http://127.0.0.1:\d+) .*; "):
        next(source.frames())
    assert not room.is_open
    setattr(room, fault, not value)
    with closing(source.frames()) as frames:
        assert next(frames).image[0, 0].tolist() == WELL_EXPOSED
    assert not room.is_open


def test_a_stall_in_play_releases_the_camera_which_then_opens_again(camera, frames, room):
    watch(frames, 1)
    room.stalled = True
    with pytest.raises(RefereeError, match="pictures"):
        watch(frames, 1)
    room.stalled = False
    with closing(camera.source(SMALL).frames()) as again:
        assert next(again).index == 0


def test_a_pi_camera_with_padded_rows_gives_one_picture_at_every_size(module, room):
    room.arm = 0.25
    with closing(PiCamera(CameraSettings(width=704, fps=15)).frames()) as frames:
        frame = next(frames)
    assert frame.image.shape[1] == 704
    assert cv2.absdiff(frame.reduced(8), Frame(frame.image, 0, 0).reduced(8)).max() <= 4


@pytest.mark.parametrize("module", MODULES, indirect=True)
def test_every_module_shows_its_whole_sensor(module):
    with closing(PiCamera(CameraSettings()).frames()) as frames:
        height, width, _ = next(frames).image.shape
    assert module.mode == MODULES[module.model][1][0]
    assert (width, width / height) == (1280, pytest.approx(module.mode[0] / module.mode[1], rel=0.005))


def test_adaptive_contrast_and_shading_are_off(module):
    with closing(PiCamera(SMALL).frames()) as frames:
        next(frames)
    assert module.tuning["algorithms"] == [{"rpi.alsc": {"n_iter": 0}}, {"rpi.contrast": {"ce_enable": 0}}]


def test_a_module_without_a_tuning_file_still_works(module, tmp_path):
    (tmp_path / "imx708.json").unlink()
    with closing(PiCamera(SMALL).frames()) as frames:
        assert next(frames).image[0, 0].tolist() == WELL_EXPOSED


@pytest.mark.parametrize(("focus_cm", "dioptres"), [(0, FOCUSED_DIOPTRES), (80, 1.25)])
def test_focus_is_found_or_set_and_then_held(module, focus_cm, dioptres):
    with closing(PiCamera(SMALL.model_copy(update={"focus_cm": focus_cm})).frames()) as frames:
        watch(frames, 1)
    assert (module.values["AfMode"], module.values["LensPosition"]) == (0, dioptres)


@pytest.mark.parametrize("ending", [3, 1], ids=["fails", "never ends"])
def test_a_failed_focus_waits_at_table_distance_and_is_sought_again_in_new_light(module, room, ending):
    module.sweep_ends, room.light = ending, 0.1
    with closing(PiCamera(SMALL).frames()) as frames:
        watch(frames, 1)
        assert 1 < module.values["LensPosition"] < 2.2
        module.sweep_ends, room.light = 2, 40
        watch(frames, 15)
    assert module.values["LensPosition"] == FOCUSED_DIOPTRES


@pytest.mark.parametrize(("fault", "value"), [("plugged_in", False), ("busy", True)])
def test_trying_a_pi_camera_all_day_leaks_no_descriptors(module, room, fault, value):
    setattr(room, fault, value)
    before = len(list(Path("/proc/self/fd").iterdir()))
    for _ in range(20):
        with pytest.raises(RefereeError):
            next(PiCamera(SMALL).frames())
    assert len(list(Path("/proc/self/fd").iterdir())) <= before


@pytest.mark.parametrize("failing", ["DmaAllocator", "CameraConfiguration"])
def test_a_constructor_that_fails_after_taking_the_pi_camera_gives_it_back(module, room, monkeypatch, failing):
    def fail(*_):
        raise RuntimeError("Could not open any dmaHeap device")

    before = len(list(Path("/proc/self/fd").iterdir()))
    with monkeypatch.context() as broken:
        broken.setattr(libcamera_stand_in.real_picamera2()[0].picamera2, failing, fail)
        with pytest.raises(RefereeError, match="group video") as _kept_alive:
            next(PiCamera(SMALL).frames())
    assert not room.is_open and len(list(Path("/proc/self/fd").iterdir())) <= before
    with closing(PiCamera(SMALL).frames()) as frames:
        assert next(frames).index == 0


def test_a_webcam_is_not_taken_for_a_pi_camera(module):
    module.id = "/base/axi/pcie@120000/rp1/usb@200000-1:1.0-046d:0825"
    with pytest.raises(RefereeError, match="No Pi camera"):
        next(PiCamera(SMALL).frames())


def test_picamera2_broken_by_another_numpy_is_named(monkeypatch, tmp_path):
    (tmp_path / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(RefereeError, match=r"dtype size changed.*apt's numpy"):
        next(AnyCamera(SMALL).frames())


@given(st.floats(1e-4, 0.033), st.floats(1, 8), st.sampled_from([50, 60]), st.integers(10, 60))
def test_a_flicker_safe_exposure_keeps_the_brightness_and_the_frame_rate(seconds, gain, mains_hz, fps):
    held = flicker_safe(Exposure(seconds, gain), CameraSettings(mains_hz=mains_hz, fps=fps), (1.0, 16.0))
    periods = held.seconds * 2 * mains_hz
    assert periods == pytest.approx(round(periods)) or (periods < 0.8 and held.gain == 1)
    assert held.seconds < 1 / fps
    assert 0.999 <= held.seconds * held.gain / (seconds * gain) <= 1.251 or held.gain == 16


def test_a_webcam_that_misreports_its_exposure_stays_automatic(capture, room):
    capture.reports_exposure = False
    with closing(Webcam(0, SMALL, lambda: room.time).frames()) as frames:
        watch(frames, 10)
        assert watch(frames, 20)[0] == [WELL_EXPOSED] * 300
        assert capture.sensor.auto_exposure


def test_a_webcam_is_handed_back_automatic(capture, room):
    with closing(Webcam(0, SMALL, lambda: room.time).frames()) as frames:
        next(frames)
        assert capture.values[cv2.CAP_PROP_AUTOFOCUS] == 0
    assert capture.sensor.auto_exposure and capture.sensor.auto_balance and capture.values[cv2.CAP_PROP_AUTOFOCUS]


def test_off_linux_the_exposure_controls_are_left_alone(capture, room, monkeypatch):
    monkeypatch.setattr(webcam, "HAS_V4L2", False)
    with closing(Webcam(0, SMALL, lambda: room.time).frames()) as frames:
        assert next(frames).image[0, 0].tolist() == WELL_EXPOSED
    assert cv2.CAP_PROP_AUTO_EXPOSURE not in capture.values


def test_a_slow_reader_gets_the_newest_picture_and_a_hung_read_is_given_up(monkeypatch):
    shades, drained, finish = iter(range(1, 6)), threading.Event(), threading.Event()

    def read():
        if shade := next(shades, None):
            return True, np.full((9, 16, 3), shade, np.uint8)
        drained.set()
        finish.wait()
        return False, None

    hanging = SimpleNamespace(isOpened=lambda: True, set=lambda *_: True, read=read, release=lambda: None)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: hanging)
    monkeypatch.setattr(webcam, "STALL_SECONDS", 0)
    running = webcam._Running(Webcam(0, SMALL))
    threading.Thread(target=running.run, daemon=True).start()
    drained.wait()
    assert running.read().image[0, 0, 0] == 5
    with pytest.raises(RefereeError, match="sends no pictures"):
        running.read()
    finish.set()


def test_failed_reads_are_a_gap_and_not_the_end_of_a_webcam(capture, room):
    with closing(Webcam(0, SMALL, lambda: room.time).frames()) as frames:
        watch(frames, 1)
        capture.failing_reads = [False, cv2.error("an empty JPEG"), False]
        assert watch(frames, 1)[1] == pytest.approx(1.5)


def test_a_picture_that_comes_as_one_row_of_bytes_is_given_its_shape(capture, room, monkeypatch):
    def read_flat():
        delivered, image = read()
        return delivered, image.reshape(1, -1)

    read = capture.read
    monkeypatch.setattr(capture, "read", read_flat)
    with closing(Webcam(0, SMALL, lambda: room.time).frames()) as frames:
        assert next(frames).image.shape == (SMALL.width * 9 // 16, SMALL.width, 3)


@pytest.mark.parametrize("answered_after", [3, 60])
def test_macos_is_given_time_to_ask_for_permission(capture, room, monkeypatch, answered_after):
    def open_when_allowed(*arguments):
        room.time += 1
        room.busy = room.time < began + answered_after
        return capture.open(*arguments)

    began = room.time
    monkeypatch.setattr(cv2, "VideoCapture", open_when_allowed)
    monkeypatch.setattr(webcam, "ASKS_PERMISSION", True)
    monkeypatch.setattr(webcam, "REOPEN_SECONDS", 0)
    with closing(Webcam(0, SMALL, lambda: room.time).frames()) as frames:
        if answered_after < webcam.PERMISSION_SECONDS:
            assert next(frames).index == 0
        else:
            with pytest.raises(RefereeError, match="allow access"):
                next(frames)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Video4Linux's ioctl")
@pytest.mark.parametrize(("mains_hz", "value"), [(50, 1), (60, 2)])
def test_a_webcam_is_told_the_mains_frequency(capture, room, monkeypatch, tmp_path, mains_hz, value):
    (tmp_path / "video3").touch()
    calls = []
    monkeypatch.setattr(
        "fcntl.ioctl", lambda _, request, control: calls.append((request, struct.unpack("Ii", control)))
    )
    with closing(Webcam(3, CameraSettings(width=640, mains_hz=mains_hz), lambda: room.time).frames()) as frames:
        next(frames)
    # _IOWR('V', 28, struct v4l2_control) and V4L2_CID_BASE + 24, as the kernel's headers define them.
    assert calls == [(3 << 30 | 8 << 16 | ord("V") << 8 | 28, ((0x00980000 | 0x900) + 24, value))]


@pytest.mark.parametrize(("name", "number"), [(None, 8), ("Arm", 9), ("Arm (2)", 10)])
def test_a_webcam_is_found_by_name_or_as_the_first_and_each_attempt_looks_afresh(capture, monkeypatch, name, number):
    monkeypatch.setattr("referee.sources.steady.MOST_SETTLE_SECONDS", 0)
    monkeypatch.setattr("referee.sources.steady.HOLD_SECONDS", 0)
    source = NamedWebcam(name, SMALL) if name else open_camera("auto", SMALL)
    webcam_stand_in.plug_in(monkeypatch, codec=0)
    with pytest.raises(RefereeError, match="choose another camera" if name else "No camera was found; use a phone"):
        next(source.frames())
    webcam_stand_in.plug_in(monkeypatch, codec=0, Arm_=10, Lid=8, Arm=9)
    assert webcam_names() == {8: "Lid", 9: "Arm", 10: "Arm (2)"}
    with closing(source.frames()) as frames:
        next(frames)
    assert capture.number == number


def test_names():
    assert open_camera(" PI", SMALL) == PiCamera(SMALL)
    assert open_camera("USB:2", SMALL) == Webcam(2, SMALL)
    for recording in ("game.mp4", "C:/films/game.mp4", r"C:\me@home\game.mp4", "films/12:30@home.mp4"):
        assert open_camera(recording, SMALL) is None
    with pytest.raises(RefereeError, match="usb:0"):
        open_camera("usb:first", SMALL)
