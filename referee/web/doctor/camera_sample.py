"""Gets a look through the camera: directly, or through the running referee that holds it."""

from dataclasses import dataclass
from pathlib import Path

from referee.errors import RefereeError
from referee.imaging.arrays import Image
from referee.imaging.jpeg import decoded
from referee.records.evidence.archive import open_recording_or_archive
from referee.settings import Settings
from referee.sources.cameras import NamedWebcam
from referee.sources.phone import Phone
from referee.sources.stream import Stream
from referee.table.camera_choice import PHONE, first_camera
from referee.web.doctor.running_referee import RunningReferee

WATCH_SECONDS = 2.0


@dataclass(frozen=True, eq=False)
class CameraSample:
    source: str
    image: Image | None
    fps: float | None
    """None for photos and for a recording that has ended."""
    dropped_share: float = 0.0


def through_camera(spec: str | None, settings: Settings) -> CameraSample:
    """Raises `RefereeError` if the camera gives no pictures."""
    camera, name = first_camera(spec, settings), spec or settings.camera.source
    if isinstance(camera, Phone):
        raise RefereeError(
            "No phone is the camera now",
            "start `referee serve --camera phone`, scan its code, and run `referee doctor`.",
        )
    frames = (camera or open_recording_or_archive([Path(name)])).frames()
    first = last = next(frames)
    while not last.still and last.time - first.time < WATCH_SECONDS and (frame := next(frames, None)):
        last = frame
    span = last.time - first.time
    name = camera.name if isinstance(camera, Stream | NamedWebcam) else name
    return CameraSample(name, last.image, (last.index - first.index) / span if span else None)


def through_referee(referee: RunningReferee) -> CameraSample | None:
    """None if no referee is running, or its own camera has failed; then that is free to be tried directly.

    Raises `RefereeError` if it waits for a phone, since no other camera is then the table's.
    """
    health = referee.read("/api/health")
    if (
        health.get("camera") not in (None, "running")
        and referee.read("/api/cameras").get("in_use") == PHONE.model_dump()
    ):
        raise RefereeError(
            "The referee is waiting for a phone's pictures",
            "scan the code under Use a phone in its menu, and keep that page in front.",
        )
    try:
        if health["camera"] not in ("starting", "running", "ended"):
            return None
        fps, dropped = float(health["fps"]) or None, health["dropped"] / max(1, health["frames"])
    except (ValueError, KeyError, TypeError):
        return None
    image = decoded(referee.request("GET", "/api/picture/plain"))
    return CameraSample(f"the referee on port {referee.port}", image, fps, dropped)
