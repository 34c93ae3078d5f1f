"""Who may reach the referee: its own host names, its own pages, the table's keys, and requests of a sane size."""

import ipaddress
import socket
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, get_args
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from referee.language import tr
from referee.records.storage.keys import Keys, Role

# A set-up or a correction is a few hundred bytes.
MOST_BODY_BYTES = 64 * 1024
EVERYWHERE = ("0.0.0.0", "::")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.casefold() == "localhost"


def local_name() -> str:
    """What this computer is called on a home network."""
    return f"{socket.gethostname().partition('.')[0]}.local".casefold()


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def link(host: str, port: int, key: str, page: str = "") -> str:
    """The address to open for a referee that is bound to `host`."""
    name = local_name() if host in EVERYWHERE else bracketed(host)
    path, mark, fragment = page.partition("#")
    return f"http://{name}:{port}/{path}" + ("" if is_loopback(host) else f"?key={key}") + mark + fragment


@dataclass(frozen=True)
class Access:
    keys: Keys | None
    """None on loopback, where whoever can connect is the owner."""
    https_keys: Keys | None = None
    """HTTPS is for phones, so it has keys even while plain HTTP serves this computer only."""
    party: Callable[[], str] = str
    """Gives what the present party's guest links are made from."""

    def keys_for(self, request: Request) -> Keys | None:
        return self.keys or (self.https_keys if request.scope["scheme"] == "https" else None)

    def role(self, request: Request) -> Role | None:
        return self.best_key(request)[0]

    def best_key(self, request: Request) -> tuple[Role | None, str]:
        """The best of the keys that came, so a guest link does not demote the owner's phone."""
        if (keys := self.keys_for(request)) is None:
            return "owner", ""
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        kept = [request.cookies.get(self.cookie(request, kind), "") for kind in ("key", "tv")]
        offered = {keys.role_of(key, self.party()): key for key in (*kept, bearer, request.query_params.get("key", ""))}
        return next(((role, offered[role]) for role in get_args(Role) if role in offered), (None, ""))

    @staticmethod
    def cookie(request: Request, kind: str = "key") -> str:
        """Browsers share cookies between ports, and one computer may serve two tables."""
        return f"referee-{kind}-{request.url.port or 80}"


async def viewer(request: Request) -> Role:
    """Guards a route that shows a picture or a game."""
    access: Access = request.app.state.access
    if role := access.role(request):
        return role
    raise HTTPException(401, tr("This needs the table's key; scan the table's QR code, or open its link."))


async def player(request: Request) -> Role:
    """Guards a route that changes a game."""
    if (role := await viewer(request)) == "tv":
        raise HTTPException(403, tr("A television can only watch; use a phone."))
    return role


async def owner(request: Request) -> None:
    """Guards a route that calibrates, deletes or runs the party."""
    if await player(request) != "owner":
        raise HTTPException(403, tr("A guest cannot do this; ask the table's owner."))


Player = Annotated[Role, Depends(player)]
OWNER = [Depends(owner)]


class Gate:
    """Turns away other sites' pages, names that merely resolve to this computer, and oversized requests."""

    def __init__(self, app: ASGIApp, names: Iterable[str], larger: Mapping[str, int]) -> None:
        """`larger` gives the most bytes for the routes under a path, where that is not the usual limit."""
        own = (socket.gethostname(), local_name(), local_name().removesuffix(".local"), *names)
        self._app, self._names, self._larger = app, {name.casefold() for name in own}, larger

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        most = next((most for path, most in self._larger.items() if scope["path"].startswith(path)), MOST_BODY_BYTES)
        too_large = HTTPException(
            413, tr("That is over the limit of {most:,} kB; send something smaller.", most=most >> 10)
        )
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > most:
                raise too_large
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        request = Request(scope)
        refusal = self._foreign(request) or (
            too_large if int(request.headers.get("content-length", 0)) > most else None
        )
        app = JSONResponse({"detail": refusal.detail}, refusal.status_code) if refusal else self._app
        return await app(scope, counted, with_headers)

    def _foreign(self, request: Request) -> HTTPException | None:
        host, origin = request.headers.get("host", "").casefold(), request.headers.get("origin")
        try:
            name = (urlsplit(f"//{host}").hostname or "").removesuffix(".")
        except ValueError:
            name = ""
        reached_at = (request.scope.get("server") or ("",))[0].removeprefix("::ffff:")
        if not name or not (is_loopback(name) or name in self._names or name == reached_at):
            return HTTPException(
                400, tr("The referee does not go by this host name; add it to `names` in the settings.")
            )
        if origin is not None and origin.casefold() not in (f"http://{host}", f"https://{host}"):
            return HTTPException(403, tr("Another site's page may not use the referee; open the referee's own page."))
        return None
