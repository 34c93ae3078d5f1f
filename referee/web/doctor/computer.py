"""Checks of the computer: its sound, disk, temperature and power."""

import re
import shutil
import subprocess
import tempfile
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


def sound(settings: Settings) -> CheckResult:
    """Speaks aloud. Missing sound stops no game, but a phrases file with a mistake stops the referee starting."""
    voice = settings.voice
    try:
        with speaking(voice.language):
            greeting = Phrases(voice.phrases).say("sound_test")
    except RefereeError as error:
        return CheckResult.of_error("sound", "fault", error)
    if voice.mute or not voice.volume:
        return CheckResult("sound", "warning", "The voice is switched off.", "Check `mute` and `volume` under [voice].")
    try:
        _speak(settings, greeting)
    except RefereeError as error:
        failed = CheckResult.of_error("sound", "warning", error)
        return CheckResult("sound", "warning", failed.seen, f"{failed.remedy} {_devices()}".strip())
    remedy = f"If you heard nothing, turn the loudspeaker up, or set `device` under [voice]. {_devices()}".strip()
    return CheckResult("sound", "ok", f"Spoke on {voice.device or 'the default device'}.", remedy)


def _speak(settings: Settings, greeting: str) -> None:
    """A Pi's HDMI serves one program at a time, and a running referee keeps it open while anyone is at the table."""
    try:
        speak_now(settings, SpokenLine(greeting, phrase="sound_test"))
    except RefereeError:
        if not RunningReferee.of(settings).says_hello_on(settings.voice.device):
            raise


def _devices() -> str:
    names = output.devices()
    return f"There are: {'  '.join(names)}" if names else ""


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
    if not (reported := re.search(r"throttled=(0x[0-9a-f]+)", _output("vcgencmd", "get_throttled"), re.IGNORECASE)):
        return CheckResult(
            "power", "skipped", tr("Only a Raspberry Pi reports under-voltage, and only to the group video.")
        )
    flags, remedy = int(reported[1], 16), tr("Use the official power supply, with no extension to its cable.")
    if flags & UNDER_VOLTAGE_NOW:
        return CheckResult("power", "fault", tr("Under-voltage now."), remedy)
    if flags & UNDER_VOLTAGE_EARLIER:
        return CheckResult("power", "warning", tr("Under-voltage at some time since the Pi started."), remedy)
    return CheckResult("power", "ok", tr("No under-voltage since the Pi started."))


def _output(*command: str) -> str:
    """What a tool prints, or nothing on a computer without it."""
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=TOOL_SECONDS).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
