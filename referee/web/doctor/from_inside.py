"""The checks as a running referee makes them of itself: its own camera, voice and calibrations."""

from collections.abc import Iterator, Mapping
from weakref import WeakKeyDictionary

from referee.errors import RefereeError, tr_error
from referee.language import current, tr
from referee.rules.reasons import Reason
from referee.table.game_tables import GameTable, Tables
from referee.table.loop import Live
from referee.web.devices import NO_PICTURE
from referee.web.doctor import calibration_checks, camera_checks, computer
from referee.web.doctor.camera_checks import CameraSample
from referee.web.doctor.check_result import CheckResult

# The test takes seconds, and its result changes only with the photos, or the language that it is put in.
_self_tests: WeakKeyDictionary[GameTable, dict[str, list[CheckResult]]] = WeakKeyDictionary()


def check_live(live: Live, tables: Tables) -> dict[str, object]:
    """This is slow, and must not run on the match thread."""
    health, frame = live.capture.health(), live.frame
    sample: CameraSample | RefereeError = health.problem or tr_error(*NO_PICTURE)
    calibrated = {game: table for game, table in tables.by_game.items() if not table.learning}
    refusals = {}
    if frame and health.camera in ("running", "ended"):
        dropped_share = health.dropped / max(1, health.frames)
        sample = CameraSample(tr("the table's camera"), frame.image, health.fps or None, dropped_share)
        for game, table in calibrated.items():
            live.give_way()
            refusals[game] = calibration_checks.refusal(game, table.table, frame.image)
    findings = [
        *camera_checks.findings(sample),
        _sound(live),
        *(CheckResult.of_error("calibration", "fault", problem) for problem in tables.problems),
        *_calibrations(live, calibrated, refusals),
        *computer.findings(live.settings.state_dir),
    ]
    box_refused = Reason.WRONG_BOX in refusals.values() and None not in refusals.values()
    return {"findings": findings, "box_refused": box_refused}


def _calibrations(
    live: Live, tables: Mapping[str, GameTable], refusals: Mapping[str, Reason | None]
) -> Iterator[CheckResult]:
    if not tables:
        yield CheckResult("calibration", "warning", tr("There is no calibration."), tr("Choose Calibrate in the menu."))
        return
    yield calibration_checks.in_view({game: table.table for game, table in tables.items()}, refusals)
    for table in tables.values():
        tested, language = _self_tests.setdefault(table, {}), current().code
        if table.home and language not in tested:
            live.give_way()
            tested[language] = calibration_checks.self_test(table.unpacked())
        yield from tested.get(language, [])


def _sound(live: Live) -> CheckResult:
    """Says nothing aloud, since a game may be going on."""
    speaker = live.speaker
    if speaker.mute or not speaker.volume:
        return CheckResult("sound", "warning", tr("The voice is switched off."), tr("Switch it on in Settings."))
    if speaker.problem:
        return CheckResult("sound", "warning", speaker.problem)
    return CheckResult("sound", "ok", tr("The loudspeaker has reported no fault."))
