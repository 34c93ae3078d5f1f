"""Serves the HTML pages, and trades the key in a link for a cookie."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from referee.web.access import Access
from referee.web.match_thread import Referee, ask

router = APIRouter(tags=["pages"])

STATIC = Path(__file__).with_name("static")
COOKIE_SECONDS = 365 * 24 * 3600
JUST_PLAY = "referee-just-play"


def page(request: Request, name: str) -> Response:
    """The page from `static/`, or the one that asks for the key."""
    access: Access = request.app.state.access
    if not (role := access.role(request)):
        return FileResponse(STATIC / "locked.html", 401)
    if not ((keys := access.keys_for(request)) and "key" in request.query_params):
        return FileResponse(STATIC / name)
    # The key leaves the address bar, where everyone in front of a TV could read it. A client that is no browser may
    # keep no cookies, so it gets the page at once.
    if "text/html" in request.headers.get("accept", ""):
        response: Response = RedirectResponse(request.url.remove_query_params("key"), 303)
    else:
        response = FileResponse(STATIC / name)
    key, secure = keys.owner if role == "owner" else keys.guest, request.url.is_secure
    response.set_cookie(access.cookie(request), key, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


@router.get("/", response_class=FileResponse)
async def scoreboard(request: Request, live: Referee) -> Response:
    """While nothing is calibrated, the owner's browser is led to the wizard, until it has asked for `/?play`."""
    response, access = page(request, "scoreboard.html"), request.app.state.access
    if "play" in request.query_params:
        response.set_cookie(JUST_PLAY, "yes", httponly=True, samesite="lax")
    elif (
        isinstance(response, FileResponse)
        and "text/html" in request.headers.get("accept", "")
        and access.role(request) == "owner"
        and JUST_PLAY not in request.cookies
        and await ask(live, lambda flow: flow.tables.uncalibrated and flow.phase == "waiting")
    ):
        return RedirectResponse("/calibrate", 303)
    return response


@router.get("/calibrate", response_class=FileResponse)
async def wizard(request: Request) -> Response:
    return page(request, "calibrate.html")


@router.get("/camera", response_class=FileResponse)
async def camera(request: Request) -> Response:
    """Makes this device the camera, or shows the QR code that makes a phone one."""
    return page(request, "camera.html")


@router.get("/score", response_class=FileResponse)
async def score(request: Request) -> Response:
    return page(request, "score.html")
