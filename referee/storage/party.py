"""The guest list, and what tells this party from the last."""

import logging
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from referee.storage.private_file import write_private

log = logging.getLogger(__name__)

FILE = "party.json"


class Guest(BaseModel, frozen=True):
    name: str
    resting: bool = False
    excused: int = 0
    """The rounds that they missed by coming late or resting, and are not owed."""


class StoredParty(BaseModel, frozen=True):
    version: Literal[1] = 1
    id: str = ""
    """Guest links work for as long as this stays the same."""
    guests: tuple[Guest, ...] = ()
    at_once: int | None = None
    """How many play in a round, if fewer than the game has room for."""
    first_game: int = 1
    finalists: tuple[str, ...] = ()
    final_from: int = 0
    """The first game that can be the final."""
    last_game: int | None = None
    """Set when the party ends."""
    changed: float = 0
    """Seconds since 1970."""


def load_party(state_dir: Path) -> StoredParty:
    """A file that cannot be used only means entering the names again."""
    try:
        return StoredParty.model_validate_json((state_dir / FILE).read_bytes())
    except FileNotFoundError:
        return StoredParty()
    except (OSError, ValidationError):
        log.warning("%s is damaged or from a newer referee; enter the guests again.", state_dir / FILE)
        return StoredParty()


def save_party(state_dir: Path, party: StoredParty) -> None:
    write_private(state_dir / FILE, party.model_dump_json(indent=1).encode())
