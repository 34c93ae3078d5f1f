"""A calibrated box and its kiwis."""

from collections.abc import Mapping

from calibration.arrays import Image
from calibration.file import Calibration
from calibration.grid import Grid
from calibration.kiwis.alignment import SURE
from calibration.kiwis.box import Box, grid_of
from calibration.kiwis.plan import cells
from calibration.kiwis.samples import learn_faces, swatches
from referee.errors import RefereeError
from referee.rules.words import capital, cell_name
from referee.vision.kiwis.marks import kiwi_mark, wall_marks
from referee.vision.kiwis.scene import Scene
from referee.vision.kiwis.view import BoxView
from referee.vision.kiwis.watcher import KiwiWatcher
from referee.vision.watcher import Reading, Rgb, Watcher


class KiwiTable:
    def __init__(self, calibration: Calibration) -> None:
        self._box = Box(calibration.empty.image, grid_of(calibration))
        self._fitter = learn_faces(self._box, calibration.samples)
        self._swatches = swatches(self._fitter.faces)

    @property
    def swatches(self) -> Mapping[str, Rgb]:
        return self._swatches

    def watcher(self) -> Watcher:
        return KiwiWatcher(self._box, self._fitter)

    def is_set_up(self, image: Image) -> bool:
        placing = self._box.landmarks.find(image)
        return placing is not None and placing.likeness > 0.8 * SURE

    def inspect(self, image: Image, scale: float = 1.0) -> Reading:
        if (placing := self._box.landmarks.find(image)) is None:
            raise RefereeError("The calibrated box is not in this photo; photograph all of it, or give --corners.")
        return self._read(BoxView(self._box, image, placing.grid), image, scale)

    def inspect_grid(self, image: Image, grid: Grid, scale: float = 1.0) -> Reading:
        """Reads a photo in which the user has said where the grid is."""
        return self._read(BoxView(self._box, image, grid), image, scale)

    def _read(self, view: BoxView, image: Image, scale: float) -> Reading:
        grid, scene = view.grid, Scene(view.box, self._fitter)
        scene.update(view.box.picture(image, grid), set(cells(grid)), set(), set())
        tops = {cell: disc.color for cell, disc in sorted(scene.tops.items())}
        facts = {
            "grid": {"rows": grid.rows, "cols": grid.cols, "corners": (grid.corners * scale).round().astype(int).tolist()},
            "tops": [[tops.get((row, column)) for column in range(grid.cols)] for row in range(grid.rows)],
        }
        lines = [f"A grid of {grid.rows} rows and {grid.cols} columns."]
        for color in self._swatches:
            if crates := [cell_name(cell) for cell, top in tops.items() if top == color]:
                lines.append(f"{capital(color)} is on top in {', '.join(crates)}.")
        lines += [f"A {disc.color} kiwi is not lying flat." for disc in scene.askew]
        marks = [kiwi_mark(grid, disc, disc.color) for disc in scene.tops.values()]
        return Reading(facts, lines, [*wall_marks(grid), *marks, *(kiwi_mark(grid, disc, "askew") for disc in scene.askew)])
