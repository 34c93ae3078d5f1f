"""One story of the box: where each kiwi is, and the calls that follow from how it got there."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from referee.games.kiwis.tracking.cues import KiwiCue
from referee.games.kiwis.tracking.evidence import Evidence
from referee.rules.log import Askew, Landed, Missed
from referee.rules.words import Cell
from referee.vision.odds import Cues
from referee.vision.tracking import Key

# A kiwi that has left its place can turn up in another crate for this many seconds.
ROLLING_SECONDS = 2.5
# So many leaners hide the middle of a crate.
HEAP = 3


class Lie(Enum):
    FLAT = auto()
    ASKEW = auto()
    ROLLING = auto()
    """It has left its place, perhaps for a crate that has yet to be read."""
    GONE = auto()
    MISSED = auto()


class Piece(NamedTuple):
    id: Hashable
    """That of its first sight, or the time and the crate if it came unseen."""
    color: str
    lie: Lie
    cell: Cell
    x: float
    y: float
    sight: int
    """Its latest."""
    since: float
    """When it was last seen or found to have moved."""
    calls: tuple[Key, ...] = ()

    @property
    def place(self) -> Cell | None:
        """None for one on the table."""
        return None if self.lie == Lie.MISSED else self.cell

    @property
    def is_on_edge(self) -> bool:
        """It stands too steeply to be seen. A newcomer that does so is not called until it shows."""
        return self.lie == Lie.ASKEW and not self.sight

    def is_missing(self, time: float) -> bool:
        return self.lie == Lie.ROLLING or (self.lie == Lie.GONE and time - self.since < ROLLING_SECONDS)


@dataclass(frozen=True)
class World:
    """Worlds are equal if the box holds the same, however that came about."""

    pieces: tuple[Piece, ...] = field(default=(), compare=False)
    """Of two in one crate, the later lies higher."""
    calls: Mapping[Key, Landed | Askew | Missed] = field(default_factory=dict, compare=False)
    explained: frozenset[Hashable] = field(default=frozenset(), compare=False)
    """The pieces that the present evidence has been found to show or move."""
    flights: frozenset[int] = field(default=frozenset(), compare=False)
    """The places, among its arrivals, of those that have brought a kiwi."""
    aside: tuple[Piece, ...] = field(default=(), compare=False)
    """The kiwis in the rest of the box, on which the present evidence has no bearing."""
    layout: Hashable = field(default_factory=object)
    """Unlike any other until the evidence has all been explained."""

    @property
    def heaps(self) -> set[Cell]:
        """The crates with so many leaners that what lies flat in them cannot be seen."""
        leaners = Counter(piece.cell for piece in self.pieces if piece.lie == Lie.ASKEW and not piece.is_on_edge)
        return {cell for cell, count in leaners.items() if count >= HEAP}

    def with_piece(self, piece: Piece, beneath: bool = False) -> "World":
        """With the piece on top of its crate, or just beneath the top of the stack."""
        pieces = [other for other in self.pieces if other.id != piece.id]
        stack = [other for other in pieces if other.cell == piece.cell and other.lie == Lie.FLAT] if beneath else ()
        pieces.insert(pieces.index(stack[-1]) if stack else len(pieces), piece)
        return World(tuple(pieces), self.calls, self.explained | {piece.id}, self.flights, self.aside)

    def piece_in(self, sight: int) -> Piece | None:
        return next((piece for piece in self.pieces if piece.sight == sight), None)

    def lie_of(self, sight: int) -> Lie | None:
        return piece.lie if (piece := self.piece_in(sight)) else None

    def with_flight(self, flight: int) -> "World":
        return World(self.pieces, self.calls, self.explained, self.flights | {flight}, self.aside)

    def in_crate(self, cell: Cell, lie: Lie) -> list[Piece]:
        return [piece for piece in self.pieces if piece.cell == cell and piece.lie == lie]

    def recolored(self, piece: Piece, color: str) -> "World":
        pieces = tuple(other._replace(color=color) if other.id == piece.id else other for other in self.pieces)
        calls = {key: replace(self.calls[key], color=color) for key in piece.calls}
        return World(pieces, {**self.calls, **calls}, self.explained, self.flights, self.aside)


def world_of(pieces: Sequence[Piece], calls: Mapping[Key, Landed | Askew | Missed]) -> World:
    """Between two readings."""
    own = {key: calls[key] for piece in pieces for key in piece.calls}
    return World(tuple(pieces), own, layout=tuple(sorted(_layout(pieces[::-1]))))


def concluded(world: World, evidence: Evidence) -> tuple[World, Cues]:
    """With the calls for all that the evidence has changed.

    A call's key is its crate's moment of rest, the crate, and its depth among the kiwis that are called with it.
    """
    calls, pieces, crates = dict(world.calls), [], {crate.cell: crate for crate in evidence.crates}
    depths: dict[Cell, int] = {}
    old_tops, under_old_tops = set[Cell](), 0
    for piece in reversed(world.pieces):
        if piece.id in world.explained and piece.lie not in (Lie.ROLLING, Lie.GONE):
            piece = _without_a_fallen_call(piece, calls)
            crate = crates.get(piece.cell) if piece.lie != Lie.MISSED else None
            if call := _call_for(piece, calls, crate is not None and crate.is_handled):
                depth = depths[piece.cell] = depths.get(piece.cell, 1) - 1
                key = (crate.rested if crate else evidence.time, *piece.cell, depth)
                calls[key], piece = call, piece._replace(calls=(*piece.calls, key))
                under_old_tops += isinstance(call, Landed) and piece.cell in old_tops
        if piece.calls or piece.lie == Lie.ROLLING or piece.is_on_edge:
            pieces.append(piece)
            old_tops |= {piece.cell} if piece.lie == Lie.FLAT and piece.calls[-1] in world.calls else set()
    return world_of(pieces[::-1], calls), {KiwiCue.UNDER_AN_OLD_TOP: under_old_tops}


def _without_a_fallen_call(piece: Piece, calls: dict[Key, Landed | Askew | Missed]) -> Piece:
    """A kiwi counts only while it lies flat in its crate, so one that is knocked up has only been askew."""
    last = calls[piece.calls[-1]] if piece.calls else None
    if not isinstance(last, Landed) or (piece.lie == Lie.FLAT and piece.cell == last.cell):
        return piece
    if len(piece.calls) == 1:
        calls[piece.calls[0]] = Askew(last.cell, last.color)
        return piece
    del calls[piece.calls[-1]]
    return piece._replace(calls=piece.calls[:-1])


def _call_for(piece: Piece, calls: Mapping[Key, object], under_hand: bool) -> Landed | Askew | Missed | None:
    if piece.lie == Lie.FLAT and not (piece.calls and isinstance(calls[piece.calls[-1]], Landed)):
        return Landed(piece.cell, piece.color, bool(piece.calls), under_hand)
    if piece.calls or piece.is_on_edge:
        return None
    return Askew(piece.cell, piece.color) if piece.lie == Lie.ASKEW else Missed(piece.color)


def _layout(from_the_top: Sequence[Piece]) -> Iterator[tuple[Cell, int, str, bool]]:
    """Neither the rules nor the camera can tell the order of buried kiwis."""
    topped = set[Cell]()
    for piece in from_the_top:
        is_top = piece.lie == Lie.FLAT and piece.cell not in topped
        yield piece.cell, piece.lie.value, piece.color, is_top or piece.is_on_edge
        topped |= {piece.cell} if piece.lie == Lie.FLAT else set()
