"""The routes about the camera, the loudspeaker and the guests' screens."""

import asyncio
import io
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import segno
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field

from referee.errors import tr_error
from referee.imaging.arrays import Image
from referee.imaging.jpeg import encoded, shrunk
from referee.language import tr, tr_later
from referee.records.annotate import draw
from referee.records.storage.keys import Role
from referee.records.storage.preferences import Preferences
from referee.table.game_flow import GameFlow
from referee.table.loop import Live
from referee.vision.watcher import Region
from referee.web.access import owner, player, viewer
from referee.web.addresses import for_other_devices
from referee.web.match_thread import Referee, ask

router = APIRouter(prefix="/api", tags=["table"])

# However many screens ask, the picture is drawn no more often than this, which leaves a Pi's time to the refereeing.
PICTURE_SECONDS = 0.25
# Pixels: enough for a television.
PICTURE_WIDTH = 960
# JPEG quality for a picture that is only looked at.
PICTURE_QUALITY = 80
# How much of the table is shown round the play area, as a share of its width.
PICTURE_MARGIN = 0.06
NO_PICTURE = tr_later("The camera has sent no picture yet"), tr_later("check that it is plugged in.")


def jpeg(image: Image, width: int = PICTURE_WIDTH) -> bytes:
    return encoded(shrunk(image, round(width * max(image.shape[:2]) / image.shape[1])), PICTURE_QUALITY)


def unstored(picture: bytes, media_type: str = "image/jpeg") -> Response:
    return Response(picture, media_type=media_type, headers={"Cache-Control": "no-store"})


class LivePicture:
    """The latest frame with the calls drawn on, made only while somebody is looking."""

    def __init__(self, live: Live) -> None:
        self._live, self._lock = live, asyncio.Lock()
        self._jpeg, self._stale = b"", 0.0

    async def latest(self) -> bytes:
        async with self._lock:
            if time.monotonic() >= self._stale:
                drawing = await ask(self._live, _drawing)
                self._jpeg = await asyncio.to_thread(lambda: jpeg(drawing()))
                self._stale = time.monotonic() + PICTURE_SECONDS
            return self._jpeg


def _drawing(flow: GameFlow) -> Callable[[], Image]:
    """Takes what is needed from the match thread, and leaves the drawing itself to another."""
    if flow.frame is None:
        raise HTTPException(404, str(tr_error(*NO_PICTURE)))
    image, match, swatches = flow.frame.image, flow.followed, dict(flow.table.table.swatches)
    view = match.watcher.view
    if flow.camera_lent or view.status == "searching" or view.area is None:
        return lambda: image
    marks = list(match.watcher.marks(match.ruling.believed))
    left, top, right, bottom = view.area
    margin = round(PICTURE_MARGIN * (right - left))
    shown = Region(left - margin, top - margin, right + margin, bottom + margin)
    return lambda: shown.cut_from(draw(image, marks, swatches))


class Voice(BaseModel, extra="forbid"):
    mute: bool | None = None
    volume: int | None = Field(None, ge=0, le=100)


@router.get("/health")
async def health(live: Referee) -> dict[str, object]:
    """Camera state, frame rate and dropped frames. It needs no key, and so names no file."""
    camera = {name: value for name, value in vars(live.capture.health()).items() if name != "problem"}
    return {"ok": not live.problems(), **camera, "clients": live.events.clients + live.screens.clients}


@router.get("/picture", dependencies=[Depends(viewer)], response_class=Response)
async def picture(request: Request) -> Response:
    """The latest frame with the calls drawn on, as a JPEG."""
    return unstored(await request.app.state.picture.latest())


@router.post("/voice", dependencies=[Depends(player)])
def voice(live: Referee, change: Voice) -> Voice:
    """Mutes the table's loudspeaker or sets its volume, as the settings page does."""
    live.prefer(Preferences(mute=change.mute, volume=change.volume))
    return Voice(mute=live.speaker.mute, volume=live.speaker.volume)


@router.post("/voice/test", dependencies=[Depends(player)], status_code=204)
async def sound_test(live: Referee) -> None:
    """Says hello. If that fails, the scoreboard's `voice.problem` says why."""
    await ask(live, lambda flow: flow.say(replace(flow.commentary.line("sound_test"), fanfare=True, topic="test")))


@router.get("/access")
async def access(request: Request, role: Annotated[Role, Depends(viewer)]) -> dict[str, object]:
    """What the caller's key allows, and whether this table has keys at all."""
    keyed = request.app.state.access.keys_for(request) is not None
    return {"role": role, "keyed": keyed}


@router.get("/guest-link.svg", response_class=Response)
async def guest_link(request: Request, live: Referee, role: Annotated[Role, Depends(viewer)]) -> Response:
    """This party's guest link as a QR code, for the owner or a television."""
    if role != "tv":
        await owner(request)
    if not (keys := request.app.state.access.keys_for(request)):
        raise HTTPException(404, tr("Only this computer is served; start with --host 0.0.0.0 to let guests in."))
    home = for_other_devices(request.base_url)
    code = io.BytesIO()
    segno.make(f"{home}?key={keys.for_party(live.party_link)}").save(code, kind="svg", scale=8, light="white")
    return unstored(code.getvalue(), "image/svg+xml")
