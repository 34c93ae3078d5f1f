"""Decides what is said at the table and when, so that nothing is said twice."""

from collections.abc import Callable, Iterable, Sequence

from referee.games import GAMES, USUAL_GAME, game_named
from referee.games.questions import trouble_text
from referee.match import Update
from referee.rules.log import Doubt, Launch
from referee.rules.reasons import Reason
from referee.rules.ruling import MOST_DOUBTS_TRIED, Ruling
from referee.rules.setup import Setup
from referee.table.camera_trouble import Trouble
from referee.table.voice.commentary import Commentary
from referee.table.voice.line import COUNTDOWN, SpokenLine
from referee.table.voice.phrases import Phrases

# The players can end these themselves, and until they do, nothing counts. Each is said once a round.
PLAYERS_TROUBLES = ("no_camera", Reason.DARK, Reason.HAND, Reason.COVERED, Reason.LOST)
# These are for whoever set the camera up. A family hears of one at most, and any other trouble is only shown.
OWNERS_TROUBLES = (
    Reason.FROZEN,
    Reason.GRAINY,
    Reason.BLURRED,
    Reason.SMEARED,
    Reason.COLORLESS,
    Reason.SHAKY,
    Reason.WRONG_BOX,
)
# Pieces that land this many seconds after the result are meant for another game.
LATE_SECONDS = 10.0


class Announcer:
    def __init__(
        self, phrases: Phrases, say: Callable[[SpokenLine], None], prepare: Callable[[Iterable[SpokenLine]], None]
    ) -> None:
        self._phrases, self._say, self._prepare = phrases, say, prepare
        self.commentary = Commentary(phrases, Setup(USUAL_GAME))
        self._taught: set[str] = set()
        self._is_owner_told = False
        self._said_this_round: set[Trouble | str] = set()
        self._doubts_said: set[int] = set()
        self._awaits_recovery = False
        self._ended_at = 0.0

    def set_the_scene(self, setup: Setup, colors: Sequence[str]) -> None:
        """For a round, or for the wait before one."""
        self.commentary = Commentary(self._phrases, setup)
        self._said_this_round, self._doubts_said = set(), set()
        self.rehearse(setup, colors)

    def rehearse(self, setup: Setup, colors: Sequence[str]) -> None:
        players = setup.players or game_named(setup.game).rules(setup).players or colors
        self._prepare(Commentary(self._phrases, setup).foreseen(players))

    def meet(self, *, newcomers: bool) -> None:
        self._taught, self._is_owner_told = set() if newcomers else set(GAMES), False

    def announce(self, phrase: str, *, urgent: bool = False, **words: object) -> None:
        self._say(self.commentary.line(phrase, (), urgent=urgent, **words))

    def speak(self, lines: Iterable[SpokenLine]) -> None:
        for line in lines:
            self._say(line)

    def invite(self, setup: Setup) -> None:
        if is_first := setup.game not in self._taught:
            self.teach(setup)
        self.speak(Commentary(self._phrases, setup).invitation(is_first=is_first))

    def teach(self, setup: Setup, *, urgent: bool = False) -> None:
        self._taught.add(setup.game)
        self.speak(Commentary(self._phrases, setup).how_to_play(urgent=urgent))

    def count_down(self) -> None:
        self.announce(COUNTDOWN, urgent=True)

    def ask_to_clear(self, *, urgent: bool = False) -> None:
        if urgent or "clear_first" not in self._said_this_round:
            self._said_this_round.add("clear_first")
            self.announce("clear_first", urgent=urgent)

    def tell(self, update: Update) -> None:
        setup, time = update.after.state.setup, update.entries[-1].time
        commentary = Commentary(self._phrases, setup)
        self._taught.add(setup.game)
        if update.before.deciding and not update.after.deciding:
            self._say(SpokenLine("", topic="doubt"))  # The question may still be waiting to be said.
        self.speak(commentary.on(update))
        self._ask(commentary, update.after)
        if not update.before.state.has_ended:
            self._ended_at = time
        elif time - self._ended_at > LATE_SECONDS and any(isinstance(one.what, Launch) for one in update.entries):
            self.ask_to_clear()

    def trouble(self, trouble: Trouble | None, *, playing: bool) -> None:
        """To be called all the time. A trouble between rounds waits for play to be said."""
        if trouble is None and self._awaits_recovery:
            self._awaits_recovery = False
            self.speak([self.commentary.line("camera_back")] if playing else [])
        elif playing and trouble in PLAYERS_TROUBLES and trouble not in self._said_this_round:
            self._said_this_round.add(trouble)
            self._awaits_recovery = trouble != Reason.HAND
            if trouble == "no_camera" or trouble == Reason.DARK:
                self.announce("too_dark" if trouble == Reason.DARK else "camera_lost")
            else:
                self.announce("trouble", message=trouble_text(trouble))
        elif playing and isinstance(trouble, Reason) and trouble in OWNERS_TROUBLES and not self._is_owner_told:
            self._is_owner_told = True
            self.announce("camera_trouble", message=trouble_text(trouble))

    def _ask(self, commentary: Commentary, ruling: Ruling) -> None:
        """Only a doubt that can change the winner is said, and once. Before the result, one a round is enough."""
        # A call that the camera mends may get a new doubt, which is the same question to the players.
        subjects = {asked.doubt.about or asked.id for asked in ruling.deciding}
        if not subjects or self._doubts_said & subjects:
            return
        is_named = ruling.state.has_ended and ruling.outcome and ruling.outcome.winners
        if is_named or not (ruling.outcome or self._doubts_said):
            self._doubts_said |= subjects
            # With too many to try in every combination, none is known to matter, so none is named.
            is_one_of_many = len(ruling.deciding) > MOST_DOUBTS_TRIED
            doubt = Doubt(Reason.UNEXPLAINED) if is_one_of_many else ruling.deciding[0].doubt
            self._say(commentary.doubt(doubt, ruling.state))
