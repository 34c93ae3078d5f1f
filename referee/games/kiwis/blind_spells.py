"""What a spell in which the box could not be seen may have hidden, going by how the box differs after it."""

from collections.abc import Sequence
from itertools import combinations

from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.rules import KiwiState
from referee.games.kiwis.tracking import Change
from referee.rules.log import Doubt, Landed
from referee.rules.reasons import Reason
from referee.rules.ruling import SURE
from referee.rules.words import cell_name
from referee.vision.unread import HIDING_SECONDS, Spell, Unread

# Kiwis a second, when four children launch as fast as they can.
FASTEST_PLAY = 1.6
# Now and then a kiwi lands so squarely on its own colour that only its flight shows it. Once the lost pictures of
# movement over kiwis add up to this long, the chance of one such landing in the round is about a tenth.
LOST_FLIGHTS_SECONDS = 4.0
# In these spells something happened to the box itself, and not only to the picture, so any change is a doubt.
DISTURBANCES = (Reason.COVERED, Reason.UNEXPLAINED, Reason.LOST)


class BlindSpells:
    """The tops show after a spell as well as ever. What it hides is a kiwi under a newcomer, and who came first."""

    def __init__(self, unread: Unread[Cell], crates: int) -> None:
        self._unread, self._crates = unread, crates
        self._spell: Spell | None = None
        self._before: KiwiState | None = None
        self._news: list[Change] = []
        """What came or went in the latest spell. Its crates are read one by one, as they come to rest."""
        self._lost_seconds = 0.0

    def lose_flights(self, seconds: float) -> Doubt | None:
        """Something has moved over a kiwi between two pictures that came this far apart. Asks once a round."""
        was_enough = self._lost_seconds >= LOST_FLIGHTS_SECONDS
        self._lost_seconds += min(seconds, HIDING_SECONDS)
        if was_enough or self._lost_seconds < LOST_FLIGHTS_SECONDS:
            return None
        return Doubt(Reason.GAP, values={"seconds": round(self._lost_seconds, 1)})

    def doubt(self, changes: Sequence[Change], state: KiwiState) -> Doubt | None:
        """For changes whose crates are about to count as read. A doubt about burials alone names their `crates`."""
        for change in changes:
            spell = self._unread.blind_spell(change.cell)
            if not spell or spell.seconds <= HIDING_SECONDS or change.kind == "moved":
                continue
            if not self._spell or spell.began > self._spell.ended:
                self._before, self._news = state, []
            self._spell = spell
            self._news.append(change)
            if spell.reason in DISTURBANCES or self._does_order_matter():
                return self._unread.ask(spell)
            if self._burials(spell) > 1 - SURE:
                crates = {each.cell for each in self._news} | set(filter(self._unread.blind_spell, self._unread.since))
                return self._unread.ask(spell, crates=tuple(cell_name(cell) for cell in sorted(crates)))
        return None

    def _burials(self, spell: Spell) -> float:
        """How many kiwis are to be expected under the newcomers, each of which came halfway through on average."""
        return len(self._news) * FASTEST_PLAY * spell.seconds / 2 / self._crates

    def _does_order_matter(self) -> bool:
        """Whether some of the newcomers make a group that all of them together do not."""
        assert self._before
        flat = [each for each in self._news if each.kind in ("came", "fell") and each.disc.flat > 0.5]
        landings = [Landed(each.cell, each.disc.color) for each in flat]
        firsts = (some for count in range(1, len(landings)) for some in combinations(landings, count))
        return any(self._before.won_with(some) not in (set(), self._before.won_with(landings)) for some in firsts)
