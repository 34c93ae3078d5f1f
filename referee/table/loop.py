"""The one thread that owns the match and the database. Everything else asks it."""

import logging
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future
from typing import Any, TypeVar

from referee.errors import RefereeError, tr_error
from referee.language import current, tr, tr_later, use_language
from referee.match import updates
from referee.match.pipeline import Pipeline
from referee.match.worker import Worker
from referee.records.evidence.writer import PictureWriter
from referee.records.moment import Moment
from referee.records.storage.checkpoint import Checkpoint
from referee.records.storage.games import Games
from referee.records.storage.pictures import PictureStore
from referee.records.storage.preferences import Preferences, load_preferences, save_preferences
from referee.settings import Settings
from referee.sources.frame import Frame
from referee.sources.realtime import Capture
from referee.table import screen
from referee.table.events import messages
from referee.table.feed import Feed
from referee.table.game_flow import GameFlow
from referee.table.game_tables import Tables
from referee.table.host import Host
from referee.table.memory import give_back, limit_heaps
from referee.table.service import Notifier
from referee.table.voice.line import COUNTDOWN, SpokenLine, beats
from referee.table.voice.mixer import MOST_WAITING
from referee.table.voice.phrases import Phrases
from referee.table.voice.speaker import Speaker
from referee.vision.life_cycle import StagedWatcher

log = logging.getLogger(__name__)
T = TypeVar("T")

# With no frames, timers and the watchdog are still served this often.
TICK_SECONDS = 0.1
# Several whole games, for a client that reconnects.
EVENTS_KEPT = 500
# Requests that may wait for the match thread: two for each screen.
MOST_REQUESTS = 64
# A fault is shown this long after it last happened.
FAULT_SECONDS = 10.0
# What a full disk refused is offered to it again this often.
CATCH_UP_SECONDS = 2.0
# Other work takes a step this often, even if the match never catches up with the camera.
GIVE_WAY_SECONDS = 1.0
UNSAVED = tr_later("This game cannot be saved just now, but play can go on; check that the disk is not full.")
UNREADABLE = tr_later("The recording cannot be read to its end; copy it from the camera again.")


class BusyError(RefereeError):
    """A limit on clients or requests was reached."""


