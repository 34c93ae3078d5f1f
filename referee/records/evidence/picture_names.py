"""What one game's pictures are called. The names are a saved format, and part of the routes."""

import base64
import re
from collections.abc import Iterable
from typing import Literal, TypeAlias

from referee.records.storage.pictures import CLIP_PREFIX

Side: TypeAlias = Literal["before", "after", "gap"]

PICTURE = r"^(table-\d+|\d+-(before|after|gap))\.jpg$"
# The one winning shot of a game that was played before shots were named by their frames.
OLD_SHOT = "shot.json"


def closeup_name(entry: int, side: Side) -> str:
    return f"{entry}-{side}.jpg"


def shot_name(frame: int) -> str:
    return f"shot-{frame}.json"


def table_name(frame: int) -> str:
    return f"table-{frame}.jpg"


def table_frames(names: Iterable[str]) -> list[int]:
    """The frames of which there is a whole picture, in order."""
    return _numbers(r"table-(\d+)\.jpg", names)


def clip_names(number: int) -> tuple[str, str]:
    """Of its index and its video. They sort by age."""
    return f"{CLIP_PREFIX}{number:06}.json", f"{CLIP_PREFIX}{number:06}.mkv"


def clip_numbers(names: Iterable[str]) -> list[int]:
    return _numbers(rf"{CLIP_PREFIX}(\d+)\.json", names)


def _numbers(pattern: str, names: Iterable[str]) -> list[int]:
    return sorted(int(found[1]) for name in names if (found := re.fullmatch(pattern, name)))


def embedded(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
