"""Makes and stores a live game's pictures and clips on threads of their own, so that the match never waits for them."""

import logging
import traceback
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from referee.records.evidence.call_pictures import CallPictures
from referee.records.evidence.footage import Footage
from referee.records.evidence.winning_shot import keep_winning_shot
from referee.records.moment import MatchSnapshot, Moment
from referee.records.storage.pictures import GameFolder, PictureStore

log = logging.getLogger(__name__)

# Each waiting frame holds a few megabytes. Behind a slow disk, the clips thin out first...
MOST_FRAMES_WAITING = 4
# ...and calls lose their pictures last.
MOST_CALLS_WAITING = 8


class _Worker:
    """Does its work in order. No failure stops it."""

    def __init__(self, name: str, most_frames: int) -> None:
        self._most_frames = most_frames
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=name)
        self._waiting: deque[Future[None]] = deque()
        self.logged: set[str] = set()
        """The round's failures that are in the log, since one may come again with every frame."""

    def offer(self, see: Callable[[MatchSnapshot], None], snapshot: MatchSnapshot) -> None:
        """For the match thread. The snapshot is dropped if too many are waiting."""
        while self._waiting and self._waiting[0].done():
            self._waiting.popleft()
        if len(self._waiting) < (MOST_CALLS_WAITING if snapshot.essential else self._most_frames):
            self._waiting.append(self.do(partial(see, snapshot)))

    def do(self, *steps: Callable[[], object]) -> "Future[None]":
        def guarded() -> None:
            try:
                for step in steps:
                    step()
            except Exception as error:
                if (failure := f"{type(error)} at {traceback.extract_tb(error.__traceback__)[-1]}") not in self.logged:
                    self.logged.add(failure)
                    log.exception("A picture could not be kept")

        return self._thread.submit(guarded)

    def stop(self) -> None:
        self._thread.shutdown()


@dataclass(frozen=True)
class _Recording:
    folder: GameFolder
    pictures: CallPictures
    footage: Footage


class PictureWriter:
    def __init__(self, store: PictureStore) -> None:
        self.store = store
        self._pictures, self._clips = _Worker("pictures", 1), _Worker("clips", MOST_FRAMES_WAITING)
        self._round: _Recording | None = None

    def start(self, games: Collection[int]) -> None:
        """Drops the pictures of any game but these, and applies a cap that was lowered since the last run."""
        self.store.keep_only(games)
        self._pictures.do(self.store.make_room)

    def stop(self) -> None:
        self.flush()
        self._clips.stop()
        self._pictures.stop()

    def take(self, moment: Moment) -> None:
        """For the match thread. It only hands the frame on."""
        if not self.store.cap_bytes:
            return
        if self._round is None or self._round.folder.game != moment.game_id:
            self.flush(self._pictures.logged.clear, self._clips.logged.clear)
            folder = GameFolder(self.store, moment.game_id)
            self._round = _Recording(folder, CallPictures(folder), Footage(folder))
        if moment.frame and not moment.frame.is_placeholder:
            snapshot = MatchSnapshot.of(moment.match, moment.frame, moment.update)
            self._pictures.offer(self._round.pictures.see, snapshot)
            self._clips.offer(self._round.footage.see, snapshot)
        if moment.update and moment.update.after.outcome:
            self.flush(partial(keep_winning_shot, self._round.folder, moment.update.after))

    def keep_only(self, games: Collection[int]) -> "Future[None]":
        return self.flush(partial(self.store.keep_only, games))

    def caught_up(self) -> "Future[None]":
        """Done once the pictures of every call so far are on the disk."""
        return self._pictures.do()

    def flush(self, *then: Callable[[], object]) -> "Future[None]":
        """Done once the clip that is being filmed is there too."""
        filmed = self._clips.do(self._round.footage.flush) if self._round else self._clips.do()
        return self._pictures.do(filmed.result, *then)
