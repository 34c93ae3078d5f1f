"""What one game's pictures are called. The names are a saved format, and part of the routes."""

import base64
import re
from collections.abc import Iterable
from typing import Literal, TypeAlias

from pydantic import BaseModel

Side: TypeAlias = Literal["before", "after", "gap"]

SHOT = "shot.json"
PICTURE = r"^(table-\d+|\d+-(before|after|gap))\.jpg$"


class ShotFrame(BaseModel):
    time: float
    """Seconds since the game began."""
    picture: str
    """A `data:` address."""


class WinningShot(BaseModel):
    """The film of the moments before a call."""

    version: Literal[1] = 1
    frame: int
    """The frame of that call."""
    frames: list[ShotFrame]


def closeup_name(entry: int, side: Side) -> str:
    return f"{entry}-{side}.jpg"


def table_name(frame: int) -> str:
    return f"table-{frame}.jpg"


def table_frames(names: Iterable[str]) -> list[int]:
    """The frames of which there is a picture of the whole play area, in order."""
    return sorted(int(found[1]) for name in names if (found := re.fullmatch(r"table-(\d+)\.jpg", name)))


def embedded(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
