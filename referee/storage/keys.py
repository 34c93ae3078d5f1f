"""The table's keys, and where it was last served."""

import secrets
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field, ValidationError

from referee.errors import RefereeError
from referee.storage.private_file import write_private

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
    write_private(state_dir / FILE, keys.model_dump_json(indent=1).encode())
