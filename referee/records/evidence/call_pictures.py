"""Keeps each call's close-ups and grounds, and the whole picture at the start, at each call and for each photo."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from referee.imaging.arrays import Image
from referee.imaging.jpeg import FAITHFUL_QUALITY, encoded
from referee.match import Update
from referee.records.evidence import closeups
from referee.records.evidence.picture_names import Side, closeup_name, table_name
from referee.records.evidence.why import KeptGrounds, keep_grounds
from referee.records.moment import MatchSnapshot
from referee.records.storage.pictures import GameFolder
from referee.rules.log import Askew, Doubt, Entry, Insert, Landed
from referee.vision.watcher import Region, Sighting

# A "before" picture is at least this old, which is longer than from a piece's coming into view until its call.
BEFORE_SECONDS = 0.8


@dataclass(frozen=True, eq=False)
class _Earlier:
    time: float
    image: Image
    area: Region


class CallPictures:
    def __init__(self, folder: GameFolder) -> None:
        self._folder = folder
        self._earlier: deque[_Earlier] = deque(maxlen=2)
        self._called: deque[tuple[float, Region, bytes]] = deque(maxlen=8)

    def see(self, snapshot: MatchSnapshot) -> None:
        frame, view, time = snapshot.frame, snapshot.view, snapshot.time
        is_due = view.status == "watching" and (not self._earlier or time - self._earlier[-1].time >= BEFORE_SECONDS)
        if not (frame and (snapshot.essential or is_due)):
            return
        image = frame.image
        area = view.area if view.area and view.area.cut_from(image).size else Region(0, 0, *image.shape[1::-1])
        if snapshot.update:
            self._keep_closeups(time, image, area, snapshot.update)
            self._keep_grounds(snapshot.number, area, snapshot.update)
        if snapshot.update or (frame.still and not snapshot.over) or not self._earlier:
            self._folder.keep(table_name(snapshot.number), encoded(image, FAITHFUL_QUALITY))
        if is_due:
            self._earlier.append(_Earlier(time, image, area))

    def _keep_closeups(self, time: float, image: Image, area: Region, update: Update) -> None:
        made: dict[Sighting, dict[Side, bytes | None]] = {}
        for position, entry in enumerate(update.entries):
            sighting = update.sightings.get(entry.id)
            if not (sighting and (sighting.focus or isinstance(sighting.what, Doubt))):
                continue
            focus = sighting.focus or area
            if sighting not in made:
                made[sighting] = {
                    # A call that is put in late has no picture from before it.
                    "before": None if isinstance(sighting.what, Insert) else self._before(time, focus, area),
                    "after": closeups.closeup(image, focus),
                    "gap": closeups.measured(image, focus, sighting.marks),
                }
            pictures = made[sighting]
            if isinstance(entry.what, Landed) and _is_covered(entry.what, update.entries[position + 1 :]):
                pictures = {"after": self._last_seen(entry.what, update)}
            for side, picture in pictures.items():
                if picture:
                    self._folder.keep(closeup_name(entry.id, side), picture)
        self._called.extend((time, one.focus, after) for one in made if one.focus and (after := made[one]["after"]))

    def _keep_grounds(self, frame: int, area: Region, update: Update) -> None:
        for position, entry in enumerate(update.entries):
            sighting = update.sightings.get(entry.id)
            if not (sighting and sighting.what is entry.what and (grounds := sighting.grounds)):
                continue
            if isinstance(entry.what, Landed) and _is_covered(entry.what, update.entries[position + 1 :]):
                grounds = replace(grounds, centre=None)
            shown = Region.around(np.reshape([area, sighting.focus or area], (4, 2)))
            keep_grounds(self._folder, entry.id, KeptGrounds(grounds, frame, shown))

    def _last_seen(self, piece: Landed, update: Update) -> bytes | None:
        """A piece that was knocked flat under another is pictured as it had landed, askew."""
        calls = [event.call for event in reversed(update.before.believed.events)]
        distances = {
            call.id: np.abs(np.subtract(call.what.cell, piece.cell)).sum()
            for call in calls
            if piece.fell and isinstance(call.what, Askew) and call.what.color == piece.color
        }
        return (
            self._folder.read(closeup_name(min(distances, key=distances.__getitem__), "after")) if distances else None
        )

    def _before(self, time: float, focus: Region, area: Region) -> bytes | None:
        """That place before the piece came into view, or as the last call there left it if that was later."""
        if not self._earlier:
            return None
        old = next((one for one in reversed(self._earlier) if time - one.time >= BEFORE_SECONDS), self._earlier[0])
        for when, place, picture in reversed(self._called):
            if when > old.time and np.abs(np.subtract(place, focus)).max() < (focus.right - focus.left) / 4:
                return picture
        return closeups.closeup(old.image, _carried(focus, area, old.area))


def _is_covered(piece: Landed, later: Sequence[Entry]) -> bool:
    return any(isinstance(entry.what, Landed) and entry.what.cell == piece.cell for entry in later)


def _carried(focus: Region, area: Region, other: Region) -> Region:
    """The same place in a picture where the play area lay elsewhere, as it does in photos taken by hand."""
    scale = (other.right - other.left) / (area.right - area.left)
    return Region.around((np.reshape(focus, (2, 2)) - closeups.centre(area)) * scale + closeups.centre(other))
