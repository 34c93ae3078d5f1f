"""The television: a scoreboard that only watches, and the short code that lets it in."""

import secrets
import time

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from referee.language import tr
from referee.web import pages
from referee.web.access import Access, owner
from referee.web.addresses import for_other_devices

router = APIRouter(tags=["tv"])

# Few enough to type with a remote control.
DIGITS = 6
# A code exists only while the owner is pairing, and so a guesser has one chance in 200,000 each time.
MOST_TRIES = 5
# Long enough to find the television's browser.
CODE_SECONDS = 300


class Pairing:
    """For the event loop only."""

    def __init__(self) -> None:
        self._code, self._tries_left, self._expires = "", 0, 0.0

    def new_code(self) -> str:
        self._code = f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"
        self._tries_left, self._expires = MOST_TRIES, time.monotonic() + CODE_SECONDS
        return self._code

    def accepts(self, typed: str) -> bool:
        """A code lets one television in."""
        if not self._tries_left or time.monotonic() > self._expires:
            return False
        is_right = secrets.compare_digest("".join(typed.split()).encode(errors="replace"), self._code.encode())
        self._tries_left = 0 if is_right else self._tries_left - 1
        return is_right


class Typed(BaseModel, extra="forbid"):
    code: str


@router.get("/tv", response_class=HTMLResponse)
async def tv(request: Request) -> Response:
    """The scoreboard with no buttons, or else the page that asks for the code."""
    if request.app.state.access.role(request) == "tv":
        return pages.translated("scoreboard.html")
    return pages.page(request, "scoreboard.html", locked="pair.html")


@router.post("/api/tv/code", dependencies=[Depends(owner)])
async def code(request: Request) -> dict[str, object]:
    """A new code to type on a television. It works once, for five minutes, and not after five wrong tries."""
    address = f"{for_other_devices(request.base_url)}tv"
    return {"address": address, "code": request.app.state.pairing.new_code(), "seconds": CODE_SECONDS}


@router.post("/api/tv/pair", status_code=204)
async def pair(request: Request, response: Response, typed: Typed | None = None) -> None:
    """Trades the code for a cookie that can only watch."""
    access: Access = request.app.state.access
    if not (typed and request.app.state.pairing.accepts(typed.code)):
        raise HTTPException(401, tr("That code is wrong or too old; get a new one from the menu on your phone."))
    if keys := access.keys_for(request):
        pages.keep_key(request, response, keys.tv, access.cookie(request, "tv"))
