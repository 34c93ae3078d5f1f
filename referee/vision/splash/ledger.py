"""Ties the balloons on the table to the calls that stand, whatever the players have corrected."""

from referee.rules.log import Thrown
from referee.rules.state import State
from referee.vision.splash.spot import Lying


class Ledger:
    def __init__(self) -> None:
        self._believed: State | None = None
        self._standing: dict[int, Thrown] = {}
        self.loose: dict[int, str] = {}
        """The colour of each throw that nobody has won yet, by its id."""
        self._reported: dict[Lying, Thrown] = {}
        self._ids: dict[Lying, int] = {}

    def believe(self, believed: State) -> None:
        """Learns the ids of the calls that it was told of, and takes on any corrections."""
        if believed is self._believed:
            return
        self._believed, self.loose = believed, {}
        self._standing = {e.call.id: e.call.what for e in believed.events if isinstance(e.call.what, Thrown)}
        for id, thrown in self._standing.items():
            if thrown.hit:
                self.loose = {other: color for other, color in self.loose.items() if color != thrown.color}
            elif thrown.color:
                self.loose[id] = thrown.color
            self._ids.update({lying: id for lying, reported in self._reported.items() if reported is thrown})

    @property
    def has_begun(self) -> bool:
        return bool(self._standing)

    @property
    def is_decided(self) -> bool:
        return self._believed is not None and self._believed.outcome is not None

    @property
    def last_id(self) -> int | None:
        return next(reversed(self._standing), None)

    def expect(self, lying: Lying, thrown: Thrown) -> None:
        """This very call is about to be reported, or offered to the players."""
        self._reported[lying] = thrown

    def claim(self, lying: Lying, or_won: bool = False) -> bool:
        """Ties a balloon to a loose throw of its colour that has none, or else to the last throw if that won it."""
        unseen = [id for id in self.unseen() if self.loose[id] == lying.color]
        if (last := self.last_id) and or_won and self._standing[last].hit and self._standing[last].color == lying.color:
            unseen.append(last)
        if unseen:
            self._ids[lying] = unseen[0]
        return bool(unseen)

    def forget_table(self) -> None:
        self._reported, self._ids = {}, {}

    def unseen(self) -> list[int]:
        """The loose throws that no balloon is tied to."""
        return [id for id in self.loose if id not in self._ids.values()]

    def id_of(self, lying: Lying) -> int | None:
        return self._ids.get(lying)

    def call_of(self, lying: Lying) -> Thrown | None:
        """The throw that put it there. A supply, a pile and a withdrawn call have none."""
        return self._standing.get(self._ids.get(lying, 0))

    def is_as_called(self, lying: Lying) -> bool:
        """Whether its throw stands as the camera reported it."""
        return lying in self._reported and self.call_of(lying) is self._reported[lying]

    def is_loose(self, lying: Lying) -> bool:
        return self._ids.get(lying) in self.loose

    def is_won(self, lying: Lying) -> bool:
        return self.call_of(lying) is not None and not self.is_loose(lying)
