"""The table's keys, and where it was last served."""

import hmac
import secrets
import time
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field, ValidationError

from referee.errors import RefereeError
from referee.records.storage.private_file import write_private

Role: TypeAlias = Literal["owner", "guest", "tv"]
"""The most trusted first. A `guest` sees only the present party's games, and a `tv` only watches them."""

FILE = "keys.json"
KEY_BYTES = 16
# A party that nobody ends is over by then.
PARTY_HOURS = 12


class Keys(BaseModel, frozen=True):
    version: Literal[1, 2] = 2
    """Version 1 also has a key called `guest`, which is ignored."""
    owner: str = Field(pattern=r"^[\w-]{16,}$")
    host: str | None = None
    port: int | None = None

    @property
    def tv(self) -> str:
        return self._signed("tv")

    def for_party(self, party: str) -> str:
        """A guest's key, which names the hour at which it lapses. Another party's link makes it void before that."""
        hour = str(int(time.time() // 3600) + 1 + PARTY_HOURS)
        return f"{hour}-{self._signed(f'party {party} {hour}')}"

    def role_of(self, key: str, party: str) -> Role | None:
        hour = key.partition("-")[0]
        known: dict[Role, str] = {"owner": self.owner, "tv": self.tv}
        if hour.isdecimal() and len(hour) < 10 and time.time() < 3600 * int(hour):
            known["guest"] = f"{hour}-{self._signed(f'party {party} {hour}')}"
        offered = key.encode(errors="replace")
        return next((role for role, right in known.items() if secrets.compare_digest(offered, right.encode())), None)

    def _signed(self, claim: str) -> str:
        return hmac.digest(self.owner.encode(), claim.encode(), "sha256")[:KEY_BYTES].hex()


def load_keys(state_dir: Path) -> Keys:
    """Makes the keys the first time that they are wanted."""
    path = state_dir / FILE
    try:
        return Keys.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        keys = Keys(owner=secrets.token_urlsafe(KEY_BYTES))
        save_keys(state_dir, keys)
        return keys
    except OSError as error:
        raise RefereeError(f"Cannot read {path} ({error.strerror})", "run this as the referee's user.") from error
    except ValidationError as error:
        raise RefereeError(f"{path} is damaged or from a newer referee", "delete it to make new keys.") from error


def save_keys(state_dir: Path, keys: Keys) -> None:
    write_private(state_dir / FILE, keys.model_copy(update={"version": 2}).model_dump_json(indent=1).encode())
