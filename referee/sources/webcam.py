"""A USB or built-in webcam, through OpenCV."""

import queue
import struct
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras

from referee.errors import RefereeError, tr_error
from referee.imaging.arrays import Image
from referee.settings import CameraSettings
from referee.sources.frame import Frame
from referee.sources.steady import STALL_SECONDS, flicker_period, steady_frames

# Only Video4Linux gives these controls the same meaning on every webcam. Elsewhere the automatics stay on.
HAS_V4L2 = sys.platform == "linux"
# Video4Linux's values for the exposure mode, and its unit of exposure.
EXPOSURE_MANUAL = 1
EXPOSURE_AUTOMATIC = 3
EXPOSURE_UNIT_SECONDS = 1e-4
# An exposure may be changed by this share to reach whole periods of flicker, since no gain makes up for it.
MOST_ROUNDING = 0.25

# OpenCV's default on Windows, Media Foundation, can take a minute to open a webcam.
BACKEND = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, 0)
# A webcam restarts for each change of format, and may need a second each time.
OPEN_SECONDS = 15.0
# macOS refuses to open a camera while it asks whether it may, so the question is given time for an answer.
ASKS_PERMISSION = sys.platform == "darwin"
PERMISSION_SECONDS = 10.0
# How often the camera is tried meanwhile.
REOPEN_SECONDS = 1.0
# A webcam that has been unplugged fails each read at once.
REREAD_SECONDS = 0.01

# Video4Linux's VIDIOC_S_CTRL and V4L2_CID_POWER_LINE_FREQUENCY with its values. OpenCV has no property for it.
DEVICES = Path("/dev")
SET_CONTROL = 0xC008561C
POWER_LINE_FREQUENCY = 0x00980918
POWER_LINES = {50: 1, 60: 2}


def webcam_names() -> dict[int, str]:
    """Each webcam's name by its number, lowest first. No two names are the same.

    On Linux only USB devices count, since a Pi's own video hardware has numbers too.
    """
    names: dict[int, str] = {}
    alike: Counter[str] = Counter()
    for found in sorted(enumerate_cameras(BACKEND), key=lambda found: found.index):
        if found.vid is not None or not HAS_V4L2:
            alike[found.name] += 1
            names[found.index] = found.name if alike[found.name] == 1 else f"{found.name} ({alike[found.name]})"
    return names


@dataclass(frozen=True)
class Webcam:
    number: int
    settings: CameraSettings
    clock: Callable[[], float] = time.perf_counter

    def frames(self) -> Iterator[Frame]:
        running = _Running(self)
        reader = threading.Thread(target=running.run, name="webcam", daemon=True)
        reader.start()
        try:
            yield from steady_frames(running)
        finally:
            running.stop()
            reader.join(STALL_SECONDS)


