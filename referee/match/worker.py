"""Runs a watcher's close readings in a process of their own, and replaces that process if it dies."""

import gc
import logging
import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields
from functools import partial
from importlib import import_module
from typing import Any

from referee.vision.life_cycle import Reader

log = logging.getLogger(__name__)

# Many times the longest reading on the slowest Pi, with the worker's start, and well inside the service's watchdog.
HUNG_SECONDS = 40.0
# After this many readings the reader is copied out, so that a new worker has to repeat no more than these.
SAVE_AFTER_READINGS = 16
# It is copied out sooner if their close-ups take this much memory, as a balloon table's do.
SAVE_AFTER_BYTES = 8 * 2**20
# The most that Linux allows by default. A close-up then crosses in one or two turns of the two processes.
PIPE_BYTES = 2**20
_DEATHS = (EOFError, OSError, pickle.UnpicklingError)


class Worker:
    """One process, which holds one reader at a time. It starts when it is needed, and ends with this program."""

    def __init__(self, wake: Callable[[], None] = lambda: None) -> None:
        """`wake` is called from another thread whenever something that was done `beside` is ready."""
        self._wake, self._courier = wake, ThreadPoolExecutor(1, thread_name_prefix="reading")
        self._process: subprocess.Popen[bytes] | None = None
        self.lock = threading.Lock()
        self.holds: RemoteReader | None = None
        self.cpu_seconds = 0.0
        """What the process had used by its latest answer."""

    def start(self) -> subprocess.Popen[bytes]:
        """Returns at once, while the process imports the games that are in use here."""
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *(name for name in [*sys.modules] if "referee.games." in name)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pipesize=PIPE_BYTES,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl+C is for the program, which then stops its worker.
        )
        return self._process

    def beside(self, work: Callable[[], object]) -> Future[Any]:
        """Has another thread wait for the process."""
        future = self._courier.submit(work)
        future.add_done_callback(lambda _: self._wake())
        return future

    def stop(self) -> None:
        self._courier.shutdown()
        self.kill()

    def kill(self) -> None:
        process, self._process, self.holds = self._process, None, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def ask(self, request: bytes) -> Any:
        process = self.start()
        assert process.stdin and process.stdout
        deadline = threading.Timer(HUNG_SECONDS, process.kill)
        deadline.start()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            answer, self.cpu_seconds = pickle.load(process.stdout)
        finally:
            deadline.cancel()
        if isinstance(answer, str):
            raise RuntimeError(f"A close reading failed:\n{answer}")
        return answer


class RemoteReader:
    """Stands in for a reader that lives in the worker.

    It keeps a copy of the reader and every request since, from which any worker can take up the work.
    """

    def __init__(self, reader: Reader[Any, Any], worker: Worker) -> None:
        self._reader, self.worker = reader, worker
        self._journal: list[bytes] = []
        self._sent: dict[str, object] = {}
        self._ahead: deque[dict[str, object]] = deque()
        """For each reading that may yet be taken back, what had been sent before it."""
        self._withdrawals = 0

    def read(self, close_up: Any, colors: Sequence[str]) -> Any:
        findings = self.read_ahead(close_up, colors)()
        self.confirm()
        return findings

    def read_ahead(self, close_up: Any, colors: Sequence[str]) -> Callable[[], Any]:
        """A reading for another thread to do. It is then to be confirmed, or else taken back."""
        return partial(self._read, close_up, colors, self._withdrawals)

    def confirm(self) -> None:
        """The oldest reading stands."""
        self._ahead.popleft()

    def take_back(self) -> None:
        """The reader is again as if no unconfirmed reading had been asked for."""
        with self.worker.lock:
            self._withdrawals += 1
            if self._ahead:
                del self._journal[-len(self._ahead) :]
                self._sent, self._ahead, self.worker.holds = self._ahead[0], deque(), None

    def _read(self, close_up: Any, colors: Sequence[str], withdrawals: int) -> Any:
        """A field that is the same object as in the last close-up is not sent again, and so stays the same there."""
        values = {field.name: getattr(close_up, field.name) for field in fields(close_up)}
        with self.worker.lock:
            if withdrawals != self._withdrawals:
                return None
            if not self._journal:
                self._journal, self._sent = [_request("load", self._reader, values)], values
            changed = {name: value for name, value in values.items() if value is not self._sent[name]}
            findings = self._ask(request := _request("read", type(close_up), changed, colors))
            self._journal.append(request)
            self._ahead.append(self._sent)
            self._sent = values
        return findings

    def save(self) -> None:
        """For a quiet moment, with every reading confirmed."""
        with self.worker.lock:
            if self.needs_saving:
                self._journal = [self._ask(_request("save"))]

    @property
    def needs_saving(self) -> bool:
        return len(self._journal) > SAVE_AFTER_READINGS or sum(map(len, self._journal[1:])) > SAVE_AFTER_BYTES

    def _ask(self, request: bytes) -> Any:
        try:
            return self._ask_once(request)
        except _DEATHS:
            log.warning("The process that reads the table has died, and is being replaced.")
            self.worker.kill()
            return self._ask_once(request)

    def _ask_once(self, request: bytes) -> Any:
        worker = self.worker
        if worker.holds is not self:
            worker.holds = None
            for earlier in self._journal:
                worker.ask(earlier)
            worker.holds = self
        return worker.ask(request)


def _request(*parts: object) -> bytes:
    return pickle.dumps(parts, pickle.HIGHEST_PROTOCOL)


class _Service:
    """The worker's side: each method is a request."""

    def load(self, reader: Reader[Any, Any], values: dict[str, object]) -> None:
        self._reader, self._values = reader, values

    def read(self, kind: type, changed: dict[str, object], colors: Sequence[str]) -> object:
        self._values |= changed
        return self._reader.read(kind(**self._values), colors)

    def save(self) -> bytes:
        return _request("load", self._reader, self._values)


def _serve() -> None:
    # Buffered whatever the environment says, since a raw write that a signal interrupts stops halfway.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever a library prints is no answer.
    service = _Service()
    for name in sys.argv[1:]:
        import_module(name)
    gc.freeze()  # Or a full collection goes through the libraries too, which takes as long as two readings.
    with suppress(*_DEATHS, KeyboardInterrupt):
        while True:
            method, *arguments = pickle.load(sys.stdin.buffer)
            try:
                answers.write(_request(getattr(service, method)(*arguments), time.process_time()))
            except Exception:
                answers.write(_request(traceback.format_exc(), time.process_time()))
            answers.flush()


if __name__ == "__main__":
    _serve()
