"""Every check, in the order in which they are shown."""

from collections.abc import Iterator
from pathlib import Path

from referee.errors import RefereeError
from referee.records.evidence.archive import open_recording_or_archive
from referee.records.storage.preferences import load_preferences
from referee.settings import Settings
from referee.sources.cameras import NamedWebcam
from referee.sources.phone import Phone
from referee.sources.stream import Stream
from referee.table.camera_choice import first_camera
from referee.web.doctor import calibration_checks, camera_checks, computer
from referee.web.doctor.camera_checks import CameraSample
from referee.web.doctor.check_result import CheckResult
from referee.web.doctor.running_referee import RunningReferee

# Long enough to time the frames.
WATCH_SECONDS = 2.0


def check_up(settings: Settings, camera: str | None = None, calibration: Path | None = None) -> Iterator[CheckResult]:
    """A running referee holds the camera, so it makes those checks itself, unless another `camera` is named."""
    referee, image = RunningReferee.of(settings), None
    if told := referee.findings() if referee and not camera else []:
        yield from (finding for finding in told if finding.check in camera_checks.NAMES)
    else:
        sample = sample_camera(camera, settings)
        image = sample.image if isinstance(sample, CameraSample) else None
        yield from camera_checks.findings(sample)
    yield computer.sound(load_preferences(settings.state_dir).over(settings), referee)
    if told and not calibration:
        yield from (finding for finding in told if finding.check == "calibration")
    else:
        yield from calibration_checks.calibrations(settings.state_dir, calibration, image)
    yield from computer.findings(settings.state_dir)


def sample_camera(spec: str | None, settings: Settings) -> CameraSample | RefereeError:
    try:
        camera, name = first_camera(spec, settings), spec or settings.camera.source
        if isinstance(camera, Phone):
            remedy = "start `referee serve --camera phone`, scan its code, and run `referee doctor`."
            return RefereeError("No phone is the camera now", remedy)
        frames = (camera or open_recording_or_archive([Path(name)])).frames()
        first = last = next(frames)
        while not last.still and last.time - first.time < WATCH_SECONDS and (frame := next(frames, None)):
            last = frame
    except RefereeError as error:
        return error
    span = last.time - first.time
    name = camera.name if isinstance(camera, Stream | NamedWebcam) else name
    return CameraSample(name, last.image, (last.index - first.index) / span if span else None)
