"""Keeps the log in step with the likeliest story, and the stories in step with the players' corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from referee.games.splash.comparison.evidence import Evidence
from referee.games.splash.overlay import Shown
from referee.games.splash.rules import SplashState
from referee.games.splash.tracking import TRACKING
from referee.games.splash.tracking.model import SplashModel
from referee.games.splash.tracking.world import EARLIER, Lying, World
from referee.rules.log import Doubt, Flipped, Insert, Observation, Replace, Taken, Thrown
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.vision.ledger import Ledger
from referee.vision.tracking import Key, Story
from referee.vision.watcher import Rival, Sighting


class Caller:
    """For one round."""

    def __init__(self) -> None:
        self.believed = SplashState(Setup("splash"))
        self._history: list[Evidence] = []
        self._handled: set[int] = set()
        """The candidates that lay where an arm had been."""
        self._shown: dict[int, Shown] = {}
        self._begin(SplashModel.for_setup(self.believed.setup))

    @property
    def world(self) -> World:
        return self._tracker.world

    def id_of(self, throw: Key) -> int | None:
        return int(throw[1]) if throw[0] == EARLIER else self._ledger.id_of(throw)

    def believe(self, believed: SplashState) -> None:
        """Where the game is not as the likeliest story has it, the players know better, and all goes on from there."""
        before, self.believed = self.believed, believed
        if believed is before:
            return
        if believed.setup != before.setup and self._tracker.model.start.balloons == before.setup.balloons:
            # The first launch starts a round, and only then is it known who plays.
            self._tracker.stories = [Story(SplashModel.for_setup(believed.setup).start)]
            for evidence in self._history:
                self._tracker.update(evidence)
        world, to_come = self.world, believed.setup.balloons - believed.thrown
        told = world.balloons - len(world.throws), world.seats, world.seats[world.turn], world.loose
        if told != (to_come, believed.seats, believed.turn, believed.loose) and (to_come or told[0] > 0):
            self._resume(believed)

    def weigh(self, evidence: Evidence, shown: Mapping[int, Shown]) -> list[Sighting]:
        self._history.append(evidence)
        self._shown |= shown
        self._handled |= {one.candidate.number for one in evidence.came if one.candidate.by_hand}
        self._tracker.update(evidence)
        news = (self._dressed(key, one) for key, one in self._ledger.news(self._tracker.beliefs()))
        # Rival stories mostly mend the turns a throw sooner or later, and "no" to one mending alone would put all
        # later turns out. So who threw is asked only with the other `rivals`, if the winner hangs on it.
        return [
            replace(one, doubt=None) if _asks(one.doubt, Reason.THROWER) else one
            for one in news
            if not _asks(one.what, Reason.THROWER)
        ]

    def rivals(self) -> Sequence[Rival]:
        """A flip can be asked about only with its throw's id, and so only as it is called."""
        return [
            Rival(chance, tuple(one for one in questions if not _asks(one.what, Reason.FLIPPED)))
            for chance, questions in self._ledger.rivals()
        ]

    def _begin(self, model: SplashModel) -> None:
        self._tracker = TRACKING.tracker(model, TRACKING.odds)
        self._ledger = Ledger(self._tracker)
        for key, call in model.earlier.items():
            self._ledger.adopt(key, call, int(key[1]))

    def _resume(self, believed: SplashState) -> None:
        """Questions that are open stay so, for the players to answer."""
        seen = {self.id_of(one.throw): one for one in self.world.lying}
        lying = []
        for id, color in (believed.lying | believed.last_won).items():
            number, bare = (seen[id].number, seen[id].bare) if id in seen else (None, 1.0)
            won_by = (EARLIER, max(believed.last_won)) if id in believed.last_won else None
            lying.append(Lying((EARLIER, id), color, number, won_by, bare))
        seats, to_come = believed.seats, believed.setup.balloons - believed.thrown
        start = World(seats, seats.index(believed.turn), to_come, None, lying=tuple(lying))
        self._begin(SplashModel(start, {(EARLIER, one.call.id): one.call.what for one in believed.events[-1:]}))

    def _dressed(self, key: Key, sighting: Sighting) -> Sighting:
        """With what was measured, and with what only the log knows."""
        what, doubt = sighting.what, sighting.doubt
        throws = (throw for _, world in self._tracker.chances() for throw in world.throws if throw.key == key)
        number = next((throw.number for throw in throws), None)
        if isinstance(what, Doubt):
            what = self._asked(key, what, number)
        elif isinstance(what, Insert | Replace):
            what = replace(what, call=self._written(key, what.call))
        elif isinstance(what, Flipped | Taken):
            what = self._written(key, what)
        sighting = replace(sighting, what=what, doubt=doubt and self._asked(key, doubt, number))
        call = what.call if isinstance(what, Insert | Replace) else what.instead if isinstance(what, Doubt) else what
        if not (number and isinstance(call, Thrown) and call.color):
            return sighting
        shown = self._shown[number]
        return replace(sighting, focus=shown.focus, marks=shown.marks(call), grounds=shown.grounds)

    def _written(self, key: Key, call: Observation) -> Observation:
        return replace(call, throw=self.id_of(key[2:]) or 0) if isinstance(call, Flipped | Taken) else call

    def _asked(self, key: Key, doubt: Doubt, number: int | None) -> Doubt:
        if doubt.reason == Reason.FLIPPED:
            thrown = self.believed.throws.get(self.id_of(key[2:]) or 0)
            values = {**doubt.values, "rival": (thrown and thrown.color) or ""}
            return replace(doubt, values=values, instead=doubt.instead and self._written(key, doubt.instead))
        is_by_hand = doubt.reason == Reason.THROWN and number in self._handled
        return replace(doubt, reason=Reason.PUT_DOWN) if is_by_hand else doubt


def _asks(what: object, reason: Reason) -> bool:
    return isinstance(what, Doubt) and what.reason == reason
