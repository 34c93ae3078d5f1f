"""What each step of the wizard makes of the live camera. The page asks a few times a second; nothing runs between."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from calibration.advice import Advice
from calibration.file import Photo
from calibration.gridfinder import find_grid
from referee.errors import RefereeError
from referee.games import GAMES
from referee.games.photo_checks import PhotoChecks
from referee.games.sentences import event_text
from referee.imaging.arrays import Image
from referee.language import tr
from referee.match import Match, Update
from referee.rules.log import Finished
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.watcher import Mark
from referee.web.wizard.draft import CAMERA_PHOTO, Draft
from referee.web.wizard.piece_colors import all_wear
from referee.web.wizard.rest_detection import RestDetector, differs, still_lie, thumbnail

# Longer than a hand is away between two pieces that it lays one by one.
LAID_SECONDS = 1.2
# Longer than a thrown piece bounces.
LANDED_SECONDS = 0.2
# One piece shows only one face, and is more likely the first of several.
FEWEST_PIECES = 2
CALLS_SHOWN = 4


@dataclass(frozen=True, eq=False)
class StepResult:
    """One look through the camera."""

    state: Literal["aiming", "bare", "moving", "hand", "taken", "waiting", "refused", "searching", "watching"]
    text: str = ""
    advice: Sequence[Advice] = ()
    marks: Sequence[Mark] = ()
    calls: Sequence[str] = ()
    """Newest first."""
    draft: Draft | None = None
    """The draft with this picture in it, if it was taken."""
    update: Update | None = None


class CameraStep(Protocol):
    def look(self, draft: Draft, image: Image, now: float) -> StepResult: ...


class AimStep:
    def __init__(self) -> None:
        self._checks: PhotoChecks | None = None

    def look(self, draft: Draft, image: Image, now: float) -> StepResult:
        checks = self._checks
        # A box that was not found may be lost in the dark, and a lamp changes nothing but the light.
        if not (checks and checks.grid) or differs(thumbnail(image), thumbnail(checks.empty)):
            checks = self._checks = GAMES[draft.game].photo_checks()(
                image, find_grid(image) if draft.needs.grid else None
            )
        return StepResult(
            "aiming", advice=checks.advice(image), marks=[Mark(checks.grid.corners)] if checks.grid else []
        )


@dataclass
class CaptureStep:
    """Takes one colour after another, or one colour again, or the rabbits."""

    rabbits: bool = False
    again: int | None = None
    """The colour that is being redone."""
    wait_for_change: bool = False
    """What lies there now is left over from earlier, or the camera has moved since the empty picture."""
    _detector: RestDetector | None = field(default=None, init=False)
    _verdict: StepResult = field(default=StepResult("waiting"), init=False)

    def look(self, draft: Draft, image: Image, now: float) -> StepResult:
        if self._detector is None:
            self._detector = _detector(draft, LAID_SECONDS)
            if self.wait_for_change:
                self._detector.start_from(image)
        sight = self._detector.see(image, now)
        if sight == "new":
            try:
                look = self._read(draft, Photo.of(tr(CAMERA_PHOTO), image))
            except RefereeError as error:
                look = StepResult("refused", str(error))
            self._verdict = replace(look, draft=None)
            return look
        return self._verdict if sight == "same" else StepResult(sight)

    def _read(self, draft: Draft, photo: Photo) -> StepResult:
        last = draft.samples[-1] if draft.samples and self.again is None else None
        if last and still_lie(last.pieces, last.photo.image, photo.image):
            if not self.rabbits and (more := self._more_of_the_last(draft, photo)):
                return StepResult("taken", draft=more)
            return StepResult("waiting", tr("Take the {color} ones away first.", color=last.name))
        if self.rabbits:
            return StepResult("taken", draft=draft.with_rabbits(photo))
        taken = draft.with_color(photo, self.again)
        if len(taken.sample(self.again or taken.samples[-1].id).pieces) < FEWEST_PIECES:
            return StepResult("waiting", tr("Add a few more of that colour."))
        return StepResult("taken", draft=taken)

    @staticmethod
    def _more_of_the_last(draft: Draft, photo: Photo) -> Draft | None:
        """A slow hand may still have been laying out the colour that was just taken, or have been in its picture."""
        last = draft.samples[-1]
        try:
            taken = draft.with_color(photo, last.id)
        except RefereeError:
            return None
        pieces = taken.sample(last.id).pieces
        return taken if len(pieces) >= len(last.pieces) and all_wear(pieces, photo.image, last.swatch) else None


class CheckStep:
    """Practice with the draft: each arrangement at rest goes through the watcher and the rules as a photo."""

    def __init__(self, draft: Draft) -> None:
        self._detector = _detector(draft, LANDED_SECONDS)
        self._setup = GAMES[draft.game].options.unwinnable(Setup(draft.game))
        self._match = Match(self._setup, draft.table.watcher())
        self._photos, self._bare = 0, False

    def look(self, draft: Draft, image: Image, now: float) -> StepResult:
        if not self._photos:
            self._detector.start_from(image)
        sight, update = self._detector.see(image, now), None
        if not self._photos or sight == "new" or (sight == "bare" and not self._bare):
            update = self._match.see(Frame(image, self._photos, now, still=True))
            self._photos, self._bare = self._photos + 1, sight == "bare"
            if update and any(isinstance(entry.what, Finished) for entry in update.entries):
                self._match = Match(self._setup, self._match.watcher)
                self._match.see(Frame(image, self._photos, now, still=True))
        match = self._match
        lost = match.watcher.view.status in ("searching", "dark")
        return StepResult(
            "hand" if sight == "hand" else "searching" if lost else "watching",
            marks=match.watcher.marks(match.ruling.believed),
            calls=[event_text(event, self._setup) for event in match.ruling.state.events][::-1][:CALLS_SHOWN],
            # What lay there before the check began is shown, but not read out.
            update=update if self._photos > 1 else None,
        )


def _detector(draft: Draft, rest_seconds: float) -> RestDetector:
    return RestDetector(draft.bare.image, draft.grid.corners if draft.grid else None, rest_seconds)
