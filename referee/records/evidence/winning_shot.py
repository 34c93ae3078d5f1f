"""Which call won a game, and its film. Both follow from the log and the clips, so they survive corrections."""

from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from referee.imaging.jpeg import encoded, shrunk
from referee.records.evidence.clips import decoded, ends
from referee.records.evidence.footage import kept_clips
from referee.records.evidence.picture_names import OLD_SHOT, embedded, shot_name
from referee.records.storage.pictures import GameFolder
from referee.rules.log import Landed
from referee.rules.ruling import Ruling
from referee.rules.state import Call

# From before a piece comes into view until it is called.
SHOT_SECONDS = 1.2
# Pixels on the longer side: sharp across a phone.
FILM_SIDE = 480
# Of JPEG. A moving picture hides its blocks.
FILM_QUALITY = 75
# Fewer pictures than this are no film.
FEWEST_FRAMES = 3


class ShotFrame(BaseModel):
    time: float
    """Seconds since the game began."""
    picture: str
    """A `data:` address."""


class WinningShot(BaseModel):
    """The film of the moments before a call."""

    version: Literal[1] = 1
    frame: int
    """The frame of that call."""
    frames: list[ShotFrame]


def winning_calls(ruling: Ruling) -> list[Call]:
    """The landing that completed the group, or else the calls that gained a winner points, the best and latest first.

    A call that the players added was never seen, so it is left out.
    """
    if not (outcome := ruling.outcome):
        return []
    calls = [event.call for event in ruling.state.events]
    if outcome.cells:
        worthy = [call for call in calls if isinstance(call.what, Landed) and call.what.cell in outcome.cells][-1:]
    else:
        state, gains = type(ruling.state)(ruling.state.setup), dict[int, int]()
        for call in calls:
            before = state.scores()
            state.play([call])
            after = state.scores()
            gains[call.id] = max((after.get(one, 0) - before.get(one, 0) for one in outcome.winners), default=0)
        worthy = sorted((call for call in reversed(calls) if gains[call.id] > 0), key=lambda call: -gains[call.id])
    return [call for call in worthy if call.by == "camera"]


def keep_winning_shot(folder: GameFolder, ruling: Ruling) -> None:
    """Cuts it out of the clips, which make room for newer ones much sooner than it does."""
    for call in winning_calls(ruling):
        if _kept(folder, call):
            return
        if shot := _cut(folder, call):
            folder.keep(shot_name(call.frame), shot.model_dump_json().encode())
            return


def winning_shot(folder: GameFolder, ruling: Ruling) -> WinningShot | None:
    return next(filter(None, (_kept(folder, call) for call in winning_calls(ruling))), None)


def _kept(folder: GameFolder, call: Call) -> WinningShot | None:
    with suppress(ValueError):
        shot = WinningShot.model_validate_json(folder.read(shot_name(call.frame)) or folder.read(OLD_SHOT) or "")
        return shot if shot.frame == call.frame else None
    return None


def _cut(folder: GameFolder, call: Call) -> WinningShot | None:
    kept, frames, latest = list(kept_clips(folder)), list[ShotFrame](), None
    area = next((clip.area for clip, _ in kept if clip.stamps[-1].frame >= call.frame), None)
    for (clip, name), end in zip(kept, ends([clip for clip, _ in kept]), strict=True):
        end = min(end, call.frame + 1)
        if clip.stamps[0].frame >= end or clip.stamps[-1].time < call.time - SHOT_SECONDS:
            continue
        with suppress(ValueError):
            for frame in decoded(clip, folder.read(name) or b""):
                if frame.index >= end:
                    break
                if frame.time >= call.time - SHOT_SECONDS:
                    cut, latest = area.cut_from(frame.image) if area else frame.image, frame.index
                    picture = encoded(shrunk(cut if cut.size else frame.image, FILM_SIDE), FILM_QUALITY)
                    frames.append(ShotFrame(time=round(frame.time, 3), picture=embedded(picture)))
    is_whole = latest == call.frame and len(frames) >= FEWEST_FRAMES
    return WinningShot(frame=call.frame, frames=frames) if is_whole else None
