"""What only a box of crates can have wrong with its calibration photos."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from calibration.advice import Advice, advice_on_pieces
from calibration.file import Calibration
from referee.errors import tr_error
from referee.games.kiwis.crate_shapes import CrateShapes
from referee.games.kiwis.registration.walls import viewpoint_of
from referee.games.photo_checks import PhotoChecks, read_sample
from referee.imaging.arrays import Image, Points
from referee.imaging.grid import Grid
from referee.language import listed, tr, tr_later
from referee.rules.words import Cell, cell_name
from referee.vision.watcher import Region, Table

# Pixels to a crate. With fewer, the print that tells one kiwi from another of its colour is lost.
LEAST_PITCH = 45
# Crates of table that must show round the grid: room for the rim, and to see an arm coming.
LEAST_MARGIN = 0.25
# 40 degrees off vertical is supported, and is measured to within a degree or two.
MOST_DEGREES = 42
# The share of a crate's floor that its near wall may hide. Deep crates reach it at a smaller angle.
MOST_HIDDEN = 0.42
# More crates than this are counted, and not named.
MOST_CRATES_NAMED = 4

NO_BOX = Advice(
    "no_box", tr_later("I cannot see a whole box. If it is cut off, move it to the middle or raise the camera.")
)
CUT_OFF = Advice("cut_off", tr_later("The box is cut off at the edge. Move it to the middle, or raise the camera."))
SMALL = Advice("small", tr_later("The box looks small. Bring the camera closer."))
SLANT = Advice("slant", tr_later("The walls hide too much from here. Put the camera higher, and more above the box."))
NOT_EMPTY = tr_later("I see something round in {crates}. Take every kiwi out.")


class BoxChecks(PhotoChecks):
    two_faced = True

    @cached_property
    def _crates(self) -> CrateShapes | None:
        return CrateShapes.of(self.empty, self.grid) if self.grid else None

    @property
    def may_have_leftovers(self) -> bool:
        return bool(self._crates and self._crates.discs)

    def advice(self, image: Image) -> list[Advice]:
        if not (self._crates and (grid := self.grid)):
            return [*advice_on_pieces(image), NO_BOX]
        advice = [Advice("not_empty", NOT_EMPTY, _in_words(self._crates.discs))] if self._crates.discs else []
        margin = min(grid.corners.min(), (np.array(image.shape[1::-1]) - grid.corners).min())
        advice += [CUT_OFF] if margin < LEAST_MARGIN * grid.pitch else [SMALL] if grid.pitch < LEAST_PITCH else []
        viewpoint = viewpoint_of(image, grid)
        if viewpoint.degrees(grid) > MOST_DEGREES or viewpoint.floor_hidden(grid) > MOST_HIDDEN:
            advice.append(SLANT)
        box = Region.around(grid.corners).cut_from(image)
        return advice + advice_on_pieces(box if box.size else image)

    def check_no_leftovers(self, calibration: Calibration, table: Table) -> None:
        for photo in calibration.samples.values() if self.may_have_leftovers else ():
            grid = read_sample(photo, table)[1]
            if self._crates and grid and (cells := self._crates.kiwis_shown_by(CrateShapes.of(photo.image, grid))):
                raise tr_error(
                    "The box was not empty in {name} (see {crates})",
                    "take every kiwi out, and photograph the empty box again.",
                    name=calibration.empty.name,
                    crates=_in_words(cells),
                )

    def overlooked(self, image: Image, grid: Grid | None) -> list[Points]:
        return self._crates.outlines_added_in(CrateShapes.of(image, grid)) if self._crates and grid else []


def _in_words(cells: Sequence[Cell]) -> str:
    return (
        tr("{count} crates", count=len(cells)) if len(cells) > MOST_CRATES_NAMED else listed([*map(cell_name, cells)])
    )
