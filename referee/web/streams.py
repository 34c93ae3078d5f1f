"""The two server-sent event streams."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent

from referee.errors import tr_error
from referee.table.feed import Feed, Message
from referee.table.loop import BusyError
from referee.table.screen import without_earlier_games
from referee.web.match_thread import FirstVisible, Referee

# How long a browser waits before it connects again. Its own default is several seconds.
RETRY_MILLISECONDS = 1000


class _Client:
    """One request for a stream. It is made before the answer begins, so that it can still be refused."""

    def __init__(self, request: Request, live: Referee, first: FirstVisible) -> None:
        if live.events.clients + live.screens.clients >= (most := live.settings.server.max_clients):
            raise tr_error(
                "{most} screens are watching already",
                "close one, or raise `max_clients` in the settings.",
                BusyError,
                most=most,
            )
        self.live, self.first, self.latest_event = live, first, live.events.last_id
        self._party = live.party_link
        self.role: Callable[[], object] = partial(request.app.state.access.role, request)

    async def follow(
        self, feed: Feed, after: int, shown: Callable[[Message], Message | None], heartbeat: ServerSentEvent
    ) -> AsyncIterator[ServerSentEvent]:
        """A guest's or a television's stream ends with the party. Whoever may come back sees only the next one."""
        yield ServerSentEvent(retry=RETRY_MILLISECONDS)
        async with aclosing(feed.follow(after)) as news:
            async for kept in news:
                if self.first and (self.live.party_link != self._party or self.role() is None):
                    return
                if kept is None:
                    yield heartbeat
                elif seen := shown(kept[1]):
                    yield ServerSentEvent(id=str(kept[0]), raw_data=kept[2] if seen is kept[1] else json.dumps(seen))


Client = Annotated[_Client, Depends(_Client)]
router = APIRouter(prefix="/api", tags=["streams"])


@router.get("/events", response_class=EventSourceResponse)
async def events(
    client: Client, last_event_id: Annotated[int | None, Header()] = None
) -> AsyncIterator[ServerSentEvent]:
    """One JSON object for each call, doubt, correction, changed result, phase and pause.

    It starts from now, or from after `Last-Event-ID`.
    """

    def shown(event: Message) -> Message | None:
        return event if event.get("game_id", client.first) >= client.first else None

    after = client.latest_event if last_event_id is None else min(last_event_id, client.latest_event)
    async for event in client.follow(client.live.events, after, shown, ServerSentEvent(comment="alive")):
        yield event


@router.get("/screen", response_class=EventSourceResponse)
async def screen(client: Client) -> AsyncIterator[ServerSentEvent]:
    """All that the scoreboard shows: at once, and again whenever it changes."""
    shown = partial(without_earlier_games, first_game=client.first, keeps_farewell=client.role() == "tv")
    async for event in client.follow(client.live.screens, 0, shown, ServerSentEvent(event="alive", data={})):
        yield event
