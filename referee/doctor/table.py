"""Checks of what the camera sees."""

from collections.abc import Iterator
from pathlib import Path

from calibration import quality
from calibration.arrays import Image
from calibration.errors import CalibrationError
from calibration.file import Calibration
from referee.doctor.finding import Finding
from referee.doctor.glimpse import Glimpse
from referee.errors import RefereeError
from referee.games import GAMES, game_named, learn
from referee.storage.calibrations import Calibrations

# Below this, a piece can land and be covered within a few frames. The margin is for a camera that is set to 15.
LEAST_FPS = 14.0
# A burst of analysis drops a few frames by design. Dropping this share means that the computer never catches up.
MOST_DROPPED = 0.25


def camera(glimpse: Glimpse) -> Finding:
    if glimpse.image is None:
        remedy = "Try again in a moment, or stop it (sudo systemctl stop table-referee) to check the picture."
        return Finding("camera", "warning", f"Held by {glimpse.source}, which gave no picture.", remedy)
    height, width = glimpse.image.shape[:2]
    return Finding("camera", "ok", f"{width}×{height} pixels, from {glimpse.source}.")


def frame_rate(glimpse: Glimpse | None) -> Finding:
    if glimpse is None or glimpse.fps is None:
        return Finding("frame rate", "skipped", "There is no moving picture.")
    seen = f"{glimpse.fps:.0f} frames a second."
    if glimpse.fps < LEAST_FPS:
        remedy = "Add light, plug a webcam in without a hub, and check `fps` and `width` under [camera]."
        return Finding("frame rate", "fault", seen, remedy)
    if glimpse.dropped_share > MOST_DROPPED:
        seen = f"{seen} {glimpse.dropped_share:.0%} were dropped unseen."
        return Finding("frame rate", "warning", seen, "Close other programs, or lower `width` under [camera].")
    return Finding("frame rate", "ok", seen)


def focus(image: Image | None) -> Finding:
    if image is None:
        return Finding("focus", "skipped", "There is no picture.")
    if (sharpness := quality.sharpness(image)) is None:
        remedy = "Put the box or the rabbits under the camera, with the light on."
        return Finding("focus", "warning", "The picture has no edges to judge by.", remedy)
    seen = f"Sharpness {sharpness:.2f}, where {quality.LEAST_SHARPNESS} is enough."
    if sharpness < quality.LEAST_SHARPNESS:
        remedy = "Wipe the lens, and turn it if it focuses by hand; otherwise restart with the game in view."
        return Finding("focus", "fault", seen, remedy)
    return Finding("focus", "ok", seen)


def light(image: Image | None) -> Finding:
    if image is None:
        return Finding("light", "skipped", "There is no picture.")
    brightness, glare = quality.brightness(image), quality.glare(image)
    seen = f"Brightness {brightness:.0%}, glare on {glare:.0%} of the picture."
    if brightness < quality.LEAST_BRIGHTNESS:
        return Finding("light", "fault", seen, "Switch on a lamp, and check that nothing covers the lens.")
    if glare > quality.MOST_GLARE:
        return Finding("light", "warning", seen, "Move the lamp to one side, or the table out of the sun.")
    return Finding("light", "ok", seen)


def calibrations(state_dir: Path, file: Path | None, image: Image | None) -> Iterator[Finding]:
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
            yield Finding.of_error("calibration", "fault", error)
    if usable:
        yield _in_view(usable, image is not None)
    elif not damaged:
        yield Finding("calibration", "warning", f"None is saved in {state_dir}.", "Run `referee calibrate`.")


def _in_view(usable: dict[str, bool], has_picture: bool) -> Finding:
    seen = " ".join(f"{title} is {'in view' if found else 'saved'}." for title, found in usable.items())
    if has_picture and not any(usable.values()):
        remedy = "Put the whole box, or the rabbits, under the camera. If they are there, calibrate again."
        return Finding("calibration", "warning", f"{seen} No game is in view.", remedy)
    return Finding("calibration", "ok", seen)
