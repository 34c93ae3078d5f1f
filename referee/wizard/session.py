"""The wizard at work: its one draft, which lives only in memory until it is saved."""

import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Literal, TypeAlias

from calibration.arrays import Image
from calibration.file import Calibration, Photo
from referee.annotate import draw
from referee.errors import RefereeError
from referee.games import game_named
from referee.wizard.camera_advice import advice_on_box, advice_on_light, advice_on_pieces
from referee.wizard.camera_steps import CAMERA_PHOTO, AimStep, CameraStep, CaptureStep, CheckStep, StepResult
from referee.wizard.draft import Draft

StepName: TypeAlias = Literal["empty", "colors", "rabbits", "check"]


class Wizard:
    """Its methods are slow and take turns, so call them from neither the match thread nor the event loop."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._draft: Draft | None = None
        self._name: str | None = None
        self._revision = time.time_ns() // 10**6  # It keeps rising through a restart, for a page that stays open.
        self._aimed_here = False
        self._step: tuple[StepName, int | None, CameraStep] | None = None
        self._json: dict[str, object] | None = None

    @property
    def draft(self) -> Draft:
        if (draft := self._draft) is None:
            raise RefereeError("No calibration is being made; choose a game to begin.")
        return draft

    def as_json(self) -> dict[str, object] | None:
        return self._json

    def begin(self, game: str) -> None:
        self._start(Draft(game_named(game).name), None)

    def reopen(self, calibration: Calibration, name: str | None = None) -> None:
        with self._lock:
            self._start(Draft.of(calibration), name)

    def discard(self) -> None:
        self._start(None, None)

    def change(self, change: Callable[[Draft], Draft], *, moves_pieces: bool = True) -> None:
        """A camera step goes on undisturbed by a change that has nothing to do with what lies on the table."""
        with self._lock:
            self._keep(change(self.draft))
            if moves_pieces or (self._step and self._step[0] == "check"):
                self._step = None

    def take(self, step: StepName, photo: Photo, color: int | None = None) -> None:
        """Uses a photo that the user chose."""
        with self._lock:
            if step == "empty":
                self.change(lambda draft: draft.with_empty(photo))
                self._aimed_here = photo.name == CAMERA_PHOTO
            elif step == "rabbits":
                self.change(lambda draft: draft.with_rabbits(photo))
            else:
                self.change(lambda draft: draft.with_color(photo, color))

    def look(self, step: StepName, color: int | None, image: Image, now: float) -> tuple[StepResult, Image]:
        """Gives the step a picture from the camera, and gives back what it saw, with that drawn on."""
        with self._lock:
            if self._step is None or self._step[:2] != (step, color):
                self._step = (step, color, self._new_step(step, color))
            look = self._step[2].look(self.draft, image, now)
            if look.draft:
                self._keep(look.draft)
            return look, draw(image, look.marks, {sample.name: sample.swatch for sample in self.draft.samples})

    def try_out(self, image: Image) -> tuple[list[str], Image]:
        """What the draft reads in one photo, in words and drawn on."""
        with self._lock:
            table = self.draft.table
            reading = table.inspect(image)
            return list(reading.lines), draw(image, reading.marks, table.swatches)

    def alike_colors(self) -> list[tuple[str, str]]:
        with self._lock:
            return self.draft.alike_colors()

    @contextmanager
    def finishing(self) -> Iterator[Calibration]:
        """The calibration, once it is known that a game can be refereed with it. The draft stays if saving fails."""
        with self._lock:
            draft = self.draft
            if draft.needs.rabbits and not draft.rabbits:
                raise RefereeError("The rabbits have not been shown yet; go back to that step.")
            draft.table.watcher()
            yield draft.calibration()
            self.discard()

    def _new_step(self, step: StepName, color: int | None) -> CameraStep:
        draft = self.draft
        if step == "empty":
            return AimStep()
        if step == "check":
            return CheckStep(draft)
        begun = draft.rabbits if step == "rabbits" else draft.samples
        return CaptureStep(step == "rabbits", color, wait_for_change=bool(begun) or not self._aimed_here)

    def _start(self, draft: Draft | None, name: str | None) -> None:
        with self._lock:
            self._name, self._step, self._aimed_here = name, None, False
            self._keep(draft)

    def _keep(self, draft: Draft | None) -> None:
        self._revision += 1
        self._json = {"revision": self._revision, "name": self._name, **_described(draft)} if draft else None
        self._draft = draft


def _described(draft: Draft) -> dict[str, object]:
    colors = [
        {
            "id": sample.id,
            "name": sample.name,
            "swatch": list(map(int, sample.swatch)),
            "pieces": len(sample.pieces),
            "photo": _stamp(sample.photo),
        }
        for sample in draft.samples
    ]
    described: dict[str, object] = {"game": draft.game, "empty": None, "grid": None, "colors": colors, "rabbits": None}
    if draft.empty:
        image = draft.empty.image
        advice = advice_on_box(image, draft.grid) if draft.needs.grid else advice_on_light(image)
        size = {"width": image.shape[1], "height": image.shape[0]}
        described["empty"] = {"photo": _stamp(draft.empty), **size, "advice": list(map(asdict, advice))}
    if draft.empty and draft.needs.grid:
        grid = draft.grid_or_guess()
        corners = grid.corners.round(2).tolist()
        described["grid"] = {"rows": grid.rows, "cols": grid.cols, "corners": corners, "placed": bool(draft.grid)}
    if draft.rabbits:
        advice = advice_on_pieces(draft.rabbits.image)
        described["rabbits"] = {
            "photo": _stamp(draft.rabbits),
            "seen": draft.rabbits_seen,
            "advice": list(map(asdict, advice)),
        }
    return described


def _stamp(photo: Photo) -> int:
    """Changes with the photo, so that a page knows when to fetch it again."""
    return zlib.crc32(photo.jpeg)
