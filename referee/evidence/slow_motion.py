"""The bounded buffer behind the slow-motion replay, and which shot deserves one."""

from collections import deque
from dataclasses import dataclass

from calibration.arrays import Image
from referee.evidence.closeups import jpeg, shrunk
from referee.evidence.picture_names import ShotFrame, WinningShot, embedded
from referee.match import Update
from referee.rules.ruling import Ruling

# From before a piece comes into view until it is called.
SHOT_SECONDS = 1.2
# That long at 60 frames a second. With frames of this size the buffer stays under 4 MB.
MOST_FRAMES, FILM_SIDE, FILM_QUALITY = 72, 480, 75
# Fewer pictures than this are no film.
FEWEST_FRAMES = 3
# A win that waited for a doubt's answer is seldom further back than this many calls.
RECENT_SHOTS = 4


@dataclass(frozen=True)
class _Clip:
    frame: int
    pictures: tuple[tuple[float, bytes], ...]


class SlowMotion:
    def __init__(self) -> None:
        self._pictures: deque[tuple[float, bytes]] = deque(maxlen=MOST_FRAMES)
        self._recent: deque[_Clip] = deque(maxlen=RECENT_SHOTS)
        self._best: dict[str, tuple[int, _Clip]] = {}
        """For each player, the most points that one shot gained, and the latest such shot."""

    def add(self, time: float, image: Image) -> None:
        self._pictures.append((time, jpeg(shrunk(image, FILM_SIDE), FILM_QUALITY)))
        while time - self._pictures[0][0] > SHOT_SECONDS:
            self._pictures.popleft()

    def cut(self, frame: int, update: Update) -> None:
        """Sets aside what led to this frame's calls, in case they turn out to win."""
        if update.before.outcome or len(self._pictures) < FEWEST_FRAMES:
            return
        clip, before = _Clip(frame, tuple(self._pictures)), update.before.state.scores()
        self._recent.append(clip)
        for player, score in update.after.state.scores().items():
            gain = score - before.get(player, 0)
            if gain >= self._best.get(player, (1,))[0]:
                self._best[player] = gain, clip

    def winning_shot(self, ruling: Ruling) -> WinningShot | None:
        """The shot that completed the group, or else the one that gained a winner the most points."""
        if not (outcome := ruling.outcome):
            return None
        if outcome.cells:
            clips = [clip for clip in self._recent if clip.frame == outcome.frame]
        else:
            best = [self._best[winner] for winner in outcome.winners if winner in self._best]
            clips = [clip for _, clip in sorted(best, key=lambda pair: -pair[0])]
        standing = {event.call.frame for event in ruling.state.events}
        if not (clip := next((clip for clip in clips if clip.frame in standing), None)):
            return None
        frames = [ShotFrame(time=round(time, 3), picture=embedded(picture)) for time, picture in clip.pictures]
        return WinningShot(frame=clip.frame, frames=frames)
