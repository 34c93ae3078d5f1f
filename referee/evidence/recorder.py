"""Follows one round and decides which pictures to keep. Live play and `replay --report` both use it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from calibration.arrays import Image
from referee.evidence import closeups
from referee.evidence.picture_names import SHOT, Side, closeup_name
from referee.evidence.slow_motion import SlowMotion
from referee.evidence.table_pictures import TablePictures
from referee.match import Match, Update
from referee.rules.log import Doubt
from referee.sources.frame import Frame
from referee.vision.watcher import Region, Sighting, View

# A "before" picture is at least this old, which is longer than from a piece's coming into view until its call.
BEFORE_SECONDS = 0.8
# A table on which nothing moves is looked at this often.
IDLE_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class Snapshot:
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


class FrameFilter:
    """Spares the recorder the frames in which nothing happens."""

    def __init__(self) -> None:
        self._passed, self._moving = -IDLE_SECONDS, False

    def passes(self, snapshot: Snapshot) -> bool:
        stirring = (snapshot.view.moving or self._moving) and not snapshot.over
        if not (snapshot.essential or stirring or snapshot.time - self._passed >= IDLE_SECONDS):
            return False
        self._passed, self._moving = snapshot.time, snapshot.view.moving
        return True


@dataclass(frozen=True, eq=False)
class _Earlier:
    time: float
    image: Image
    area: Region


class Recorder:
    def __init__(self, keep: Callable[[str, bytes | None], None]) -> None:
        """`keep` is given each file's name and content, or None for one that no longer holds."""
        self._keep, self._film, self._tables = keep, SlowMotion(), TablePictures(keep)
        self._earlier: deque[_Earlier] = deque(maxlen=2)
        self._called: deque[tuple[float, Region, bytes]] = deque(maxlen=8)
        self._stirred = True

    def see(self, snapshot: Snapshot) -> None:
        if snapshot.frame:
            self._look(snapshot, snapshot.frame)
        if update := snapshot.update:
            before, after = update.before.outcome, update.after.outcome
            if after != before:
                shot = self._film.winning_shot(update.after)
                self._keep(SHOT, shot.model_dump_json().encode() if shot else None)

    def _look(self, snapshot: Snapshot, frame: Frame) -> None:
        image, view, update = frame.image, snapshot.view, snapshot.update
        whole = Region(0, 0, image.shape[1], image.shape[0])
        area = view.area if view.area and view.area.cut_from(image).size else whole
        watching = view.status == "watching"
        if not frame.still and view.status in ("watching", "hand"):
            self._film.add(snapshot.time, area.cut_from(image))
        moving = view.moving and not frame.still
        self._stirred |= moving or not watching or frame.still
        if update:
            self._film.cut(snapshot.number, update)
            self._keep_closeups(snapshot.time, image, area, update)
            called = [sighting.focus for sighting in update.sightings.values() if sighting.focus]
            self._tables.at_call(snapshot.number, snapshot.time, image, area, called, moving)
        elif watching:
            self._tables.between_calls(snapshot.time, image, area)
            is_at_rest = frame.still or (self._tables.is_calm and not moving)
            if (self._stirred and is_at_rest and not snapshot.over) or not self._earlier:
                self._stirred = False
                self._tables.at_rest(snapshot.number, image, area)
        if watching and (not self._earlier or snapshot.time - self._earlier[-1].time >= BEFORE_SECONDS):
            self._earlier.append(_Earlier(snapshot.time, image, area))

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


def _carried(focus: Region, area: Region, other: Region) -> Region:
    """The same place in a picture where the play area lay elsewhere, as it does in photos taken by hand."""
    scale = (other.right - other.left) / (area.right - area.left)
    return Region.around((np.reshape(focus, (2, 2)) - closeups.centre(area)) * scale + closeups.centre(other))