class Live:
    """A camera, a game flow, a voice and two feeds: `events` for programs and `screens` for scoreboards."""

    def __init__(
        self, settings: Settings, capture: Capture, load_tables: Callable[[], Tables], language: str | None = None
    ) -> None:
        """`language` overrides both the settings and the settings page, until that is used again."""
        self._given, self._asked_for = settings, Preferences(language=language)
        self._chosen, self._choosing = load_preferences(settings.state_dir), threading.Lock()
        self.settings = settings = self._chosen.updated(self._asked_for).over(settings)
        use_language(settings.voice.language)
        self.capture, self._load_tables, self.speaker = capture, load_tables, Speaker(settings)
        self._mqtt = None
        if settings.mqtt.host:
            from referee.table.mqtt import MqttPublisher  # Few tables have a broker, and its library takes memory.

            self._mqtt = MqttPublisher(settings.mqtt)
        self.is_demo = False
        """A demo ends when its page has gone, so that page stays connected while it is hidden."""
        self.events, self.screens = Feed(EVENTS_KEPT), Feed(1)
        phrases, tables = Phrases(settings.voice.phrases), load_tables()
        checkpoint = Checkpoint(settings.state_dir, keeps_pictures=settings.storage.picture_cap_mb > 0)
        games = Games(settings.state_dir)
        self._host = Host(games, phrases)
        self._host.on_forget = self._forget
        self._flow = GameFlow(tables, games, checkpoint, self._host, capture, phrases, settings.play)
        self._flow.say, self._flow.prepare = self._say, self.speaker.prepare
        self.pictures = PictureWriter(PictureStore(settings.state_dir, settings.storage.picture_cap_mb * 10**6))
        self._flow.listeners.append(self._publish)
        self.listeners = self._flow.listeners
        """Called on the match thread after each announcement and for each frame of a round, so they must be quick."""
        self._requests: queue.Queue[tuple[int, Callable[[GameFlow], Any], Future[Any]]] = queue.Queue(MOST_REQUESTS)
        self._wake, self._idle = threading.Event(), threading.Event()
        self._worker = Worker(self._wake.set)
        self._pipeline = capture.backlog = Pipeline(capture, self._worker, self._worker.beside)
        self._thread = threading.Thread(target=self._run, name="match", daemon=True)
        self._said: deque[dict[str, object]] = deque(maxlen=MOST_WAITING)
        self._lines = self._frames_seen = 0
        self._shown: object = None
        self._phase, self._paused = "", False
        self._fault: tuple[str, float] | None = None
        self._stopping = False

    def start(self) -> None:
        limit_heaps()
        flow = self._flow
        flow.resume(time.monotonic())
        if isinstance(flow.followed.watcher, StagedWatcher):
            self._worker.start()  # That takes some seconds on a Pi.
        if round := flow.round:
            for update in updates(round.match.setup, round.match.log):
                for id, message in messages(round.id, update, round.swatches):
                    self._send(message, id)
        flow.change_settings(self.settings.play)
        self.pictures.start(flow.games.every_id)
        self._show()
        self.speaker.start()
        if self._mqtt:
            self._mqtt.start()
        self.capture.start(self._wake.set)
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()
        self.events.close()
        self.screens.close()
        if self._thread.is_alive():
            self._thread.join()
        self.capture.stop()
        self._worker.stop()
        self.speaker.stop()
        if self._mqtt:
            self._mqtt.stop()
        self.pictures.stop()
        self._host.party.follow_clock()
        self._flow.games.close()

    def ask(self, request: Callable[[GameFlow], T]) -> "Future[T]":
        """Runs `request` on the match thread, once the frames that await their readings have been seen.

        So a round that is finished by hand counts what had landed, however slow the computer.
        """
        answer: Future[T] = Future()
        try:
            self._requests.put_nowait((self._frames_seen + len(self._pipeline), request, answer))
        except queue.Full:
            raise tr_error("The referee has too many requests waiting", "try again in a moment.", BusyError) from None
        self._wake.set()
        return answer

    def give_way(self) -> None:
        """For other threads' long work, between its steps: waits until no frame is being analysed or waiting to be."""
        self._idle.wait(GIVE_WAY_SECONDS)

    def reload(self) -> None:
        """Loads the calibrations again. The slow part runs on the caller's thread, so play goes on meanwhile."""
        tables = self._load_tables()
        self.ask(lambda flow: flow.use(tables)).result()

    def prefer(self, changes: Preferences | None) -> None:
        """Applies and keeps what was chosen on a page. None goes back to the settings file."""
        with self._choosing:
            self._chosen = chosen = self._chosen.updated(changes) if changes else Preferences()
            if changes is None or changes.language:
                self._asked_for = Preferences()
            self.settings = settings = chosen.updated(self._asked_for).over(self._given)
            if changes and changes == Preferences(mute=changes.mute, volume=changes.volume):
                # A new voice would cut off the line that is being spoken, and make every other one again.
                self.speaker.volume = settings.voice.volume
                self.speaker.set_mute(settings.voice.mute)
            else:
                use_language(settings.voice.language)
                self.speaker.use(settings)
                self.ask(lambda flow: flow.change_settings(settings.play)).result()
            try:
                save_preferences(settings.state_dir, chosen)
            except RefereeError as error:
                log.warning("%s", error)
                raise tr_error("This lasts only until a restart", "check that the disk is not full.") from error

    def erase_names(self) -> None:
        """For the match thread: the guest lists, and the lines that were lately spoken."""
        self._host.party.erase_names()
        self._said.clear()

    @property
    def party_link(self) -> str:
        return self._host.party.link

    @property
    def frame(self) -> Frame | None:
        """The latest picture, paused or not."""
        return self._flow.frame

    def problems(self) -> list[str]:
        """For the scoreboard. The sentences that name files are in the program's log."""
        flow = self._flow
        fault = self._fault[0] if self._fault and time.monotonic() < self._fault[1] else None
        unsaved = tr(UNSAVED) if flow.games.problem else None
        error = self.capture.health().problem
        camera = None if error is None else tr(UNREADABLE) if self.capture.rewinds else error.on_page
        return [text for text in (camera, fault, unsaved, *map(str, flow.tables.problems)) if text]

    def _run(self) -> None:
        notifier, flow, caught_up = Notifier(), self._flow, 0.0
        while not self._stopping:
            notifier.alive()
            self._wake.clear()
            has_seen = False
            try:
                flow.now = time.monotonic()
                self._serve_requests()
                has_seen = self._see()
                self._frames_seen += has_seen
                # While a reading is awaited, the view is behind the clock.
                if has_seen or flow.camera_lent or not self._pipeline:
                    flow.tick(time.monotonic())
                if flow.now - caught_up > CATCH_UP_SECONDS:
                    caught_up = flow.now
                    self._host.party.follow_clock()
                    flow.games.catch_up()
                self._show()
            except Exception as error:
                self._report(error)
            if not has_seen:
                self._idle.set()
                self._wake.wait(TICK_SECONDS)

    def _see(self) -> bool:
        """Whether there was a frame. While the camera is lent, the watcher must not be shown any."""
        flow = self._flow
        watcher, colors = flow.followed.watcher, flow.followed.setup.only_colors
        self._idle.clear()
        try:
            frame = self.capture.take() if flow.camera_lent else self._pipeline.take(watcher, colors)
            if frame is None:
                return False
            flow.see(frame)
        except RefereeError as error:
            self._report(error)
        except Exception as error:
            self._report(error)
            flow.recover()
        return True

    def _serve_requests(self) -> None:
        for _ in range(self._requests.qsize()):
            if self._frames_seen < self._requests.queue[0][0] and self._pipeline and not self._flow.camera_lent:
                return
            _, request, answer = self._requests.get()
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(request(self._flow))
                except Exception as error:
                    answer.set_exception(error)

    def _report(self, error: Exception) -> None:
        """One bad frame must not end the day's play. The same fault again is not logged again."""
        known = isinstance(error, RefereeError)
        text = str(error) if known else tr("The referee stumbled; check that the scoreboard matches the table.")
        if text not in self.problems():
            log.error("%s", text, exc_info=None if known else error)
        self._fault = (text, time.monotonic() + FAULT_SECONDS)

    def _say(self, line: SpokenLine) -> None:
        self.speaker.say(line)
        if line.text:
            self._lines += 1
            parts = {"beats": beats(line.text)} if line.phrase == COUNTDOWN else {}
            manner = {"urgent": line.urgent, "aside": line.aside, "news": line.news, "kept": line.kept}
            self._said.append({"number": self._lines, "text": line.text, **manner, **parts})

    def _publish(self, moment: Moment) -> None:
        """The picture writer hears first, so that whoever is told of a call can wait for its pictures."""
        self.pictures.take(moment)
        if moment.update:
            for id, message in messages(moment.game_id, moment.update, self._flow.current.swatches):
                self._send(message, id)
            self._show()
        self._publish_phase()

    def _publish_phase(self) -> None:
        flow = self._flow
        if flow.round and flow.round.timer.paused != self._paused:
            self._paused = flow.round.timer.paused
            self._send({"type": "pause", "paused": self._paused, "game_id": flow.round.id})
        if flow.phase != self._phase:
            self._phase = flow.phase
            self._send({"type": "phase", "phase": flow.phase})
            give_back()

    def _send(self, message: dict[str, object], id: int = 0) -> None:
        self.events.publish(max(id, self.events.last_id + 1), message)
        if self._mqtt:
            self._mqtt.publish(message)

    def _forget(self, games: Collection[int]) -> None:
        self.events.drop(lambda event: event.get("game_id") in games)
        self.pictures.keep_only(self._flow.games.every_id)
        if self._mqtt:
            self._mqtt.forget(games)

    def _show(self) -> None:
        """Publishes the whole scoreboard whenever any of it has changed."""
        flow, speaker = self._flow, self.speaker
        self._publish_phase()
        if self.screens.clients or flow.view_timer.view.status == "hand":
            speaker.wake()
        voice = {
            "mute": speaker.mute,
            "volume": speaker.volume,
            "problem": speaker.problem,
            "silent": speaker.is_silent,
        }
        small = {
            **screen.glance(flow),
            "camera": self.capture.health().camera,
            "problems": self.problems(),
            "voice": {**voice, "language": self.settings.voice.language},
            "language": current().code,
            "demo": self.is_demo,
        }
        round = flow.round
        logs = (round and (round.id, len(round.match.log), round.timer.paused), flow.practice, len(flow.practice.log))
        shown = (
            small,
            logs,
            self._host.party.today,
            self._host.party.last,
            flow.upcoming,
            flow.table,
            flow.table.learning and len(flow.table.table.swatches),
            self._lines,
        )
        if shown != self._shown:
            self._shown = shown
            self.screens.publish(self.screens.last_id + 1, {**small, **screen.boards(flow), "said": [*self._said]})
