"""Checks of the calibrations: that each passes its own test, and that the camera's picture is accepted with one."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from calibration.file import Calibration
from referee.errors import RefereeError
from referee.games import GAMES, check_calibration, learn
from referee.games.questions import trouble_text
from referee.imaging.arrays import Image
from referee.language import color_name, tr
from referee.records.storage.calibrations import Calibrations
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.watcher import Table
from referee.web.doctor.check_result import CheckResult


def calibrations(state_dir: Path, file: Path | None, image: Image | None) -> Iterator[CheckResult]:
    usable: dict[str, Table] = {}
    damaged = False
    for game in [None] if file else GAMES:
        try:
            if calibration := Calibration.load(file) if file else Calibrations(state_dir).current(str(game)):
                table = learn(calibration)
                table.watcher()  # One that can only count pieces has none.
                usable[calibration.game] = table
                yield from self_test(calibration)
        except RefereeError as error:
            damaged = True
            yield CheckResult.of_error("calibration", "fault", error)
    if usable:
        yield in_view(usable, {} if image is None else {game: refusal(game, usable[game], image) for game in usable})
    elif not damaged:
        yield CheckResult("calibration", "warning", f"None is saved in {state_dir}.", "Run `referee calibrate`.")


def self_test(calibration: Calibration) -> list[CheckResult]:
    """Nothing, if it passes. One that was saved without the test is still played with, so failing is a warning."""
    try:
        check_calibration(calibration.untaught)
    except RefereeError as error:
        return [CheckResult.of_error("calibration", "warning", error)]
    return []


def refusal(game: str, table: Table, image: Image) -> Reason | None:
    """Why a game could not begin on this picture. It is put to a watcher, just as a game's first picture is."""
    watcher = table.watcher()
    watcher.see(Frame(image, 0, 0.0, still=True), GAMES[game].rules(Setup(game)))
    return None if watcher.view.status in ("watching", "hand") else watcher.view.trouble or Reason.LOST


def in_view(tables: Mapping[str, Table], refusals: Mapping[str, Reason | None]) -> CheckResult:
    """`refusals` is empty if there is no picture. One game is on the table at a time, so one accepted is enough."""

    def state(game: str) -> str:
        title = f"{GAMES[game].title} ({', '.join(map(color_name, tables[game].swatches))})"
        is_in_view = game in refusals and refusals[game] is None
        return tr("{title} is in view.", title=title) if is_in_view else tr("{title} is saved.", title=title)

    seen = " ".join(map(state, tables))
    if not refusals or None in refusals.values():
        return CheckResult("calibration", "ok", seen)
    seen += " "
    if Reason.WRONG_BOX in refusals.values():
        remedy = tr("If it is that box, tap “This is my box” in Check my table. Otherwise calibrate again.")
        return CheckResult("calibration", "fault", seen + tr("The box in view is refused as another one."), remedy)
    if trouble := next((reason for reason in refusals.values() if reason != Reason.LOST), None):
        return CheckResult("calibration", "fault", seen + tr("The picture is refused."), trouble_text(trouble))
    remedy = tr("Put the whole box, or the rabbits, under the camera. If they are there, calibrate again.")
    return CheckResult("calibration", "warning", seen + tr("No game is in view."), remedy)
