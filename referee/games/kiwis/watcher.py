"""Puts together the watcher of Flying Kiwis."""

from collections.abc import Callable, Sequence

from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.calibration.taught import Taught
from referee.games.kiwis.lookout.lookout import BoxLookout
from referee.games.kiwis.reader import BoxReader, Findings
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.report.report import KiwiReport
from referee.imaging.arrays import Image
from referee.vision.life_cycle import StagedWatcher
from referee.vision.watcher import Watcher


def kiwi_watcher(
    box_in: Callable[[Image], Box | None],
    radius: float,
    faces_for: Callable[[Sequence[str]], KnownFaces],
    taught: Callable[[], Taught] = Taught,
    on_findings: Callable[[Findings], None] = lambda findings: None,
) -> Watcher:
    return StagedWatcher(BoxLookout(box_in, radius, taught), BoxReader(faces_for), KiwiReport(), on_findings)
