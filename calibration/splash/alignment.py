"""Lines up two pictures of one table, after a knock or between photos taken by hand."""

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Points
from calibration.splash.contrast import BLACK_LEVELS

# Pixels along the longer side of the copies that are compared. Tracking is good to a fifth of one.
WORKING_SIDE = 640
MOST_CORNERS = 160
# Fewer points than this can agree by chance, or lie on one tile that was pushed.
FEWEST_AGREEING = 14
# How far a point may lie from where the others put it, in working pixels: room for a cheap lens's distortion.
AGREEMENT = 1.0
# The share of tracked points that must agree before tracking is trusted without a wider search.
TRUSTED_SHARE = 0.5


def scaling(factor: float) -> Floats:
    """The homography of `cv2.resize`."""
    return np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2], [0, 0, 1]])


def warped(image: Image, homography: Floats, like: Image) -> Image:
    return cv2.warpPerspective(image, homography, like.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def unseen(image: Image, homography: Floats, like: Image) -> Mask:
    """The part of `like` that `image` does not show."""
    height, width = image.shape[:2]
    corners = np.array([[[0.0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]]])
    mask = np.ones(like.shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, np.rint(cv2.perspectiveTransform(corners, homography)).astype(np.int32), (0,))
    return mask


def displacement(homography: Floats, points: Points) -> float:
    """The furthest that it moves any of the points."""
    return float(np.abs(cv2.perspectiveTransform(points[None].astype(float), homography)[0] - points).max())


def align(before: Image, now: Image, search: bool = True) -> Floats | None:
    """The homography from `before` to `now`, if they share enough detail. Only a `search` finds large moves."""
    (then, to_then), (current, to_current) = _detail(before), _detail(now)
    found = None
    if then.shape == current.shape:
        found = _track(then, current, np.eye(3))
    if found is None and search and (guess := _match(then, current)) is not None:
        found = _track(then, current, guess)
    return None if found is None else np.linalg.inv(to_current) @ found @ to_then


def _detail(image: Image) -> tuple[Image, Floats]:
    """A small grey copy with the light evened out, and the homography to it."""
    factor = WORKING_SIDE / max(image.shape[:2])
    smoothing = cv2.INTER_LINEAR if factor >= 0.4 else cv2.INTER_AREA
    small = cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), None, fx=factor, fy=factor, interpolation=smoothing)
    grey = cv2.GaussianBlur(small, (3, 3), 0).astype(np.float32) + BLACK_LEVELS
    return cv2.divide(grey, cv2.blur(grey, (21, 21)), scale=128, dtype=cv2.CV_8U), scaling(factor)


def _track(then: Image, current: Image, guess: Floats) -> Floats | None:
    moved = warped(then, guess, current)
    corners = cv2.goodFeaturesToTrack(cv2.pyrDown(moved), MOST_CORNERS, 0.03, 5)
    if corners is None or len(corners) < FEWEST_AGREEING:
        return None
    starts = corners.reshape(-1, 2) * 2
    ends, tracked, _ = cv2.calcOpticalFlowPyrLK(moved, current, starts, starts.copy(), winSize=(15, 15), maxLevel=3)
    kept = tracked.ravel() > 0
    if kept.sum() < FEWEST_AGREEING:
        return None
    found, agreeing = cv2.findHomography(starts[kept], ends[kept], cv2.RANSAC, AGREEMENT, maxIters=200)
    if found is None or agreeing.sum() < max(FEWEST_AGREEING, TRUSTED_SHARE * kept.sum()):
        return None
    return np.asarray(found @ guess)


def _match(then: Image, current: Image) -> Floats | None:
    finder = cv2.SIFT.create(1500, contrastThreshold=0.015)
    (old, old_looks), (new, new_looks) = (finder.detectAndCompute(image, None) for image in (then, current))
    if min(len(old), len(new)) < FEWEST_AGREEING:
        return None
    pairs = [a for a, b in cv2.BFMatcher().knnMatch(old_looks, new_looks, k=2) if a.distance < 0.75 * b.distance]
    if len(pairs) < FEWEST_AGREEING:
        return None
    starts, ends = np.array([(old[pair.queryIdx].pt, new[pair.trainIdx].pt) for pair in pairs]).transpose(1, 0, 2)
    found, agreeing = cv2.findHomography(starts, ends, cv2.RANSAC, 2 * AGREEMENT)
    return found if found is not None and agreeing.sum() >= FEWEST_AGREEING else None
