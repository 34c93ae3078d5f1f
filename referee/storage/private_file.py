"""Writes a small file of the state directory."""

import os
import tempfile
from pathlib import Path

from referee.errors import RefereeError


def write_private(path: Path, content: bytes) -> None:
    """Replaces the file in one step. Only its owner can read it."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.stem}", delete=False) as draft:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)
    except OSError as error:
        raise RefereeError(f"Cannot write in {path.parent} ({error.strerror}); choose another --state-dir.") from error
