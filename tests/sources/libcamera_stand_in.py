"""A simulated libcamera, under the real picamera2.

picamera2 itself checks every configuration and control, queues the jobs, recycles the requests and shapes the
arrays. Its threads are replaced by a loop that exposes a frame whenever a capture waits, so no test waits.
"""

import json
import os
import sys
from collections import deque, namedtuple
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest.mock import MagicMock

import cv2
import numpy as np

from tests.sources.room import Sensor

NATIVE_MODULES = "videodev2 prctl piexif simplejpeg pidng pidng.camdefs pidng.core pykms".split()  # noqa: SIM905
TUNING = {"version": 2.0, "algorithms": [{"rpi.alsc": {"n_iter": 100}}, {"rpi.contrast": {"ce_enable": 1}}]}
# Each module's sensor modes, and those of them that see the whole sensor.
MODULES = {
    "ov5647": ([(640, 480), (1296, 972), (1920, 1080), (2592, 1944)], [(1296, 972), (2592, 1944)]),
    "imx219": ([(640, 480), (1640, 1232), (1920, 1080), (3280, 2464)], [(1640, 1232), (3280, 2464)]),
    "imx708": ([(1536, 864), (2304, 1296), (4608, 2592)], [(2304, 1296), (4608, 2592)]),
    "imx477": ([(1332, 990), (2028, 1080), (2028, 1520), (4056, 3040)], [(2028, 1520), (4056, 3040)]),
}
FOCUSED_DIOPTRES = 2.5

Id = namedtuple("Id", "name type", defaults=[None])
Range = namedtuple("Range", "min max default", defaults=[0, 0, 0])


@dataclass
class Size:
    width: int
    height: int


class Controls:
    AfModeEnum = SimpleNamespace(Manual=0, Auto=1)
    AfTriggerEnum = SimpleNamespace(Start=0)
    AfStateEnum = SimpleNamespace(Idle=0, Scanning=1, Focused=2, Failed=3)
    draft = SimpleNamespace(NoiseReductionModeEnum=SimpleNamespace(Fast=1, HighQuality=2, Minimal=3))

    def __getattr__(self, name):
        return Id(name)


class Printable:
    def __str__(self):
        return type(self).__name__


class Transform(Printable):
    def __init__(self, other=None, hflip=0, vflip=0, transpose=0):
        self.hflip, self.vflip, self.transpose = hflip, vflip, transpose


class ColorSpace(Printable):
    YcbcrEncoding, Range = SimpleNamespace(Null=0), SimpleNamespace(Full=0)
    primaries = transferFunction = ycbcrEncoding = range = 0

    def __init__(self, other=None):
        pass


ColorSpace.Sycc = ColorSpace.Smpte170m = ColorSpace.Rec709 = ColorSpace.Raw = ColorSpace


@cache
def real_picamera2():
    libcamera = MagicMock(name="libcamera")
    libcamera.configure_mock(Size=Size, Rectangle=type("Rectangle", (), {}), PixelFormat=str, controls=Controls())
    libcamera.configure_mock(Transform=Transform, ColorSpace=ColorSpace, SensorConfiguration=SimpleNamespace)
    libcamera._libcamera = libcamera
    stand_ins = {"libcamera": libcamera} | {name: MagicMock() for name in NATIVE_MODULES}
    sys.modules.update(stand_ins)
    try:
        import picamera2
    finally:
        for name in [name for name in sys.modules if name in stand_ins or name.startswith("picamera2")]:
            del sys.modules[name]
    return picamera2, libcamera


