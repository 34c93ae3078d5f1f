"""What is drawn on the pictures, and written to the trace."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np

from referee.games.splash.comparison.evidence import PLAY_GAP, Candidate, Departure
from referee.games.splash.detection.balloons import Balloon
from referee.games.splash.detection.gaps import Gap
from referee.imaging.arrays import Points
from referee.rules.log import Thrown
from referee.vision.odds import chance
from referee.vision.trace import Note
from referee.vision.watcher import Grounds, Mark, Region

# In balloon widths: a gap or an overlap that is smaller than this can be argued about, and is shown enlarged.
ARGUABLE_GAP = 0.25
# Scales a normal error to the log odds that have the same chance.
NORMAL_TO_LOGISTIC = 1.7


@dataclass(frozen=True, eq=False)
class Shown:
    """A balloon as it was measured, in the pixels of its close-up."""

    outline: Points
    gap: Gap
    focus: Region
    grounds: Grounds

    @property
    def is_in_play(self) -> bool:
        return self.gap.widths < PLAY_GAP

    def marks(self, call: Thrown) -> tuple[Mark, ...]:
        balloon = Mark(self.outline, call.color, "hit" if call.hit else "miss")
        return Mark(self.gap.rabbit.points), balloon, *gap_marks(self.gap, call.hit)


def shown(balloon: Balloon, gap: Gap) -> Shown:
    card, reading, (x, y) = balloon.card, balloon.reading, balloon.footprint.centre.tolist()
    color_chance, touch_chance = chance(balloon.color_log_odds), chance(NORMAL_TO_LOGISTIC * gap.touch)
    source: Literal["lesson", "samples"] = "lesson" if reading.is_taught else "samples"
    grounds = Grounds(reading.color, reading.runner_up, color_chance, source, touch_chance, centre=(x, y))
    return Shown(card.points, gap, Region.around(np.vstack([card.points, gap.ends]), card.radius), grounds)


def gap_marks(gap: Gap, touches: bool) -> list[Mark]:
    if abs(gap.widths) > ARGUABLE_GAP:
        return []
    return [Mark(gap.ends, label="touching" if touches else "gap", closed=False, enlarge=True)]


def notes(finding: str, seen: Sequence[Candidate | Departure], balloons: Sequence[Shown]) -> Iterator[Note]:
    for one, balloon in zip(seen, balloons, strict=True):
        yield Note("detection", finding, asdict(one), balloon.outline, isinstance(one, Candidate) and one.log_odds < 0)
