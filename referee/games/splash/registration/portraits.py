"""The picture on a rabbit tile, and how to lay it exactly on that tile in another photo."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.games.splash.outlines.contrast import BURNT_OUT, sample
from referee.games.splash.outlines.edges import TINY, solved
from referee.games.splash.outlines.footprint import Footprint, disc_points, spread_over, uncovered
from referee.imaging.arrays import Floats, Image, Points

# Sample points to a radius in a coarse fit: few enough to pull a poor guess in.
COARSE = 6
# In a fine fit: enough to place the picture within a pixel.
FINE = 13
# A fit takes at most this many steps.
MOST_STEPS = {COARSE: 14, FINE: 6}
# A fine fit ends when it moves the tile by fewer pixels than this.
SETTLED_PIXELS = 0.15
# The share of the radius that is compared, which keeps the table and any neighbour out of it.
INNER = 0.92
# Keeps a fit from squashing or turning a tile whose picture says little about that.
STIFFNESS = 0.005
# In radii: what is this near to a balloon on the tile is left out.
HIDDEN_MARGIN = 0.15
# With less than this share of the tile in sight, nothing is fitted.
LEAST_VISIBLE = 0.2
# In radii: a fit can move the tile this far.
REACH = 0.5
# The picture is blurred over this share of the way to the next sample point.
BLUR = 0.6
# A tile's tone curve is drawn to black as if by this many points of its print.
BLACK_POINTS = 2
# A point of the print that is this many levels from where the light puts most of them is under something.
COVERED_LEVELS = 60

_CORNER = np.zeros(2, int)
_CHANNELS = np.arange(3)
_CHANNEL_STARTS = 256 * _CHANNELS


class Portrait:
    def __init__(self, image: Image, footprint: Footprint, size: float) -> None:
        self.image, self.footprint, self.size = image, footprint, size
        """The calibration photo, where this rabbit lies in it, and its radius on the plane."""
        self._points = {steps: spread_over(footprint.radii, disc_points(steps) * INNER) for steps in (COARSE, FINE)}
        pixels = {steps: footprint.place(points) for steps, points in self._points.items()}
        self._looks = {steps: _Patch(image, footprint, steps).at(pixels[steps]) for steps in pixels}
        self._ranked = {steps: np.sort(look, axis=0) for steps, look in self._looks.items()}
        self._slopes = {steps: self._slopes_at(steps) for steps in self._points}

    def fit(
        self, image: Image, guess: Footprint, steps: int, hidden: Sequence[Footprint] = ()
    ) -> tuple[Footprint, float]:
        """Where the picture lies near a guess, and its correlation with what is there."""
        patch, points, look = _Patch(image, guess, steps), self._points[steps], self._looks[steps]
        visible = uncovered(guess.place(points), hidden, HIDDEN_MARGIN)
        if visible.mean() < LEAST_VISIBLE:
            return guess, 0.0
        ranked, slopes = self._ranked[steps], self._slopes[steps]
        if hidden:
            points, look, slopes = points[visible], look[visible], slopes.compress(visible.repeat(3), axis=1)
            ranked = np.sort(look, axis=0)
        for _ in range(MOST_STEPS[steps]):
            seen = _toned_like(patch.at(guess.place(points)), ranked)
            errors = (seen - look).ravel()
            weighted = slopes / (1 + errors**2 / (2 * (errors @ errors) / len(errors) + 1))
            normal = weighted @ slopes.T
            change = -solved(normal + np.eye(6, dtype="f") * (STIFFNESS * normal.trace() / 6 + 1), weighted @ errors)
            pixels = change.reshape(3, 2) @ guess.axes.T
            guess = Footprint(guess.radii, guess.centre + pixels[2], guess.axes + pixels[:2].T)
            if np.abs(pixels).max() < SETTLED_PIXELS * FINE / steps:
                break
        seen, look = seen - seen.mean(axis=0), look - look.mean(axis=0)
        return guess, float((seen * look).sum() / np.sqrt((seen**2).sum() * (look**2).sum() + TINY))

    def levels(self, image: Image, footprint: Footprint) -> tuple[Floats, Floats]:
        """The levels at the same places on the tile in the calibration photo and in this one."""
        points = self._points[COARSE]
        return sample(self.image, self.footprint.place(points)), sample(image, footprint.place(points))

    def paint(self, canvas: Image, image: Image, footprint: Footprint, origin: Points = _CORNER) -> None:
        """Draws the tile as it lies and is lit in `image`, on a `canvas` that was cut from it at `origin`."""
        bounds = np.array([footprint.points.min(axis=0) - 2, footprint.points.max(axis=0) + 3]).astype(int)
        start, end = np.clip(bounds, origin, origin + canvas.shape[1::-1])
        (left, top), (right, bottom) = start - origin, end - origin
        around = np.s_[top:bottom, left:right]
        seen, here = image[start[1] : end[1], start[0] : end[0]], footprint.shifted(-start)
        if not seen.size:
            return
        axes = here.axes @ np.linalg.inv(self.footprint.axes)
        shift = here.centre - axes @ self.footprint.centre
        drawn = cv2.warpAffine(self.image, np.column_stack([axes, shift]), seen.shape[1::-1])
        then, now = self.levels(image, footprint)
        curves = np.stack([_tone_curve(old, new) for old, new in zip(then.T, now.T, strict=True)], axis=1)
        # What was burnt out in the calibration can be anything from the curve's top upwards.
        drawn = np.where(drawn > BURNT_OUT, np.maximum(seen, curves[BURNT_OUT]), cv2.LUT(drawn, curves[:, None]))
        face = np.zeros(seen.shape[:2], np.uint8)
        here.paint(face, 1, grow=1)
        cv2.copyTo(drawn, face, canvas[around])

    def _slopes_at(self, steps: int) -> Floats:
        """How each sampled level changes with each number of the pose."""
        patch, points, step = _Patch(self.image, self.footprint, steps), self._points[steps], 0.5 / steps
        ahead, behind = (patch.at(self.footprint.place(points + way * np.eye(2)[:, None])) for way in (step, -step))
        gradient = np.moveaxis(ahead - behind, 0, 2) / (2 * step)
        terms = np.column_stack([points, np.ones(len(points))])
        return np.asarray(terms[:, None, :, None] * gradient[:, :, None, :]).reshape(-1, 6).T.astype(np.float32, "C")


class _Patch:
    """The surroundings of a tile, blurred to suit the spacing of the points that are sampled."""

    def __init__(self, image: Image, footprint: Footprint, steps: int) -> None:
        reach = footprint.radius * (footprint.radii.max() + REACH)
        self._corner = np.clip(footprint.centre - reach, 0, np.array(image.shape[1::-1]) - 2).astype(int)
        (left, top), size = self._corner, int(2 * reach) + 2
        width = int(footprint.radius / steps * BLUR) * 2 + 1
        self._image = cv2.blur(image[top : top + size, left : left + size], (width, width))

    def at(self, pixels: Points) -> Floats:
        return sample(self._image, pixels - self._corner)


def _toned_like(seen: Floats, ranked: Floats) -> Floats:
    """Gives each channel the levels of the sorted `ranked`, which undoes any light, exposure or burning out."""
    levels = seen.astype(np.intp) + _CHANNEL_STARTS
    counts = np.bincount(levels.ravel(), minlength=768).reshape(3, 256)
    ranks = np.maximum(counts.cumsum(axis=1) - counts // 2 - 1, 0)
    return np.asarray(ranked.take(ranks.take(levels) * 3 + _CHANNELS))


def _tone_curve(then: Floats, now: Floats) -> Image:
    """The level now for each level then: a gain and a sheen, fitted so that a balloon on the tile does not count."""
    is_covered = np.abs(now - then * np.median(now / (then + 1))) > COVERED_LEVELS
    usable = (then < BURNT_OUT) & (now < BURNT_OUT) & ~is_covered
    then, now = (then[usable], now[usable]) if usable.sum() >= 8 else (then, now)
    # Black is taken to stay black, which holds the line where the print has only one level in a channel.
    points = np.vstack([np.column_stack([then, now]), np.zeros((BLACK_POINTS, 2))]).astype(np.float32)
    across, up, x, y = cv2.fitLine(points, cv2.DIST_L1, 0, 1, 0.01).ravel()
    return np.asarray(np.clip(y + (np.arange(256) - x) * up / (across or TINY), 0, 255), np.uint8)
