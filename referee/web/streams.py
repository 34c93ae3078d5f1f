"""The two server-sent event streams."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header
from fastapi.responses import StreamingResponse

from referee.live.loop import BusyError, Live
from referee.web.access import player
from referee.web.match_thread import Referee

router = APIRouter(prefix="/api", dependencies=[Depends(player)], tags=["streams"])


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


def _stream(live: Live, body: AsyncIterator[str]) -> EventStream:
    if live.events.clients + live.screens.clients >= (most := live.settings.server.max_clients):
        raise BusyError(f"{most} screens are watching already; close one, or raise `max_clients` in the settings.")
    return EventStream(body, headers={"Cache-Control": "no-store"})


@router.get("/events", response_class=EventStream)
async def events(live: Referee, last_event_id: Annotated[int | None, Header()] = None) -> EventStream:
    """One JSON object for each call, doubt, correction and result: from now, or from after `Last-Event-ID`."""
    latest = live.events.last_id
    return _stream(live, live.events.follow(latest if last_event_id is None else min(last_event_id, latest)))


@router.get("/screen", response_class=EventStream)
async def screen(live: Referee) -> EventStream:
    """All that the scoreboard shows: at once, and again whenever it changes."""
    return _stream(live, live.screens.follow(0, heartbeat="event: alive\ndata: {}\n\n"))
