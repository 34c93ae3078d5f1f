"""Reads and writes the small files of the state directory."""

import errno
import logging
import os
import tempfile
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from referee.errors import RefereeError

log = logging.getLogger(__name__)
Model = TypeVar("Model", bound=BaseModel)


def replace_file(path: Path, content: bytes, *, durable: bool = False) -> None:
    """In one step, so it is never half written. Only its owner can read it. A `durable` one outlasts a power cut."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.stem}")
    try:
        with os.fdopen(handle, "wb") as draft:
            draft.write(content)
            if durable:
                draft.flush()
                os.fsync(draft.fileno())
        Path(name).replace(path)
        if durable and os.name == "posix":  # The new name is a change to the folder.
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
    finally:
        Path(name).unlink(missing_ok=True)


def write_private(path: Path, content: bytes) -> None:
    try:
        replace_file(path, content, durable=True)
    except OSError as error:
        remedy = "free some space" if error.errno == errno.ENOSPC else "choose another --state-dir"
        raise RefereeError(f"Cannot write in {path.parent} ({error.strerror})", f"{remedy}.") from error


def read_choice(path: Path, model: type[Model], remedy: str) -> Model | None:
    """For a file whose loss only means choosing again."""
    try:
        return model.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValidationError):
        log.warning("%s is damaged or from a newer referee; %s.", path, remedy)
        return None
