"""Checks of the computer: its sound, disk, temperature and power."""

import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from referee.errors import RefereeError
from referee.language import speaking, tr
from referee.settings import Settings
from referee.table.voice import output
from referee.table.voice.line import SpokenLine
from referee.table.voice.phrases import Phrases
from referee.table.voice.speaker import speak_now
from referee.web.doctor.check_result import CheckResult
from referee.web.doctor.running_referee import RunningReferee

# A day's games take a few megabytes.
LEAST_FREE_MB = 50
# An upgrade builds a second environment of several hundred.
AMPLE_FREE_MB = 1000
THERMOMETER = Path("/sys/class/thermal/thermal_zone0/temp")
# A Pi 4 or 5 slows itself down from here on.
HOT_CELSIUS = 80
# Play adds a few degrees to an idle table.
WARM_CELSIUS = 75
# Bits of `vcgencmd get_throttled`.
UNDER_VOLTAGE_NOW = 1 << 0
UNDER_VOLTAGE_EARLIER = 1 << 16
TOOL_SECONDS = 5.0


def findings(state_dir: Path) -> list[CheckResult]:
    """Those that make no noise."""
    return [disk(state_dir), temperature(), power()]


def sound(settings: Settings, referee: RunningReferee | None = None) -> CheckResult:
    """Speaks aloud. Missing sound stops no game, but a phrases file with a mistake stops the referee starting."""
    voice = settings.voice
    try:
        with speaking(voice.language):
            greeting = Phrases(voice.phrases).say("sound_test")
    except RefereeError as error:
        return CheckResult.of_error("sound", "fault", error)
    if voice.mute or not voice.volume:
        return CheckResult("sound", "warning", "The voice is switched off.", "Check `mute` and `volume` under [voice].")
    names = output.devices()
    devices = f" There are: {'  '.join(names)}" if names else ""
    try:
        speak_now(settings, SpokenLine(greeting, phrase="sound_test"))
    except RefereeError as error:
        # A Pi's HDMI serves one program at a time, and a running referee keeps it open while anyone is at the table.
        if not (referee and referee.says_hello_on(voice.device)):
            failed = CheckResult.of_error("sound", "warning", error)
            return replace(failed, remedy=(failed.remedy + devices).strip())
    remedy = f"If you heard nothing, turn the loudspeaker up, or set `device` under [voice].{devices}"
    return CheckResult("sound", "ok", f"Spoke on {voice.device or 'the default device'}.", remedy)


def disk(state_dir: Path) -> CheckResult:
    try:
        folder = next(folder for folder in (state_dir.absolute(), *state_dir.absolute().parents) if folder.exists())
        with tempfile.TemporaryFile(dir=folder):
            free = shutil.disk_usage(folder).free // 10**6
    except OSError as error:
        remedy = tr("Check the folder's owner, or choose another `state_dir`.")
        seen = tr("Cannot write in {folder} ({cause}).", folder=state_dir, cause=error.strerror)
        return CheckResult("disk", "fault", seen, remedy)
    seen = tr("{count} MB free for {folder}.", count=free, folder=state_dir)
    if free < AMPLE_FREE_MB:
        remedy = tr("Delete other files, or lower `picture_cap_mb` under [storage].")
        return CheckResult("disk", "fault" if free < LEAST_FREE_MB else "warning", seen, remedy)
    return CheckResult("disk", "ok", seen)


def temperature() -> CheckResult:
    try:
        celsius = int(THERMOMETER.read_text()) / 1000
    except (OSError, ValueError):
        return CheckResult("temperature", "skipped", tr("This computer does not report it."))
    seen = f"{celsius:.0f} °C."
    if celsius >= WARM_CELSIUS:
        remedy = tr("Fit a heat sink or fan, or open the case: a Pi slows down from {degrees} °C.", degrees=HOT_CELSIUS)
        return CheckResult("temperature", "fault" if celsius >= HOT_CELSIUS else "warning", seen, remedy)
    return CheckResult("temperature", "ok", seen)


def power() -> CheckResult:
    try:
        answer = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, timeout=TOOL_SECONDS).stdout
        flags = int(answer.removeprefix(b"throttled="), 16)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return CheckResult(
            "power", "skipped", tr("Only a Raspberry Pi reports under-voltage, and only to the group video.")
        )
    remedy = tr("Use the official power supply, with no extension to its cable.")
    if flags & UNDER_VOLTAGE_NOW:
        return CheckResult("power", "fault", tr("Under-voltage now."), remedy)
    if flags & UNDER_VOLTAGE_EARLIER:
        return CheckResult("power", "warning", tr("Under-voltage at some time since the Pi started."), remedy)
    return CheckResult("power", "ok", tr("No under-voltage since the Pi started."))
