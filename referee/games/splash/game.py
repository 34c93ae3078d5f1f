"""Splish Splash Catapult, as the rest of the program knows it."""

from calibration.file import Calibration
from referee.games.game import Demo, Game, Needs
from referee.games.splash.commentary import SplashCommentator
from referee.games.splash.options import SplashOptions
from referee.games.splash.rules import SplashState
from referee.games.splash.words import SplashWords
from referee.rules.setup import Setup
from referee.vision.watcher import Table


def _table(calibration: Calibration) -> Table:
    from referee.games.splash.calibration.table import SplashTable

    return SplashTable(calibration)


GAME = Game(
    name="splash",
    title="Splish Splash Catapult",
    rules=SplashState,
    words=SplashWords(),
    learn=_table,
    demo=Demo(Setup("splash", ("Player 1", "Player 2")), "splash-1", ("red", "blue", "yellow", "green", "purple")),
    options=SplashOptions(),
    commentator=SplashCommentator(),
    needs=Needs(rabbits=True),
)
