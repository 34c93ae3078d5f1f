"""Makes and stores a live game's pictures on a thread of its own, so that the match never waits for them."""

import logging
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from referee.evidence.recorder import FrameFilter, Recorder, Snapshot
from referee.moment import Moment
from referee.storage.pictures import PictureStore

log = logging.getLogger(__name__)

# Each waiting frame holds a few megabytes. Behind a slow disk, the film thins out first and calls lose pictures last.
MOST_FRAMES_WAITING, MOST_CALLS_WAITING = 3, 8


class PictureWriter:
    def __init__(self, store: PictureStore) -> None:
        self.store = store
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="pictures")
        self._waiting: deque[Future[None]] = deque()
        self._round: tuple[int, FrameFilter, Recorder] | None = None
        self._failed = False

    def start(self, games: Collection[int]) -> None:
        """Drops the pictures of any game but these, and applies a cap that was lowered since the last run."""
        self.keep_only(games)
        self._later(self.store.make_room)

    def stop(self) -> None:
        self._worker.shutdown()

    def take(self, moment: Moment) -> None:
        """For the match thread. It only hands the frame on."""
        if not self.store.cap_bytes:
            return
        if moment.frame is None and moment.update is None:
            # A history that was started afresh uses its numbers again.
            self.forget(moment.game_id)
            return
        if self._round is None or self._round[0] != moment.game_id:
            self._round = moment.game_id, FrameFilter(), Recorder(partial(self.store.keep, moment.game_id))
        _, frame_filter, recorder = self._round
        while self._waiting and self._waiting[0].done():
            self._waiting.popleft()
        snapshot = Snapshot.of(moment.match, moment.frame, moment.update)
        most = MOST_CALLS_WAITING if snapshot.essential else MOST_FRAMES_WAITING
        if len(self._waiting) < most and frame_filter.passes(snapshot):
            self._waiting.append(self._later(partial(recorder.see, snapshot)))

    def forget(self, game: int) -> "Future[None]":
        return self._later(partial(self.store.remove, game))

    def keep_only(self, games: Collection[int]) -> "Future[None]":
        return self._later(partial(self.store.keep_only, games))

    def caught_up(self) -> "Future[None]":
        """Done once everything that was taken so far is on the disk."""
        return self._later(lambda: None)

    def _later(self, work: Callable[[], object]) -> "Future[None]":
        def guarded() -> None:
            try:
                work()
            except Exception:
                if not self._failed:
                    log.exception("A picture could not be kept")
                self._failed = True

        return self._worker.submit(guarded)
