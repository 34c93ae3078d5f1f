"""One picture of the box, in tones, on a plan."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from referee.games.kiwis.detection.faces import SHARP, Print, outline
from referee.games.kiwis.registration.plan import Cell, Plan
from referee.imaging.arrays import Floats, Image, Mask
from referee.imaging.grid import Grid
from referee.imaging.light import ColorMatch, distances, shading_between, softened, tones

# In crates: half the width of a wall's top with its blur. A flat kiwi is never seen nearer to a wall's middle.
HALF_WALL = 0.035
# A distance in tones that noise and compression stay under, and that the dullest kiwi passes on most of its face.
CHANGED = 0.04
# In radii: a kiwi with its blur and its cut edge hides this much.
MARGIN = 1.1
# In crates, along a row or column: a kiwi whose middle is further than this from a crate's hides none of it.
FARTHEST_COVER = 1.4


@dataclass(frozen=True, eq=False)
class Picture:
    plan: Plan
    tones: Floats

    @cached_property
    def soft(self) -> Floats:
        """Blurred to suit the rough rings."""
        return softened(self.tones)

    def print_at(self, pose: Floats, sight: Floats) -> Print:
        tones, seen = SHARP.read(self.plan, pose[None], self.tones, sight)
        return Print(tones[0], seen[0])

    def sight(
        self, cell: Cell | None = None, behind: Iterable[Floats] = (), margin: float = MARGIN, inset: float = HALF_WALL
    ) -> Floats:
        """The visibility mask: 1 inside the crate's walls, if a crate is given, and not under these poses."""
        sight = np.zeros(self.tones.shape[:2], np.float32)
        sight[self.plan.crate(cell, inset) if cell else ...] = 1
        for pose in behind:
            if cell is None or max(abs(pose[1] - cell[0] - 0.5), abs(pose[0] - cell[1] - 0.5)) < FARTHEST_COVER:
                paint(sight, self.plan, pose, 0, size=margin)
        return sight

    def relit(self, like: "Picture") -> "Picture":
        """This picture under the broad shadows of another."""
        brightness = cv2.extractChannel(self.tones, 0)
        brightness += shading_between(cv2.extractChannel(like.tones, 0) - brightness, self.plan.density)
        return Picture(self.plan, cv2.insertChannel(brightness, self.tones.copy(), 0))

    def change_from(self, before: "Picture") -> Floats:
        """The distance in tones from a picture in the same light."""
        return cv2.sqrt(distances(self.soft, before.soft))


def paint(canvas: Mask, plan: Plan, pose: Floats, value: float, size: float = 1.0) -> None:
    cv2.fillConvexPoly(canvas, _polygon(plan, tuple(pose.tolist()), size), [value], shift=3)


@lru_cache(256)
def _polygon(plan: Plan, pose: tuple[float, ...], size: float) -> Floats:
    """In eighths of a pixel. The kiwis that lie in the box are painted many times in every reading."""
    return np.round(plan.to_pixels(outline(np.array(pose), size)) * 8).astype(np.int32)


class ColorCard:
    """The parts of the box that are known not to have changed, used as a photographer uses a colour chart.

    The empty box may be all wood, which says little of a camera's saturation. Each kiwi that lands adds its colours.
    """

    STRIDE = 9  # In pixels of the plan, between samples. Several hundred are enough for a colour matrix.
    MARGIN = 0.15  # In crates around the grid, to take in the rim's colours.

    def __init__(self, drawn: Image, plan: Plan, grid: Grid) -> None:
        self.match, self._plan = ColorMatch(), plan
        self._window = plan.window(-self.MARGIN, -self.MARGIN, grid.cols + self.MARGIN, grid.rows + self.MARGIN)
        self._colors = self._latest = self._samples(drawn)

    def matched(self, drawn: Image) -> Picture:
        """A plan in the calibration's light and colours."""
        samples = self._samples(drawn)
        matrix = self.match.fit(samples, self._colors)
        self._latest = np.maximum(samples @ matrix.T, 0)
        return Picture(self._plan, tones(drawn, matrix))

    def in_the_same_light(self, drawn: Image) -> Picture:
        """A plan from a moment before the one last matched."""
        return Picture(self._plan, tones(drawn, self.match.matrix))

    def renew(self, changed: Iterable[Cell]) -> None:
        """Takes these crates as they were in the plan last matched."""
        fresh = np.zeros((self._plan.height, self._plan.width), bool)
        for cell in changed:
            fresh[self._plan.crate(cell)] = True
        self._colors = np.where(self._sparse(fresh).reshape(-1, 1), self._latest, self._colors)

    def _samples(self, drawn: Image) -> Floats:
        return self._sparse(cv2.blur(drawn, (5, 5))).reshape(-1, 3).astype(np.float32)

    def _sparse(self, image: Image) -> Image:
        return image[self._window][:: self.STRIDE, :: self.STRIDE]
