"""Lines up two pictures of one table, after a knock or between photos taken by hand."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np
from scipy.optimize import least_squares

from referee.games.splash.outlines.contrast import BLACK_LEVELS, light_between, shrunk
from referee.imaging.arrays import Floats, Image, Mask, Points

# Pixels along the longer side of the copies that are compared. Tracking is good to a fifth of one.
WORKING_SIDE = 640
# Light is evened out over this many working pixels.
LIGHT_PIXELS = 21
# This many corners are tracked, which is plenty for a cubic.
MOST_CORNERS = 160
# A corner is at least this share as strong as the strongest.
WEAKEST_CORNER = 0.02
# Fewer points than this can agree by chance, or lie on one tile that was pushed.
FEWEST_AGREEING = 14
# In working pixels: how far a point may lie from where the others put it.
AGREEMENT = 1.0
# Relief under this, out of 128, is grain: a table with no more than that looks the same from anywhere.
GRAIN = 5
# So does one on which a smaller share of the pixels than this have any.
FEWEST_MARKS = 0.002
# A mark shows in the same place if it is there to within this share of its own relief.
SAME_MARK = 0.6
# The share of a table's marks that do so when two photos line up. Pieces hide the rest.
LINED_UP = 0.85
# The share when they line up but for the lens's distortion.
ROUGHLY_LINED_UP = 0.55
# A move is believed if it adds this much to that share.
LEAST_GAIN = 0.05
# A warp is worked out at every so many pixels and interpolated between them.
MESH = 16
# Where no mark says otherwise, a bend costs this much for each pixel, and so stays small.
BEND_COST = 0.1
# A change of viewpoint squashes no part of the table by more than this.
MOST_SQUASH = 1.35
# The contrast of the faintest SIFT feature. It is under half of OpenCV's usual, since tables are plain.
FAINTEST_FEATURE = 0.015
# A feature's match is at most this share as far from it as the next best (Lowe's ratio).
DISTINCT_MATCH = 0.75


def _cubic_terms(points: Points, size: tuple[int, int]) -> Floats:
    x, y = ((points - np.array(size) / 2) / (max(size) / 2)).T
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y, x**3, x * x * y, x * y * y, y**3])


@dataclass(frozen=True, eq=False)
class Move:
    """Where the table of one picture is in another."""

    homography: Floats
    size: tuple[int, int]
    """The second picture's width and height."""
    bend: Floats = field(default_factory=lambda: np.zeros((10, 2)))
    """What a lens's distortion adds to the homography, as a cubic in the second picture's pixels."""

    def points(self, points: Points) -> Points:
        moved = mapped(self.homography, points)
        return np.asarray(moved + _cubic_terms(moved, self.size) @ self.bend)

    def picture(self, image: Image) -> tuple[Image, Mask]:
        """The first picture as the second would show it, and the part of the second that it lacks."""
        width, height = self.size
        rows, columns = height // MESH + 3, width // MESH + 3
        mesh = (np.mgrid[:rows, :columns][::-1].reshape(2, -1).T - 0.5) * MESH - 0.5
        straight = mesh - _cubic_terms(mesh, self.size) @ self.bend
        sources = cv2.perspectiveTransform(straight[None], np.linalg.inv(self.homography)).astype(np.float32)
        dense = cv2.resize(sources.reshape(rows, columns, 2), None, fx=MESH, fy=MESH)[MESH:, MESH:][:height, :width]
        shown = cv2.inRange(dense, np.array([-1.0, -1.0]), np.array(image.shape[1::-1], float))
        return cv2.remap(image, dense, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), shown == 0

    def filled_picture(self, image: Image, now: Image, balloon_width: float) -> Image:
        """Table that has just come into view is filled in with its own surroundings, against which a balloon shows."""
        picture, unseen = self.picture(image)
        if unseen.any():
            cell = max(1.0, balloon_width / 4)
            plain = cv2.medianBlur(shrunk(now, (round(now.shape[1] / cell), round(now.shape[0] / cell))), 9)
            light = light_between(picture, now, ignored=unseen)
            plain = cv2.divide(plain, cv2.resize(light, size_of(plain)), dtype=cv2.CV_8U)
            cv2.copyTo(cv2.resize(plain, size_of(now)), unseen.view(np.uint8), picture)
        return picture


def mapped(homography: Floats, points: Points) -> Points:
    return np.asarray(cv2.perspectiveTransform(points[None].astype(float), homography)[0])


def size_of(image: Image) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def refined(before: Image, now: Image, guess: Floats) -> Move:
    """Improves on a homography that is right to within a few pixels, wherever the table has marks to go by."""
    (then, to_then), (current, to_current) = _detail(before), _detail(now)
    from_current = np.linalg.inv(to_current)
    tracks = _tracks(_warped(then, to_current @ guess @ np.linalg.inv(to_then), current), current)
    if tracks is None:
        return Move(guess, size_of(now))
    starts, ends = cv2.perspectiveTransform(tracks, from_current)
    terms, shifts = _cubic_terms(starts, size_of(now)), ends - starts
    # One block for each axis, with the cost of bending below it.
    design = np.kron(np.eye(2), np.vstack([terms, BEND_COST * np.eye(10)]))
    wanted, pixel = np.vstack([shifts, np.zeros((10, 2))]).T.ravel(), from_current[0, 0]
    fit = least_squares(
        lambda bend: design @ bend - wanted, np.zeros(20), lambda _: design, loss="cauchy", f_scale=pixel / 2, ftol=1e-3
    )
    return Move(guess, size_of(now), fit.x.reshape(2, 10).T)