class _Running:
    """One thread makes every call to OpenCV.

    It reads without pause, because the driver's buffers would otherwise go stale, and it is left behind if a call
    never returns.
    """

    def __init__(self, webcam: Webcam) -> None:
        self._webcam = webcam
        self._newest: queue.Queue[Frame | RefereeError] = queue.Queue(maxsize=1)
        self._requests: queue.SimpleQueue[Callable[[cv2.VideoCapture], None]] = queue.SimpleQueue()
        self._stopped = threading.Event()
        self._timeout = OPEN_SECONDS

    def read(self) -> Frame:
        try:
            shot = self._newest.get(timeout=self._timeout)
        except queue.Empty:
            raise self._silent() from None
        if isinstance(shot, RefereeError):
            raise shot
        self._timeout = STALL_SECONDS
        return shot

    def hold(self) -> None:
        if HAS_V4L2:
            self._requests.put(self._fix)

    def is_held(self) -> bool:
        """A webcam does not say how a picture was taken."""
        return False

    def let_go(self) -> None:
        if HAS_V4L2:
            self._requests.put(_automate)

    def stop(self) -> None:
        self._stopped.set()

    def run(self) -> None:
        capture = self._open()
        try:
            self._start(capture)
            self._read_until_stopped(capture)
        except RefereeError as error:
            self._offer(error)
        except cv2.error:
            self._offer(self._silent())
        finally:
            # The controls outlive this program, and the next video call should not be dark or blurred.
            with suppress(cv2.error):
                _automate_with_focus(capture)
            capture.release()

    def _open(self) -> cv2.VideoCapture:
        deadline = self._webcam.clock() + PERMISSION_SECONDS
        while True:
            capture = cv2.VideoCapture(self._webcam.number, BACKEND)
            may_be_asking = ASKS_PERMISSION and self._webcam.clock() < deadline
            if capture.isOpened() or not may_be_asking or self._stopped.wait(REOPEN_SECONDS):
                return capture

    def _read_until_stopped(self, capture: cv2.VideoCapture) -> None:
        """One failed read is no dead camera: damaged MJPEG frames are common, and macOS gives up after a second."""
        clock = self._webcam.clock
        deadline = clock() + OPEN_SECONDS
        while not self._stopped.is_set():
            while not self._requests.empty():
                self._requests.get()(capture)
            if (image := _picture(capture)) is not None:
                self._offer(Frame(image, 0, now := clock()))
                deadline = now + STALL_SECONDS
            elif clock() > deadline:
                raise self._silent()
            else:
                self._stopped.wait(REREAD_SECONDS)

    def _start(self, capture: cv2.VideoCapture) -> None:
        if not capture.isOpened():
            raise tr_error(
                "Webcam usb:{number} cannot be opened",
                "plug it in, close any program that uses it, and allow access to the camera.",
                number=self._webcam.number,
            )
        settings = self._webcam.settings
        # Uncompressed, USB 2 carries only 10 frames a second at 720p. Video4Linux offers sizes by format, and
        # DirectShow forgets the format with each change of size or rate, so it is asked for first and last.
        compressed = cv2.VideoWriter.fourcc(*"MJPG")
        capture.set(cv2.CAP_PROP_FOURCC, compressed)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.width * 9 // 16)
        capture.set(cv2.CAP_PROP_FPS, settings.fps)
        capture.set(cv2.CAP_PROP_FOURCC, compressed)
        _automate_with_focus(capture)
        _set_power_line(self._webcam.number, settings.mains_hz)

    def _fix(self, capture: cv2.VideoCapture) -> None:
        exposure = capture.get(cv2.CAP_PROP_EXPOSURE)
        period = flicker_period(self._webcam.settings.mains_hz) / EXPOSURE_UNIT_SECONDS
        whole = round(exposure / period) * period
        if exposure > 0 and capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, EXPOSURE_MANUAL):
            close_enough = abs(whole - exposure) <= MOST_ROUNDING * exposure
            capture.set(cv2.CAP_PROP_EXPOSURE, round(whole if close_enough else exposure))
        capture.set(cv2.CAP_PROP_AUTO_WB, 0)
        capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)

    def _offer(self, newest: Frame | RefereeError) -> None:
        with suppress(queue.Empty):
            self._newest.get_nowait()
        self._newest.put(newest)

    def _silent(self) -> RefereeError:
        return tr_error(
            "Webcam usb:{number} sends no pictures",
            "close any program that uses it, or unplug it and plug it in again.",
            number=self._webcam.number,
        )


def _picture(capture: cv2.VideoCapture) -> Image | None:
    with suppress(cv2.error, ValueError):
        delivered, image = capture.read()
        if delivered and image.ndim == 2:
            # OpenCV 4.11, which Bookworm needs, gives a picture that wanted no conversion as one row of bytes.
            height, width = (int(capture.get(side)) for side in (cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FRAME_WIDTH))
            image = image.reshape(height, width, 3)
        if delivered:
            return np.asarray(image, np.uint8)
    return None


def _set_power_line(number: int, mains_hz: int) -> None:
    """Has the webcam's automatic exposure avoid flicker, if it has that control."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), (DEVICES / f"video{number}").open("r+b", buffering=0) as device:
            fcntl.ioctl(device, SET_CONTROL, struct.pack("Ii", POWER_LINE_FREQUENCY, POWER_LINES[mains_hz]))


def _automate(capture: cv2.VideoCapture) -> None:
    capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, EXPOSURE_AUTOMATIC)
    capture.set(cv2.CAP_PROP_AUTO_WB, 1)


def _automate_with_focus(capture: cv2.VideoCapture) -> None:
    if HAS_V4L2 and capture.isOpened():
        _automate(capture)
        capture.set(cv2.CAP_PROP_AUTOFOCUS, 1)
