"""Runs the referee and its web servers together."""

import asyncio
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from referee.records.storage.keys import Keys, load_keys
from referee.table.loop import Live
from referee.table.service import Notifier
from referee.web.access import Access
from referee.web.app import create_app
from referee.web.https import Https
from referee.web.listening import listen, web_server

__all__ = ["listen", "serving"]


class Serving(NamedTuple):
    thread: threading.Thread
    https: Https


@contextmanager
def serving(live: Live, listener: socket.socket, keys: Keys | None, https_host: str | None = None) -> Iterator[Serving]:
    """Starts everything, and stops everything on the way out. HTTPS has the listener's host unless it is given one."""
    settings, notifier = live.settings, Notifier()
    https = Https(settings, https_host or listener.getsockname()[0], keys or load_keys(settings.state_dir))
    https.app = create_app(live, Access(keys, https.keys, lambda: live.party_link), https)
    server = web_server(https.app, settings.server)

    async def serve_both() -> None:
        await asyncio.gather(server.serve([listener]), https.serve())

    def run() -> None:
        # The usual loop on Windows closes a listening socket for good when one connection is cut as it is accepted.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(serve_both())

    thread = threading.Thread(target=run, name="web", daemon=True)
    try:
        live.start()
        thread.start()
        notifier.ready()
        yield Serving(thread, https)
    finally:
        notifier.stopping()
        live.events.close()
        live.screens.close()
        server.should_exit = True
        https.close()
        if thread.is_alive():
            thread.join()
        live.stop()
        listener.close()
