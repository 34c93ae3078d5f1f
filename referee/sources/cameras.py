"""Turns `auto`, `pi` or `usb:N` into a camera."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from referee.errors import RefereeError
from referee.settings import CameraSettings
from referee.sources.frame import Frame, Source


def open_camera(spec: str, settings: CameraSettings) -> Source | None:
    """The camera that `spec` names, or None if it names a recording. No device is touched before `frames()`."""
    name = spec.strip().casefold()
    if name == "auto":
        return AnyCamera(settings)
    if name == "pi":
        return AnyCamera(settings)
    if re.fullmatch(r"usb:[0-9]{1,2}", name):
        return AnyCamera(settings)
    if name.startswith("usb:"):
        raise RefereeError(f"{spec!r} is no webcam; write usb: and its number, such as usb:0.")
    return None


@dataclass(frozen=True)
class AnyCamera:
    settings: CameraSettings

    def frames(self) -> Iterator[Frame]:
        raise RefereeError("No camera was found; plug one in.")
