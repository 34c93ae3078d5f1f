"""Every check, in the order in which they are shown."""

from collections.abc import Iterator
from pathlib import Path

from referee.errors import RefereeError
from referee.records.storage.preferences import load_preferences
from referee.settings import Settings
from referee.web.doctor import calibration_checks, camera_checks, computer
from referee.web.doctor.camera_sample import through_camera, through_referee
from referee.web.doctor.check_result import CheckResult
from referee.web.doctor.running_referee import RunningReferee


def check_up(settings: Settings, camera: str | None = None, calibration: Path | None = None) -> Iterator[CheckResult]:
    """A `camera` that is named is opened directly, even while a referee runs."""
    sample = None
    try:
        sample = None if camera else through_referee(RunningReferee.of(settings))
        sample = sample or through_camera(camera, settings)
        yield camera_checks.camera(sample)
    except RefereeError as error:
        yield CheckResult.of_error("camera", "fault", error)
    image = sample.image if sample else None
    yield camera_checks.frame_rate(sample)
    yield camera_checks.focus(image)
    yield camera_checks.light(image)
    yield computer.sound(load_preferences(settings.state_dir).over(settings))
    yield from calibration_checks.calibrations(settings.state_dir, calibration, image)
    yield computer.disk(settings.state_dir)
    yield computer.temperature()
    yield computer.power()
