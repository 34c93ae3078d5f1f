"""A calibration in the making. A change gives a new draft or is refused, so a bad picture never costs a good one."""

import re
from collections.abc import Sized
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Protocol, Self, cast, runtime_checkable

import numpy as np

from calibration.file import MOST_COLORS, SMALLEST_PITCH, Calibration, Corners, Photo
from calibration.gridfinder import find_grid
from referee.api.arguments import corners_in
from referee.api.calibrating import color_names
from referee.errors import RefereeError, tr_error
from referee.games import game_named, learn
from referee.games.game import Needs
from referee.games.photo_checks import PhotoChecks, check_emptiness
from referee.imaging.arrays import Points, Rgb
from referee.imaging.color_names import suggested_name
from referee.imaging.grid import Grid
from referee.language import tr, tr_later
from referee.rules.words import same_name, tidy
from referee.sources.photos import ScaledPhoto
from referee.vision.watcher import Table
from referee.web.wizard.piece_colors import shared_color, tone_of

CAMERA_PHOTO = tr_later("the camera's picture")
# Stands for a colour's name until the colour has been seen. Nobody can type it, and refusals leave it out.
UNNAMED = "\0"
# A corner that was dragged less far than this, in pixels, was only touched.
UNMOVED = 1.0
# Where no grid is found, the corners start on a square of this share of the picture's shorter side.
GUESSED_SIDE = 0.6
# Rows and columns of the retail box.
GUESSED_SHAPE = (4, 4)
# In tones: about what a change from daylight to a lamp leaves over after it has been allowed for.
ALIKE_SWATCHES = 0.06


@runtime_checkable
class ComparesColors(Protocol):
    def alike_colors(self) -> list[tuple[str, str]]:
        """The pairs that are told apart with little to spare."""
        ...


@dataclass(frozen=True, eq=False)
class Sample:
    id: int
    name: str
    photo: Photo
    swatch: Rgb = (0, 0, 0)
    typed: bool = False
    """The user chose the name. A suggested one follows the swatch, which gets truer with each other colour."""
    pieces: tuple[Points, ...] = ()
    """The outlines of the pieces that were found in the photo."""

    @property
    def titled_photo(self) -> Photo:
        """Refusals name photos, and the camera's would all have one name."""
        nameless = self.photo.name == tr(CAMERA_PHOTO) and self.name != UNNAMED
        return replace(self.photo, name=tr("the {color} picture", color=self.name)) if nameless else self.photo


