"""Hands what happens on the match thread to any number of web clients, without ever waiting for one."""

import asyncio
import json
import threading
from collections import deque
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

Message: TypeAlias = Mapping[str, Any]

# Seconds. A page that hears nothing for three of these takes its connection for dead.
HEARTBEAT_SECONDS = 5.0


class Feed:
    """The latest `keep` messages. Each client reads at its own pace, and one that falls behind misses the oldest."""

    def __init__(self, keep: int) -> None:
        self._messages: deque[tuple[int, Message, str]] = deque(maxlen=keep)
        self._lock = threading.Lock()
        self._clients: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        self._closed = False
        self.last_id = 0

    @property
    def clients(self) -> int:
        return len(self._clients)

    def publish(self, id: int, message: Message) -> None:
        with self._lock:
            self._messages.append((id, message, json.dumps(message)))
            self.last_id = id
        self._wake()

    def drop(self, is_unwanted: Callable[[Message], bool]) -> None:
        with self._lock:
            self._messages = deque((kept for kept in self._messages if not is_unwanted(kept[1])), self._messages.maxlen)

    def close(self) -> None:
        self._closed = True
        self._wake()

    def _wake(self) -> None:
        with self._lock:
            clients = list(self._clients.items())
        for news, loop in clients:
            with suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(news.set)

    async def follow(self, after: int) -> AsyncGenerator[tuple[int, Message, str] | None]:
        """Each message with a higher id than `after`, with that id and its JSON; and None after a quiet spell."""
        news = asyncio.Event()
        with self._lock:
            self._clients[news] = asyncio.get_running_loop()
        try:
            while not self._closed:
                news.clear()
                with self._lock:
                    fresh = [kept for kept in self._messages if kept[0] > after]
                for kept in fresh:
                    after = kept[0]
                    yield kept
                try:
                    await asyncio.wait_for(news.wait(), HEARTBEAT_SECONDS)
                except TimeoutError:
                    yield None
        finally:
            with self._lock:
                del self._clients[news]
