"""The grid and the kiwis as things to draw on a frame, and as notes for the trace."""

from collections.abc import Sequence

import numpy as np

from referee.games.kiwis.detection.faces import outline
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.tracking import Change
from referee.games.kiwis.waiting import Detections
from referee.imaging.grid import Grid
from referee.rules.words import Cell
from referee.vision.trace import Note
from referee.vision.watcher import Mark, Region


def wall_marks(grid: Grid) -> list[Mark]:
    across = [[(column, row) for column in range(grid.cols + 1)] for row in range(grid.rows + 1)]
    down = [[(column, row) for row in range(grid.rows + 1)] for column in range(grid.cols + 1)]
    return [Mark(grid.to_pixels(np.array(line)), closed=False) for line in across + down]


def kiwi_mark(grid: Grid, disc: Disc, label: str = "", color: str | None = None) -> Mark:
    return Mark(grid.to_pixels(outline(disc.pose)), color or disc.color, label)


def crate_region(grid: Grid, cell: Cell) -> Region:
    row, column = cell
    corners = np.array([(column + x, row + y) for x in (0, 1) for y in (0, 1)])
    return Region.around(grid.to_pixels(corners), 0.2 * grid.pitch)


def notes_on(found: Detections, changes: Sequence[Change], grid: Grid) -> list[Note]:
    taken, notes = {*found.tops.values(), *found.under.values(), *found.askew}, []
    for disc, scores in found.candidates.items():
        facts = {"color": disc.color, "cell": disc.cell, **scores}
        notes.append(Note("detection", "kiwi", facts, grid.to_pixels(outline(disc.pose)), disc not in taken))
    notes += [Note("detection", "unexplained", {"cell": cell}) for cell in sorted(found.unexplained)]
    for change in changes:
        notes.append(
            Note("tracking", change.kind, {"color": change.disc.color, "cell": change.cell, "chance": change.chance})
        )
    return notes
