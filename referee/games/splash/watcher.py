"""Puts the stages of Splish Splash Catapult's vision together."""

from referee.games.splash.detection.reader import SplashReader
from referee.games.splash.detection.survey import Surveyor
from referee.games.splash.lookout.lookout import SplashLookout
from referee.games.splash.report.report import SplashReport
from referee.vision.life_cycle import StagedWatcher
from referee.vision.watcher import Watcher


def splash_watcher(surveyor: Surveyor) -> Watcher:
    return StagedWatcher(SplashLookout(surveyor), SplashReader(surveyor), SplashReport())
