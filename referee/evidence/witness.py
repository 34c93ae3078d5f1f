"""Follows one round and decides which pictures to keep. Live play and `replay --report` both use it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from calibration.arrays import Image
from referee.evidence import closeups
from referee.evidence.album import SHOT, Side, closeup_name, table_name
from referee.evidence.film import Film
from referee.match import Match, Update
from referee.rules.log import Doubt
from referee.sources.frame import Frame
from referee.vision.watcher import Region, Sighting, View

# A "before" picture is at least this old, which is longer than from a piece's coming into view until its call.
BEFORE_SECONDS = 0.8
# A table on which nothing moves is looked at this often.
IDLE_SECONDS = 0.2
# What is kept around the play area, as a share of its width: room for misses, and for finding the box again.
MARGIN = 0.3
# A watcher guesses the pieces' size from the picture's, so a picture keeps at least this share of each side.
LEAST_SHARE = 0.7
# JPEG's blocks. Cutting along them also gives the same cut for a play area that is found a pixel away.
BLOCK = 16
# The play area has changed when, at this many pixels across, this share of them differs by this many grey levels.
# A kiwi that lands on one of its own colour changes about ten times as many.
GLANCE_SIDE, CHANGED_SHARE, CHANGED_LEVELS = 160, 0.0004, 24
# Several times what a game needs. It bounds an archive when something flaps in view for an hour.
MOST_UNCALLED_CHANGES = 150


@dataclass(frozen=True, eq=False)
class Glimpse:
    """A frame or a correction as the match had it then, safe to hand to another thread."""

    number: int
    time: float
    """The frame and time that the log would give it."""
    view: View
    frame: Frame | None
    update: Update | None
    over: bool

    @classmethod
    def of(cls, match: Match, frame: Frame | None, update: Update | None) -> Self:
        return cls(match.frame, match.time, match.watcher.view, frame, update, match.ruling.outcome is not None)

    @property
    def essential(self) -> bool:
        return self.update is not None or (self.frame is not None and self.frame.still)


class Sieve:
    """Spares a witness the frames in which nothing happens."""

    def __init__(self) -> None:
        self._passed, self._moving = -IDLE_SECONDS, False

    def passes(self, glimpse: Glimpse) -> bool:
        stirring = (glimpse.view.moving or self._moving) and not glimpse.over
        if not (glimpse.essential or stirring or glimpse.time - self._passed >= IDLE_SECONDS):
            return False
        self._passed, self._moving = glimpse.time, glimpse.view.moving
        return True


@dataclass(frozen=True, eq=False)
class _Earlier:
    time: float
    image: Image
    area: Region


class Witness:
    def __init__(self, keep: Callable[[str, bytes | None], None]) -> None:
        """`keep` is given each file's name and content, or None for one that no longer holds."""
        self._keep, self._film = keep, Film()
        self._earlier: deque[_Earlier] = deque(maxlen=2)
        self._called: deque[tuple[float, Region, bytes]] = deque(maxlen=8)
        self._stage: Region | None = None
        self._glance: tuple[Region, Image] | None = None
        self._stirred, self._uncalled = False, 0

    def see(self, glimpse: Glimpse) -> None:
        if glimpse.frame:
            self._look(glimpse, glimpse.frame)
        if update := glimpse.update:
            before, after = update.before.outcome, update.after.outcome
            if after != before:
                shot = self._film.winning_shot(update.after)
                self._keep(SHOT, shot.model_dump_json().encode() if shot else None)

    def _look(self, glimpse: Glimpse, frame: Frame) -> None:
        image, view, update = frame.image, glimpse.view, glimpse.update
        whole = Region(0, 0, image.shape[1], image.shape[0])
        area = view.area if view.area and view.area.cut_from(image).size else whole
        watching = view.status == "watching"
        if not frame.still and view.status in ("watching", "hand"):
            self._film.add(glimpse.time, area.cut_from(image))
        if update:
            self._film.cut(glimpse.number, update)
            self._keep_closeups(glimpse.time, image, area, update)
        self._stirred |= view.moving or not watching or frame.still
        if update or (watching and not glimpse.over and self._has_settled_anew(glimpse, frame)):
            called = [sighting.focus for sighting in update.sightings.values() if sighting.focus] if update else []
            self._keep_table(glimpse.number, image, area, called)
        if watching and (not self._earlier or glimpse.time - self._earlier[-1].time >= BEFORE_SECONDS):
            self._earlier.append(_Earlier(glimpse.time, image, area))

    def _keep_closeups(self, time: float, image: Image, area: Region, update: Update) -> None:
        made: dict[Sighting, dict[Side, bytes | None]] = {}
        for entry, sighting in update.sightings.items():
            if not (sighting.focus or isinstance(sighting.what, Doubt)):
                continue
            focus = sighting.focus or area
            if sighting not in made:
                made[sighting] = {
                    "before": self._before(time, focus, area),
                    "after": closeups.closeup(image, focus),
                    "gap": closeups.measured(image, focus, sighting.marks),
                }
            for side, picture in made[sighting].items():
                if picture:
                    self._keep(closeup_name(entry, side), picture)
        self._called.extend((time, one.focus, after) for one in made if one.focus and (after := made[one]["after"]))

    def _before(self, time: float, focus: Region, area: Region) -> bytes | None:
        """That place before the piece came into view, or as the last call there left it if that was later."""
        if not self._earlier:
            return None
        old = next((one for one in reversed(self._earlier) if time - one.time >= BEFORE_SECONDS), self._earlier[0])
        for when, place, picture in reversed(self._called):
            if when > old.time and np.abs(np.subtract(place, focus)).max() < (focus.right - focus.left) / 4:
                return picture
        return closeups.closeup(old.image, _carried(focus, area, old.area))

    def _has_settled_anew(self, glimpse: Glimpse, frame: Frame) -> bool:
        """True of the round's first picture, and of a change that led to no call: it may be a missed one."""
        if self._glance is None:
            return True
        if not self._stirred or (glimpse.view.moving and not frame.still) or self._uncalled >= MOST_UNCALLED_CHANGES:
            return False
        self._stirred = False
        area, then = self._glance
        now = _glance(frame.image, area)
        changed = now.shape != then.shape or np.mean(cv2.absdiff(now, then) > CHANGED_LEVELS) > CHANGED_SHARE
        self._uncalled += bool(changed)
        return bool(changed)

    def _keep_table(self, number: int, image: Image, area: Region, called: list[Region]) -> None:
        """The cut stays the same through a round unless play leaves it, so that the pictures replay as one camera's."""
        shown = np.array([area, *called]).reshape(-1, 2)
        if self._stage is None or not _holds(self._stage, Region.around(shown), image):
            self._stage = _stage(area, Region.around(shown), image)
        self._keep(table_name(number), closeups.faithful(self._stage.cut_from(image)))
        self._glance = area, _glance(image, area)


