"""Writes a small file of the state directory."""

import errno
import os
import tempfile
from pathlib import Path

from referee.errors import RefereeError


def write_private(path: Path, content: bytes) -> None:
    """Replaces the file in one step. Only its owner can read it."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.stem}")
        try:
            with os.fdopen(handle, "wb") as draft:
                draft.write(content)
                draft.flush()
                os.fsync(draft.fileno())
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        remedy = "free some space" if error.errno == errno.ENOSPC else "choose another --state-dir"
        raise RefereeError(f"Cannot write in {path.parent} ({error.strerror}); {remedy}.") from error
