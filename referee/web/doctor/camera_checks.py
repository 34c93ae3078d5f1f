"""Checks of what the camera sees."""

from dataclasses import dataclass

from referee.errors import RefereeError
from referee.imaging import quality
from referee.imaging.arrays import Image
from referee.language import tr
from referee.web.doctor.check_result import CheckResult

NAMES = ("camera", "frame rate", "focus", "light")
# Below this, a piece can land and be covered within a few frames. The margin is for a camera that is set to 15.
LEAST_FPS = 14.0
# A burst of analysis drops a few frames by design. Dropping this share means that the computer never catches up.
MOST_DROPPED = 0.25


@dataclass(frozen=True, eq=False)
class CameraSample:
    source: str
    image: Image
    fps: float | None
    """None for photos and for a recording that has ended."""
    dropped_share: float = 0.0


def findings(sample: CameraSample | RefereeError) -> list[CheckResult]:
    """Of a look through the camera, or of the reason why there was none."""
    if isinstance(sample, RefereeError):
        skipped = (CheckResult(name, "skipped", tr("There is no picture.")) for name in NAMES[1:])
        return [CheckResult.of_error("camera", "fault", sample), *skipped]
    height, width = sample.image.shape[:2]
    seen = tr("{width}×{height} pixels, from {source}.", width=width, height=height, source=sample.source)
    return [CheckResult("camera", "ok", seen), frame_rate(sample), focus(sample.image), light(sample.image)]


def frame_rate(sample: CameraSample) -> CheckResult:
    if sample.fps is None:
        return CheckResult("frame rate", "skipped", tr("There is no moving picture."))
    seen = tr("{count} frames a second.", count=round(sample.fps))
    if sample.fps < LEAST_FPS:
        remedy = tr("Add light, plug a webcam in without a hub, and check `fps` and `width` under [camera].")
        return CheckResult("frame rate", "fault", seen, remedy)
    if sample.dropped_share > MOST_DROPPED:
        seen = seen + " " + tr("{percent}% were dropped unseen.", percent=round(100 * sample.dropped_share))
        return CheckResult("frame rate", "warning", seen, tr("Close other programs, or lower `width` under [camera]."))
    return CheckResult("frame rate", "ok", seen)


def focus(image: Image) -> CheckResult:
    if (sharpness := quality.sharpness(image)) is None:
        remedy = tr("Put the box or the rabbits under the camera, with the light on.")
        return CheckResult("focus", "warning", tr("The picture has no edges to judge by."), remedy)
    seen = tr("Sharpness {measured:.2f}, where {least} is enough.", measured=sharpness, least=quality.LEAST_SHARPNESS)
    if sharpness < quality.LEAST_SHARPNESS:
        remedy = tr("Wipe the lens, and turn it if it focuses by hand; otherwise restart with the game in view.")
        return CheckResult("focus", "fault", seen, remedy)
    return CheckResult("focus", "ok", seen)


def light(image: Image) -> CheckResult:
    brightness, glare = quality.brightness(image), quality.glare(image)
    seen = tr("Brightness {brightness:.0%}, glare on {glare:.0%} of the picture.", brightness=brightness, glare=glare)
    if brightness < quality.LEAST_BRIGHTNESS:
        return CheckResult("light", "fault", seen, tr("Switch on a lamp, and check that nothing covers the lens."))
    if glare > quality.MOST_GLARE:
        return CheckResult("light", "warning", seen, tr("Move the lamp to one side, or the table out of the sun."))
    return CheckResult("light", "ok", seen)
