"""What to say about the balloons that hands take, or leave lying."""

from collections import Counter
from collections.abc import Iterator, Sequence

from referee.games.splash.rules import SplashState
from referee.games.splash.tracking.world import Lying, World
from referee.rules.log import Doubt, Remark, Thrown
from referee.rules.reasons import Reason
from referee.vision.life_cycle import EVEN_CHANCE
from referee.vision.tracking import Key
from referee.vision.watcher import Sighting

# With this many taken at once that nobody had won, and none left, the table was cleared and not picked wrongly.
CLEARING = 3


class Collecting:
    """For one round. Each balloon is named once."""

    def __init__(self) -> None:
        self._named: set[Key] = set()
        self._taken: set[Key] = set()
        """The loose balloons that have gone since the last throw."""

    def is_cleared(self, world: World, believed: SplashState) -> bool:
        """Nobody can take several colours for one hit, however wrong they are about it."""
        gone = _gone(world)
        taken = [one.color for one in gone if one.throw in self._taken or one.throw not in self._named]
        is_swept = len(taken) >= CLEARING and len(set(taken)) > 1 and len(gone) == world.loose.total()
        return is_swept or (believed.has_ended and all(one.has_gone for one in world.lying))

    def wrongly_taken(self, world: World, believed: SplashState, was_unwatched: bool) -> Iterator[Sighting]:
        """All of one colour that went unwatched may have been won by a hit that nobody saw."""
        taken = [one for one in _gone(world) if one.throw not in self._named]
        self._named.update(one.throw for one in taken)
        self._taken.update(one.throw for one in taken)
        colors = tuple(one.color for one in taken)
        if not colors or believed.has_ended:
            return
        if was_unwatched and Counter(colors) == {colors[0]: world.loose[colors[0]]}:
            doubt = Doubt(Reason.UNSEEN_HIT, instead=Thrown(colors[0], hit=True), values={"colors": colors})
            yield Sighting(doubt, EVEN_CHANCE)
        else:
            yield Sighting(Remark(reason=Reason.PUT_BACK, values={"colors": colors}))

    def at_a_throw(self, left_lying: Sequence[Lying]) -> Iterator[Sighting]:
        self._taken.clear()
        if left_lying:
            yield Sighting(Remark(reason=Reason.PICK_UP, values={"colors": tuple(one.color for one in left_lying)}))


def _gone(world: World) -> list[Lying]:
    return [one for one in world.lying if one.number and not one.won_by and one.has_gone]
