"""Explains what changed in the box, from evidence alone. Kiwis are conserved: only what none accounts for has come."""

from pathlib import Path

from referee.games.kiwis.tracking.cues import KiwiCue
from referee.games.kiwis.tracking.evidence import Evidence
from referee.games.kiwis.tracking.model import KiwiModel
from referee.vision.parted_tracking import PartedTracker
from referee.vision.tracking import Tracking

TRACKING = Tracking(KiwiModel, Evidence, KiwiCue, Path(__file__).parents[1] / "odds.json", PartedTracker)
