"""Hands what happens on the match thread to any number of web clients, without ever waiting for one."""

import asyncio
import json
import threading
from collections import deque
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict

from referee.game_json import doubt_json, event_json, game_json
from referee.match import Update
from referee.rules.log import Answer, Insert, Replace, Retract, Undo

# A comment this often keeps a quiet connection open, and shows up a client that has gone.
HEARTBEAT_SECONDS = 5.0
# An event's id is made of its game, its log entry and its place among that entry's events, so it survives a restart.
IDS_A_GAME, IDS_AN_ENTRY = 10**9, 10**3


class Feed:
    """The latest `keep` messages. Each client reads at its own pace, and one that falls behind misses the oldest."""

    def __init__(self, keep: int) -> None:
        self._messages: deque[tuple[int, str]] = deque(maxlen=keep)
        self._lock = threading.Lock()
        self._clients: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        self._closed = False

    @property
    def clients(self) -> int:
        return len(self._clients)

    @property
    def last_id(self) -> int:
        with self._lock:
            return self._messages[-1][0] if self._messages else 0

    def publish(self, id: int, message: Mapping[str, object]) -> None:
        with self._lock:
            self._messages.append((id, f"id: {id}\ndata: {json.dumps(message)}\n\n"))
        self._wake()

    def close(self) -> None:
        self._closed = True
        self._wake()

    def _wake(self) -> None:
        with self._lock:
            clients = list(self._clients.items())
        for news, loop in clients:
            with suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(news.set)

    async def follow(self, after: int, heartbeat: str = ": alive\n\n") -> AsyncIterator[str]:
        """The body of a server-sent event stream: every message with a higher id than `after`."""
        news = asyncio.Event()
        with self._lock:
            self._clients[news] = asyncio.get_running_loop()
        try:
            yield "retry: 1000\n\n"
            while not self._closed:
                news.clear()
                with self._lock:
                    fresh = [(id, text) for id, text in self._messages if id > after]
                if fresh:
                    after = fresh[-1][0]
                    yield "".join(text for _, text in fresh)
                try:
                    async with asyncio.timeout(HEARTBEAT_SECONDS):
                        await news.wait()
                except TimeoutError:
                    yield heartbeat
        finally:
            with self._lock:
                del self._clients[news]


def messages(game_id: int, update: Update) -> Iterator[tuple[int, dict[str, object]]]:
    """One message for each call, doubt, correction and result of an update, with its id."""
    first = game_id * IDS_A_GAME + update.entries[0].id * IDS_AN_ENTRY
    for place, message in enumerate(_news(update)):
        yield first + place, {**message, "game_id": game_id}


def _news(update: Update) -> Iterator[dict[str, object]]:
    before, after = game_json(update.before)["result"], game_json(update.after)["result"]
    for entry in update.entries:
        if isinstance(entry.what, Retract | Replace | Insert | Answer | Undo):
            stamp = {"id": entry.id, "frame": entry.frame, "time": round(entry.time, 2), "by": entry.by}
            yield {"type": "correction", **stamp, "correction": asdict(entry.what), "over": after is not None}
    yield from (event_json(event, update.after.state.setup) for event in update.new_events)
    known = {asked.id for asked in update.before.doubts}
    yield from ({"type": "doubt", **doubt_json(asked)} for asked in update.after.doubts if asked.id not in known)
    if isinstance(after, dict) and after != before:
        yield {"type": "result", **after}
