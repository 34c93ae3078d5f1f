"""Turns `auto`, `pi`, `usb:N`, `phone` or a URL into a camera."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from referee.errors import RefereeError, tr_error
from referee.language import tr
from referee.settings import CameraSettings
from referee.sources.frame import Frame, Source
from referee.sources.phone import Phone
from referee.sources.pi import NoPiCamera, PiCamera
from referee.sources.stream import Stream, is_address
from referee.sources.webcam import Webcam, webcam_names


def open_camera(spec: str, settings: CameraSettings) -> Source | None:
    """The camera that `spec` names, or None if it names a recording. No device is touched before `frames()`."""
    name = spec.strip().casefold()
    if name == "auto":
        return AnyCamera(settings)
    if name == "pi":
        return PiCamera(settings)
    if name == "phone":
        return Phone()
    if numbered := re.fullmatch(r"usb:\s*([0-9]{1,2})", name):
        return Webcam(int(numbered[1]), settings)
    if is_address(spec):
        return Stream.at(spec)
    if name == "usb" or name.startswith("usb:"):
        raise tr_error("{spec!r} is no webcam", "write usb: and its number, such as usb:0.", spec=spec)
    return None


@dataclass(frozen=True)
class AnyCamera:
    """The Pi camera if there is one, or else the first webcam. Each attempt looks afresh.

    A Pi camera that is busy or stalls is reported, not replaced: the game would go on from another viewpoint.
    """

    settings: CameraSettings

    def frames(self) -> Iterator[Frame]:
        try:
            yield from PiCamera(self.settings).frames()
        except NoPiCamera:
            number = min(webcam_names(), default=None)
        if number is None:
            raise RefereeError(
                tr("No camera was found"),
                tr(
                    "use a phone (referee serve --camera phone), plug in a webcam, or "
                    "switch the Pi off and check its ribbon."
                ),
                page_remedy=tr("use a phone, plug in a webcam, or switch the Pi off and check its ribbon."),
            )
        yield from Webcam(number, self.settings).frames()


@dataclass(frozen=True)
class NamedWebcam:
    """A webcam's number changes as others are plugged in, so one that was chosen is sought by its name."""

    name: str
    settings: CameraSettings

    def frames(self) -> Iterator[Frame]:
        numbers = {name: number for number, name in webcam_names().items()}
        if self.name not in numbers:
            raise tr_error("The webcam {name} was not found", "plug it in, or choose another camera.", name=self.name)
        yield from Webcam(numbers[self.name], self.settings).frames()
