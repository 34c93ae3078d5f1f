"""Refuses a recording in which nothing could ever be read, and names the cause."""

from collections import Counter
from collections.abc import Iterable, Iterator

from calibration.gridfinder import find_grid
from referee.errors import RefereeError, tr_error
from referee.games import game_named
from referee.language import tr
from referee.match import Step
from referee.rules.reasons import Reason


class UnreadableError(RefereeError):
    """There is no round to show, not even an empty one."""


def refusing_unreadable(steps: Iterable[Step]) -> Iterator[Step]:
    """Passes the steps on, but not the verdict of a round that nobody saw."""
    was_read, causes, step = False, Counter[Reason](), None
    for step in steps:
        view, ruling = step.match.watcher.view, step.match.ruling
        was_read = was_read or view.status in ("watching", "hand") or ruling.state.has_begun
        causes[view.trouble or (Reason.DARK if view.status == "dark" else Reason.LOST)] += 1
        if was_read or not ruling.outcome:
            yield step
    if step and not was_read:
        if set(causes) != {Reason.DARK}:
            # The pictures that had light say more.
            del causes[Reason.DARK]
        cause = Reason.WRONG_BOX if Reason.WRONG_BOX in causes else max(causes, key=causes.__getitem__)
        game = game_named(step.match.setup.game)
        if cause == Reason.LOST and game.needs.grid and find_grid(step.frame.image):
            cause = Reason.WRONG_BOX
        error = _explained(cause, tr(game.words.sought))
        raise UnreadableError(error.cause, error.remedy)


def _explained(cause: Reason, sought: str) -> RefereeError:
    match cause:
        case Reason.DARK:
            return tr_error("Every picture is too dark to read", "record the game in more light.")
        case Reason.COLORLESS:
            return tr_error("The pictures have no colour", "record the game in colour, and in good light.")
        case Reason.GRAINY:
            return tr_error("The pictures are too grainy to read", "record the game in more light.")
        case Reason.WRONG_BOX:
            return tr_error("This is not the calibrated box", "calibrate on this one, or choose its calibration.")
    remedy = tr("film from above with all in view, or calibrate on this table.")
    return RefereeError(tr("No picture shows {sought}", sought=sought), remedy)