class Configuration(list):
    sensor_config = None

    def at(self, index):
        return self[index]

    def validate(self):
        for stream in self:
            stream.stride = -(-stream.size.width // 128) * 128
            stream.frame_size = stream.stride * stream.size.height * 3 // 2


class Buffer:
    def __init__(self, status):
        self.metadata, self.data = SimpleNamespace(status=status), None


class Request:
    def __init__(self, cookie):
        self.cookie, self.buffers, self.controls = cookie, {}, {}

    def add_buffer(self, stream, buffer):
        self.buffers[stream] = buffer

    def reuse(self):
        self.controls = {}

    def set_control(self, id, value):
        self.controls[id] = value


class Camera:
    def __init__(self, room, model="imx708"):
        self.room, self.sensor, self.model = room, Sensor(room), model
        self.id = f"/base/soc/i2c0mux/i2c@1/{model}@1a"
        self.properties = {Id("Model"): model, Id("ColorFilterArrangement"): 0}
        names = ["ExposureTime", "ColourGains", "FrameDurationLimits", "NoiseReductionMode"]
        names += ["AeFlickerMode", "AeFlickerPeriod"] + ["AfMode", "AfTrigger", "LensPosition"] * (model == "imx708")
        self.controls = {Id(name): Range() for name in names} | {Id("AnalogueGain"): Range(1.12, 16.0)}
        self.queued, self.values, self.sweep = deque(), {"LensPosition": 1.0}, deque()
        self.sweep_ends = Controls.AfStateEnum.Focused
        self.tuning = None

    def acquire(self):
        if self.room.busy or self.room.is_open:
            raise RuntimeError("Failed to acquire camera: Device or resource busy")
        self.room.is_open = True

    def release(self):
        self.room.is_open = False

    def generate_configuration(self, roles):
        sizes = [Size(*size) for size in MODULES[self.model][0]]
        formats = SimpleNamespace(pixel_formats=["SRGGB10_CSI2P"], sizes=lambda _: sizes)
        return Configuration(SimpleNamespace(formats=formats, stream=object()) for _ in roles)

    def configure(self, configuration):
        self.main, self.mode = configuration[0], configuration.sensor_config.output_size.to_tuple()

    def start(self, controls):
        self.sensor = Sensor(self.room)
        self.apply(controls)

    def stop(self):
        self.queued.clear()

    create_request = Request

    def queue_request(self, request):
        self.queued.append(request)

    def apply(self, controls):
        sensor, values = self.sensor, {id.name: value for id, value in controls.items()}
        self.values |= values
        if "ExposureTimeMode" in values:
            sensor.automate(values["ExposureTimeMode"] == 0)
        if values.get("ExposureTime"):
            sensor.seconds, sensor.gain = values["ExposureTime"] / 1e6, values["AnalogueGain"]
        if "ColourGains" in values:
            red, blue = values["ColourGains"]
            sensor.auto_balance = not (red and blue)
            sensor.balance = sensor.balance if sensor.auto_balance else np.array([blue, 1.0, red])
        if "AfTrigger" in values:
            self.sweep = deque([Controls.AfStateEnum.Scanning] * 20 + [self.sweep_ends])

    def complete(self):
        request, sensor, main = self.queued.popleft(), self.sensor, self.main
        self.apply(request.controls)
        image = sensor.expose(main.size.to_tuple(), self.values["FrameDurationLimits"][0] / 1e6)
        assert main.pixel_format == "YUV420"
        padded = np.pad(image, ((0, 0), (0, main.stride - main.size.width), (0, 0)))
        request.buffers[main.stream].data = cv2.cvtColor(padded, cv2.COLOR_BGR2YUV_I420).ravel()
        if self.sweep:
            self.values["AfState"] = state = self.sweep.popleft()
            self.values["LensPosition"] = FOCUSED_DIOPTRES if state == Controls.AfStateEnum.Focused else 9.0
        metadata = {
            "SensorTimestamp": round(self.room.time * 1e9),
            "ExposureTime": round(sensor.seconds * 1e6),
            "AnalogueGain": sensor.gain,
            "ColourGains": (sensor.balance[2], sensor.balance[0]),
            "LensPosition": self.values["LensPosition"],
            "AfState": self.values.get("AfState", 0),
        }
        request.metadata = {Id(name): value for name, value in metadata.items()}
        return request


class Allocator:
    def allocate(self, configuration, use_case):
        success = real_picamera2()[1].FrameMetadata.Status.Success
        self._buffers = {each.stream: [Buffer(success) for _ in range(each.buffer_count)] for each in configuration}

    def buffers(self, stream):
        return self._buffers[stream]

    def sync(self, allocator, buffer, write):
        return nullcontext(buffer.data)

    def acquire(self, buffers):
        pass

    release = acquire


def install(monkeypatch, camera, tuning_folder):
    """Makes `import picamera2` give the real package, with `camera` on its ribbon."""
    picamera2, libcamera = real_picamera2()
    real, ready = picamera2.Picamera2, []

    class Manager:
        """Like libcamera's, it reads the tuning when it starts, and has no camera if that fails."""

        def __init__(self):
            named = os.environ.get("LIBCAMERA_RPI_TUNING_FILE")
            self.works = not named or Path(named).exists()
            camera.tuning = json.loads(Path(named).read_text()) if named and self.works else TUNING

        @property
        def cameras(self):
            return [camera] if self.works and camera.room.plugged_in else []

        def get_ready_requests(self):
            return [ready.pop() for _ in list(ready)]

    class Stepped(real):
        @staticmethod
        def load_tuning_file(tuning_file):
            return real.load_tuning_file(tuning_file, tuning_folder)

        def start_preview(self, preview):
            pass

        def stop(self):
            assert not self._job_list, "stop() would wait for ever behind an unfinished job"
            super().stop()

        def dispatch_functions(self, functions, wait, signal_function=None, immediate=False):
            assert type(wait) is float, "this wait has no bound"
            job = super().dispatch_functions(functions, False, signal_function, immediate)
            deadline = camera.room.time + wait
            while job in self._job_list and camera.queued and not camera.room.stalled and camera.room.time < deadline:
                ready.append(camera.complete())
                ready[-1].status = libcamera.Request.Status.Complete
                self._cm.handle_request()
                self.process_requests(SimpleNamespace(render_request=lambda request: None))
                self.notifymeread.read()
            return job.get_result(timeout=0)

    manager = picamera2.picamera2.CameraManager()
    manager.setup, manager.thread = (lambda: None), SimpleNamespace(join=lambda: None)
    (tuning_folder / f"{camera.model}.json").write_text(json.dumps(TUNING))
    monkeypatch.setattr(real, "_cm", manager)
    libcamera.CameraManager.singleton = Manager
    monkeypatch.setattr(picamera2.picamera2, "DmaAllocator", Allocator)
    package = ModuleType("picamera2")
    package.Picamera2 = Stepped
    monkeypatch.setitem(sys.modules, "picamera2", package)
    monkeypatch.setitem(sys.modules, "libcamera", libcamera)