def find_table(empty: Image, image: Image, far: bool = True) -> Move | None:
    """How the bare table lies in a photo. None if it lies as it did, or has no marks to say otherwise.

    Looking for it `far` from where it was takes several times as long.
    """
    (then, to_then), (current, to_current) = _detail(empty), _detail(image)
    marks = np.abs(cv2.blur(then, (3, 3)).astype(np.int16) - 128) > GRAIN
    if marks.mean() < FEWEST_MARKS:
        return None

    def agreement(homography: Floats) -> float:
        back = _warped(current, np.linalg.inv(homography), then)[marks].astype(np.int16)
        return float((np.abs(back - then[marks]) < np.abs(then[marks].astype(np.int16) - 128) * SAME_MARK).mean())

    best, most = None, agreement(np.eye(3))
    for guess in _guesses(then, current, far) if most < LINED_UP else ():
        if (share := agreement(guess)) > most + LEAST_GAIN:
            best, most = guess, share
        if most >= ROUGHLY_LINED_UP:
            break
    return None if best is None else refined(empty, image, np.linalg.inv(to_current) @ best @ to_then)


def _scaling(factor: float) -> Floats:
    """The homography of `cv2.resize`."""
    return np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2], [0, 0, 1]])


def _warped(image: Image, homography: Floats, like: Image) -> Image:
    return cv2.warpPerspective(image, homography, size_of(like), borderMode=cv2.BORDER_REPLICATE)


def _detail(image: Image) -> tuple[Image, Floats]:
    """A small grey copy with the light evened out, and the homography to it."""
    factor = WORKING_SIDE / max(image.shape[:2])
    size = round(image.shape[1] * factor), round(len(image) * factor)
    small = shrunk(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), size)
    grey = cv2.GaussianBlur(small, (3, 3), 0).astype(np.float32) + BLACK_LEVELS
    return cv2.divide(grey, cv2.blur(grey, (LIGHT_PIXELS,) * 2), scale=128, dtype=cv2.CV_8U), _scaling(factor)


def _tracks(then: Image, current: Image) -> Points | None:
    """The corners of one picture, and where each is in the other."""
    corners = cv2.goodFeaturesToTrack(cv2.pyrDown(then), MOST_CORNERS, WEAKEST_CORNER, 7)
    if corners is None:
        return None
    starts = corners.reshape(-1, 2) * 2
    ends, tracked, _ = cv2.calcOpticalFlowPyrLK(then, current, starts, starts.copy(), winSize=(15, 15), maxLevel=2)
    return np.array([starts, ends], float)[:, tracked.ravel() > 0] if tracked.sum() >= FEWEST_AGREEING else None


def _guesses(then: Image, current: Image, far: bool) -> Iterator[Floats]:
    """Homographies, cheapest first: for a small move, for stripes and grain that have no corners, for a large move."""
    for guess in (_by_tracking, _by_correlation, _by_features)[: 3 if far else 2]:
        if (found := guess(then, current)) is not None and _is_a_view(found, then):
            yield found


def _is_a_view(homography: Floats, picture: Image) -> bool:
    """Whether a camera can see a table so. Stripes also match themselves stretched out of all shape."""
    for place in np.array([[0.2, 0.2], [0.8, 0.2], [0.8, 0.8], [0.2, 0.8]]) * size_of(picture):
        corner, *ends = cv2.perspectiveTransform(place + np.array([[[0.0, 0], [1, 0], [0, 1]]]), homography)[0]
        axes = np.array(ends) - corner
        if not (np.isfinite(axes).all() and np.linalg.det(axes) > 0 and np.linalg.cond(axes) < MOST_SQUASH):
            return False
    return True


def _agreed(pairs: Points | None) -> Floats | None:
    if pairs is None or pairs.size < 4 * FEWEST_AGREEING:
        return None
    found, agreeing = cv2.findHomography(pairs[0], pairs[1], cv2.RANSAC, AGREEMENT, maxIters=400)
    return found if found is not None and agreeing.sum() >= FEWEST_AGREEING else None


def _by_tracking(then: Image, current: Image) -> Floats | None:
    return _agreed(_tracks(then, current)) if then.shape == current.shape else None


def _by_correlation(then: Image, current: Image) -> Floats | None:
    """A shift and a turn only: stripes say nothing against a stretch along them."""
    factor, until = 0.25, (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-4)
    old, new = (cv2.resize(one, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA) for one in (then, current))
    try:
        _, found = cv2.findTransformECC(old, new, np.eye(2, 3, dtype=np.float32), cv2.MOTION_EUCLIDEAN, until)
    except cv2.error:  # the two are too unlike to converge
        return None
    return np.asarray(_scaling(1 / factor) @ np.vstack([found, (0, 0, 1)]) @ _scaling(factor))


def _by_features(then: Image, current: Image) -> Floats | None:
    finder = cv2.SIFT.create(1500, contrastThreshold=FAINTEST_FEATURE)
    (old, old_looks), (new, new_looks) = (finder.detectAndCompute(image, None) for image in (then, current))
    if min(len(old), len(new)) < FEWEST_AGREEING:
        return None
    matches = cv2.BFMatcher().knnMatch(old_looks, new_looks, k=2)
    pairs = [best for best, second in matches if best.distance < DISTINCT_MATCH * second.distance]
    return _agreed(np.array([[old[pair.queryIdx].pt for pair in pairs], [new[pair.trainIdx].pt for pair in pairs]]))
