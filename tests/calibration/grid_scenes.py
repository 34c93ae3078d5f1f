"""Paints boxes and boards whose true grid is known, for the grid finder's tests."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.imaging.grid import Grid

TEXELS = 64  # a crate, in the flat artwork
WALL_HEIGHT = 0.3
KINDS = ("box", "drawn", "chequered", "stickers", "holes")
TABLES = ("plain", "wood", "gingham", "clutter")


@dataclass(frozen=True)
class Scene:
    kind: str = "box"
    rows: int = 4
    cols: int = 4
    table: str = "plain"
    size: tuple[int, int] = (640, 480)
    fill: float = 0.6
    """The grid's longer side as a share of the picture's height."""
    roll: float = 7
    tilt: float = 10
    barrel: float = 0.04
    discs: float = 0
    """The share of crates with a piece in them."""
    seed: int = 0

    def plane(self, depth=0.0):
        """The homography from crate units, `depth` crates below the walls' tops, to pixels."""
        width, height = self.size
        focal = 1.1 * width
        distance = focal * max(self.rows, self.cols) / (self.fill * height)
        lean = np.radians(self.tilt) * np.array([np.cos(self.seed), np.sin(self.seed), 0])
        turn = cv2.Rodrigues(lean)[0] @ cv2.Rodrigues(np.array([0, 0, np.radians(self.roll)]))[0]
        origin = turn @ [-self.cols / 2, -self.rows / 2, depth] + [0, 0, distance]
        return np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]) @ np.c_[turn[:, :2], origin]

    @property
    def grid(self):
        centre = (self.size[0] / 2, self.size[1] / 2)
        return Grid(self.rows, self.cols, self.plane(), centre, -self.barrel / np.sum(np.square(centre)))

    def paint(self):
        random = np.random.default_rng(self.seed)
        picture = _table(self, random)
        if self.kind == "box":
            _box(picture, self, random)
        elif self.kind != "none":
            _lay(picture, _board(self, random), self.plane(), 0.25)
        return _photograph(picture, self, random)


def miss(found, true):
    """The furthest that a true corner is from a found one, in crates."""
    return np.linalg.norm(found.corners[:, None] - true.corners, axis=2).min(axis=0).max() / true.pitch


def _colour(random, low=30, high=230):
    return random.uniform(low, high, 3)


