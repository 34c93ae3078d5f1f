"""A picture with its moment, and the interface of whatever supplies them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from calibration.arrays import Image


@dataclass(frozen=True, eq=False)
class Frame:
    image: Image
    """Upright, and never written to afterwards, so a watcher may keep it."""
    index: int
    time: float
    """Seconds. Only differences between frames mean anything."""
    still: bool = False
    """A photo of the table at rest, taken any time after the one before and perhaps from another place."""
    lost: float = 0.0
    """Seconds of pictures that were dropped or never delivered just before this one."""


class Source(Protocol):
    def frames(self) -> Iterator[Frame]:
        """Opens the camera or file and yields its pictures; closing the iterator releases it.

        Every wait is bounded. A missing, busy or stalled camera, or a damaged file, raises `RefereeError`, and
        calling this again is a fresh attempt.
        """
        ...
