"""How the routes that correct a game pass that on to the calibration."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import Annotated

from fastapi import Depends, Request

from referee.records.storage.keys import Role
from referee.table.game_flow import GameFlow
from referee.table.teaching import Teacher
from referee.web.access import player

# The answer to a correction waits for its lesson, so that a program can rely on it, but no longer than this.
LEARNING_SECONDS = 2.0


async def _teacher(request: Request) -> Teacher:
    teacher: Teacher = request.app.state.teacher
    return teacher


TheTeacher = Annotated[Teacher, Depends(_teacher)]


class _Teaching:
    """For one request."""

    def __init__(self, teacher: TheTeacher, role: Annotated[Role, Depends(player)]) -> None:
        self._teacher, self._by_owner = teacher, role == "owner"
        self._learned: Future[None] | None = None

    def after(self, correction: Callable[[GameFlow], None]) -> Callable[[GameFlow], None]:
        """The same correction or undo, of which the teacher is then told."""

        def corrected(flow: GameFlow) -> None:
            correction(flow)
            self._learned = self._teacher.note(flow, by_owner=self._by_owner)

        return corrected

    async def done(self) -> None:
        if self._learned:
            await asyncio.wait([asyncio.wrap_future(self._learned)], timeout=LEARNING_SECONDS)


Teaching = Annotated[_Teaching, Depends(_Teaching)]
