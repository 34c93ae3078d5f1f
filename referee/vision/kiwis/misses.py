"""Kiwis that come to rest on the table around the box."""

from collections.abc import Iterator

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Points
from calibration.kiwis.faces import apart
from calibration.kiwis.fitting import Disc, Fitter
from calibration.kiwis.picture import CHANGED, Picture
from calibration.kiwis.plan import FINE, Plan, Projector
from calibration.light import tones
from referee.sources.frame import Frame
from referee.vision.kiwis.posture import CLEAR_EDGE
from referee.vision.kiwis.view import BoxView

# The area, in crates, of a kiwi half out of the picture, and of two together with their shadows.
PATCH_AREAS = (0.15, 1.4)
# More change than this on the table at once is the light, or the box moved over the table.
MOST_CHANGE = 3.0
# A miss changes no score, so one is counted only when it is plain.
GOOD_FIT = 0.35
# Nearer to the grid than this, a kiwi is on the rim.
BEYOND_RIM = 0.45


class Misses:
    def __init__(self) -> None:
        self.discs: list[Disc] = []

    def find(self, frame: Frame, view: BoxView, fitter: Fitter, change: Floats, at_rest: Mask) -> list[Disc]:
        """The kiwis that are new among the changed pixels of the coarse plan. One that was only pushed is not."""
        plan, new = view.coarse_plan, []
        changed = (change > 1.2 * CHANGED) & at_rest & view.in_view & ~plan.box(view.grid, 0.2)
        if not PATCH_AREAS[0] <= np.count_nonzero(changed) / plan.density**2 <= MOST_CHANGE:
            return []
        for place in _patches(changed, plan):
            disc = _read(frame.image, view, fitter, place, reach=0.27)
            if disc is None or any(_same_place(disc, other) for other in self.discs):
                continue
            pushed = next((other for other in self.discs if _has_left(other, disc, frame.image, view, fitter)), None)
            self.discs = [other for other in self.discs if other is not pushed] + [disc]
            new += [] if pushed else [disc]
        return new


def _patches(changed: Mask, plan: Plan) -> Iterator[Points]:
    solid = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, _, stats, centres = cv2.connectedComponentsWithStats(solid)
    for area, centre in zip(stats[1:, cv2.CC_STAT_AREA] / plan.density**2, centres[1:], strict=True):
        if PATCH_AREAS[0] <= area <= PATCH_AREAS[1]:
            yield plan.to_crates(centre)


def _read(image: Image, view: BoxView, fitter: Fitter, place: Points, reach: float) -> Disc | None:
    plan = Plan(place[0] - 1, place[1] - 1, 2 * FINE, 2 * FINE, FINE)
    projector = Projector(plan, view.grid)
    picture = Picture(plan, tones(projector.draw(image), view.gains))
    disc = fitter.near(picture, place, reach, projector.in_view(image).astype(np.float32))
    outside = np.maximum(-disc.pose[:2], disc.pose[:2] - (view.grid.cols, view.grid.rows)).max()
    return disc if disc.misfit < GOOD_FIT and disc.edge > CLEAR_EDGE and outside > BEYOND_RIM else None


def _same_place(disc: Disc, other: Disc) -> bool:
    return disc.color == other.color and apart(disc.pose, other.pose) < 0.15


def _has_left(old: Disc, new: Disc, image: Image, view: BoxView, fitter: Fitter) -> bool:
    if old.color != new.color:
        return False
    still_there = _read(image, view, fitter, old.pose[:2], reach=0.07)
    return still_there is None or still_there.color != old.color
