"""Runs the referee and its web server together."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from referee.errors import RefereeError
from referee.live.loop import Live
from referee.service import Notifier
from referee.storage.keys import Keys
from referee.web.access import Access
from referee.web.app import create_app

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
            f"Cannot serve on {host} port {port} ({reason.partition(' (')[0]}); choose another --host or --port."
        ) from error
    # Connections inherit this. Without it, an event that follows another closely waits for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if timeout := getattr(socket, "TCP_USER_TIMEOUT", None):
        listener.setsockopt(socket.IPPROTO_TCP, timeout, GONE_MILLISECONDS)
    return listener


@contextmanager
def serving(live: Live, listener: socket.socket, keys: Keys | None) -> Iterator[threading.Thread]:
    """Starts everything, gives the web server's thread, and stops everything on the way out."""
    config = uvicorn.Config(
        create_app(live, Access(keys)),
        log_config=None,
        access_log=False,  # A link's key would be written to the log.
        proxy_headers=False,
        lifespan="off",
        ws="none",
        limit_concurrency=live.settings.server.max_clients * CONNECTIONS_A_CLIENT + SPARE_CONNECTIONS,
        timeout_graceful_shutdown=1,
    )
    server, notifier = uvicorn.Server(config), Notifier()
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    try:
        live.start()
        thread.start()
        notifier.ready()
        yield thread
    finally:
        notifier.stopping()
        live.events.close()
        live.screens.close()
        server.should_exit = True
        if thread.is_alive():
            thread.join()
        live.stop()
        listener.close()