def _grain(random, shape, cell):
    coarse = random.normal(size=(shape[0] // cell[0] + 2, shape[1] // cell[1] + 2))
    return cv2.resize(coarse, shape[1::-1], interpolation=cv2.INTER_CUBIC)[..., None]


def _table(scene, random):
    width, height = scene.size
    picture = np.full((height, width, 3), _colour(random, 70, 190))
    if scene.table == "wood":
        picture *= 1 + 0.07 * _grain(random, picture.shape, (4, 200))
    elif scene.table in ("gingham", "dots"):
        pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(float)
        cloth = cv2.perspectiveTransform(pixels, np.linalg.inv(scene.plane(WALL_HEIGHT)))
        turn = cv2.getRotationMatrix2D((0, 0), random.normal(0, 8), random.uniform(0.8, 2))[:, :2]
        cloth = cloth @ turn + random.random(2)
        ink = (np.floor(cloth) % 2).sum(axis=2) if scene.table == "gingham" else np.hypot(*(cloth % 1 - 0.5).T).T < 0.35
        picture = (picture + 50) * random.uniform(0.55, 0.8, 3) ** ink[..., None]
    elif scene.table == "clutter":
        for _ in range(60):
            outline = (random.random(2) * scene.size, random.uniform(0.01, 0.3, 2) * height, random.normal(0, 20))
            cv2.fillConvexPoly(picture, cv2.boxPoints(outline).astype(np.int32), _colour(random).tolist())
    return picture.clip(0, 255).astype(np.uint8)


def _lay(picture, artwork, plane, margin):
    edge = 0.5 / TEXELS - margin
    to_crates = np.array([[1 / TEXELS, 0, edge], [0, 1 / TEXELS, edge], [0, 0, 1]])
    flat = cv2.GaussianBlur(artwork.clip(0, 255).astype(np.uint8), (0, 0), 0.7)
    cv2.warpPerspective(flat, plane @ to_crates, picture.shape[1::-1], picture, borderMode=cv2.BORDER_TRANSPARENT)


def _crate_units(scene, margin):
    return np.meshgrid(
        *((np.arange(round((n + 2 * margin) * TEXELS)) + 0.5) / TEXELS - margin for n in (scene.cols, scene.rows))
    )


def _add_discs(artwork, scene, random, margin, radius, slack):
    colours = [_colour(random, 10, 250).tolist() for _ in range(3)]
    for row, col in np.argwhere(random.random((scene.rows, scene.cols)) < scene.discs):
        centre = (np.array([col, row]) + 0.5 + margin + random.uniform(-slack, slack, 2)) * TEXELS - 0.5
        colour = colours[random.integers(3)]
        cv2.circle(artwork, (centre * 16).astype(int).tolist(), round(radius * TEXELS * 16), colour, -1, shift=4)


def _board(scene, random):
    x, y = _crate_units(scene, 0.25)
    off_x, off_y = np.abs(x % 1 - 0.5), np.abs(y % 1 - 0.5)
    beyond = np.maximum(np.abs(x - scene.cols / 2) - scene.cols / 2, np.abs(y - scene.rows / 2) - scene.rows / 2)
    light, dark = _colour(random, 130, 240), _colour(random, 10, 80)
    artwork = np.full((*x.shape, 3), dark)
    if scene.kind == "drawn":
        half = random.uniform(0.015, 0.05)
        lines = (np.maximum(off_x, off_y) > 0.5 - half) & (beyond < half)
        artwork[lines if random.random() < 0.3 else ~lines] = light
    elif scene.kind == "chequered":
        artwork[beyond > 0] = _colour(random)
        artwork[((np.floor(x) + np.floor(y)) % 2 == 0) & (beyond < 0)] = light
    elif scene.kind == "stickers":
        rounding, half = random.uniform(0.04, 0.25), random.uniform(0.39, 0.47)
        inside = np.hypot((off_x - half + rounding).clip(0), (off_y - half + rounding).clip(0)) < rounding
        inside &= beyond < 0
        colours = random.permuted(random.uniform((10, 10, 130), 250, (scene.rows, scene.cols, 3)), axis=2)
        artwork[:] = dark / 3
        artwork[inside] = colours[y[inside].astype(int), x[inside].astype(int)]
        return artwork
    else:
        radius = random.uniform(0.33, 0.43)
        artwork[(np.hypot(off_x, off_y) < radius) & (beyond < 0)] = light
        _add_discs(artwork, scene, random, 0.25, radius, 0)
        return artwork
    _add_discs(artwork, scene, random, 0.25, 0.39, 0.05)
    return artwork


def _box(picture, scene, random):
    x, y = _crate_units(scene, 0)
    card = _colour(random, 90, 220)
    floor = (card * 0.85 if random.random() < 0.5 else _colour(random)) * np.ones((*x.shape, 3))
    floor *= 1 + 0.06 * _grain(random, x.shape, (3, random.choice([3, 60])))
    _add_discs(floor, scene, random, 0, 0.39, 0.07)
    floor *= (1 - 0.4 * np.exp(-(x % 1) / 0.15) * (1 - y % 1 / 3) - 0.25 * np.exp(-(y % 1) / 0.1))[..., None]
    _lay(picture, floor, scene.plane(WALL_HEIGHT), 0)
    half, rim, paint = random.uniform(0.018, 0.05), random.uniform(0.08, 0.4), _colour(random)
    walls = [(c - half, 0, c + half, scene.rows) for c in range(scene.cols + 1)]
    walls += [(0, r - half, scene.cols, r + half) for r in range(scene.rows + 1)]
    right, bottom = scene.cols + rim, scene.rows + rim
    rims = [(-rim, -rim, right, -half), (-rim, -rim, -half, bottom)]
    rims += [(scene.cols + half, -rim, right, bottom), (-rim, scene.rows + half, right, bottom)]
    # Painted at three times the size, because OpenCV's polygons spill half a pixel.
    large = cv2.resize(picture, None, fx=3, fy=3)
    for depth in np.linspace(WALL_HEIGHT, 0, 24):
        plane = np.array([[3, 0, 1], [0, 3, 1], [0, 0, 1]]) @ scene.plane(depth)
        for index, (a, b, c, d) in enumerate(walls + rims):
            shade = (0.6 if index <= scene.cols else 0.72) if depth else 1
            outline = cv2.perspectiveTransform(np.array([[[a, b], [c, b], [c, d], [a, d]]], float), plane)
            colour = (card if index < len(walls) else paint) * shade
            cv2.fillConvexPoly(large, np.round(outline * 16).astype(np.int32), colour.tolist(), shift=4)
    picture[:] = cv2.resize(large, scene.size, interpolation=cv2.INTER_AREA)


def _photograph(picture, scene, random):
    grid = scene.grid
    seen = np.dstack(np.meshgrid(*map(np.arange, scene.size))).astype(np.float32) - np.float32(grid.lens_centre)
    squared = straight = (seen**2).sum(axis=2, keepdims=True)
    for _ in range(3):
        shrink = 1 + np.float32(grid.lens_bend) * straight
        straight = squared / shrink**2
    source = seen / shrink + np.float32(grid.lens_centre)
    bent = cv2.remap(picture, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    lit = cv2.GaussianBlur(bent, (0, 0), 0.6) * (1 - 0.3 * squared / squared.max())
    return (lit + 3 * random.standard_normal(lit.shape, np.float32)).clip(0, 255).astype(np.uint8)
