"""What a spell in which the box could not be seen may have hidden, going by how the box differs after it."""

from collections.abc import Hashable, Sequence
from itertools import combinations, product

from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.rules import KiwiState
from referee.games.kiwis.tracking.evidence import Evidence
from referee.games.kiwis.tracking.world import World
from referee.rules.log import Askew, Doubt, Landed
from referee.rules.reasons import Reason
from referee.rules.ruling import SURE
from referee.rules.words import cell_name
from referee.vision.unread import HIDING_SECONDS, Spell, Unread

# Kiwis a second, when four children launch as fast as they can.
FASTEST_PLAY = 1.6
# Now and then a kiwi lands so squarely on its own colour that only its flight shows it. Once the lost pictures of
# movement over kiwis add up to this long, the chance of one such landing in the round is about a tenth.
LOST_FLIGHTS_SECONDS = 4.0
# With no calibration, so many flights that end in crates which look empty are kiwis that cannot be made out.
UNSEEN_LANDINGS = 3
# In these spells something happened to the box itself, and not only to the picture, so any change is a doubt.
DISTURBANCES = (Reason.COVERED, Reason.UNEXPLAINED, Reason.LOST)


class BlindSpells:
    """The tops show after a spell as well as ever. What it hides is a kiwi under a newcomer, and who came first."""

    def __init__(self) -> None:
        self._spell: Spell | None = None
        self._before: KiwiState | None = None
        self._news: list[tuple[Cell, Landed | Askew | None]] = []
        """What came or went in the latest spell. Its crates are read one by one, as they come to rest."""
        self._lost_seconds = 0.0
        self._unseen_landings = 0

    def lose_flights(self, seconds: float) -> list[Doubt]:
        """Something has moved over a kiwi between two pictures that came this far apart. Asks once a round."""
        was_enough = self._lost_seconds >= LOST_FLIGHTS_SECONDS
        self._lost_seconds += min(seconds, HIDING_SECONDS)
        if was_enough or self._lost_seconds < LOST_FLIGHTS_SECONDS:
            return []
        return [Doubt(Reason.GAP, values={"seconds": round(self._lost_seconds, 1)})]

    def miss_landings(self, evidence: Evidence, world: World) -> list[Doubt]:
        """A new kiwi in the floor's colour shows in the air, and not at rest. Asks once a round."""
        occupied = {piece.place for piece in world.pieces if piece.calls}
        empty = {crate.cell for crate in evidence.crates if crate.is_filmed and not crate.is_handled} - occupied
        ends = {(int(one.y), int(one.x)) for one in evidence.arrivals if one.settled == 1 and not one.bounced}
        before, self._unseen_landings = self._unseen_landings, self._unseen_landings + len(ends & empty)
        return [Doubt(Reason.UNEXPLAINED)] if before < UNSEEN_LANDINGS <= self._unseen_landings else []

    def doubts(
        self, came: Sequence[Landed | Askew], left: Sequence[Cell], unread: Unread[Hashable], state: KiwiState
    ) -> list[Doubt]:
        """For crates that are about to count as read. A doubt about burials alone names their `crates`."""
        for cell, call in [*((call.cell, call) for call in came), *((cell, None) for cell in left)]:
            spell = unread.blind_spell(cell)
            if not spell or spell.seconds <= HIDING_SECONDS:
                continue
            if not self._spell or spell.began > self._spell.ended:
                self._before, self._news = state, []
            self._spell = spell
            self._news.append((cell, call))
            crates = list(product(range(state.rows), range(state.cols)))
            # Each newcomer came halfway through on average, and so many kiwis are to be expected under them.
            burials = len(self._news) * FASTEST_PLAY * spell.seconds / 2 / len(crates)
            if spell.reason in DISTURBANCES or self._does_order_matter():
                return list(filter(None, [unread.ask(spell)]))
            if burials > 1 - SURE:
                changed = {cell for cell, _ in self._news}
                names = tuple(cell_name(cell) for cell in crates if cell in changed or _is_awaited(cell, unread))
                return list(filter(None, [unread.ask(spell, crates=names)]))
        return []

    def _does_order_matter(self) -> bool:
        """Whether some of the newcomers make a group that all of them together do not."""
        assert self._before
        landings = [call for _, call in self._news if isinstance(call, Landed)]
        firsts = (some for count in range(1, len(landings)) for some in combinations(landings, count))
        return any(self._before.won_with(some) not in (set(), self._before.won_with(landings)) for some in firsts)


def _is_awaited(cell: Cell, unread: Unread[Hashable]) -> bool:
    return cell in unread.since and unread.blind_spell(cell) is not None
