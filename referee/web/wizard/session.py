"""One person's way through the wizard: a draft, which lives only in memory until it is saved, and its camera step."""

import secrets
import time
import zlib
from collections.abc import Callable
from typing import Literal, TypeAlias

from calibration.advice import advice_on_pieces
from calibration.file import Calibration, Photo
from referee.errors import RefereeError, tr_error
from referee.games import check_calibration
from referee.imaging.arrays import Image
from referee.language import tr
from referee.records.annotate import draw
from referee.web.wizard.camera_steps import AimStep, CameraStep, CaptureStep, CheckStep, StepResult
from referee.web.wizard.draft import CAMERA_PHOTO, Draft

StepName: TypeAlias = Literal["empty", "colors", "rabbits", "check"]


class Wizard:
    """Its methods are slow and must take turns, so call them from neither the match thread nor the event loop."""

    def __init__(self, draft: Draft, name: str | None = None, original: Calibration | None = None) -> None:
        """`name` and `original` are those of the saved calibration that is being changed."""
        self.id, self.name, self.original = secrets.token_hex(8), name, original
        self.unsaved = False
        """Whether there is work in it that exists nowhere else."""
        self._revision = time.time_ns() // 10**6
        self._aimed_here = self._from_photos = False
        self._step: tuple[StepName, int | None, CameraStep] | None = None
        self.draft = draft
        self._keep(draft)

    def as_json(self) -> dict[str, object]:
        """Quick, and safe on any thread."""
        return self._json

    def change(self, change: Callable[[Draft], Draft], *, moves_pieces: bool = True) -> None:
        """A camera step goes on undisturbed by a change that has nothing to do with what lies on the table."""
        self._keep(change(self.draft))
        if moves_pieces or (self._step and self._step[0] == "check"):
            self._step = None

    def take(self, step: StepName, photo: Photo, color: int | None = None) -> None:
        """Uses a photo that the user chose."""
        if step == "empty":
            draft = self.draft.with_empty(photo)
            self._aimed_here = photo.name == tr(CAMERA_PHOTO)
        else:
            draft = self.draft.with_rabbits(photo) if step == "rabbits" else self.draft.with_color(photo, color)
        self._from_photos, self._step = photo.name != tr(CAMERA_PHOTO), None
        self._keep(draft)

    def look(self, step: StepName, color: int | None, image: Image, now: float) -> tuple[StepResult, Image]:
        """Gives the step a picture from the camera, and gives back what it saw, with that drawn on."""
        if self._step is None or self._step[:2] != (step, color):
            self._step = (step, color, self._new_step(step, color))
        look = self._step[2].look(self.draft, image, now)
        if look.draft:
            self._from_photos = False
            self._keep(look.draft)
        return look, draw(image, look.marks, {sample.name: sample.swatch for sample in self.draft.samples})

    def try_out(self, image: Image, name: str) -> tuple[list[str], Image]:
        """What the draft reads in one photo, in words and drawn on."""
        table = self.draft.table
        try:
            reading = table.inspect(image)
        except RefereeError as error:
            raise tr_error("I cannot find this box in {name}", "photograph all of it from above.", name=name) from error
        return list(reading.lines), draw(image, reading.marks, table.swatches)

    def finished(self) -> Calibration:
        """The calibration, once it is known that a game can be refereed with it."""
        if self.draft.needs.rabbits and not self.draft.rabbits:
            raise tr_error("The rabbits have not been shown yet", "go back to that step.")
        calibration, original = self.draft.calibration(), self.original
        # What has been played with must always take a new name, even if it was saved before there was this check.
        if original is None or _learned_from(calibration) != _learned_from(original):
            check_calibration(calibration)
        return calibration.with_lessons_of(original) if original else calibration

    def _new_step(self, step: StepName, color: int | None) -> CameraStep:
        draft = self.draft
        if step == "empty":
            return AimStep()
        if step == "check":
            return CheckStep(draft)
        begun = draft.rabbits if step == "rabbits" else draft.samples
        return CaptureStep(step == "rabbits", color, wait_for_change=bool(begun) or not self._aimed_here)

    def _keep(self, draft: Draft) -> None:
        self._revision += 1
        self.unsaved |= draft is not self.draft
        about = {"id": self.id, "revision": self._revision, "name": self.name, "unsaved": self.unsaved}
        self.draft = draft
        self._json: dict[str, object] = {**about, "from_photos": self._from_photos, **_described(draft)}


def _learned_from(calibration: Calibration) -> object:
    photos = (calibration.empty, calibration.rabbits, *calibration.samples.values())
    return [photo and photo.jpeg for photo in photos], calibration.corners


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
        advice = draft.checks.advice(image)
        size = {"width": image.shape[1], "height": image.shape[0]}
        described["empty"] = {"photo": _stamp(draft.empty), **size, "advice": [one.as_json() for one in advice]}
    if draft.empty and draft.needs.grid:
        grid = draft.grid_or_guess()
        corners = grid.corners.round(2).tolist()
        described["dragged"] = draft.corners is not None
        described["grid"] = {"rows": grid.rows, "cols": grid.cols, "corners": corners, "placed": bool(draft.grid)}
    if draft.rabbits:
        advice = advice_on_pieces(draft.rabbits.image)
        described["rabbits"] = {
            "photo": _stamp(draft.rabbits),
            "seen": draft.rabbits_seen,
            "advice": [one.as_json() for one in advice],
        }
    return described


def _stamp(photo: Photo) -> int:
    """Changes with the photo, so that a page knows when to fetch it again."""
    return zlib.crc32(photo.jpeg)
