"""Every way in which each part of a picture's evidence can have come about, with the cues that weigh it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from referee.games.kiwis.tracking.cues import KiwiCue as Cue
from referee.games.kiwis.tracking.evidence import Arrival, Crate, Disturbed, Evidence, Link, Rim, Sight
from referee.games.kiwis.tracking.world import Lie, Piece, World
from referee.rules.setup import KIWIS_EACH, Setup
from referee.rules.words import Cell
from referee.vision import odds
from referee.vision.odds import capped

Cues: TypeAlias = dict[odds.Cue, float]
Ways: TypeAlias = Iterator[tuple[World, Cues]]

# In crates: a flight is last seen within this of where its kiwi comes to lie.
END_OF_FLIGHT = 0.65
# In crates: a kiwi that is knocked off a wall ends up within this of where it was.
FURTHEST_FALL = 1.6
# In crates from a crate's middle: a leaner whose own middle is within this has its foot on that floor.
FLOOR = 0.4
# In crates beyond that: one that is further off does not fall into the crate unseen.
FURTHEST_SLIDE = 0.7
# In areas of a kiwi: a crescent that is hardly more than noise.
FAINT_RIM = 0.01
# Two colours have one rim if the same pixels show this share as much of the one as of the other.
SAME_RIM = 0.6
# The share of its pixels that a kiwi changes when it lands on its own colour.
WHOLLY_NEW = 0.3
# From 0 to 1: signs of a kiwi on its edge that shadows and shoved kiwis give as often.
BY_CHANCE_UPRIGHT = 0.7
# A second colour is not worth a story if the first has these odds.
CLEAR_COLOR = 9.0


class Origin(NamedTuple):
    """Which kiwi a sight shows."""

    piece: Piece
    """As it was before. A newcomer has no calls."""
    world: World
    cues: Cues


class Explanations:
    def __init__(self, evidence: Evidence, setup: Setup) -> None:
        self._evidence, self._setup, self._time = evidence, setup, evidence.time
        self._crates = {crate.cell: crate for crate in evidence.crates}
        self._disturbed = {old.id for old in evidence.disturbed}

    def _crate(self, cell: Cell) -> Crate:
        """A kiwi can reach into a crate that was read from one that was not."""
        return self._crates.get(cell) or Crate(cell, self._time)

    def of_a_new_color(self, sight: Sight, world: World) -> Ways:
        if piece := world.piece_in(sight.id):
            yield from ((world.recolored(piece, color), cues) for color, cues in _colors(sight))
        else:
            yield world, {}

    def of_a_glimpse(self, sight: Sight, world: World) -> Ways:
        """What became of a newcomer is decided with the other kiwis that were disturbed."""
        yield world, {Cue.NO_KIWI: 1}
        buried = world.in_crate(sight.cell, Lie.FLAT)[:-1]
        for piece, _, cues in (one for one in self._earlier_kiwis(sight, world) if one.piece not in buried):
            moved = piece._replace(
                x=sight.x, y=sight.y, sight=sight.id, cell=sight.cell, lie=Lie.ASKEW, since=self._time
            )
            moved = piece._replace(sight=sight.id) if piece.lie == Lie.FLAT else moved
            yield (
                replace(world, pieces=tuple(moved if one is piece else one for one in world.pieces), layout=object()),
                cues,
            )
        for piece, flown, cues in self._newcomers(sight, world):
            yield replace(flown, pieces=(*world.pieces, piece), layout=object()), cues

    def of_a_sight(self, sight: Sight, world: World) -> Ways:
        yield world, {Cue.NO_KIWI: 1, Cue.PRESENCE: capped(sight.presence) - odds.STRONGEST}
        is_buried = any(world.lie_of(id) == Lie.FLAT for id in sight.under)
        for piece, origin, cues in (*self._newcomers(sight, world), *self._earlier_kiwis(sight, world)):
            for lie in (Lie.FLAT, Lie.ASKEW):
                lying = Piece(
                    piece.id, piece.color, lie, sight.cell, sight.x, sight.y, sight.id, self._time, piece.calls
                )
                yield origin.with_piece(lying, is_buried), cues | self._posture(sight, piece, lie, world)

    def _newcomers(self, sight: Sight, world: World) -> Iterator[Origin]:
        came: Cues = {Cue.CAME_UNCHANGED: 1 - _newness(sight), Cue.CAME_HIDDEN: sight.hidden}
        came[Cue.CAME_WITH_ANOTHER] = any(
            one.cell == sight.cell and one.sight and not one.calls for one in world.pieces
        )
        for color, cues in _colors(sight):
            piece = Piece(sight.id, color, Lie.ASKEW, sight.cell, sight.x, sight.y, sight.id, self._time)
            for flown, how in self._launches(piece, self._crate(sight.cell), world):
                yield Origin(piece, flown, came | cues | how)

    def _earlier_kiwis(self, sight: Sight, world: World) -> Iterator[Origin]:
        colors = dict(_colors(sight))
        for piece in world.pieces:
            link = sight.links.get(piece.sight)
            if (piece.color in colors or link) and piece.id not in world.explained and self._can_reach(piece, sight):
                misread: Cues = colors.get(piece.color, {Cue.RIVAL_COLOR: capped(sight.color_odds)})
                is_in_its_stack = piece.lie == Lie.FLAT and piece.cell == sight.cell
                origins = (self._in_its_stack if is_in_its_stack else self._loose)(sight, piece, link, world)
                yield from (Origin(piece, left, cues | misread) for left, cues in origins)

    def _can_reach(self, piece: Piece, sight: Sight) -> bool:
        if piece.lie == Lie.FLAT and piece.cell == sight.cell:
            return True
        has_moved = piece.sight in self._disturbed or piece.sight in sight.links or piece.is_missing(self._time)
        has_moved |= piece.is_on_edge and piece.cell in self._crates
        return has_moved and math.hypot(piece.x - sight.x, piece.y - sight.y) < FURTHEST_FALL

    def _in_its_stack(self, sight: Sight, piece: Piece, link: Link | None, world: World) -> Ways:
        """A kiwi that shows whole has none left on it."""
        if sight.under:
            yield world, {Cue.PEEPS_OUT: 1}
            yield from [(world, self._as_if_shoved(link, sight))] if link else ()
            return
        stack = world.in_crate(piece.cell, Lie.FLAT)
        above = [other for other in stack[stack.index(piece) + 1 :] if other.id not in world.explained]
        for other in above:
            world = world.with_piece(other._replace(lie=Lie.GONE, since=self._time))
        lifted: Cues = {Cue.TAKEN_BY_HAND if self._crate(piece.cell).is_handled else Cue.UNCOVERED: len(above)}
        yield world, lifted | (self._as_if_shoved(link, sight) if link else {Cue.NO_LIKENESS: 1})

    def _loose(self, sight: Sight, piece: Piece, link: Link | None, world: World) -> Ways:
        cues: Cues = {Cue.TRAVELLED: (piece.x - sight.x) ** 2 + (piece.y - sight.y) ** 2}
        cues[Cue.JUMPED if piece.lie == Lie.FLAT else Cue.FOUND_AGAIN] = 1
        if link:
            cues[Cue.TOPPLED] = capped(link.toppled)
        yield world, cues
        for flown, arrival in self._flights_to(world, sight.x, sight.y):  # Its fall can pass for a flight.
            yield flown, cues | {Cue.FLIGHT_COLOR: arrival.colors.get(piece.color, 0)}
        if link and link.shoved > 0:
            yield world, self._as_if_shoved(link, sight)

    def _as_if_shoved(self, link: Link, sight: Sight) -> Cues:
        cues: Cues = {Cue.SHOVED: capped(link.shoved), Cue.LEGIBLE: link.is_legible, Cue.SHOVED_TURNED: link.turned}
        if not link.is_unmoved:
            return cues | {Cue.SHOVED_OTHER_FACE: link.other_face}
        crate, changed = self._crate(sight.cell), _newness(sight) * (1 - sight.hidden) ** 2 * (not link.is_legible)
        return cues | {Cue.UNMOVED_YET_CHANGED if crate.is_filmed and not crate.is_handled else Cue.OBSCURED: changed}

    def _posture(self, sight: Sight, before: Piece, lie: Lie, world: World) -> Cues:
        """Only what speaks against a posture counts, or a story would gain by every kiwi that it calls."""
        is_unmoved = before.sight in sight.links and sight.links[before.sight].is_unmoved and before.since < self._time
        looks_otherwise = Cue.LOOKS_FLAT if lie == Lie.ASKEW else Cue.LOOKS_ASKEW
        against = max(0, capped(sight.flatness if lie == Lie.ASKEW else -sight.flatness))
        cues: Cues = {Cue.LOOKS_OTHERWISE_STILL if is_unmoved else looks_otherwise: against}
        if not before.calls and lie == Lie.ASKEW:
            cues |= {Cue.ASKEW: 1, Cue.ASKEW_OFF_TOP: sight.is_off_top, Cue.ASKEW_BY_GUESSED_FACE: sight.is_guessed}
        elif before.calls and is_unmoved:
            cues[Cue.CHANGED_IN_PLACE] = before.lie != lie
        elif before.calls and lie == Lie.ASKEW:
            has_toppled = before.sight not in sight.links or sight.links[before.sight].shoved < 0
            cues |= {Cue.ROSE: 1} if before.lie == Lie.FLAT else {Cue.ASKEW_AGAIN: has_toppled}
        if lie == Lie.FLAT:
            behind = (other.id for other in self._evidence.sights if sight.id in other.under)
            cues[Cue.LEANER_UNDER_FLAT] = sum(world.lie_of(id) == Lie.ASKEW for id in behind)
        return cues

    def of_a_disturbed_kiwi(self, old: Disturbed, world: World) -> Ways:
        piece = world.piece_in(old.id)
        if piece is None or piece.id in world.explained or piece.lie not in (Lie.FLAT, Lie.ASKEW):
            yield world, {}
            return
        gone = world.with_piece(piece._replace(lie=Lie.GONE, since=self._time))
        if self._crate(piece.cell).is_handled:
            yield gone, {Cue.TAKEN_BY_HAND: 1}
        elif piece.lie == Lie.FLAT:
            yield gone, {Cue.LEFT_FROM_FLAT: 1}
        else:
            yield gone, {Cue.LEFT: 1, Cue.LEFT_FROM_INSIDE: _outside_floor(piece, piece.cell) == 0}
        stays, has_moved = max(0, old.stays), max(0, -old.stays)
        if piece.lie == Lie.FLAT:
            is_covered = any(other.id in world.explained for other in world.pieces if other.cell == piece.cell)
            yield world, {Cue.STAYS: stays, Cue.SHOVED_UNSEEN if is_covered else Cue.VANISHED: has_moved}
            return
        leans: Cues = {Cue.STAYS: stays, Cue.SLIPPED_UNSEEN: has_moved}
        leans[Cue.LEANER_UNDER_FLAT] = sum(world.lie_of(id) == Lie.FLAT for id in old.under)
        yield world, leans | {Cue.ASKEW_THOUGH_GLIMPSED_FLAT: old.looked_flat * (not piece.calls)}
        for crate in self._evidence.crates:
            for fallen, cues in self._falls_unseen(piece, crate, world):
                yield fallen, cues | {Cue.STAYS: stays * old.looked_flat}
            if (distance := _outside_floor(piece, crate.cell)) < FURTHEST_SLIDE:
                stood: Cues = {Cue.STOOD_UP: 1, Cue.FELL_FAR: distance}
                yield self._on_edge(piece, crate, world), stood | _signs_on_edge(piece.color, crate)
        if cell := min(self._evidence.restless, key=lambda cell: _outside_floor(piece, cell), default=None):
            rolling = world.with_piece(piece._replace(lie=Lie.ROLLING, cell=cell, since=self._time))
            yield rolling, {Cue.ROLLING: 1, Cue.FELL_FAR: _outside_floor(piece, cell)}

    def of_the_missing(self, world: World) -> Ways:
        """A kiwi that may have rolled into an unread crate, and does not show there, is buried or has left."""
        waiting = (piece for piece in world.pieces if piece.lie == Lie.ROLLING)
        if (piece := next((piece for piece in waiting if piece.cell not in self._evidence.restless), None)) is None:
            yield world, {}
            return
        yield world.with_piece(piece._replace(lie=Lie.GONE)), {Cue.LEFT: 1, Cue.ROLLING: -1}
        if crate := self._crates.get(piece.cell):
            for buried, cues in self._falls_unseen(piece, crate, world):
                yield buried, cues | {Cue.ROLLING: -1, Cue.FELL_FAR: 0}

    def _falls_unseen(self, piece: Piece, crate: Crate, world: World) -> Ways:
        over = [*world.in_crate(crate.cell, Lie.FLAT), *world.in_crate(crate.cell, Lie.ASKEW)]
        is_hidden = crate.hidden > 0.5 or any(other.id != piece.id and not other.is_on_edge for other in over)
        distance = _outside_floor(piece, crate.cell)
        if is_hidden and distance < FURTHEST_SLIDE:
            cues: Cues = {Cue.FELL_UNSEEN: 1, Cue.FELL_FAR: distance}
            yield self._buried(piece, crate, world), cues | _signs_of(piece.color, crate, world)

    def of_a_crate(self, crate: Crate, world: World) -> Ways:
        """A kiwi can be covered before it rests. A flight, or its rim, may still give it away."""
        for piece in world.in_crate(crate.cell, Lie.FLAT) if crate.is_bare else ():
            if piece.id not in world.explained:
                world = world.with_piece(piece._replace(lie=Lie.GONE, since=self._time))
        lower = [piece for piece in _beneath_the_top(crate, world) if piece.sight or piece.id not in world.explained]
        shoved: Cues = {Cue.SHOVED_RIM: _rim_area(crate, [piece.color for piece in lower])}
        yield world, shoved
        for piece in world.in_crate(crate.cell, Lie.ASKEW):
            if piece.is_on_edge and piece.id not in world.explained:
                for fallen, cues in self._falls_unseen(piece, crate, world):
                    yield fallen, cues | shoved | {Cue.FELL_FROM_ITS_EDGE: 1}
        x, y = crate.middle
        flying = {color: None for _, arrival in self._flights_to(world, x, y) for color in arrival.colors}
        for color in flying | crate.rims if not crate.is_handled else ():
            piece = Piece((self._time, crate.cell), color, Lie.FLAT, crate.cell, x, y, 0, self._time)
            for flown, how in self._launches(piece, crate, world):
                if flown is not world and crate.is_filmed:
                    stands = _signs_on_edge(color, crate) | {Cue.CAME_ON_EDGE: 1}
                    yield self._on_edge(piece, crate, flown), how | shoved | stands
                if color in crate.rims and (flown is not world or crate.rims[color].area > FAINT_RIM):
                    cues = how | shoved | _signs_of(color, crate, world) | {Cue.CAME_UNSEEN: 1}
                    yield self._buried(piece, crate, flown), cues

    def _on_edge(self, piece: Piece, crate: Crate, world: World) -> World:
        x, y = crate.middle
        return world.with_piece(piece._replace(lie=Lie.ASKEW, cell=crate.cell, x=x, y=y, sight=0, since=self._time))

    def of_a_miss(self, sight: Sight, world: World) -> Ways:
        """It may be one that has just been knocked out of the box."""
        missing = (piece for piece in world.pieces if piece.color == sight.color and piece.is_missing(self._time))
        if piece := next(missing, None):
            yield world.with_piece(piece._replace(lie=Lie.GONE, since=-math.inf)), {Cue.FOUND_AGAIN: 1}
        elif self._supply(world, sight.color):
            yield world, {Cue.ONE_TOO_MANY: 1}
        else:
            missed = Piece(sight.id, sight.color, Lie.MISSED, sight.cell, sight.x, sight.y, sight.id, self._time)
            yield world.with_piece(missed), {}

    def _buried(self, piece: Piece, crate: Crate, world: World) -> World:
        """Under a leaner it is the crate's top, unless a flat kiwi there is in sight."""
        stack = world.in_crate(crate.cell, Lie.FLAT)
        is_beneath = bool(stack) and (stack[-1].id in world.explained or crate.hidden < 0.5)
        return world.with_piece(piece._replace(lie=Lie.FLAT, cell=crate.cell, sight=0, since=self._time), is_beneath)

    def _flights_to(self, world: World, x: float, y: float) -> Iterator[tuple[World, Arrival]]:
        """Each that ended nearby and has not brought a kiwi yet, with the world in which it has."""
        for place, arrival in enumerate(self._evidence.arrivals):
            if place not in world.flights and max(abs(arrival.x - x), abs(arrival.y - y)) < END_OF_FLIGHT:
                yield world.with_flight(place), arrival

    def _launches(self, piece: Piece, crate: Crate, world: World) -> Ways:
        """The ways in which a newcomer can have got there."""
        supply = self._supply(world, piece.color)
        for flown, arrival in self._flights_to(world, piece.x, piece.y):
            cues: Cues = {Cue.FLOWN_IN: 1, Cue.FLIGHT_COLOR: arrival.colors.get(piece.color, 0)}
            cues |= {Cue.SETTLED: arrival.settled, Cue.BOUNCED: arrival.bounced}
            yield flown, supply | cues | {Cue.FLOWN_UNDER_A_HAND: crate.is_handled}
        if crate.is_handled:
            yield world, supply | {Cue.CAME_BY_HAND: 1}
        elif crate.is_filmed:
            yield world, supply | {Cue.CAME: 1, Cue.FLOWN_NEAR: crate.flown_near}
        else:
            yield world, supply | {Cue.CAME_UNFILMED: 1}

    def _supply(self, world: World, color: str) -> Cues:
        lies = [piece.lie for piece in (*world.pieces, *world.aside) if piece.color == color]
        launched = len(lies) - lies.count(Lie.MISSED) * self._setup.relaunch
        return {Cue.ONE_TOO_MANY: 1} if launched >= self._setup.kiwis.get(color, KIWIS_EACH) else {}


