"""The table's keys, and where it was last served."""

import os
import secrets
import tempfile
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field, ValidationError

from referee.errors import RefereeError

Role: TypeAlias = Literal["owner", "guest"]

FILE = "keys.json"
KEY_BYTES = 16


class Keys(BaseModel, frozen=True):
    version: Literal[1] = 1
    owner: str = Field(pattern=r"^[\w-]{16,}$")
    guest: str = Field(pattern=r"^[\w-]{16,}$")
    host: str | None = None
    port: int | None = None

    def role_of(self, key: str) -> Role | None:
        offered = key.encode(errors="replace")
        if secrets.compare_digest(offered, self.owner.encode()):
            return "owner"
        return "guest" if secrets.compare_digest(offered, self.guest.encode()) else None


def load_keys(state_dir: Path) -> Keys:
    """Makes the keys the first time that they are wanted."""
    path = state_dir / FILE
    try:
        return Keys.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        keys = Keys(owner=secrets.token_urlsafe(KEY_BYTES), guest=secrets.token_urlsafe(KEY_BYTES))
        save_keys(state_dir, keys)
        return keys
    except OSError as error:
        raise RefereeError(f"Cannot read {path} ({error.strerror}); run this as the referee's user.") from error
    except ValidationError as error:
        raise RefereeError(f"{path} is damaged or from a newer referee; delete it to make new keys.") from error


def save_keys(state_dir: Path, keys: Keys) -> None:
    """Replaces the file in one step. Only its owner can read it."""
    try:
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=state_dir, prefix=".keys", delete=False) as draft:
            draft.write(keys.model_dump_json(indent=1).encode())
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(state_dir / FILE)
    except OSError as error:
        raise RefereeError(f"Cannot write in {state_dir} ({error.strerror}); choose another --state-dir.") from error
