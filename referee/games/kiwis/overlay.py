"""The grid and the kiwis as things to draw on a frame, as grounds for a call, and as notes for the trace."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from referee.games.kiwis.calibration.taught import TaughtFace
from referee.games.kiwis.comparison.comparison import color_odds
from referee.games.kiwis.comparison.scene import Kiwi
from referee.games.kiwis.detection.faces import outline
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.tracking.evidence import Sight
from referee.imaging.arrays import Floats
from referee.imaging.grid import Grid
from referee.rules.words import Cell
from referee.vision.odds import chance
from referee.vision.trace import Note
from referee.vision.watcher import Grounds, Mark, Region

# In crates: the picture of a call shows this much around its crate.
SURROUNDINGS = 0.2


class Exhibit(NamedTuple):
    """What there is to show of a kiwi."""

    pose: Floats
    cell: Cell
    label: str
    """`askew`, `miss`, or none for one that lies flat."""
    grounds: Grounds


def exhibit_of(kiwi: Kiwi, is_miss: bool) -> Exhibit:
    disc = kiwi.disc
    source: Literal["samples", "lesson", "guess"] = (
        "lesson" if isinstance(disc.face, TaughtFace) else "guess" if disc.face.warp else "samples"
    )
    lies_flat = None if is_miss else kiwi.posture.chance_flat
    grounds = Grounds(disc.color, disc.rival, chance(color_odds(disc)), source, lies_flat, disc.squash)
    return Exhibit(disc.pose, kiwi.cell, "miss" if is_miss else "" if kiwi.is_flat else "askew", grounds)


def wall_marks(grid: Grid) -> list[Mark]:
    across = [[(column, row) for column in range(grid.cols + 1)] for row in range(grid.rows + 1)]
    down = [[(column, row) for row in range(grid.rows + 1)] for column in range(grid.cols + 1)]
    return [Mark(grid.to_pixels(np.array(line)), closed=False) for line in across + down]


def kiwi_mark(grid: Grid, pose: Floats, color: str | None, label: str = "") -> Mark:
    return Mark(grid.to_pixels(outline(pose)), color, label)


def crate_region(grid: Grid, cell: Cell) -> Region:
    row, column = cell
    corners = np.array([(column + x, row + y) for x in (0, 1) for y in (0, 1)])
    return Region.around(grid.to_pixels(corners), SURROUNDINGS * grid.pitch)


def notes_on(
    sights: Mapping[Kiwi, Sight], rejected: Iterable[Disc], unexplained: Iterable[Cell], grid: Grid
) -> list[Note]:
    def note(disc: Disc, more: Mapping[str, object], is_rejected: bool) -> Note:
        scores = {"misfit": disc.misfit, "edge": disc.edge, "lead": disc.lead, "kiwi": disc.presence}
        facts = {"color": disc.color, "cell": disc.cell, **scores, **more}
        return Note("detection", "kiwi", facts, grid.to_pixels(outline(disc.pose)), is_rejected)

    return [
        *(note(kiwi.disc, {"sight": kiwi.id, **vars(kiwi.posture)}, False) for kiwi in sights),
        *(note(disc, {}, True) for disc in rejected),
        *(Note("detection", "unexplained", {"cell": cell}) for cell in sorted(unexplained)),
    ]
