"""Adds the owner's corrections to the calibration as lessons, on a thread of its own, and takes them out again."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias, TypeVar

import cv2
import numpy as np

from calibration.file import Calibration, Lesson, Photo
from referee.errors import RefereeError
from referee.imaging.arrays import Image
from referee.imaging.jpeg import decoded
from referee.records.evidence.picture_names import table_name
from referee.records.evidence.why import grounds_of
from referee.records.evidence.writer import PictureWriter
from referee.records.storage.calibrations import SUFFIX
from referee.records.storage.pictures import GameFolder
from referee.rules.log import Entry
from referee.table.game_flow import GameFlow
from referee.table.game_tables import TAUGHT, GameTable
from referee.table.verdicts import Topic, Verdict, verdicts
from referee.vision.watcher import Region

log = logging.getLogger(__name__)
T = TypeVar("T")

Change: TypeAlias = Callable[[Calibration], Calibration]

# Outside the play area, a lesson's photo is averaged over this many patches across. That keeps the light and no face.
PATCHES_ACROSS = 12


class Teacher:
    """Its methods are for the match thread. Their futures are done once the next landing will be read accordingly."""

    def __init__(self, pictures: PictureWriter) -> None:
        self._pictures, self._thread = pictures, ThreadPoolExecutor(1, thread_name_prefix="lessons")
        self._game, self._owners_entries = 0, set[int]()

    def note(self, flow: GameFlow, *, by_owner: bool) -> "Future[None] | None":
        """To be called after each correction or undo. Anyone's can take a lesson back; only the owner's makes one."""
        round, entries = flow.current, tuple(flow.current.match.log)
        last = max(position for position, entry in enumerate(entries) if entry.by == "players")
        if self._game != round.id:
            self._game, self._owners_entries = round.id, set()
        if by_owner:
            self._owners_entries.add(entries[last].id)
        before, after = verdicts(entries[:last]), verdicts(entries)
        changed = [topic for topic in before | after if before.get(topic) != after.get(topic)]
        if not (changed and round.table):
            return None
        trusted = {topic: after[topic] for topic in changed if topic in after}
        trusted = {topic: verdict for topic, verdict in trusted.items() if verdict.entry in self._owners_entries}
        folder, pictured = GameFolder(self._pictures.store, round.id), self._pictures.caught_up()

        def change(calibration: Calibration) -> Calibration:
            pictured.result()
            withdrawn = {_lesson_id(folder.game, topic) for topic in changed}
            made = (_lesson(folder, entries, *each) for each in trusted.items())
            lessons = [one for one in calibration.lessons if one.id not in withdrawn]
            lessons += [one for one in made if one and one.color in calibration.samples]
            return replace(calibration, lessons=tuple(lessons))

        return self.amend(flow, round.table, change)

    def amend(self, flow: GameFlow, table: GameTable, change: Change) -> "Future[None]":
        """A round keeps its table when the calibrations are loaded again, so two tables may be of one calibration."""
        in_use = {table, flow.table, *flow.tables.by_game.values(), flow.round and flow.round.table}
        tables = [other for other in in_use if other and other.home and other.home == table.home]

        def amend_all() -> None:
            try:
                for other in tables:
                    if table.calibration and other.has_photos_of(table.calibration):
                        other.amend(change)
            except Exception:
                log.exception("The calibration could not be changed")

        return self._thread.submit(amend_all)

    def forget_all(self, flow: GameFlow, state_dir: Path) -> "Future[None]":
        """Each lesson is a photo from a game, so none may stay in any calibration, whether it is in use or not."""
        for table in {*flow.tables.by_game.values(), flow.table}:
            self.amend(flow, table, Calibration.without_lessons)
        return self._thread.submit(_forget_saved, state_dir)

    def after_lessons(self, look: Callable[[], T]) -> "Future[T]":
        """For any thread. It runs once every correction so far has been learned, and while no other is."""
        return self._thread.submit(look)


def _forget_saved(state_dir: Path) -> None:
    """A file keeps its date, for that says which is current."""
    for path in [*state_dir.glob(f"calibrations/*/*{SUFFIX}"), *state_dir.glob(f"{TAUGHT}/*{SUFFIX}")]:
        try:
            if (calibration := Calibration.load(path)).lessons:
                calibration.without_lessons().save(path.resolve(), modified=path.stat().st_mtime)
        except RefereeError as error:
            log.warning("%s", error)


def _lesson_id(game: int, topic: Topic) -> str:
    """The frame tells it from a call in another history, whose games are numbered from 1 too."""
    return f"{game}-{topic.call}-{topic.frame}-{topic.subject}"


def _lesson(folder: GameFolder, entries: Sequence[Entry], topic: Topic, verdict: Verdict) -> Lesson | None:
    """None if no picture that shows the piece was kept."""
    kept = grounds_of(folder, entries, topic.call)
    if not (kept and kept.grounds.centre) or (image := decoded(folder.read(table_name(kept.frame)))) is None:
        return None
    x, y = np.clip(np.divide(kept.grounds.centre, image.shape[1::-1]), 0, 1).tolist()
    photo = Photo.of(f"game {folder.game}", only_the_table(image, kept.area))
    return Lesson(_lesson_id(folder.game, topic), photo, (x, y), verdict.color, verdict.flat)


def only_the_table(image: Image, area: Region) -> Image:
    """A calibration outlives the party and can be passed on, so it keeps nothing of the room."""
    height, width = image.shape[:2]
    patches = cv2.resize(image, (PATCHES_ACROSS, -(-PATCHES_ACROSS * height // width)), interpolation=cv2.INTER_AREA)
    blurred = cv2.resize(patches, (width, height), interpolation=cv2.INTER_LINEAR)
    area.cut_from(blurred)[:] = area.cut_from(image)
    return blurred
