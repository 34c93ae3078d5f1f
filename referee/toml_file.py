"""Reads a TOML file that a person typed."""

import tomllib
from pathlib import Path
from typing import Any

from referee.errors import RefereeError

MOST_BYTES = 64 * 1024
"""Twenty times the settings file with every setting and its explanation."""


def read_toml(path: Path, kind: str, *, if_missing: str, if_invalid: str) -> dict[str, Any]:
    """`kind` is what messages call the file, and the other two are their remedies."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise RefereeError(f"Cannot read {path} ({error.strerror}); {if_missing}.") from error
    if len(data) > MOST_BYTES:
        raise RefereeError(f"{path} is over {MOST_BYTES >> 10} kB, so it is no {kind} file; check the name.")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise RefereeError(f"{path} is not UTF-8 text; save it again with the encoding UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise RefereeError(f"{path} is not valid TOML: {error}; {if_invalid}.") from error
