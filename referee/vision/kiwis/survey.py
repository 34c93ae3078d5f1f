"""The whole table at a glance: what differs from how it last lay, and whether some of that is an arm."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.kiwis.picture import CHANGED, Picture
from calibration.kiwis.plan import Cell
from calibration.light import distances
from referee.sources.frame import Frame
from referee.vision.kiwis.hands import arm_over_box, intruders, with_berth
from referee.vision.kiwis.view import BoxView

# Whatever has come in and then lain still for this long is not an arm but the way that the table looks now.
LONGEST_STILL_SECONDS = 8.0


@dataclass(frozen=True, eq=False)
class Survey:
    """Pictures and masks on the coarse plan."""

    now: Picture
    settled: Picture
    """How the table last lay, in the light that it is in now."""
    change: Floats
    intruder: Mask | None
    """Whatever reaches in from the edge, with a berth around it."""
    arm: Mask | None
    """An intruder that is over the box."""


class Surveyor:
    def __init__(self, view: BoxView) -> None:
        self._view, self._settled = view, view.box.coarse_empty
        self._intruded: float | None = None

    def survey(self, frame: Frame, last_moved: Floats) -> Survey:
        view = self._view
        now = view.coarse(view.thumbnail(frame))
        settled = self._settled.relit(now)
        change = cv2.sqrt(distances(now.tones, settled.tones))
        if (blobs := intruders(now, settled, view.grid, view.in_view)) is None:
            self._intruded = None
            return Survey(now, settled, change, None, None)
        intruder = with_berth(blobs, now.plan.density)
        self._intruded = max(frame.time if self._intruded is None else self._intruded, last_moved[intruder].max())
        if not frame.still and frame.time - self._intruded > LONGEST_STILL_SECONDS:
            return Survey(now, settled, change, None, None)
        arm = arm_over_box(blobs, now, settled, view.box.coarse_empty, view.grid)
        # Between photos there is no telling how long a thing has lain there.
        return Survey(now, settled, change, arm if frame.still else intruder, arm)

    def settle(self, survey: Survey, crates: Iterable[Cell], quiet: Mask) -> None:
        """Takes these crates, and the quiet pixels outside the grid, as how the table lies."""
        plan = survey.now.plan
        fresh = (quiet & ~plan.box(self._view.grid)).view(np.uint8)
        for cell in crates:
            fresh[plan.crate(cell)] = 1
        kept = survey.settled.tones.copy()
        if survey.intruder is not None:
            cv2.copyTo(self._settled.tones, survey.intruder.view(np.uint8), kept)
        self._settled = Picture(plan, cv2.copyTo(survey.now.tones, fresh, kept))

    def is_bare_around_box(self, survey: Survey) -> bool:
        """Whether the table around the box's place looks as it did, so that nothing is blocking the view."""
        around = self._view.in_view & ~survey.now.plan.box(self._view.grid, 0.8)
        return bool(around.any() and np.mean(survey.change[around] < CHANGED) > 0.7)
