"""How well a table tells its colours apart, and flat kiwis from leaners, judged by its own samples."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibration.self_test import SampleReading
from referee.language import tr
from referee.rules.ruling import SURE
from referee.web.doctor.check_result import Verdict

# A sample with less lead than this, in the calibration's own light, leaves too little for another lamp.
AMPLE_LEAD = 0.6
# In degrees: most leaners stand at more than this, so a table that tells them from here on misses few.
USUAL_TILT = 25


@dataclass(frozen=True)
class ColorSeparation:
    color: str
    lead: float
    """That of its least clear sample: 0 if it is halfway to another colour or misread, and 1 at best."""
    verdict: Verdict
    text: str


@dataclass(frozen=True)
class PostureSeparation:
    verdict: Verdict
    text: str


def of_colors(readings: Sequence[SampleReading]) -> list[ColorSeparation]:
    colors = dict.fromkeys(reading.color for reading in readings)
    return [_of_color(min((one for one in readings if one.color == color), key=_lead)) for color in colors]


def _lead(reading: SampleReading) -> float:
    return reading.lead if reading.read_as == reading.color else -1.0


def _of_color(worst: SampleReading) -> ColorSeparation:
    color, lead = worst.color, min(max(_lead(worst), 0.0), 1.0)
    if worst.read_as != color:
        text = tr("A sample is read as {rival}. Calibrate this colour again, without glare.", rival=worst.read_as)
        return ColorSeparation(color, lead, "fault", text)
    if worst.rival is None:
        return ColorSeparation(color, lead, "ok", tr("There is no other colour."))
    if lead < AMPLE_LEAD:
        text = tr("Easily taken for {rival}. Use whiter light, or leave one of the two out.", rival=worst.rival)
        return ColorSeparation(color, lead, "warning", text)
    return ColorSeparation(color, lead, "ok", tr("Clearly apart, even from {rival}.", rival=worst.rival))


def of_posture(readings: Sequence[SampleReading], least_tilt: int) -> PostureSeparation:
    flat = sum((reading.chance_flat or 0) >= SURE for reading in readings)
    sentences = [
        tr("{flat} of the {count} samples are plainly flat.", flat=flat, count=len(readings)),
        tr("From a lean of about {degrees}°, a kiwi looks clearly oval.", degrees=least_tilt),
    ]
    if flat == len(readings) and least_tilt <= USUAL_TILT:
        return PostureSeparation("ok", " ".join(sentences))
    remedy = tr("For fewer questions, put the camera nearer and straight above the box, and calibrate again.")
    return PostureSeparation("warning", " ".join([*sentences, remedy]))
