"""Every check, in the order in which they are shown."""

from collections.abc import Iterator
from pathlib import Path

from referee.doctor import computer, table
from referee.doctor.finding import Finding
from referee.doctor.glimpse import through_camera, through_referee
from referee.errors import RefereeError
from referee.settings import Settings


def check_up(settings: Settings, camera: str | None = None, calibration: Path | None = None) -> Iterator[Finding]:
    """A `camera` that is named is opened directly, even while a referee runs."""
    glimpse = None
    try:
        glimpse = None if camera else through_referee(settings)
        glimpse = glimpse or through_camera(camera or settings.camera.source, settings)
        yield table.camera(glimpse)
    except RefereeError as error:
        yield Finding.of_error("camera", "fault", error)
    image = glimpse.image if glimpse else None
    yield table.frame_rate(glimpse)
    yield table.focus(image)
    yield table.light(image)
    yield computer.sound(settings.voice)
    yield from table.calibrations(settings.state_dir, calibration, image)
    yield computer.disk(settings.state_dir)
    yield computer.temperature()
    yield computer.power()
