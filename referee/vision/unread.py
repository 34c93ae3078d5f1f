"""Which parts of the table have gone unread and since when, and when that becomes a doubt."""

from collections.abc import Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

from referee.rules.log import Doubt
from referee.rules.reasons import Reason

Part = TypeVar("Part", bound=Hashable)

# A piece can land and be covered in about this long.
HIDING_SECONDS = 0.5
# The players are told of a part that has been hidden for this long.
TROUBLE_SECONDS = 1.0
# They are told sooner of a fault of the whole picture that is still going on, since the round may end during it.
BLIND_SECONDS = 0.2
# Any part that stays unread for this long is a doubt.
OVERDUE_SECONDS = 3.0
# Collecting and pointing take a while, so a part under a moving hand is given this long.
HAND_SECONDS = 8.0

# What can be wrong with the picture as a whole, whatever lies on the table.
PICTURE_FAULTS = (Reason.DARK, Reason.COLORLESS, Reason.GRAINY, Reason.BLURRED, Reason.SMEARED, Reason.FROZEN)


class Spell(NamedTuple):
    """A time for which a part of the table could not be seen."""

    reason: Reason
    began: float
    ended: float

    @property
    def seconds(self) -> float:
        return self.ended - self.began


class Unread(Generic[Part]):
    """Keeps only the times and the reasons. The game works out what was missed, once it has read the part again."""

    def __init__(self) -> None:
        self.since: dict[Part, float] = {}
        self._hidden: dict[Part, Spell] = {}
        self._over: dict[Part, Spell] = {}
        """Each part's longest spell that has ended. A gap between frames has always ended by the time it is known."""
        self.unexplained: set[Part] = set()
        """The parts that made no sense when they were last read."""
        self._is_asked = False

    def stir(self, parts: Iterable[Part], time: float) -> None:
        for part in parts:
            self.since.setdefault(part, time)

    def hide(self, parts: Iterable[Part], reason: Reason, time: float, since: float | None = None) -> None:
        spell = Spell(reason, time if since is None else since, time)
        for part in parts:
            if reason == Reason.GAP:
                self._end(part, spell)
                self.since.setdefault(part, time)
                continue
            earlier = self._hidden.get(part, spell)
            if earlier.reason in PICTURE_FAULTS and reason == Reason.HAND:
                self._end(part, earlier)
            began = min(spell.began, earlier.began)
            self._hidden[part] = spell._replace(began=began)
            self.since[part] = min(began, self.since.get(part, began))

    def puzzle(self, parts: Iterable[Part], time: float) -> None:
        """These parts were read, and make no sense. Whatever hid them is taken to be there still."""
        for part in parts:
            reason = self.hidden_by(part)
            self.hide([part], Reason.UNEXPLAINED if reason in (None, Reason.GAP) else reason, time)
            self.unexplained.add(part)

    def hidden_by(self, part: Part) -> Reason | None:
        spell = self._hidden.get(part) or self._over.get(part)
        return spell.reason if spell else None

    def blind_spell(self, part: Part) -> Spell | None:
        """The longest since the part was read. What appears from under a hand is asked about call by call."""
        spells = [each[part] for each in (self._hidden, self._over) if part in each]
        spells = [spell for spell in spells if spell.reason != Reason.HAND]
        return _longest(spells) if spells else None

    def read(self, parts: Iterable[Part]) -> None:
        """These parts are up to date."""
        for part in parts:
            self.since.pop(part, None)
            self._hidden.pop(part, None)
            self._over.pop(part, None)
            self.unexplained.discard(part)
        self._is_asked &= bool(self.since)

    def trouble(self, time: float) -> Spell | None:
        """The spell for which a part has gone unread, if that is so long that the players should know."""
        spells = [spell for spell in self._over.values() if spell.seconds > TROUBLE_SECONDS]
        faults = (spell for spell in self._hidden.values() if spell.reason in PICTURE_FAULTS)
        spells += [spell for spell in faults if spell.seconds > BLIND_SECONDS > time - spell.ended]
        return self._lasting(time, TROUBLE_SECONDS) or next(iter(spells), None)

    def overdue(self, time: float) -> Doubt | None:
        spell = self._lasting(time, OVERDUE_SECONDS)
        return self.ask(spell) if spell else None

    def ask(self, spell: Spell, **values: tuple[str, ...]) -> Doubt | None:
        """The doubt about a spell. There is no second one until every part has been read again."""
        was_asked, self._is_asked = self._is_asked, True
        return None if was_asked else Doubt(spell.reason, values={"seconds": round(spell.seconds, 1), **values})

    def _end(self, part: Part, spell: Spell) -> None:
        self._over[part] = _longest([spell, self._over.get(part, spell)])

    def _lasting(self, time: float, limit: float) -> Spell | None:
        for reason, began, _ in self._hidden.values():
            if time - began > (HAND_SECONDS if reason == Reason.HAND else limit):
                return Spell(reason, began, time)
        # Nothing can be seen to come to rest during a gap.
        starts = self.since | {part: gap.ended for part, gap in self._over.items()}
        stirred = min((since for part, since in starts.items() if part not in self._hidden), default=time)
        return Spell(Reason.RESTLESS, stirred, time) if time - stirred > OVERDUE_SECONDS else None


def _longest(spells: Iterable[Spell]) -> Spell:
    return max(spells, key=lambda spell: spell.seconds)
