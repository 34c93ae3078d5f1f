"""Tells systemd how the referee is doing. Outside a service, nothing is sent."""

import logging
import math
import os
import socket
import time
from collections.abc import Callable

log = logging.getLogger(__name__)

# systemd asks for a sign of life every half period; a quarter leaves room for one to be late or lost.
SIGNS_PER_PERIOD = 4


class Notifier:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._interval = float(os.environ.get("WATCHDOG_USEC", "inf")) / 1e6 / SIGNS_PER_PERIOD
        self._clock = clock
        self._due = -math.inf if math.isfinite(self._interval) else math.inf

    def ready(self) -> None:
        self._send("READY=1")

    def alive(self) -> None:
        """Feeds the watchdog. Call it on every turn of the match loop: it sends only when a sign is due."""
        if (now := self._clock()) >= self._due:
            self._due = now + self._interval
            self._send("WATCHDOG=1")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _send(self, message: str) -> None:
        if not self._address:
            return
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.setblocking(False)
                channel.sendto(message.encode(), self._address)
        except OSError as error:
            log.warning("Cannot send %s to systemd: %s", message, error)
