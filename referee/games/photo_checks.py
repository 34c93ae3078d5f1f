"""Refuses calibration photos that can be learned from, but would teach the wrong thing.

Only new photos are checked, so a saved calibration always opens.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Protocol, TypeAlias, cast, runtime_checkable

import numpy as np

from calibration.advice import Advice, advice_on_light
from calibration.file import Calibration, Photo
from calibration.mixed_colors import MIXED, is_mixed
from calibration.self_test import check_nothing_found, check_read_back
from referee.errors import RefereeError, tr_error
from referee.imaging.arrays import Image, Points
from referee.imaging.grid import Grid
from referee.vision.watcher import Calibrated, Mark, Reading, Table

Learn: TypeAlias = Callable[[Calibration], Table]


@runtime_checkable
class ReadsSamples(Protocol):
    def inspect_sample(self, image: Image) -> Reading:
        """As `inspect`, without the long search for landmarks that a sample photo does not show."""
        ...


class PhotoChecks:
    """For one photo of the empty table. These suit a bare table; a game with more to it adds its own."""

    two_faced: ClassVar[bool] = False
    """A piece's two faces may have different pictures, so that only its rim has the player's colour."""

    def __init__(self, empty: Image, grid: Grid | None) -> None:
        self.empty, self.grid = empty, grid

    @property
    def may_have_leftovers(self) -> bool:
        return False

    def advice(self, image: Image) -> list[Advice]:
        """On the empty photo, or on a later picture in which nothing has moved."""
        return advice_on_light(image)

    def check_no_leftovers(self, calibration: Calibration, table: Table) -> None:
        """Refuses an empty photo that the samples show to have pieces in it."""

    def overlooked(self, image: Image, grid: Grid | None) -> list[Points]:
        """Outlines of a sample's pieces, found without the table: one that learned a mixed photo misses some."""
        return []

    def pieces_of_one_color(self, photo: Photo, table: Table) -> list[Mark]:
        """The pieces in a sample photo, unless they are of several colours."""
        pieces, grid = read_sample(photo, table)
        flat = [mark.outline for mark in pieces if mark.label != "askew"] + self.overlooked(photo.image, grid)
        if is_mixed(flat, photo.image, two_faced=self.two_faced):
            raise tr_error(*MIXED, name=photo.name)
        return pieces


def check_photos(calibration: Calibration, learn: Learn, kind: type[PhotoChecks]) -> None:
    try:
        table = learn(calibration)
    except RefereeError:
        check_emptiness(calibration, learn, kind)
        raise
    found, grid = read_sample(calibration.empty, table)
    checks = kind(calibration.empty.image, grid)
    checks.check_no_leftovers(calibration, table)
    check_nothing_found(calibration.empty, found)
    if calibration.rabbits:
        check_nothing_found(calibration.rabbits, _pieces(table.inspect(calibration.rabbits.image).marks))
    for color, photo in calibration.samples.items():
        check_read_back(color, photo, checks.pieces_of_one_color(photo, table), cast(Calibrated, table).sample_readings)


def check_emptiness(calibration: Calibration, learn: Learn, kind: type[PhotoChecks]) -> None:
    """It learns from one sample, since with all of them the place of a leftover is a piece of every colour."""
    for color, photo in calibration.samples.items():
        try:
            table = learn(replace(calibration, samples={color: photo}))
        except RefereeError:
            continue
        kind(calibration.empty.image, read_sample(calibration.empty, table)[1]).check_no_leftovers(calibration, table)
        break


def _pieces(marks: Sequence[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.color and mark.closed]


def read_sample(photo: Photo, table: Table) -> tuple[list[Mark], Grid | None]:
    """Its pieces and any grid; nothing, where the box is too plain to be recognised."""
    try:
        reading = table.inspect_sample(photo.image) if isinstance(table, ReadsSamples) else table.inspect(photo.image)
    except RefereeError:
        return [], None
    found = cast(Mapping[str, Any] | None, reading.facts.get("grid"))
    grid = Grid.from_corners(np.array(found["corners"]), found["rows"], found["cols"]) if found else None
    return _pieces(reading.marks), grid
