"""HTTPS on a second port, since a browser lets only a secure page use the camera. It stays shut until it is needed."""

import asyncio
import socket
import threading
from concurrent.futures import Future
from typing import NamedTuple

import uvicorn
from starlette.types import ASGIApp

from referee.errors import RefereeError, tr_error
from referee.records.storage.keys import Keys
from referee.settings import Settings
from referee.web.access import EVERYWHERE, bracketed, is_loopback
from referee.web.addresses import own_addresses
from referee.web.listening import listen, web_server


class _Open(NamedTuple):
    server: uvicorn.Server
    listener: socket.socket


class Https:
    def __init__(self, settings: Settings, host: str, keys: Keys) -> None:
        # A socket on `::` would not answer at the IPv4 addresses that the links give.
        self._settings, self.host, self.keys = settings, "0.0.0.0" if host in EVERYWHERE else host, keys
        self.app: ASGIApp
        self._lock = threading.Lock()
        self._open: Future[_Open | None] = Future()

    def camera_links(self, reached_at: str | None = None) -> list[str]:
        """Opens the port, renews the certificate if that is due, and gives the camera page's addresses, best first.

        An address at which another device has `reached` this computer is known to work.
        """
        hosts = own_addresses() if self.host in EVERYWHERE else [self.host]
        if not hosts:
            raise tr_error("This computer is on no network", "join the phone's Wi-Fi, or its hotspot.")
        hosts.sort(key=lambda host: host != reached_at)
        port = self._port_for(hosts[0])
        return [f"https://{bracketed(host)}:{port}/camera?key={self.keys.owner}" for host in hosts]

    @property
    def is_local(self) -> bool:
        return is_loopback(self.host)

    async def serve(self) -> None:
        """Runs beside the plain server, in its event loop, until `close`."""
        if opened := await asyncio.wrap_future(self._open):
            await opened.server.serve([opened.listener])

    def close(self) -> None:
        with self._lock:
            if not self._open.done():
                self._open.set_result(None)
            elif opened := self._open.result():
                opened.server.should_exit = True

    def _port_for(self, host: str) -> int:
        # Its library takes 8 MB, and only a phone needs it.
        from referee.records.storage.certificate import certificate_for

        with self._lock:
            certificate = certificate_for(self._settings.state_dir, host)
            if not self._open.done():
                self._open.set_result(_Open(web_server(self.app, self._settings.server, certificate), self._listen()))
            if not (opened := self._open.result()):
                raise tr_error("The referee is stopping", "start it again.")
            assert opened.server.config.ssl
            opened.server.config.ssl.load_cert_chain(certificate)
            return int(opened.listener.getsockname()[1])

    def _listen(self) -> socket.socket:
        """The link carries the port, so any will do if a second table has the usual one."""
        server = self._settings.server
        try:
            return listen(self.host, server.https_port if server.port else 0)
        except RefereeError:
            return listen(self.host, 0)
