"""What can have happened on the table, and how likely each story of it is. It sees no pixels."""

from pathlib import Path

from referee.games.splash.comparison.evidence import Evidence
from referee.games.splash.tracking.cues import SplashCue
from referee.games.splash.tracking.model import SplashModel, SplashTracker
from referee.vision.tracking import Tracking

TRACKING = Tracking(SplashModel.for_setup, Evidence, SplashCue, Path(__file__).parents[1] / "odds.json", SplashTracker)