@dataclass(frozen=True, eq=False)
class Draft:
    game: str
    empty: Photo | None = None
    found: Grid | None = None
    """The grid that was found by itself in `empty`."""
    shape: tuple[int, int] | None = None
    corners: Corners | None = None
    """Only where the user moved them: a found grid also knows how the lens bends, and four corners do not."""
    samples: tuple[Sample, ...] = ()
    rabbits: Photo | None = None
    rabbits_seen: int | None = None
    _checks: PhotoChecks | None = None
    """Those for `empty` and the grid. They are slow to make, so a changed draft takes them along."""

    @classmethod
    def of(cls, calibration: Calibration) -> Self:
        game, empty, swatches = calibration.game, calibration.empty, learn(calibration).swatches
        found = find_grid(empty.image, calibration.grid) if game_named(game).needs.grid else None
        shape = calibration.grid or _shape_of(found)
        samples = tuple(
            Sample(id, name, photo, swatches[name], typed=True)
            for id, (name, photo) in enumerate(calibration.samples.items(), 1)
        )
        return cls(game, empty, found, shape, calibration.corners, samples, calibration.rabbits)._with_checks()

    @property
    def needs(self) -> Needs:
        return game_named(self.game).needs

    @property
    def checks(self) -> PhotoChecks:
        return self._checks or game_named(self.game).photo_checks()(self.bare.image, self.grid)

    @property
    def bare(self) -> Photo:
        if self.empty is None:
            raise tr_error("There is no picture of the empty box or bare table yet", "take that first.")
        return self.empty

    @property
    def grid(self) -> Grid | None:
        if self.corners and self.shape:
            return Grid.from_corners(np.array(self.corners), *self.shape)
        return self.found

    def grid_or_guess(self) -> Grid:
        size = np.array(self.bare.image.shape[1::-1])
        square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * GUESSED_SIDE * size.min() / 2
        return self.grid or Grid.from_corners(size / 2 + square, *(self.shape or GUESSED_SHAPE))

    def calibration(self) -> Calibration:
        if not self.samples:
            raise tr_error("No colour has been shown yet", "add at least one.")
        if self.needs.grid and self.empty and not self.grid:
            raise tr_error("The crates have not been found yet", "place the grid's corners first.")
        samples = {sample.name: sample.titled_photo for sample in self.samples}
        return Calibration(self.game, self.bare, samples, self.rabbits, self.shape, self.corners)

    @cached_property
    def table(self) -> Table:
        return learn(self.calibration())

    def alike_colors(self) -> list[tuple[str, str]]:
        if isinstance(self.table, ComparesColors):
            return self.table.alike_colors()
        toned = {color: tone_of(swatch) for color, swatch in self.table.swatches.items()}
        return [(a, b) for a, b in combinations(toned, 2) if np.linalg.norm(toned[a] - toned[b]) < ALIKE_SWATCHES]

    def sample(self, id: int) -> Sample:
        for sample in self.samples:
            if sample.id == id:
                return sample
        raise tr_error("That colour has been removed", "add it again.")

    def with_empty(self, photo: Photo) -> Self:
        found = find_grid(photo.image) if self.needs.grid else None
        return replace(self, empty=photo, found=found, shape=_shape_of(found), corners=None)._checked()

    def with_grid(self, rows: int, cols: int, corners: Corners) -> Self:
        if not self.needs.grid:
            raise tr_error("This game has no grid", "go on to the colours.")
        points, found = corners_in(ScaledPhoto(self.bare.image, 1.0), corners), self.found
        if Grid.from_corners(points, rows, cols).pitch < SMALLEST_PITCH:
            raise tr_error("Those crates are too small to see into", "move the corners out, or the camera closer.")
        as_found = found and _shape_of(found) == (rows, cols) and np.abs(points - found.corners).max() < UNMOVED
        return replace(self, shape=(rows, cols), corners=None if as_found else corners)._checked()

    def with_rabbits(self, photo: Photo) -> Self:
        if not self.needs.rabbits:
            raise tr_error("This game has no rabbits", "go on to the last check.")
        draft = replace(self, rabbits=photo)
        seen = draft.table.inspect(photo.image).facts["rabbits"]
        return replace(draft, rabbits_seen=len(cast(Sized, seen)))

    def with_color(self, photo: Photo, id: int | None = None) -> Self:
        """Adds a colour, or gives the one with this `id` another photo."""
        if id is not None:
            new = replace(self.sample(id), photo=photo)
        elif len(self.samples) < MOST_COLORS:
            id = max((sample.id for sample in self.samples), default=0) + 1
            new = Sample(id, UNNAMED, photo)
        else:
            raise tr_error("A calibration holds {most} colours at most", "remove one first.", most=MOST_COLORS)
        draft = self._with(new)
        try:
            draft._check_photos()
        except RefereeError as error:
            raise error.reworded(lambda text: re.sub(rf" \(?{UNNAMED}\)?", "", text)) from error
        if not (pieces := tuple(mark.outline for mark in self.checks.pieces_of_one_color(photo, draft.table))):
            raise tr_error(
                "I cannot make out the pieces in {name}", "take it from the same place as before.", name=photo.name
            )
        return draft._with(replace(new, pieces=pieces))._named_after(draft.table)

    def renamed(self, id: int, name: str) -> Self:
        others = [sample.name for sample in self.samples if sample.id != id]
        if any(same_name(name, other) for other in others):
            raise tr_error("Another colour is called {name}", "give each one a name of its own.", name=tidy(name))
        return self._with(replace(self.sample(id), name=color_names([name])[0], typed=True))

    def without(self, id: int) -> Self:
        return replace(self, samples=tuple(sample for sample in self.samples if sample is not self.sample(id)))

    def _with(self, new: Sample) -> Self:
        return replace(self, samples=tuple({sample.id: sample for sample in (*self.samples, new)}.values()))

    def _checked(self) -> Self:
        """After a change to the empty photo or its grid. Nothing can be learned until the corners are placed."""
        draft = self._with_checks()
        if draft.samples and (draft.grid or not draft.needs.grid):
            draft._check_photos()
        return draft

    def _with_checks(self) -> Self:
        return replace(self, _checks=replace(self, _checks=None).checks)

    def _check_photos(self) -> None:
        if self.checks.may_have_leftovers:
            check_emptiness(self.calibration(), learn, type(self.checks))
        _ = self.table

    def _named_after(self, table: Table) -> Self:
        taken, samples = [sample.name for sample in self.samples if sample.typed], []
        for sample in self.samples:
            # The table's swatch is what sets a colour apart from the others, so a first colour has none worth naming.
            alone = len(self.samples) == 1 and sample.pieces
            swatch = shared_color(sample.pieces, sample.photo.image) if alone else table.swatches[sample.name]
            name = sample.name if sample.typed else suggested_name(swatch, taken)
            taken.append(name)
            samples.append(replace(sample, name=name, swatch=swatch))
        return replace(self, samples=tuple(samples))


def _shape_of(grid: Grid | None) -> tuple[int, int] | None:
    return (grid.rows, grid.cols) if grid else None
