"""The games that this referee can see, each with what was learned about its pieces."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, cast

from calibration.file import MOST_LESSONS, Calibration
from referee.errors import RefereeError, tr_error
from referee.games import GAMES, game_named, learn
from referee.imaging.arrays import Image
from referee.language import tr
from referee.records.storage.calibrations import Calibrations
from referee.records.storage.games import CalibrationFile
from referee.records.storage.private_file import write_private
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.watcher import Calibrated, Learner, Table, Watcher

log = logging.getLogger(__name__)

# A calibration that was named on the command line is only read. A copy with its lessons is kept in this folder.
TAUGHT = "taught"


class GameTable:
    """One game's table and its watcher. With no calibration, it learns the pieces as they land."""

    def __init__(self, game: str, table: Table, calibration: CalibrationFile | None, home: Path | None = None) -> None:
        """`home` is the calibration's file. A table without one takes no lessons."""
        self.game, self.table, self.calibration, self.home = game, table, calibration, home
        self.watcher: Watcher = table.watcher()
        self.unsaved = False
        """Its lessons hold, but could not be written to its file."""

    @classmethod
    def calibrated(cls, calibration: Calibration, home: Path | None = None) -> Self:
        return cls(calibration.game, learn(calibration), CalibrationFile(calibration.to_bytes()), home)

    @classmethod
    def learner(cls, game: str, names: Sequence[str] = (), learned: Calibration | None = None) -> Self:
        """A table with no calibration. What an earlier one had `learned` is shown to it photo by photo."""
        kind = GAMES[game]
        assert kind.uncalibrated
        table = cls(game, kind.uncalibrated(names), None)
        if learned is None:
            return table
        for sample in learned.samples.values():
            for index, photo in enumerate((learned.empty, sample)):
                table.watcher.see(Frame(photo.image, index, index, still=True), kind.rules(Setup(game, tuple(names))))
            table.watcher.new_round()
        return table if list(table.table.swatches) == list(learned.samples) else cls.calibrated(learned)

    @property
    def learning(self) -> bool:
        return self.calibration is None

    @property
    def colors(self) -> list[str]:
        """The colours that a set-up may name; none while any name will do."""
        return [] if self.learning else list(self.table.swatches)

    def start_afresh(self, names: Sequence[str] = ()) -> None:
        """Forgets every picture so far, and with them whatever was learned without a calibration."""
        if self.learning and (uncalibrated := GAMES[self.game].uncalibrated):
            self.table = uncalibrated(names)
        self.watcher = self.table.watcher()

    def learned(self) -> Calibration:
        """What a table with no calibration has learned. Raises `RefereeError` if that is too little."""
        if not self.learning:
            raise tr_error("This game has a calibration already, so nothing new was learned.")
        return cast(Learner, self.table).calibration()

    def unpacked(self) -> Calibration:
        assert self.calibration
        return _unpacked(self.calibration)

    def has_photos_of(self, file: CalibrationFile) -> bool:
        """Whether that is its calibration, though either may have lessons that the other lacks."""
        return self.calibration == file or bool(self.home and self.unpacked().untaught == _unpacked(file).untaught)

    def amend(self, change: Callable[[Calibration], Calibration]) -> None:
        """Changes its lessons, in use and in its file. This is slow, and is for one thread beside the match's."""
        before, lessons = self.unpacked(), cast(Calibrated, self.table).lessons
        if (calibration := change(before)) == before:
            return
        lessons.learn(calibration)
        while len(calibration.lessons) > MOST_LESSONS:
            least = min(calibration.lessons, key=lambda lesson: lessons.standings[lesson.id].worth)
            calibration = replace(calibration, lessons=tuple(one for one in calibration.lessons if one is not least))
            lessons.learn(calibration)
        self.calibration = CalibrationFile(calibration.to_bytes())
        self._save(calibration)

    def _save(self, calibration: Calibration) -> None:
        """A file that was deleted or calibrated afresh is left so. Its date stays, for that says which is current."""
        assert self.home
        try:
            if self.home.parent.name == TAUGHT:
                write_private(self.home, calibration.to_bytes())
            elif self.home.exists() and Calibration.load(self.home).untaught == calibration.untaught:
                calibration.save(self.home.resolve(), modified=self.home.stat().st_mtime)
            self.unsaved = False
        except (RefereeError, OSError) as error:
            log.warning("%s", error)
            self.unsaved = True


def _unpacked(file: CalibrationFile) -> Calibration:
    return Calibration.from_bytes(file.data, tr("The calibration"))


@dataclass
class Tables:
    by_game: dict[str, GameTable]
    """The likeliest to be on the table comes first."""
    problems: list[RefereeError] = field(default_factory=list)
    """Why a saved calibration was left out."""
    uncalibrated: bool = False
    """There is no calibration of any game, and nobody asked to do without."""
    given: bool = False
    """One calibration was named, and so no other game is wanted."""

    def __getitem__(self, game: str) -> GameTable:
        title = game_named(game).title
        if game not in self.by_game:
            raise tr_error("No calibration for {title} is in use", "choose Calibrate in the menu.", title=title)
        return self.by_game[game]

    def preferring(self, game: str | None) -> GameTable:
        return self.by_game.get(game or "") or next(iter(self.by_game.values()))

    def keep_learning(self, table: GameTable) -> None:
        """Lets later rounds know the colours that this table has learned, unless there is a calibration by now."""
        if table.learning and table.game in self.by_game and self.by_game[table.game].learning:
            self.by_game[table.game] = table

    def recognise(self, image: Image, besides: GameTable) -> GameTable | None:
        others = (other for other in self.by_game.values() if other.game != besides.game)
        return next((other for other in others if other.table.is_set_up(image)), None)


def load_tables(state_dir: Path, file: Path | None = None, *, learning: bool = False) -> Tables:
    """The given calibration alone; or else the saved ones, and a learner for each game that can do without."""
    if file:
        named = Calibration.load(file)
        taught = state_dir / TAUGHT / f"{CalibrationFile(named.to_bytes()).digest}.calibration"
        given = GameTable.calibrated(Calibration.load(taught) if taught.exists() else named, taught)
        return Tables({given.game: given}, given=True)
    tables, saved = Tables({}), Calibrations(state_dir)
    for game in () if learning else GAMES:
        try:
            if calibration := saved.current(game):
                tables.by_game[game] = GameTable.calibrated(calibration, saved.current_path(game))
        except RefereeError as error:
            log.warning("%s", error)
            cause = tr("The saved calibration of {title} cannot be used", title=GAMES[game].title)
            tables.problems.append(RefereeError(cause, tr("calibrate again.")))
    tables.uncalibrated = not (learning or tables.by_game)
    for game, kind in GAMES.items():
        if game not in tables.by_game and kind.uncalibrated:
            tables.by_game[game] = GameTable.learner(game)
    return tables