def _colors(sight: Sight) -> Iterator[tuple[str, Cues]]:
    yield sight.color, {}
    if sight.rival and sight.color_odds < CLEAR_COLOR:
        yield sight.rival, {Cue.RIVAL_COLOR: capped(sight.color_odds)}


def _newness(sight: Sight) -> float:
    return min(1, sight.changed / WHOLLY_NEW)


def _signs_on_edge(color: str, crate: Crate) -> Cues:
    upright = max(-1, (crate.upright - BY_CHANCE_UPRIGHT) / (1 - BY_CHANCE_UPRIGHT))
    return {Cue.UPRIGHT: upright, Cue.UPRIGHT_IN_ITS_COLOR: _rim_area(crate, [color])}


def _outside_floor(piece: Piece, cell: Cell) -> float:
    return max(0, max(abs(piece.x - 0.5 - cell[1]), abs(piece.y - 0.5 - cell[0])) - FLOOR)


def _beneath_the_top(crate: Crate, world: World) -> list[Piece]:
    """The flat kiwis that were not seen on top in this picture."""
    stack = world.in_crate(crate.cell, Lie.FLAT)
    return stack[:-1] if stack and stack[-1].id in world.explained else stack


def _rim_area(crate: Crate, colors: list[str]) -> float:
    """The logarithm of the largest new rim in one of these colours."""
    return math.log1p(max((crate.rims[color].area for color in colors if color in crate.rims), default=0) / FAINT_RIM)


def _signs_of(color: str, crate: Crate, world: World) -> Cues:
    """Of a kiwi that lies buried. A rim says little if another that lies there can have been shoved into sight."""
    stack, rim = world.in_crate(crate.cell, Lie.FLAT), crate.rims.get(color, Rim())
    area, shared = _rim_area(crate, [color]), _rim_area(crate, [one.color for one in _beneath_the_top(crate, world)])
    # In some editions every kiwi has the same rim.
    has_its_like = any(
        piece.color == color or crate.rims.get(piece.color, Rim()).area > rim.area * SAME_RIM for piece in stack
    )
    return {
        Cue.RIM_OF_ITS_LIKE if has_its_like else Cue.NEW_RIM: max(0, area - shared),
        Cue.SHARED_RIM: min(area, shared),
        Cue.NO_RIM: min(0, capped(rim.odds)),
        Cue.ONLY_UNDER_LEANERS: not (stack and stack[-1].id in world.explained),
    }
