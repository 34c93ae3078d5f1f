"""Finds a known box in a new picture, and follows it when it or the camera moves."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import cv2
import numpy as np

from calibration.gridfinder import find_grid
from referee.games.kiwis.registration.plan import COARSE, FINE, FINE_MARGIN, Plan, Projector, carried, moved, turned
from referee.imaging.arrays import Floats, Image, Mask
from referee.imaging.grid import Grid
from referee.imaging.light import likeness, relief, tones

# In crates from a wall's middle: its top. Only the walls and the rim stay visible, and lie in the grid's plane.
WALL_REACH = 0.07
# In crates from the grid: the rim.
RIM_REACH = 0.2
# The correlation of the walls with the reference that the right place keeps under another lamp, with a hand over it.
FOUND = 0.42
# The correlation that ends a search early. A place one crate out, or a checked cloth, can reach `FOUND` but not this.
SURE = 0.72
# The lead in the floor's correlation that another quarter turn needs before the box is taken to have been turned.
TURN_LEAD = 0.3
# In tones: the relief is clipped here, so that a few bright kiwis do not outweigh many faint walls.
STRONGEST_RELIEF = 0.2
# In tones: a rim whose tint is this close to the rest of the picture's gets half the weight, since that may be noise.
FAINT_TINT = 0.03
# In crates from a wall's middle: the floor is in the wall's shadow up to here.
WALL_SHADE = 0.15
# As a share of the box's size: a longer Gauss-Newton step would overshoot.
LONGEST_STEP = 0.1
# In pixels of the plan: a step this short ends the alignment.
CONVERGED = 0.05

# The turns in degrees, and the scales, to try around the last known place after a knock.
KNOCK = ((0, -5, 5), (1.0,))
# The same for a photo taken by hand.
BY_HAND = ((0, -7, 7, -14, 14, -21, 21), (1.0, 0.92, 1.09, 0.84, 1.19, 0.77, 1.3))
# The same with no known place. The quarter turns are tried separately.
ANYWHERE = (tuple(range(-42, 45, 7)), tuple(1.09**step for step in range(-8, 7)))


@dataclass(frozen=True)
class Placing:
    grid: Grid
    likeness: float


class Level:
    """One level of the reference's pyramid, with what Gauss-Newton needs to slide a picture onto it."""

    MOST_POINTS = 1600  # A sample of the pixels is enough for eight unknowns, and bounds the time.
    MOST_STEPS = 12  # Bounds the time spent on a wrong place, which never converges.

    def __init__(self, plan: Plan, reference: Floats, where: Mask) -> None:
        self.plan = plan
        across, down = (cv2.Sobel(reference, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
        rows, columns = np.nonzero(where)
        chosen = np.random.default_rng(0).permutation(len(rows))[: self.MOST_POINTS]
        rows, columns = rows[chosen], columns[chosen]
        points = plan.points[rows, columns]
        centre, size = points.mean(axis=0), points.std()
        self._from_unit = np.array([[size, 0, centre[0]], [0, size, centre[1]], [0, 0, 1]])
        self._to_unit = np.linalg.inv(self._from_unit)
        self._points = points[None].astype(np.float32)
        self._values = reference[rows, columns]
        self._spread = float(self._values.std()) + 1e-6
        x, y = ((points - centre) / size).T
        gx, gy = (gradient[rows, columns] * plan.density * size for gradient in (across, down))
        outward = gx * x + gy * y
        self._slopes = np.stack([gx * x, gx * y, gx, gy * x, gy * y, gy, -outward * x, -outward * y], axis=1)
        self._settled = CONVERGED / (plan.density * size)

    def slide(self, seen: Floats) -> tuple[Floats, float]:
        """The motion that takes the reference's points to the same points of `seen`, and how alike they then are."""
        motion, alike = np.eye(3), 0.0
        for _ in range(self.MOST_STEPS):
            at = cv2.perspectiveTransform(self._points, self.plan.matrix @ motion)
            values = cv2.remap(seen, at[..., 0], at[..., 1], cv2.INTER_LINEAR)[0]
            values = values * (self._spread / (values.std() + 1e-6))
            alike = float((values - values.mean()) @ self._values) / (len(values) * self._spread**2)
            errors = values - self._values
            weighted = self._slopes.T / (1 + (errors / self._spread) ** 2)
            normal = weighted @ self._slopes
            step = np.linalg.solve(normal + np.eye(8) * (1e-4 * np.trace(normal) + 1e-9), weighted @ errors)
            change = np.eye(3) + np.append(np.clip(step, -LONGEST_STEP, LONGEST_STEP), 0).reshape(3, 3)
            motion = motion @ self._from_unit @ np.linalg.inv(change) @ self._to_unit
            if np.abs(step).max() < self._settled:
                break
        return motion, alike


class Landmarks:
    """How the box looked in one picture."""

    def __init__(self, image: Image, grid: Grid) -> None:
        self.grid, self._size = grid, np.array(image.shape[1::-1])
        self._outline = Plan.around(grid.rows, grid.cols, 0.5, COARSE)
        tints = tones(Projector(self._outline, grid).draw(image))[..., 1:]
        rim = self._outline.box(grid, 0.1) & ~self._outline.box(grid)
        rim_tint = np.median(tints[rim], axis=0) - np.median(tints[~rim], axis=0)
        self._towards_rim = np.array([[0, *rim_tint / (np.hypot(*rim_tint) + FAINT_TINT)]], np.float32)
        self._levels = []
        for density, reach in ((COARSE, 0.5), (FINE // 2, 2 * WALL_REACH), (FINE, WALL_REACH)):
            plan = Plan.around(grid.rows, grid.cols, FINE_MARGIN, density)
            fixed = plan.walls(grid, reach) | (plan.box(grid, RIM_REACH) & ~plan.box(grid))
            self._levels.append(Level(plan, self._relief(image, plan, grid), fixed))
        self._thumbnail = self._relief(image, self._outline, grid)
        self._crates = Plan.around(grid.rows, grid.cols, 0, COARSE)
        self._floors = ~self._crates.walls(grid, WALL_SHADE)
        self.note_print(image, grid)

    def note_print(self, image: Image, grid: Grid) -> None:
        """Remembers what the crates hold. Once kiwis hide the floor, only they can tell which way round the box is."""
        self._print = self._floor_print(image, grid)

    def check(self, fine_plan: Image) -> tuple[Floats, float]:
        """How far the walls in a fine plan are from their place, and their likeness. Good for a fraction of a wall."""
        return self._levels[-1].slide(self._relief_of(fine_plan, FINE))

    def follow(self, image: Image, grid: Grid, reach: tuple[Sequence[float], Sequence[float]] = KNOCK) -> Placing:
        """The box's place, given a recent one."""
        best = self._settle(image, grid)
        if best.likeness < SURE:
            best = _likeliest([best, *(self._settle(image, guess) for guess in self._scan(image, grid, *reach))])
        return best

    def find(self, image: Image, last: Grid | None = None) -> Placing | None:
        """The box's place anywhere in the picture, turned as it was, at any resolution."""
        best, grid_in_view = None, cache(lambda: find_grid(image))
        for placing in self._search(image, last or self._as_before(image), grid_in_view):
            best = _likeliest([placing, best or placing])
            if best.likeness >= SURE:
                break
        if best and best.likeness >= FOUND:
            return best
        # In another room a glossy rim looks quite different, but the box still has as many crates.
        grid = None if last else grid_in_view()
        return Placing(grid, FOUND) if grid and (grid.rows, grid.cols) == (self.grid.rows, self.grid.cols) else None

    def _search(self, image: Image, last: Grid, grid_in_view: Callable[[], Grid | None]) -> Iterator[Placing]:
        yield self._best_turn(image, self.follow(image, last, BY_HAND).grid)
        if found := grid_in_view():
            yield self._best_turn(image, found)
        for quarters in range(1 if last.rows == last.cols else 2):
            sideways = moved(last, _about(last, 90 * quarters, 1.0))
            for guess in self._scan(image, sideways, *ANYWHERE, margin=5):
                yield self._best_turn(image, self._settle(image, guess).grid)

    def _as_before(self, image: Image) -> Grid:
        size = np.array(image.shape[1::-1])
        scale = float(size.min() / self._size.min())
        return carried(self.grid, scale, (size - scale * self._size) / 2 + (scale - 1) / 2)

    def _best_turn(self, image: Image, grid: Grid) -> Placing:
        """The walls look the same all four ways round; the print and the kiwis between them do not."""
        turns = [turned(grid, quarters) for quarters in range(4)]
        turns = [turn for turn in turns if (turn.rows, turn.cols) == (self.grid.rows, self.grid.cols)]
        if not turns:
            return Placing(grid, 0.0)
        alike = [likeness(self._floor_print(image, turn), self._print, self._floors) for turn in turns]
        alike[0] = max(alike[0], 0) + TURN_LEAD
        return self._settle(image, turns[int(np.argmax(alike))])

    def _floor_print(self, image: Image, grid: Grid) -> Floats:
        """What sets each crate apart from the average crate, and so not the shadows that every wall casts."""
        drawn = tones(Projector(self._crates, grid).draw(image))
        crates = drawn.reshape(grid.rows, COARSE, grid.cols, COARSE, 3)
        crates = crates - crates.mean(axis=(0, 2), keepdims=True)
        crates[..., 0] -= crates[..., 0].mean(axis=(1, 3), keepdims=True)
        return np.reshape(crates, drawn.shape)

    def _relief(self, image: Image, plan: Plan, grid: Grid) -> Floats:
        return self._relief_of(Projector(plan, grid).draw(image), plan.density)

    def _relief_of(self, drawn: Image, density: int) -> Floats:
        """What marks the box's place under any lamp: thin lines, and from afar the rim's colour."""
        edges = relief(drawn, 4 if density == COARSE else 3, steps=0.5 if density == COARSE else 0.25)
        if density < FINE:
            tint = cv2.transform(tones(drawn), self._towards_rim)
            edges += 2 * (tint - cv2.blur(tint, (9, 9)))
        return cv2.GaussianBlur(np.clip(edges, -STRONGEST_RELIEF, STRONGEST_RELIEF), (3, 3), 0)

    def _settle(self, image: Image, grid: Grid) -> Placing:
        likenesses = []
        for level in self._levels:
            motion, alike = level.slide(self._relief(image, level.plan, grid))
            if not _is_plausible(motion, grid):
                return Placing(grid, 0.0)
            grid = moved(grid, motion)
            likenesses.append(alike)
        return Placing(grid, float(np.mean(likenesses[1:])))

    def _scan(
        self, image: Image, grid: Grid, turns: Sequence[float], sizes: Sequence[float], margin: float = 3
    ) -> list[Grid]:
        """The likeliest few places, from sliding the thumbnail over the surroundings at each turn and size."""
        wide = Plan.around(grid.rows, grid.cols, margin, COARSE)
        seen, found = self._relief(image, wide, grid), []
        left, top = self._outline.left, self._outline.top
        for turn, size in product(turns, sizes):
            motion = _about(grid, turn, size)
            warp = (wide.matrix @ motion @ np.linalg.inv(wide.matrix))[:2]
            warped = cv2.warpAffine(seen, warp, seen.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
            _, peak, _, corner = cv2.minMaxLoc(cv2.matchTemplate(warped, self._thumbnail, cv2.TM_CCORR))
            across, down = np.array(corner) / COARSE + (wide.left - left, wide.top - top)
            found.append((peak, motion @ np.array([[1, 0, across], [0, 1, down], [0, 0, 1]])))
        found.sort(key=lambda candidate: -candidate[0])
        return [moved(grid, motion) for _, motion in found[: 1 + len(found) // 40]]


def drift(motion: Floats, grid: Grid) -> float:
    """How far a motion takes the grid's corners, in crates."""
    corners = np.array([[[0, 0], [grid.cols, 0], [grid.cols, grid.rows], [0, grid.rows]]], float)
    return float(np.abs(cv2.perspectiveTransform(corners, motion) - corners).max())


def _is_plausible(motion: Floats, grid: Grid) -> bool:
    return bool(np.isfinite(motion).all()) and drift(motion, grid) < 1


def _about(grid: Grid, degrees: float, size: float) -> Floats:
    return np.vstack([cv2.getRotationMatrix2D((grid.cols / 2, grid.rows / 2), degrees, size), [0, 0, 1]])


def _likeliest(placings: Sequence[Placing]) -> Placing:
    return max(placings, key=lambda placing: placing.likeness)
