"""The wizards that are open, so that two phones, or two tabs, never work on each other's draft by mistake."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from referee.errors import tr_error
from referee.table.loop import BusyError
from referee.web.wizard.session import Wizard

T = TypeVar("T")

# A draft's photos take tens of megabytes, and a Pi has few to spare.
MOST_DRAFTS = 4
# Requests: two for each draft that may be open.
MOST_WAITING = 8


class OpenDrafts(dict[str, Wizard]):
    """By id. Changes must take their turn through `do`; reads need not."""

    def __init__(self) -> None:
        self._turn, self._waiting = asyncio.Lock(), 0

    def __missing__(self, id: str) -> Wizard:
        raise tr_error("This unfinished calibration is no longer open", "reload the page to see which ones are saved.")

    def add(self, wizard: Wizard) -> Wizard:
        """Makes room by dropping a draft with no work in it."""
        if len(self) >= MOST_DRAFTS:
            if not (spare := [id for id, other in self.items() if not other.unsaved]):
                raise tr_error(
                    "{most} calibrations are not saved yet", "finish or discard one first.", most=MOST_DRAFTS
                )
            del self[spare[0]]
        return self.setdefault(wizard.id, wizard)

    async def do(self, work: Callable[[], T]) -> T:
        """Requests wait their turn on the event loop, and so use up no worker threads."""
        if self._waiting >= MOST_WAITING:
            raise tr_error("The wizard has too many requests waiting", "try again in a moment.", BusyError)
        self._waiting += 1
        try:
            async with self._turn:
                return await asyncio.to_thread(work)
        finally:
            self._waiting -= 1
