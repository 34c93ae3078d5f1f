"""A phone's camera, whose pictures the page at /camera sends one by one."""

import io
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import PIL.Image

from calibration.file import LONGEST_SIDE
from referee.errors import RefereeError, tr_error
from referee.imaging.jpeg import decoded
from referee.sources.frame import Frame
from referee.sources.steady import STALL_SECONDS, steady_frames

# Room for a detailed picture of the largest size.
MOST_BYTES = 2**20
# A smaller picture could not show a kiwi's colour.
LEAST_SIDE = 120
# The page sends up to 30 a second, and a network may deliver them in bursts.
MOST_FPS = 60
# As many as the page has under way, so that a burst loses none.
WAITING = 3


class NotTheCamera(RefereeError):
    """Another phone or camera is the table's camera."""


class TooManyPictures(RefereeError):
    pass


class _Sent(NamedTuple):
    jpeg: bytes
    time: float


class Phone:
    """One page at a time is the camera. It is known by a name that it makes up, and may call from any thread."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._changed = clock, threading.Condition()
        self._inbox: deque[_Sent] = deque(maxlen=WAITING)
        self._arrivals: deque[float] = deque(maxlen=MOST_FPS)
        self._page: str | None = None
        self._settled: str | None = None
        """The page whose pictures have reached the game before."""
        self.holding = False
        """Whether the page should hold its white balance, which is all that a browser can hold."""

    def join(self, page: str, *, take_over: bool = False) -> None:
        with self._changed:
            if self._page not in (None, page) and not take_over:
                raise tr_error("Another phone is the table's camera", "stop it, or take over from it.", NotTheCamera)
            self._change_to(page)

    def leave(self, page: str | None = None) -> None:
        """With no `page`, whichever is the camera leaves."""
        with self._changed:
            if page in (None, self._page):
                self._change_to(None)

    def receive(self, page: str, jpeg: bytes, taken: float) -> None:
        """`taken` is in seconds on the phone's own clock."""
        _check(jpeg)
        with self._changed:
            if page != self._page:
                raise tr_error("This phone is not the table's camera", "start the camera on it again.", NotTheCamera)
            now = self._clock()
            if len(self._arrivals) == MOST_FPS and now - self._arrivals[0] < 1:
                raise tr_error("That is over {most} pictures a second", "send fewer.", TooManyPictures, most=MOST_FPS)
            self._arrivals.append(now)
            self._inbox.append(_Sent(jpeg, taken))
            self._changed.notify_all()

    def frames(self) -> Iterator[Frame]:
        """A phone that comes back after a gap has been settled all along, so no more of its pictures are kept back."""
        with self._changed:
            self._changed.wait_for(lambda: self._page, STALL_SECONDS)
            page, self.holding = self._page, False
        if page is None:
            raise self._silent()
        for frame in steady_frames(_Running(self, page), settled=page == self._settled):
            self._settled = page
            yield frame

    def take(self, page: str) -> _Sent:
        """The oldest picture that waits. Another page has another clock, so its coming ends this one's pictures."""
        with self._changed:
            self._changed.wait_for(lambda: self._inbox or self._page != page, STALL_SECONDS)
            if self._page != page or not self._inbox:
                raise self._silent()
            return self._inbox.popleft()

    def _change_to(self, page: str | None) -> None:
        if page != self._page:
            self._page = page
            self._inbox.clear()
            self._changed.notify_all()

    def _silent(self) -> RefereeError:
        if self._page is None:
            return tr_error("No phone is the camera yet", "scan the camera's QR code with one.")
        return tr_error("The phone sends no pictures", "unlock it, bring its page to the front, and check its Wi-Fi.")


class _Running:
    def __init__(self, phone: Phone, page: str) -> None:
        self._phone, self._page, self._latest = phone, page, -math.inf

    def read(self) -> Frame:
        """Passes over a picture that is damaged, or that a later one has overtaken."""
        for _ in range(MOST_FPS):
            jpeg, taken = self._phone.take(self._page)
            if (image := decoded(jpeg)) is not None and taken > self._latest:
                self._latest = taken
                return Frame(image, 0, taken)
        raise tr_error("The phone sends no pictures that can be used", "load its page again.")

    def hold(self) -> None:
        self._phone.holding = True

    def is_held(self) -> bool:
        """The page does not say how a picture was taken."""
        return False

    def let_go(self) -> None:
        self._phone.holding = False


def _check(jpeg: bytes) -> None:
    try:
        size = PIL.Image.open(io.BytesIO(jpeg), formats=["JPEG"]).size
    except (OSError, PIL.Image.DecompressionBombError) as error:
        raise tr_error("This picture is damaged or is not a JPEG", "send a JPEG.") from error
    if not LEAST_SIDE <= min(size) <= max(size) <= LONGEST_SIDE:
        raise tr_error(
            "This picture is {size}×{other_size}",
            "send {least} to {most} pixels a side.",
            size=size[0],
            other_size=size[1],
            least=LEAST_SIDE,
            most=LONGEST_SIDE,
        )
