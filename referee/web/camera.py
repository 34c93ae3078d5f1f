"""The routes that choose the table's camera, and those by which a phone is that camera. All are for the owner."""

from typing import Annotated

import segno
from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from starlette.requests import ClientDisconnect

from referee.errors import tr_error
from referee.language import tr
from referee.sources.phone import MOST_FPS
from referee.table.camera_choice import CameraChoice, CameraName
from referee.table.game_flow import GameFlow
from referee.web.access import owner
from referee.web.devices import jpeg, unstored
from referee.web.https import Https
from referee.web.match_thread import Referee, ask, shared

router = APIRouter(prefix="/api", dependencies=[Depends(owner)], tags=["camera"])

PICTURES = "/api/phone/pictures"
# Pixels: enough to tell the cameras apart on a phone.
PREVIEW_WIDTH = 480


Cameras = Annotated[CameraChoice, shared("cameras")]
Page = Annotated[str, Query(min_length=8, max_length=64, description="A name that the page made up for itself.")]


@router.get("/cameras")
def cameras(choice: Cameras) -> dict[str, object]:
    """Every camera that could be used. There are none while a recording plays in place of one."""
    return {"cameras": choice.offered(), "in_use": choice.in_use()}


@router.put("/cameras/in-use", status_code=204)
def choose(choice: Cameras, camera: CameraName) -> None:
    """Changes to one of those, and remembers it."""
    choice.choose(camera)


@router.get("/cameras/preview", response_class=Response)
def preview(live: Referee, choice: Cameras, camera: Annotated[CameraName, Query()]) -> Response:
    """A small JPEG from one of those. A camera that is not in use takes some seconds."""
    if camera != choice.in_use():
        frame = choice.preview(camera)
    elif (health := live.capture.health()).camera == "running" and (latest := live.frame):
        frame = latest
    else:
        raise HTTPException(404, str(health.problem or tr("The camera is starting; wait a moment.")))
    return unstored(jpeg(frame.image, PREVIEW_WIDTH))


@router.post("/phone/invitation")
def invitation(request: Request) -> dict[str, object]:
    """Opens HTTPS, and gives the camera page's `links` with the key, and whether only this computer can open them."""
    https: Https = request.app.state.https
    links = [
        {"address": link, "qr": segno.make(link).svg_data_uri(scale=8, light="white")}
        for link in https.camera_links(reached_at=request.scope["server"][0])
    ]
    return {"links": links, "local": https.is_local}


@router.post("/phone/join")
def join(live: Referee, choice: Cameras, page: Page, take_over: bool = False) -> dict[str, int]:
    """Makes this page the camera, or answers 409 if there is another and it was not asked to take over."""
    choice.join(page, take_over=take_over)
    camera = live.settings.camera
    # A phone's sensor is 4:3, and a wider picture would only be cut from it. This has the pixels of a webcam's 16:9.
    return {"width": camera.width * 4 // 5, "height": camera.width * 3 // 5, "fps": min(camera.fps, MOST_FPS // 2)}


@router.post("/phone/leave", status_code=204)
async def leave(choice: Cameras, page: Page) -> None:
    choice.phone.leave(page)


@router.post(
    PICTURES.removeprefix("/api"), openapi_extra={"requestBody": {"required": True, "content": {"image/jpeg": {}}}}
)
async def picture(
    request: Request,
    choice: Cameras,
    page: Page,
    taken: Annotated[float, Query(ge=0, lt=1e11, description="Seconds, on the phone's own clock.")],
) -> dict[str, bool]:
    """One JPEG. The answer says whether to `hold` the white balance."""
    try:
        choice.phone.receive(page, await request.body(), taken)
    except ClientDisconnect as error:
        raise tr_error("Only part of the picture arrived", "send the next one.") from error
    return {"hold": choice.phone.holding}


@router.get("/phone/outlines")
async def outlines(live: Referee) -> list[list[tuple[int, int]]]:
    """The game's landmarks and pieces, as lines through the picture's pixels."""
    return await ask(live, _outlines)


def _outlines(flow: GameFlow) -> list[list[tuple[int, int]]]:
    match = flow.followed
    if flow.camera_lent or match.watcher.view.status == "searching":
        return []
    marks = match.watcher.marks(match.ruling.believed)
    return [[(round(x), round(y)) for x, y in (*mark.outline, *mark.outline[: mark.closed])] for mark in marks]
