"""Joins frames, a watcher, the log and the rules. Live play and replay both run through `Match`."""

from referee.match.match import Match
from referee.match.recorded import Step, play
from referee.match.update import Update, updates

__all__ = ["Match", "Step", "Update", "play", "updates"]
