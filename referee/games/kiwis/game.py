"""Flying Kiwis, as the rest of the program knows it."""

from collections.abc import Sequence

from calibration.file import Calibration
from referee.games.game import Demo, Game, Needs
from referee.games.kiwis.commentary import KiwiCommentator
from referee.games.kiwis.options import KiwiOptions
from referee.games.kiwis.rules import KiwiState
from referee.games.kiwis.words import KiwiWords
from referee.games.photo_checks import PhotoChecks
from referee.rules.setup import Setup
from referee.vision.watcher import Learner, Table


def _table(calibration: Calibration) -> Table:
    from referee.games.kiwis.calibration.table import KiwiTable

    return KiwiTable(calibration)


def _learner(names: Sequence[str]) -> Learner:
    from referee.games.kiwis.uncalibrated.table import KiwiLearner

    return KiwiLearner(names)


def _photo_checks() -> type[PhotoChecks]:
    from referee.games.kiwis.photo_checks import BoxChecks

    return BoxChecks


GAME = Game(
    name="kiwis",
    title="Flying Kiwis",
    rules=KiwiState,
    words=KiwiWords(),
    learn=_table,
    demo=Demo(Setup("kiwis", ("blue", "pink", "yellow")), "kiwis-played", ("blue", "pink", "yellow", "green")),
    options=KiwiOptions(),
    commentator=KiwiCommentator(),
    needs=Needs(grid=True),
    photo_checks=_photo_checks,
    uncalibrated=_learner,
)
