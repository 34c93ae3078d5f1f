"""A calibrated box and its kiwis."""

from collections.abc import Mapping, Sequence

from calibration.file import Calibration
from calibration.self_test import SampleReading
from referee.errors import tr_error
from referee.games.kiwis.calibration.held_out import read_held_out
from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.calibration.lessons import KiwiLessons
from referee.games.kiwis.calibration.samples import (
    RATHER_ALIKE,
    check_distinct,
    faces_of,
    find_samples,
    likeness_of_colors,
    swatches_of,
)
from referee.games.kiwis.detection.fitting import Fitter
from referee.games.kiwis.detection.posture import Company, cues_of, least_tilt, posture_of, with_samples
from referee.games.kiwis.overlay import kiwi_mark, wall_marks
from referee.games.kiwis.photo import kiwis_in
from referee.games.kiwis.registration.alignment import SURE
from referee.games.kiwis.registration.box import Box, grid_of
from referee.games.kiwis.registration.place import BoxPlace
from referee.games.kiwis.watcher import kiwi_watcher
from referee.imaging.arrays import Image
from referee.imaging.grid import Grid
from referee.language import tr
from referee.rules.words import capital, cell_name
from referee.vision.watcher import Reading, Rgb, Watcher

# The correlation of its walls at which the box is taken to be on the table, with room for another lamp.
SET_UP = 0.8 * SURE


class KiwiTable:
    def __init__(self, calibration: Calibration) -> None:
        box = self._box = Box(calibration.empty.image, grid_of(calibration))
        samples = find_samples(box, calibration.samples)
        self._fitter = Fitter(faces_of(box, samples), float(samples[0].pose[2]))
        check_distinct(self._fitter.faces, calibration.samples)
        self._swatches = swatches_of(self._fitter.faces)

        discs = {one: read_held_out(box, one, samples, self._fitter) for one in samples}
        cues = [cues_of(disc, one.cell, one.picture, box.empty, box.viewpoint) for one, disc in discs.items()]
        view = box.viewpoint = with_samples(box.viewpoint, cues)
        postures = [posture_of(disc, one.cell, one.picture, box.empty, view, Company()) for one, disc in discs.items()]
        self.least_tilt = least_tilt(cues, view.flatness)
        self.sample_readings = [
            SampleReading(one.color, disc.color, disc.rival, disc.lead, posture.chance_flat)
            for (one, disc), posture in zip(discs.items(), postures, strict=True)
        ]
        self.lessons = KiwiLessons(box, self._fitter, postures)
        self.lessons.learn(calibration)

    @property
    def swatches(self) -> Mapping[str, Rgb]:
        return self._swatches

    def alike_colors(self) -> list[tuple[str, str]]:
        """The pairs that are told apart with little to spare."""
        return [(one, other) for one, other, apart in likeness_of_colors(self._fitter.faces) if apart < RATHER_ALIKE]

    def watcher(self) -> Watcher:
        return kiwi_watcher(lambda _: self._box, self._fitter.radius, self._pieces, lambda: self.lessons.taught)

    def is_set_up(self, image: Image) -> bool:
        placing = self._box.landmarks.find(image)
        return placing is not None and placing.likeness > SET_UP

    def inspect(self, image: Image, scale: float = 1.0) -> Reading:
        return read_photo(self._pieces(), image, None, scale)

    def inspect_grid(self, image: Image, grid: Grid, scale: float = 1.0) -> Reading:
        """Reads a photo in which the user has said where the grid is."""
        return read_photo(self._pieces(), image, grid, scale)

    def _pieces(self, colors: Sequence[str] = ()) -> KnownFaces:
        """A fresh set for each use, since a watcher may add to it."""
        swatches = {color: rgb for color, rgb in self._swatches.items() if color in colors} or self._swatches
        known = KnownFaces(self._box, self._fitter.of_colors(swatches), swatches)
        known.take(self.lessons.taught)
        return known


def read_photo(pieces: KnownFaces, image: Image, grid: Grid | None, scale: float) -> Reading:
    known = pieces.box.grid
    if grid is None:
        if (placing := pieces.box.landmarks.find(image)) is None:
            raise tr_error("The calibrated box is not in this photo", "photograph all of it, or give --corners.")
        view = BoxPlace(pieces.box, image, placing.grid)
        box, grid = view.box, view.grid
    elif {grid.rows, grid.cols} == {known.rows, known.cols}:
        box = pieces.box.turned(int(grid.rows != known.rows))
    else:
        raise tr_error(
            "The calibration is of a {rows}x{cols} grid",
            "give that size, or calibrate again.",
            rows=known.rows,
            cols=known.cols,
        )
    kiwis = kiwis_in(box.picture(image, grid), box, box.viewpoint.moved_to(grid, image.shape), pieces)
    flat, askew = (
        {kiwi.cell: kiwi.disc for kiwi in kiwis if kiwi.is_flat},
        [one.disc for one in kiwis if not one.is_flat],
    )
    tops = {cell: disc.color for cell, disc in sorted(flat.items())}
    facts = {
        "grid": {"rows": grid.rows, "cols": grid.cols, "corners": (grid.corners * scale).round().astype(int).tolist()},
        "tops": [[tops.get((row, column)) for column in range(grid.cols)] for row in range(grid.rows)],
    }
    lines = [tr("A grid of {rows} rows and {cols} columns.", rows=grid.rows, cols=grid.cols)]
    for color in pieces.swatches:
        if crates := [cell_name(cell) for cell, top in tops.items() if top == color]:
            lines.append(capital(tr("{color} is on top in {crates}.", color=color, crates=", ".join(crates))))
    lines += [tr("A {color} kiwi is not lying flat.", color=disc.color) for disc in askew]
    marks = [kiwi_mark(grid, disc.pose, disc.color, disc.color) for disc in flat.values()]
    marks += [kiwi_mark(grid, disc.pose, disc.color, "askew") for disc in askew]
    return Reading(facts, lines, [*wall_marks(grid), *marks])
