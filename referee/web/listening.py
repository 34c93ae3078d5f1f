"""A listening socket, and a web server for it."""

import socket
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from referee.errors import RefereeError
from referee.settings import ServerSettings

# A browser keeps up to six connections open to one host.
CONNECTIONS_A_CLIENT = 6
SPARE_CONNECTIONS = 32
# A phone that has taken nothing for this long has left, and its place is freed. Linux would wait a quarter of an hour.
GONE_MILLISECONDS = 60_000


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise RefereeError(
            f"Cannot serve on {host} port {port} ({reason.partition(' (')[0]})", "choose another --host or --port."
        ) from error
    # Connections inherit this. Without it, an event that follows another closely waits for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if timeout := getattr(socket, "TCP_USER_TIMEOUT", None):
        listener.setsockopt(socket.IPPROTO_TCP, timeout, GONE_MILLISECONDS)
    return listener


def web_server(app: ASGIApp, settings: ServerSettings, certificate: Path | None = None) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # A link's key would be written to the log.
        proxy_headers=False,
        lifespan="off",
        ws="none",
        limit_concurrency=settings.max_clients * CONNECTIONS_A_CLIENT + SPARE_CONNECTIONS,
        timeout_graceful_shutdown=1,
        ssl_certfile=certificate,
    )
    config.load()
    return uvicorn.Server(config)
