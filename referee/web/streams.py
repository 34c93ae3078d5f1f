"""The two server-sent event streams."""

from collections.abc import AsyncIterator, Callable
from typing import Annotated

from fastapi import APIRouter, Header, Request
from fastapi.responses import StreamingResponse

from referee.language import tr
from referee.table.feed import Message
from referee.table.loop import BusyError, Live
from referee.table.screen import without_earlier_games
from referee.web.match_thread import FirstVisible, Referee

router = APIRouter(prefix="/api", tags=["streams"])


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


def _stream(live: Live, body: AsyncIterator[str]) -> EventStream:
    if live.events.clients + live.screens.clients >= (most := live.settings.server.max_clients):
        raise BusyError(
            tr("{most} screens are watching already; close one, or raise `max_clients` in the settings.", most=most)
        )
    return EventStream(body, headers={"Cache-Control": "no-store"})


def _admitted(request: Request, live: Live, first: int) -> Callable[[], bool]:
    """A guest's or a television's stream ends with the party. Whoever may come back sees only the next one."""
    party = live.party_link
    return lambda: not first or (live.party_link == party and request.app.state.access.role(request) is not None)


@router.get("/events", response_class=EventStream)
async def events(
    request: Request, live: Referee, first: FirstVisible, last_event_id: Annotated[int | None, Header()] = None
) -> EventStream:
    """One JSON object for each call, doubt, correction, changed result, phase and pause.

    It starts from now, or from after `Last-Event-ID`.
    """

    def shown(event: Message) -> Message | None:
        return event if event.get("game_id", first) >= first else None

    latest = live.events.last_id
    after = latest if last_event_id is None else min(last_event_id, latest)
    return _stream(live, live.events.follow(after, shown, _admitted(request, live, first)))


@router.get("/screen", response_class=EventStream)
async def screen(request: Request, live: Referee, first: FirstVisible) -> EventStream:
    """All that the scoreboard shows: at once, and again whenever it changes."""
    is_tv = request.app.state.access.role(request) == "tv"

    def shown(screen: Message) -> Message:
        return without_earlier_games(screen, first, keeps_farewell=is_tv)

    return _stream(live, live.screens.follow(0, shown, _admitted(request, live, first), "event: alive\ndata: {}\n\n"))
