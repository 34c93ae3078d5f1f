"""The cameras that a running referee can change between, and the one that it starts with."""

import threading
from typing import Literal

from pydantic import BaseModel

from referee.errors import tr_error
from referee.records.storage.private_file import read_choice, write_private
from referee.settings import Settings
from referee.sources.cameras import AnyCamera, NamedWebcam, open_camera
from referee.sources.frame import Frame, Source
from referee.sources.phone import NotTheCamera, Phone
from referee.sources.pi import PiCamera, has_pi_camera
from referee.sources.realtime import Capture
from referee.sources.stream import Stream
from referee.sources.webcam import Webcam, webcam_names

# Remembers which camera was chosen on the page.
FILE = "camera.json"


class CameraName(BaseModel, frozen=True):
    kind: Literal["pi", "webcam", "phone", "stream"]
    name: str


PHONE = CameraName(kind="phone", name="A phone")
PI = CameraName(kind="pi", name="The Pi camera")


class _Saved(BaseModel):
    version: Literal[1] = 1
    camera: CameraName


def first_camera(spec: str | None, settings: Settings) -> Source | None:
    """The camera named by `spec`, or else in the settings, or else the one last chosen. None for a recording."""
    source, path = open_camera(spec or settings.camera.source, settings.camera), settings.state_dir / FILE
    if not spec and isinstance(source, AnyCamera) and (chosen := read_choice(path, _Saved, "choose the camera again")):
        return _local(chosen.camera, settings) or source
    return source


def _local(camera: CameraName, settings: Settings) -> Source | None:
    match camera.kind:
        case "pi":
            return PiCamera(settings.camera)
        case "webcam":
            return NamedWebcam(camera.name, settings.camera)
        case "phone":
            return Phone()
    return None


class CameraChoice:
    """Its methods may take seconds. The only network camera on offer is the one that the referee was started with."""

    def __init__(self, capture: Capture, settings: Settings) -> None:
        self._capture, self._settings, first = capture, settings, capture.source
        self._stream = first if isinstance(first, Stream) else None
        self.phone = first if isinstance(first, Phone) else Phone()
        self._choosing = threading.RLock()
        # One USB port seldom carries two webcams besides the one in use.
        self._previewing = threading.Lock()

    def offered(self) -> list[CameraName]:
        """Nothing, while a recording plays in place of a camera."""
        if self._capture.rewinds:
            return []
        webcams = [CameraName(kind="webcam", name=name) for name in webcam_names().values()]
        streams = [CameraName(kind="stream", name=self._stream.name)] if self._stream else []
        return [*([PI] if has_pi_camera() else []), *webcams, *streams, PHONE]

    def in_use(self) -> CameraName | None:
        match self._capture.source:
            case AnyCamera():
                return None if (first := self.offered()[0]) == PHONE else first
            case PiCamera():
                return PI
            case Phone():
                return PHONE
            case Stream(name=name):
                return CameraName(kind="stream", name=name)
            case NamedWebcam(name=name):
                return CameraName(kind="webcam", name=name)
            case Webcam(number=number):
                return CameraName(kind="webcam", name=webcam_names().get(number, f"usb:{number}"))
        return None

    def choose(self, camera: CameraName) -> None:
        with self._choosing:
            source = self._source(camera)
            if camera.kind != "stream":
                write_private(self._settings.state_dir / FILE, _Saved(camera=camera).model_dump_json(indent=1).encode())
            if source != self._capture.source:
                self._capture.use(source)
                self.phone.leave()

    def preview(self, camera: CameraName) -> Frame:
        """One picture from a camera that is not in use."""
        if camera == PHONE:
            raise tr_error("No phone is the camera yet", "scan the camera's QR code with one.")
        with self._previewing:
            return next(self._source(camera).frames())

    def join(self, page: str, *, take_over: bool) -> None:
        """Makes a phone the camera. Unasked, it replaces only a camera that gives no pictures."""
        with self._choosing:
            if self._capture.source is not self.phone:
                if not (take_over or self._capture.rewinds or self._capture.health().camera == "unavailable"):
                    raise tr_error("The table has another camera", "take over from it to use this phone.", NotTheCamera)
                self.choose(PHONE)
            self.phone.join(page, take_over=take_over)

    def _source(self, camera: CameraName) -> Source:
        if self._capture.rewinds:
            raise tr_error("A recording is playing in place of a camera", "start the referee without it.")
        if camera == PHONE:
            return self.phone
        if camera not in self.offered() or not (source := _local(camera, self._settings) or self._stream):
            raise tr_error("There is no camera called {name}", "plug it in, or choose another.", name=camera.name)
        return source
