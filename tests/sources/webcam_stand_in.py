"""A simulated webcam in place of `cv2.VideoCapture`."""

import queue
import sys
import threading
from types import SimpleNamespace

import cv2

from referee.sources import webcam
from tests.sources.room import Sensor


class Capture:
    def __init__(self, room):
        self.room, self.sensor, self.values = room, Sensor(room), {}
        self.reports_exposure = True
        self.asked = threading.Semaphore(0)
        self.failing_reads = []
        """For each, a read gives no picture, or raises it if it is an error."""

    def open(self, number, backend):
        self.number = number
        self.room.is_open = self.room.plugged_in and not self.room.busy
        return self

    def isOpened(self):
        return self.room.is_open

    def release(self):
        self.room.is_open = False

    def get(self, key):
        if key != cv2.CAP_PROP_EXPOSURE:
            return float(self.values[key])
        return round(self.sensor.seconds * 1e4) if self.reports_exposure else 20

    def set(self, key, value):
        self.values[key] = value
        if key == cv2.CAP_PROP_AUTO_EXPOSURE:
            self.sensor.automate({1: False, 3: True}[value])
        if key == cv2.CAP_PROP_EXPOSURE:
            self.sensor.seconds = value / 1e4
        if key == cv2.CAP_PROP_AUTO_WB:
            self.sensor.auto_balance = bool(value)
        return True

    def read(self):
        self.asked.acquire()
        if self.room.stalled or self.failing_reads:
            self.room.time += 0.5
            self.asked.release()
            if self.failing_reads and isinstance(failure := self.failing_reads.pop(), Exception):
                raise failure
            return False, None
        size = (self.values[cv2.CAP_PROP_FRAME_WIDTH], self.values[cv2.CAP_PROP_FRAME_HEIGHT])
        return True, self.sensor.expose(size, 1 / self.values[cv2.CAP_PROP_FPS])


def install(monkeypatch, capture, devices):
    """The reading thread gets one picture for each that is asked for, so that simulated time keeps in step."""

    class Asking(queue.Queue):
        def get(self, block=True, timeout=None):
            if block:
                capture.asked.release()
            return super().get(block, timeout)

    class Stepped(webcam._Running):
        def __init__(self, camera):
            super().__init__(camera)
            self._newest, capture.asked = Asking(maxsize=1), threading.Semaphore(0)

        def stop(self):
            super().stop()
            capture.asked.release()

    monkeypatch.setattr(cv2, "VideoCapture", capture.open)
    monkeypatch.setattr(webcam, "_Running", Stepped)
    monkeypatch.setattr(webcam, "HAS_V4L2", True)
    monkeypatch.setattr(webcam, "ASKS_PERMISSION", False)
    monkeypatch.setattr(webcam, "REREAD_SECONDS", 0)
    monkeypatch.setattr(webcam, "DEVICES", devices)


def plug_in(monkeypatch, **numbers):
    """Makes these the computer's video devices, by name. One called `codec` is not on USB."""
    found = [
        SimpleNamespace(index=at, name=name.rstrip("_"), vid=None if name == "codec" else 1)
        for name, at in numbers.items()
    ]
    monkeypatch.setattr(webcam, "enumerate_cameras", lambda backend: found)
    monkeypatch.setattr(webcam, "HAS_V4L2", True)
    monkeypatch.setitem(sys.modules, "picamera2", None)
