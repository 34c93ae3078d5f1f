"""Flying Kiwis as the tracker sees it: the stages in which a picture is explained, and what to ask."""

from collections.abc import Hashable, Iterator, Mapping
from functools import partial

from referee.games.kiwis.tracking.evidence import Evidence
from referee.games.kiwis.tracking.explanations import Explanations
from referee.games.kiwis.tracking.world import World, concluded
from referee.rules.log import Askew, Doubt, Landed, Observation
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.vision.tracking import Key, Stage


class KiwiModel:
    start = World()

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def stages(self, evidence: Evidence) -> Iterator[Stage[World]]:
        ways = Explanations(evidence, self.setup)
        yield from (partial(ways.of_a_new_color, sight) for sight in evidence.recolored)
        yield from (partial(ways.of_a_glimpse, sight) for sight in evidence.glimpses)
        yield from (partial(ways.of_a_sight, sight) for sight in evidence.sights)
        yield from (partial(ways.of_a_disturbed_kiwi, old) for old in evidence.disturbed)
        yield ways.of_the_missing
        yield from (partial(ways.of_a_crate, crate) for crate in evidence.crates)
        yield from (partial(ways.of_a_miss, sight) for sight in evidence.misses)
        yield lambda world: [concluded(world, evidence)]

    def calls(self, world: World) -> Mapping[Key, Observation]:
        return world.calls

    def gist(self, call: Observation) -> Hashable:
        """Only flat kiwis count."""
        return (call.cell, call.color) if isinstance(call, Landed) else None

    def question(self, key: Key, call: Observation | None, rival: Observation | None) -> Doubt | None:
        match call, rival:
            case Landed(cell, color), Landed():
                return Doubt(Reason.KIWI_COLOR, cell, values={"color": color, "rival": getattr(rival, "color", "")})
            case Askew(cell, color), Landed():
                reason = Reason.LEANING
            case Landed(cell, color), Askew():
                reason = Reason.POSTURE
            case (Landed(cell, color, fell), None) | (None, Landed(cell, color, fell)):
                is_buried = key[-1] < 0
                reason = Reason.ANOTHER_KIWI if not fell else Reason.FELL_UNDER if is_buried else Reason.POSTURE
            case _:
                return None
        return Doubt(reason, cell, values={"color": color})
