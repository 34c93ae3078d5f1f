"""Keeps a round's video as clips, and leaves out the stretches in which nothing happens."""

from collections.abc import Iterator
from contextlib import suppress

import cv2
import numpy as np

from referee.imaging.arrays import Image
from referee.records.evidence.clips import MOST_FRAMES, Clip, ClipEncoder, Stamp
from referee.records.evidence.picture_names import clip_names, clip_numbers
from referee.records.moment import MatchSnapshot
from referee.records.storage.pictures import GameFolder
from referee.sources.frame import Frame
from referee.vision.watcher import Region

# A clip goes on for this long after the last change or call, by when whatever came to rest has been read.
TAIL_SECONDS = 1.0
# A finished round is filmed for this long, in case its end is undone.
AFTER_END_SECONDS = 60.0
# A longer wait for a frame is kept as it was, and not as part of a rest.
LONGEST_WAIT_SECONDS = 0.25
# Frames are compared at this many pixels across.
GLANCE_SIDE = 160
# They differ when this share of them has changed, which is a patch a tenth of a crate wide...
CHANGED_SHARE = 0.0003
# ...by this many grey levels, which noise does not reach...
CHANGED_LEVELS = 20
# ...or when the light on them all has drifted by this many.
DRIFT_LEVELS = 2


class Footage:
    def __init__(self, folder: GameFolder) -> None:
        self._folder = folder
        self._encoder: ClipEncoder | None = None
        self._area: Region | None = None
        self._reference: Image | None = None
        """How the picture looked at the last change."""
        self._changed = self._in_play = -np.inf
        self._latest: Stamp | None = None
        self._left_out: tuple[Stamp, Frame] | None = None
        self._last_kept: int | None = None

    def see(self, snapshot: MatchSnapshot) -> None:
        frame = snapshot.frame
        if not frame or frame.still or (self._latest and self._latest.frame == snapshot.number):
            return
        if not snapshot.over or snapshot.update:
            self._in_play = snapshot.time
        if snapshot.time - self._in_play > AFTER_END_SECONDS:
            self.flush()
            return
        before = self._latest or Stamp(snapshot.number - 1, snapshot.time, 0.0)
        waited = snapshot.time - before.time
        lost = frame.lost or (waited if snapshot.number > before.frame + 1 else 0.0)
        stamp = self._latest = Stamp(snapshot.number, snapshot.time, lost)
        self._area = snapshot.view.area or self._area
        if self._has_changed(frame) or snapshot.view.moving or snapshot.update or waited > LONGEST_WAIT_SECONDS:
            self._changed = stamp.time
        if stamp.time - self._changed > TAIL_SECONDS:
            self.flush()
            self._left_out = stamp, frame
            return
        if self._left_out:
            self._keep(*self._left_out)
        self._keep(stamp, frame)

    def flush(self) -> None:
        """Puts what was filmed so far on the disk."""
        encoder, self._encoder = self._encoder, None
        if encoder:
            clip, video = encoder.finish(self._area)
            index_name, video_name = clip_names(max(clip_numbers(self._folder.names()), default=0) + 1)
            self._folder.keep(video_name, video)
            self._folder.keep(index_name, clip.model_dump_json().encode())

    def _keep(self, stamp: Stamp, frame: Frame) -> None:
        image = frame.image_for_once()
        if self._encoder and (self._encoder.shape != image.shape or len(self._encoder.stamps) >= MOST_FRAMES):
            self.flush()
        self._encoder = self._encoder or ClipEncoder(image.shape, self._last_kept)
        self._encoder.add(stamp, image)
        self._last_kept, self._left_out = stamp.frame, None

    def _has_changed(self, frame: Frame) -> bool:
        small = frame.reduced(4)
        size = GLANCE_SIDE, max(1, GLANCE_SIDE * small.shape[0] // small.shape[1])
        glance, before = cv2.resize(small, size, interpolation=cv2.INTER_LINEAR), self._reference
        if before is not None and before.shape == glance.shape:
            drift = np.abs(np.subtract(cv2.mean(glance), cv2.mean(before))).max()
            if drift <= DRIFT_LEVELS and np.mean(cv2.absdiff(glance, before) > CHANGED_LEVELS) <= CHANGED_SHARE:
                return False
        self._reference = glance
        return True


def kept_clips(folder: GameFolder) -> Iterator[tuple[Clip, str]]:
    """Each whole clip of a game, in order, with the name of its video."""
    names = folder.names()
    for index_name, video_name in map(clip_names, clip_numbers(names)):
        with suppress(ValueError):
            if video_name in names:
                yield Clip.model_validate_json(folder.read(index_name) or ""), video_name
