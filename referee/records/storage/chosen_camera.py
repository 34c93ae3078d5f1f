"""Remembers which camera was chosen on the page."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from referee.records.storage.private_file import read_choice, write_private

FILE = "camera.json"


class CameraName(BaseModel, frozen=True):
    kind: Literal["pi", "webcam", "phone", "stream"]
    name: str


class _Saved(BaseModel):
    version: Literal[1] = 1
    camera: CameraName


def load_chosen(state_dir: Path) -> CameraName | None:
    saved = read_choice(state_dir / FILE, _Saved, "choose the camera again")
    return saved.camera if saved else None


def save_chosen(state_dir: Path, camera: CameraName) -> None:
    write_private(state_dir / FILE, _Saved(camera=camera).model_dump_json(indent=1).encode())
