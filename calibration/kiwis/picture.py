"""One picture of the box, in tones, on a plan."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.grid import Grid
from calibration.kiwis.faces import SHARP, Print, outline
from calibration.kiwis.plan import Cell, Plan
from calibration.light import distances, gains_between, shading_between

# Half the width of a wall's top with its blur. A flat kiwi is never seen nearer than this to a wall's middle.
HALF_WALL = 0.035
# A distance in tones that noise and compression stay under, and that the dullest kiwi passes on most of its face.
CHANGED = 0.04


@dataclass(frozen=True, eq=False)
class Picture:
    plan: Plan
    tones: Floats

    @cached_property
    def soft(self) -> Floats:
        """Blurred to suit the rough rings."""
        return cv2.blur(self.tones, (3, 3))

    def print_at(self, pose: Floats, sight: Floats) -> Print:
        tones, seen = SHARP.read(self.plan, pose[None], self.tones, sight)
        return Print(tones[0], seen[0])

    def sight(self, cell: Cell | None = None, behind: Iterable[Floats] = ()) -> Floats:
        """1 where a kiwi would show: inside the crate's walls if it lies flat in one, and not under these poses."""
        sight = np.zeros(self.tones.shape[:2], np.float32)
        sight[self.plan.crate(cell, HALF_WALL) if cell else ...] = 1
        for pose in behind:
            paint(sight, self.plan, pose, 0, size=1.1)
        return sight

    def relit(self, like: "Picture") -> "Picture":
        """This picture under the broad shadows of another."""
        tones = self.tones.copy()
        tones[..., 0] += shading_between(like.tones[..., 0] - self.tones[..., 0], self.plan.density)
        return Picture(self.plan, tones)

    def change_from(self, before: "Picture") -> Floats:
        """The distance in tones from a picture in the same light."""
        return cv2.sqrt(distances(self.soft, before.soft))


def paint(canvas: Mask, plan: Plan, pose: Floats, value: float, size: float = 1.0) -> None:
    cv2.fillConvexPoly(canvas, np.round(plan.to_pixels(outline(pose, size)) * 8).astype(np.int32), [value], shift=3)


class GreyCard:
    """The walls and the rim, used as a photographer uses a grey card."""

    SAMPLES = 600

    def __init__(self, plan_image: Image, plan: Plan, grid: Grid, gains: Floats) -> None:
        fixed = np.flatnonzero(plan.walls(grid, 0.02) | (plan.box(grid, 0.12) & ~plan.box(grid)))
        self._where = fixed[:: max(1, len(fixed) // self.SAMPLES)]
        self._pixels = plan_image.reshape(-1, 3)[self._where] * gains

    def gains(self, plan_image: Image) -> Floats:
        """What takes this plan's light back to the calibration's."""
        return gains_between(plan_image.reshape(-1, 3)[self._where], self._pixels)
