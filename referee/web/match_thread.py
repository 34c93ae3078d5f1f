"""How a route reaches the match thread."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request

from referee.records.storage.keys import Role
from referee.table.game_flow import GameFlow
from referee.table.loop import Live
from referee.table.teaching import Teacher
from referee.web.access import viewer

T = TypeVar("T")


def shared(name: str) -> Any:
    """A dependency on one of the things that `create_app` makes for all requests."""

    async def get(request: Request) -> object:
        return getattr(request.app.state, name)

    return Depends(get)


Referee = Annotated[Live, shared("live")]
TheTeacher = Annotated[Teacher, shared("teacher")]


async def _first_visible(live: Referee, role: Annotated[Role, Depends(viewer)]) -> int:
    return 0 if role == "owner" else await ask(live, lambda flow: flow.host.party.first_round)


FirstVisible = Annotated[int, Depends(_first_visible)]
"""The id of the oldest game that the caller may see."""


async def ask(live: Live, request: Callable[[GameFlow], T]) -> T:
    """Return plain data from `request`: the game flow, its match and its database stay on their own thread."""
    return await asyncio.wrap_future(live.ask(request))