def _glance(image: Image, area: Region) -> Image:
    cut = area.cut_from(image)
    return closeups.shrunk(cut if cut.size else image, GLANCE_SIDE, cv2.INTER_AREA)


def _carried(focus: Region, area: Region, other: Region) -> Region:
    """The same place in a picture where the play area lay elsewhere, as it does in photos taken by hand."""
    scale = (other.right - other.left) / (area.right - area.left)
    return Region.around((np.reshape(focus, (2, 2)) - closeups.centre(area)) * scale + closeups.centre(other))


def _holds(stage: Region, shown: Region, image: Image) -> bool:
    low, high = np.clip(np.reshape(shown, (2, 2)), 0, image.shape[1::-1])
    return bool((low >= stage[:2]).all() and (high <= stage[2:]).all())


def _stage(area: Region, shown: Region, image: Image) -> Region:
    size, corners = np.array(image.shape[1::-1]), np.reshape(shown, (2, 2))
    sides = np.clip(corners[1] - corners[0] + 2 * MARGIN * (area.right - area.left), LEAST_SHARE * size, size)
    low = np.clip(closeups.centre(shown) - sides / 2, 0, size - sides)
    (left, top), (right, bottom) = np.floor(low / BLOCK) * BLOCK, np.ceil((low + sides) / BLOCK) * BLOCK
    return Region(int(left), int(top), int(right), int(bottom))
