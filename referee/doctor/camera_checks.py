"""Checks of what the camera sees."""

from collections.abc import Iterator
from pathlib import Path

from calibration import quality
from calibration.arrays import Image
from calibration.errors import CalibrationError
from calibration.file import Calibration
from referee.doctor.camera_sample import CameraSample
from referee.doctor.check_result import CheckResult
from referee.errors import RefereeError
from referee.games import GAMES, game_named, learn
from referee.storage.calibrations import Calibrations

# Below this, a piece can land and be covered within a few frames. The margin is for a camera that is set to 15.
LEAST_FPS = 14.0
# A burst of analysis drops a few frames by design. Dropping this share means that the computer never catches up.
MOST_DROPPED = 0.25


def camera(sample: CameraSample) -> CheckResult:
    if sample.image is None:
        remedy = "Try again in a moment, or stop it (sudo systemctl stop table-referee) to check the picture."
        return CheckResult("camera", "warning", f"Held by {sample.source}, which gave no picture.", remedy)
    height, width = sample.image.shape[:2]
    return CheckResult("camera", "ok", f"{width}×{height} pixels, from {sample.source}.")


def frame_rate(sample: CameraSample | None) -> CheckResult:
    if sample is None or sample.fps is None:
        return CheckResult("frame rate", "skipped", "There is no moving picture.")
    seen = f"{sample.fps:.0f} frames a second."
    if sample.fps < LEAST_FPS:
        remedy = "Add light, plug a webcam in without a hub, and check `fps` and `width` under [camera]."
        return CheckResult("frame rate", "fault", seen, remedy)
    if sample.dropped_share > MOST_DROPPED:
        seen = f"{seen} {sample.dropped_share:.0%} were dropped unseen."
        return CheckResult("frame rate", "warning", seen, "Close other programs, or lower `width` under [camera].")
    return CheckResult("frame rate", "ok", seen)


def focus(image: Image | None) -> CheckResult:
    if image is None:
        return CheckResult("focus", "skipped", "There is no picture.")
    if (sharpness := quality.sharpness(image)) is None:
        remedy = "Put the box or the rabbits under the camera, with the light on."
        return CheckResult("focus", "warning", "The picture has no edges to judge by.", remedy)
    seen = f"Sharpness {sharpness:.2f}, where {quality.LEAST_SHARPNESS} is enough."
    if sharpness < quality.LEAST_SHARPNESS:
        remedy = "Wipe the lens, and turn it if it focuses by hand; otherwise restart with the game in view."
        return CheckResult("focus", "fault", seen, remedy)
    return CheckResult("focus", "ok", seen)


def light(image: Image | None) -> CheckResult:
    if image is None:
        return CheckResult("light", "skipped", "There is no picture.")
    brightness, glare = quality.brightness(image), quality.glare(image)
    seen = f"Brightness {brightness:.0%}, glare on {glare:.0%} of the picture."
    if brightness < quality.LEAST_BRIGHTNESS:
        return CheckResult("light", "fault", seen, "Switch on a lamp, and check that nothing covers the lens.")
    if glare > quality.MOST_GLARE:
        return CheckResult("light", "warning", seen, "Move the lamp to one side, or the table out of the sun.")
    return CheckResult("light", "ok", seen)


def calibrations(state_dir: Path, file: Path | None, image: Image | None) -> Iterator[CheckResult]:
    """One game is on the table at a time, so it is enough that one calibration matches the picture."""
    usable: dict[str, bool] = {}
    damaged = False
    for game in [None] if file else GAMES:
        try:
            if calibration := Calibration.load(file) if file else Calibrations(state_dir).current(str(game)):
                table = learn(calibration)
                title = f"{game_named(calibration.game).title} ({', '.join(table.swatches)})"
                usable[title] = image is not None and table.is_set_up(image)
        except (RefereeError, CalibrationError) as error:
            damaged = True
            yield CheckResult.of_error("calibration", "fault", error)
    if usable:
        yield _in_view(usable, image is not None)
    elif not damaged:
        yield CheckResult("calibration", "warning", f"None is saved in {state_dir}.", "Run `referee calibrate`.")


def _in_view(usable: dict[str, bool], has_picture: bool) -> CheckResult:
    seen = " ".join(f"{title} is {'in view' if found else 'saved'}." for title, found in usable.items())
    if has_picture and not any(usable.values()):
        remedy = "Put the whole box, or the rabbits, under the camera. If they are there, calibrate again."
        return CheckResult("calibration", "warning", f"{seen} No game is in view.", remedy)
    return CheckResult("calibration", "ok", seen)
