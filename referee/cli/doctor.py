"""`referee doctor`"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from referee.cli.options import CalibrationOption, JsonOption, StateDirOption, settings_with
from referee.cli.text import say

FAULT_FOUND = 1


def doctor(
    camera: Annotated[
        str | None, typer.Option(metavar="auto|pi|usb:N|URL|SOURCE", help="Check this camera, photo or video instead.")
    ] = None,
    calibration: CalibrationOption = None,
    state_dir: StateDirOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the camera, light, sound, calibration and computer, and say how to put them right."""
    from referee.settings import settings_path
    from referee.web.doctor.checkup import check_up

    settings, path = settings_with(state_dir, None, None), settings_path()
    if not as_json:
        say(f"Settings: {path}{'' if path.exists() else ' (no such file, so the defaults apply)'}")
    findings = []
    for finding in check_up(settings, camera, calibration):
        findings.append(finding)
        if not as_json:
            say(f"{finding.verdict:<9}{finding.check:<13}{finding.seen}")
            if finding.remedy:
                say(f"{'':<22}{finding.remedy}")
    if as_json:
        print(json.dumps({"settings": str(path), "findings": list(map(asdict, findings))}))
    if any(finding.verdict == "fault" for finding in findings):
        raise typer.Exit(FAULT_FOUND)
