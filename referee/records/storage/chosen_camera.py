"""Remembers which camera was chosen on the page."""

import logging
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from referee.records.storage.private_file import write_private

log = logging.getLogger(__name__)

FILE = "camera.json"


class CameraName(BaseModel, frozen=True):
    kind: Literal["pi", "webcam", "phone", "stream"]
    name: str


class _Saved(BaseModel):
    version: Literal[1] = 1
    camera: CameraName


def load_chosen(state_dir: Path) -> CameraName | None:
    """A file that cannot be used only means choosing again."""
    try:
        return _Saved.model_validate_json((state_dir / FILE).read_bytes()).camera
    except FileNotFoundError:
        return None
    except (OSError, ValidationError):
        log.warning("%s is damaged or from a newer referee; choose the camera again.", state_dir / FILE)
        return None


def save_chosen(state_dir: Path, camera: CameraName) -> None:
    write_private(state_dir / FILE, _Saved(camera=camera).model_dump_json(indent=1).encode())
