"""Flying Kiwis as the tracker sees it: the stages in which a picture is explained, and what to ask."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import partial

from scipy.cluster.hierarchy import DisjointSet

from referee.games.kiwis.tracking.evidence import Evidence
from referee.games.kiwis.tracking.explanations import Explanations
from referee.games.kiwis.tracking.world import World, concluded, world_of
from referee.rules.log import Askew, Doubt, Landed, Observation
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.rules.words import Cell
from referee.vision.tracking import Key, Stage

# A story with less than this chance ties no crates together.
UNLIKELY = 0.02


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

    def concerns(self, world: World, evidence: Evidence) -> bool:
        cells, sights = evidence.cells, evidence.earlier_sights
        return any(
            piece.place in cells or piece.sight in sights or piece.is_missing(evidence.time) for piece in world.pieces
        )

    def joined(self, worlds: Sequence[World], aside: Sequence[World] = ()) -> World:
        pieces, others = (tuple(piece for world in each for piece in world.pieces) for each in (worlds, aside))
        calls = {key: call for world in worlds for key, call in world.calls.items()}
        return World(pieces, calls, aside=others or (worlds[0].aside if worlds else ()))

    def parts(self, chances: Sequence[tuple[float, World]]) -> Iterator[list[World]]:
        """Each crate is a part, but crates stay together while a kiwi may be in either."""
        places, homes = DisjointSet(), dict[Hashable, Cell | None]()
        for chance, world in chances:
            for piece in world.pieces:
                places.add(piece.place)
                if chance > UNLIKELY:
                    places.merge(piece.place, homes.setdefault(piece.id, piece.place))
        for part in places.subsets():
            yield [world_of([one for one in each.pieces if one.place in part], each.calls) for _, each in chances]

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
