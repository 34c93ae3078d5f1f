"""Refuses calibration photos that can be learned from, but would teach the wrong thing.

Only new photos are checked, so a saved calibration always opens.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, cast, runtime_checkable

import numpy as np

from calibration.file import Calibration, Photo
from calibration.mixed_colors import is_mixed
from calibration.self_test import check_nothing_found, check_read_back
from referee.errors import RefereeError
from referee.games import learn
from referee.games.kiwis.crate_shapes import CrateShapes, crates_in_words
from referee.imaging.arrays import Image, Points
from referee.imaging.grid import Grid
from referee.language import tr
from referee.vision.watcher import Calibrated, Mark, Reading, Table


@runtime_checkable
class ReadsSamples(Protocol):
    def inspect_sample(self, image: Image) -> Reading:
        """As `inspect`, without the long search for landmarks that a sample photo does not show."""
        ...


def check_calibration(calibration: Calibration) -> None:
    """Refuses whatever cannot be learned, too, and a table that fails to read its own photos."""
    try:
        table = learn(calibration)
    except RefereeError:
        check_emptiness(calibration)
        raise
    marks, grid = _read(calibration.empty, table)
    empty = CrateShapes.of(calibration.empty.image, grid) if grid else None
    _check_no_leftovers(calibration, empty, table)
    check_nothing_found(calibration.empty, _pieces(marks))
    if calibration.rabbits:
        check_nothing_found(calibration.rabbits, _pieces(table.inspect(calibration.rabbits.image).marks))
    for color, photo in calibration.samples.items():
        check_read_back(color, photo, _of_one_color(photo, empty, table), cast(Calibrated, table).sample_readings)


def check_emptiness(calibration: Calibration) -> None:
    """Refuses a box that the samples show not to have been empty.

    It learns from one sample, since with all of them the floor under a kiwi that has gone is a piece of every colour.
    """
    for color, photo in calibration.samples.items():
        try:
            table = learn(replace(calibration, samples={color: photo}))
        except RefereeError:
            continue
        _check_no_leftovers(calibration, _crates(calibration.empty, table), table)
        break


def pieces_of_one_color(photo: Photo, empty: CrateShapes | None, table: Table) -> tuple[Points, ...]:
    """The outlines of the pieces in a sample photo, unless they are of several colours."""
    return tuple(mark.outline for mark in _of_one_color(photo, empty, table))


def _of_one_color(photo: Photo, empty: CrateShapes | None, table: Table) -> list[Mark]:
    marks, grid = _read(photo, table)
    pieces = _pieces(marks)
    flat = [mark.outline for mark in pieces if mark.label != "askew"]
    if empty and grid:  # A table that was learned from a mixed photo overlooks some of its kiwis.
        flat += empty.outlines_added_in(CrateShapes.of(photo.image, grid))
    if is_mixed(flat, photo.image, two_faced=bool(grid)):
        raise RefereeError(tr("There is more than one colour in {name}; show one colour at a time.", name=photo.name))
    return pieces


def _pieces(marks: Sequence[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.color and mark.closed]


def _check_no_leftovers(calibration: Calibration, empty: CrateShapes | None, table: Table) -> None:
    if not (empty and empty.discs):
        return
    for photo in calibration.samples.values():
        if (later := _crates(photo, table)) and (cells := empty.kiwis_shown_by(later)):
            raise RefereeError(
                tr(
                    "The box was not empty in {name} (see {crates}); take every kiwi out, and photograph the "
                    "empty box again.",
                    name=calibration.empty.name,
                    crates=crates_in_words(cells),
                )
            )


def _crates(photo: Photo, table: Table) -> CrateShapes | None:
    grid = _read(photo, table)[1]
    return CrateShapes.of(photo.image, grid) if grid else None


def _read(photo: Photo, table: Table) -> tuple[list[Mark], Grid | None]:
    """Nothing, where the box is too plain to be recognised."""
    try:
        reading = table.inspect_sample(photo.image) if isinstance(table, ReadsSamples) else table.inspect(photo.image)
    except RefereeError:
        return [], None
    found = cast(Mapping[str, Any] | None, reading.facts.get("grid"))
    grid = Grid.from_corners(np.array(found["corners"]), found["rows"], found["cols"]) if found else None
    return list(reading.marks), grid
