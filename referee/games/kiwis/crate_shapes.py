"""Finds kiwis by their round rims alone, for photos that are in doubt and so cannot be learned from.

A floor may be printed with fruit, so one photo gives only a suspicion. A round shape is a kiwi for certain if it came
or went between two photos, or if it looks like one that came.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image, Mask, Points
from referee.imaging.grid import Grid
from referee.imaging.light import gains_between, tones
from referee.rules.words import Cell

# In the view from above: enough to show a rim, and quick to search.
PIXELS_A_CRATE = 32
# Pixels: the radii that a kiwi's rim can have.
RADII = np.arange(8, 14)
# Pixels outside a rim at which the floor is clear of its blur.
BLUR = 3
# Pixels: how far from its crate's centre a kiwi can appear.
OFF_CENTRE = 8
# Points that are read round a rim, about three pixels apart.
SPOKES = 24
# In tones: a step that noise stays under.
NOISE = 0.04
# In tones: how much one ink varies between two photos.
SAME_TINT = 0.08
# On rendered boxes, the roundness of a floor's print stays under this...
PRINT = 0.62
# ...and most kiwis pass this.
DISC = 0.66
# More than the roundness of print varies between two photos.
CLEARLY_ROUNDER = 0.12


@dataclass(frozen=True, eq=False)
class CrateShapes:
    """The roundest shape in each crate. The arrays are rows × columns."""

    plan: Image
    """The box from straight above."""
    roundness: Floats
    """From 0 to 1: how even its rim is, and how unlike what lies around it."""
    radius: Floats
    rim: Floats
    """Blue, green and red."""
    outline: Points
    """In the photo's pixels."""

    @classmethod
    def of(cls, image: Image, grid: Grid) -> Self:
        plan = _from_above(image, grid)
        plan_tones = tones(plan)
        found = [_roundest(plan, plan_tones, cell) for cell in np.ndindex(grid.rows, grid.cols)]
        roundness, radius, rim, outline = (
            np.reshape(part, (grid.rows, grid.cols, *np.shape(part[0]))) for part in zip(*found, strict=True)
        )
        return cls(plan, roundness, radius, rim, grid.to_pixels(outline / PIXELS_A_CRATE))

    @property
    def discs(self) -> list[Cell]:
        return [(row, column) for row, column in np.argwhere(self.roundness > DISC).tolist()]

    def kiwis_shown_by(self, sample: "CrateShapes") -> list[Cell]:
        """The crates whose discs, by the evidence of a later photo with a few kiwis in it, are no print."""
        later = sample._turned_like(self)
        gone = [cell for cell in self.discs if later.roundness[cell] < PRINT]
        # A printed disc also goes when a kiwi that is hard to make out is laid on it.
        if 2 * len(gone) >= len(self.discs):
            return self.discs
        gains = gains_between(later.plan.reshape(-1, 3), self.plan.reshape(-1, 3))
        tints, later_tints = tones(self.rim)[..., 1:], tones(later.rim, gains)[..., 1:]
        added = self._added(later)

        def like_one_added(cell: Cell) -> bool:
            same_tint = np.linalg.norm(later_tints - tints[cell], axis=-1) < SAME_TINT
            return bool((added & same_tint & (np.abs(later.radius - self.radius[cell]) <= 1)).any())

        return list(filter(like_one_added, self.discs))

    def outlines_added_in(self, sample: "CrateShapes") -> list[Points]:
        later = sample._turned_like(self)
        return list(later.outline[self._added(later)])

    def _added(self, later: "CrateShapes") -> Mask:
        added: Mask = later.roundness > np.maximum(DISC, self.roundness + CLEARLY_ROUNDER)
        return added

    def _turned_like(self, other: "CrateShapes") -> "CrateShapes":
        parts = (self.plan, self.roundness, self.radius, self.rim, self.outline)
        turns = [CrateShapes(*(np.rot90(part, quarters) for part in parts)) for quarters in range(4)]
        fitting = [turn for turn in turns if turn.plan.shape == other.plan.shape]
        return min(fitting, key=lambda turn: float(np.median(np.abs(turn.plan.astype(float) - other.plan))))


def _from_above(image: Image, grid: Grid) -> Image:
    fine = 2 * PIXELS_A_CRATE
    points = (np.dstack(np.meshgrid(np.arange(grid.cols * fine), np.arange(grid.rows * fine))) + 0.5) / fine
    x, y = grid.to_pixels(points).astype(np.float32).transpose(2, 0, 1)
    return cv2.resize(cv2.remap(image, x, y, cv2.INTER_LINEAR), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _roundest(plan: Image, plan_tones: Floats, cell: tuple[int, ...]) -> tuple[float, int, Floats, Points]:
    """Its roundness, its radius, its rim's colour, and its outline on the plan."""
    offsets = np.arange(-OFF_CENTRE, OFF_CENTRE + 1)
    centres = (offsets[:, None] + 1j * offsets).ravel() + complex(cell[1] + 0.5, cell[0] + 0.5) * PIXELS_A_CRATE
    spokes = np.exp(2j * np.pi * np.arange(SPOKES) / SPOKES)

    def on_rings(picture: Floats, radii: Floats) -> Floats:
        """Centres × radii × spokes × channels."""
        at = (centres[:, None] + np.outer(radii, spokes).ravel()).astype(np.complex64)
        read = cv2.remap(picture, at.real, at.imag, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return read.reshape(len(centres), len(radii), SPOKES, 3)

    rims = on_rings(plan_tones, RADII)
    ink = np.median(rims, axis=2, keepdims=True)
    uneven, step = (np.linalg.norm(ring - ink, axis=-1) for ring in (rims, on_rings(plan_tones, RADII + BLUR)))
    # A wall may hide the worst sixth of the outline, and the best spokes say little.
    roundness = np.sort(step / (step + uneven + NOISE))[..., SPOKES // 6 : SPOKES * 7 // 12].mean(axis=-1)
    # The fruit on a kiwi's face is round too, so the widest disc is taken.
    by_size = roundness.max(axis=0)
    size = int(max(np.flatnonzero(by_size > DISC), default=by_size.argmax()))
    centre = roundness[:, size].argmax()
    rim = np.median(on_rings(plan, RADII[[size]])[centre, 0], axis=0)
    outline = centres[centre] + 0.5 + 0.5j + (RADII[size] + BLUR / 2) * spokes
    return float(roundness.max()), int(RADII[size]), rim, np.column_stack([outline.real, outline.imag])
