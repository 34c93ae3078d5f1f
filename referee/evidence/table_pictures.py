"""One picture of the whole play area for each settled change, chosen so that they can be refereed again as photos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Image
from referee.evidence.closeups import centre, faithful, shrunk
from referee.evidence.picture_names import table_name
from referee.vision.watcher import Region

# What is kept around the play area, as a share of its width: room for misses, and for finding the box again.
MARGIN = 0.15
# A watcher guesses the pieces' size from the picture's, so a picture keeps at least this share of each side.
LEAST_SHARE = 0.7
# JPEG's blocks. Cutting along them also gives the same cut for a play area that is found a pixel away.
BLOCK = 16
# Two pictures differ when, at this many pixels across, this share of them differs by this many levels. The share is
# a patch a tenth of a crate wide.
GLANCE_SIDE, CHANGED_SHARE, CHANGED_LEVELS = 160, 0.0003, 24
# A called piece is still on top while no more than this share of the middle of its picture differs.
COVERED_SHARE = 0.02
# After a call, a frame with no other piece in the air is waited for this long.
CALMER_SECONDS = 0.5
# Several times what a game needs. It bounds an archive when something flaps in view for an hour.
MOST_UNCALLED_CHANGES = 150


@dataclass(eq=False)
class _Unsettled:
    """A call's picture that has something moving in it."""

    number: int
    until: float
    motion: float
    called: list[tuple[Region, Image]]
    calmer: Image | None = None


class TablePictures:
    def __init__(self, keep: Callable[[str, bytes], None]) -> None:
        self._keep = keep
        self._stage: Region | None = None
        self._kept: tuple[Region, Image] | None = None
        self._latest: Image | None = None
        self._unsettled: _Unsettled | None = None
        self._uncalled = 0
        self.is_calm = True
        """Whether the last picture between calls was like the one before it."""

    def at_call(
        self, number: int, time: float, image: Image, area: Region, called: Sequence[Region], moving: bool
    ) -> None:
        self.settle()
        motion = self._motion(image, area)
        self._take(number, image, area, called)
        if moving and motion > CHANGED_SHARE:
            middles = [Region.around(centre(one)[None], (one.right - one.left) / 4) for one in called]
            places = [(middle, _glance(image, middle)) for middle in middles]
            self._unsettled = _Unsettled(number, time + CALMER_SECONDS, motion, places)

    def between_calls(self, time: float, image: Image, area: Region) -> None:
        """A piece in the air would pass for a landing in a photo, so a calmer frame replaces the last call's."""
        motion = self._motion(image, area)
        self.is_calm = motion <= CHANGED_SHARE
        if not (unsettled := self._unsettled):
            return
        if any(_difference(_glance(image, place), then) > COVERED_SHARE for place, then in unsettled.called):
            motion = 1.0
        if motion < unsettled.motion and time <= unsettled.until:
            unsettled.motion, unsettled.calmer = motion, image
        if motion <= CHANGED_SHARE or time >= unsettled.until:
            self.settle()

    def at_rest(self, number: int, image: Image, area: Region) -> None:
        """Keeps the round's first picture, and any change that led to no call: it may be a missed one."""
        self.settle()
        changed = self._kept is None or _difference(_glance(image, self._kept[0]), self._kept[1]) > CHANGED_SHARE
        if changed and self._uncalled < MOST_UNCALLED_CHANGES:
            self._uncalled += 1
            self._take(number, image, area, ())

    def settle(self) -> None:
        unsettled, self._unsettled = self._unsettled, None
        if unsettled and unsettled.calmer is not None and self._kept:
            self._take(unsettled.number, unsettled.calmer, self._kept[0], ())

    def _motion(self, image: Image, area: Region) -> float:
        before, self._latest = self._latest, _glance(image, area)
        return 0.0 if before is None else _difference(before, self._latest)

    def _take(self, number: int, image: Image, area: Region, called: Sequence[Region]) -> None:
        """The cut stays the same through a round unless play leaves it, so the pictures replay as one camera's."""
        shown = Region.around(np.array([area, *called]).reshape(-1, 2))
        if self._stage is None or not _holds(self._stage, shown, image):
            self._stage = _stage(shown, MARGIN * (area.right - area.left), image, self._stage)
        self._keep(table_name(number), faithful(self._stage.cut_from(image)))
        self._kept = area, _glance(image, area)


def _glance(image: Image, place: Region) -> Image:
    cut = place.cut_from(image)
    return cv2.pyrDown(shrunk(cut if cut.size else image, 2 * GLANCE_SIDE))


def _difference(one: Image, other: Image) -> float:
    return float(np.mean(cv2.absdiff(one, other) > CHANGED_LEVELS)) if one.shape == other.shape else 1.0


def _holds(stage: Region, shown: Region, image: Image) -> bool:
    low, high = np.clip(np.reshape(shown, (2, 2)), 0, image.shape[1::-1])
    return bool((low >= stage[:2]).all() and (high <= stage[2:]).all())


def _stage(shown: Region, margin: float, image: Image, so_far: Region | None) -> Region:
    """It only grows, since a piece that went out of the picture would seem to have been taken away."""
    size, corners = np.array(image.shape[1::-1]), np.reshape(shown, (2, 2))
    sides = np.clip(corners[1] - corners[0] + 2 * margin, LEAST_SHARE * size, size)
    low = np.clip(centre(shown) - sides / 2, 0, size - sides)
    wanted = np.array([np.floor(low / BLOCK), np.ceil((low + sides) / BLOCK)]) * BLOCK
    both = np.vstack([wanted, np.reshape(so_far or wanted, (2, 2))]).astype(int)
    return Region(*both.min(axis=0).tolist(), *both.max(axis=0).tolist())
