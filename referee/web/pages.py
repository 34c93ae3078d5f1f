"""Serves the HTML pages in the table's language, and trades the key in a link for a cookie."""

import re
from html import escape
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from referee.games import GAMES
from referee.language import current, tr
from referee.web.access import Access
from referee.web.match_thread import Referee, ask

router = APIRouter(tags=["pages"])

STATIC = Path(__file__).with_name("static")
COOKIE_SECONDS = 365 * 24 * 3600
JUST_PLAY = "referee-just-play"
SENTENCE = re.compile(r"\{\{(.+?)\}\}")


def translated(name: str, status: int = 200) -> HTMLResponse:
    """The page from `static/`, where each sentence stands in double braces."""
    text = (STATIC / name).read_text("utf-8").replace('lang="en"', f'lang="{current().code}"', 1)
    return HTMLResponse(SENTENCE.sub(lambda sentence: escape(tr(sentence[1])), text), status)


def page(request: Request, name: str, locked: str = "locked.html") -> Response:
    """The page, or the one that asks for the key."""
    access: Access = request.app.state.access
    role, key = access.best_key(request)
    if role in (None, "tv"):
        return RedirectResponse("/tv", 303) if role else translated(locked, 401)
    if not (key and "key" in request.query_params):
        return translated(name)
    # The key leaves the address bar, where everyone in front of a TV could read it. A client that is no browser may
    # keep no cookies, so it gets the page at once.
    if "text/html" in request.headers.get("accept", ""):
        response: Response = RedirectResponse(request.url.remove_query_params("key"), 303)
    else:
        response = translated(name)
    keep_key(request, response, key, access.cookie(request))
    return response


def keep_key(request: Request, response: Response, key: str, cookie: str) -> None:
    response.set_cookie(cookie, key, COOKIE_SECONDS, secure=request.url.is_secure, httponly=True, samesite="lax")


@router.get("/", response_class=HTMLResponse)
async def scoreboard(request: Request, live: Referee) -> Response:
    """While nothing is calibrated, the owner's browser is led to the wizard, until it has asked for `/?play`."""
    response, access = page(request, "scoreboard.html"), request.app.state.access
    if "play" in request.query_params:
        response.set_cookie(JUST_PLAY, "yes", httponly=True, samesite="lax")
    elif (
        isinstance(response, HTMLResponse)
        and "text/html" in request.headers.get("accept", "")
        and access.role(request) == "owner"
        and JUST_PLAY not in request.cookies
        and await ask(live, lambda flow: flow.tables.uncalibrated and flow.phase == "waiting")
    ):
        return RedirectResponse("/calibrate", 303)
    return response


def _add_page(name: str) -> None:
    async def show(request: Request) -> Response:
        return page(request, f"{name}.html")

    router.add_api_route(f"/{name}", show, name=f"{name}_page", response_class=HTMLResponse)


def _add_index(name: str, media_type: str, line: str) -> None:
    """A file that takes in one part of every game's `static/`."""
    text = "".join(line.format(game=game) for game in GAMES)

    async def index() -> Response:
        return Response(text, media_type=media_type)

    router.add_api_route(f"/static/{name}", index, include_in_schema=False)


for _page in ("calibrate", "camera", "check", "history", "score", "settings"):
    _add_page(_page)
_add_index("boards.js", "text/javascript", 'export * as {game} from "./{game}/board.js";\n')
_add_index("wizards.js", "text/javascript", 'export * as {game} from "./{game}/wizard.js";\n')
_add_index("boards.css", "text/css", '@import "{game}/board.css";\n')
