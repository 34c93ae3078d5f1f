"""What each call rested on, kept beside its pictures as `ID-why.json`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from referee.records.storage.pictures import GameFolder
from referee.rules.corrections import in_force
from referee.rules.log import Entry, Replace
from referee.vision.watcher import Grounds, Region


@dataclass(frozen=True)
class KeptGrounds:
    grounds: Grounds
    frame: int
    area: Region
    """The play area in that frame, widened to hold the piece."""


_JSON = TypeAdapter(KeptGrounds)


def keep_grounds(folder: GameFolder, entry: int, kept: KeptGrounds) -> None:
    folder.keep(_name(entry), _JSON.dump_json(kept))


def grounds_of(folder: GameFolder, log: Sequence[Entry], call: int) -> KeptGrounds | None:
    """Those of the camera's last word on a call, if they were kept."""
    for entry in reversed(in_force(log)):
        if entry.by == "camera" and call == (entry.what.id if isinstance(entry.what, Replace) else entry.id):
            with suppress(ValidationError):
                return _JSON.validate_json(folder.read(_name(entry.id)) or b"")
    return None


def _name(entry: int) -> str:
    return f"{entry}-why.json"
