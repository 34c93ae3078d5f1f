"""Explains every balloon that is seen: it was thrown, it is one that lay elsewhere, a hand left it, or it is none.

One flight brings one balloon, and one that leaves its place turns up in at most one other. The explanations of the
last few seconds are chosen together, and chosen again with each piece of news. A cost is the natural logarithm of
the odds against an explanation, so one that costs 2.3 more than another is ten times less likely.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple, TypeAlias

from referee.games.splash.detection.balloons import Balloon
from referee.rules.log import Thrown
from referee.vision.assignment import Assignment

NEVER = 1e3
# No explanation that costs more than this is weighed, and every balloon has one that costs less.
DEAREST = 15.0
# An explanation can be revised for the first time, and a balloon that was won is carried to its pile within the second.
OPEN_SECONDS, CARRY_SECONDS = 4.0, 8.0
# A bounce takes a balloon out of the picture for less than the first time, and it is at rest within the second.
BOUNCE_SECONDS, LANDING_SECONDS = 0.5, 1.5
# A balloon that leaves its place this soon had only paused there, as one does on its edge.
PAUSE_SECONDS = 0.7
# In radii: half of the balloons that are struck slide less than about the first, and half of those that flip
# over less than the second. Throws spread over a square as wide as the third.
SLIDE, TUMBLE, SPREAD = 0.6, 2.0, 20.0
# A balloon has gone when this share of its place is bare.
VACATED = 0.6

# Of twenty flights, about one ends out of view. Of four photos, about one shows no new throw.
FLIGHT, PHOTO = -3.0, -1.0
# A balloon shows the colour of a given other one by chance about one time in five.
SAME_COLOR = -1.5
# Showing the other side, after a knock and after being held.
FLIPPED, TURNED_OVER = 4.5, 0.5
# A balloon that was won is usually carried well away from the rabbits.
PILED = -2.5
# For a balloon to go and turn up nowhere: knocked out of view, covered up, or picked up though nobody had won it.
KNOCKED_AWAY, COVERED, WRONGLY_TAKEN = 4.5, 0.5, 2.0
# For a balloon to turn up long after it went, or after it was collected, with no hand to bring it.
RETURNED = 6.0


class Costs(NamedTuple):
    thrown: tuple[float, float]
    """With no flight seen: among the rabbits, and far from them."""
    put_down: tuple[float, float]
    entered: float
    """It is a throw that the game already has, and whose balloon the camera has not seen."""


class Sight(Enum):
    """How a balloon came into view."""

    WATCHED = Costs((3, 3), (NEVER, NEVER), 4)
    UNDER_HAND = Costs((1.8, 6), (2.2, 1), -2)
    PHOTO = Costs((3, 3.5), (NEVER, NEVER), 4)
    FOUND = Costs((3, NEVER), (NEVER, 3), -2)
    """It was there in the first picture."""


class Cause(Enum):
    THROWN = "thrown"
    PUT_DOWN = "put down"


@dataclass(eq=False)
class Toss:
    """Something flew, bounced and rolled, or a photo was taken in which it may have."""

    start: float
    end: float
    cost: float = FLIGHT
    is_over: bool = False


@dataclass(eq=False)
class Stay:
    """One stay of a balloon in one place."""

    balloon: Balloon
    since: float
    sight: Sight
    in_play: bool
    source: "Source" = Cause.PUT_DOWN
    """The likeliest explanation."""
    chances: "dict[Source, float]" = field(default_factory=dict)
    seen_at: float = -math.inf
    """When it was last seen to lie there still."""
    left_at: float | None = None
    """When it was last found to have gone, or to be out of sight."""
    vacancy: float = 0.0
    is_taken: bool = False
    """A hand was there when it went, or may have been."""
    call: Thrown | None = None
    """What was reported of it, or offered to the players."""
    call_id: int | None = None

    @property
    def origin(self) -> "Stay":
        """The first stay of the same balloon."""
        return self.source.origin if isinstance(self.source, Stay) and self.source is not self else self

    @property
    def id(self) -> int | None:
        """Of the throw that brought this balloon."""
        origin = self.origin
        return origin.source if isinstance(origin.source, int) else origin.call_id

    @property
    def is_thrown(self) -> bool:
        return _is_throw(self.source)

    @property
    def chance_thrown(self) -> float:
        return sum(chance for source, chance in self.chances.items() if _is_throw(source))


Source: TypeAlias = Stay | Toss | Cause | int
"""An earlier stay (or the stay itself, if it was never there), a toss, a cause, or the id of a throw."""


def _is_throw(source: Source) -> bool:
    return isinstance(source, Toss) or source is Cause.THROWN


class BalloonTracker:
    def __init__(self) -> None:
        self.stays: list[Stay] = []
        """Oldest first, and so lower ones first."""
        self.tosses: list[Toss] = []
        self.open: list[Stay] = []
        """Those whose explanation can still change."""

    def new_round(self) -> None:
        """What lies on the table stays there, and is nobody's throw."""
        self.stays = [Stay(stay.balloon, stay.since, stay.sight, stay.in_play) for stay in self.on_table()]
        self.open, self.tosses = [], []

    def current(self) -> list[Stay]:
        """The latest stay of each balloon."""
        spent = {stay.source for stay in self.stays}
        return [stay for stay in self.stays if stay not in spent]

    def on_table(self) -> list[Stay]:
        return [stay for stay in self.current() if stay.vacancy < VACATED]

    def is_clear(self) -> bool:
        """Whether no balloon that may have been thrown lies around the rabbits."""
        return not any(stay.in_play and (stay.id or stay.sight != Sight.UNDER_HAND) for stay in self.on_table())

    def see_motion(self, time: float, is_far: bool, since: float = math.inf) -> None:
        """Something of a balloon's size has been moving `since` then, and may have come `far`."""
        last = self.tosses[-1] if self.tosses else None
        if last and time - last.end < BOUNCE_SECONDS and (not last.is_over or since <= last.end):
            last.end = time
        elif is_far:
            self.tosses.append(Toss(time, time))

    def see_hand(self, since: float) -> None:
        """What moved just before it was known for a hand was its fingers."""
        self.tosses = [one for one in self.tosses if one.is_over or one.start < since - BOUNCE_SECONDS]

    def explain(self, came: Sequence[Stay], time: float, owed: Mapping[int, str], loose: Mapping[int, str]) -> None:
        """`owed` has the colour of each throw whose balloon may be on the table, and `loose` those that should be."""
        self._close(time, loose)
        self.stays += came
        self.open += came
        held = {stay.id for stay in self.stays if stay.call or stay not in self.open or stay.origin is not stay}
        ids = [id for id in owed if id not in held or any(stay.source == id for stay in self.open)]
        shared: list[Source] = [one for one in self.stays if one.left_at is not None or one in self.open]
        shared += [*self.tosses, *ids]
        assignment, options = Assignment[Stay, Source | tuple[Stay, Cause]](), {}
        for stay in self.open:
            costs = {source: _cost(stay, source, owed, loose) for source in (*shared, *Cause)}
            options[stay] = {
                (stay, one) if isinstance(one, Cause) else one: one for one in costs if costs[one] < DEAREST
            }
            for option, source in options[stay].items():
                assignment.allow(stay, option, 2 * DEAREST - costs[source])
        for stay, sources in options.items():
            # The odds of each explanation against the best one.
            chances = {source: assignment.chance(stay, option) for option, source in sources.items()}
            odds = {source: chance / max(chance, 1 - chance) for source, chance in chances.items()}
            stay.chances = {source: each / sum(odds.values()) for source, each in odds.items()}
            stay.source = sources[assignment.partner_of(stay) or stay]
            if isinstance(stay.source, Toss):
                stay.source.is_over = True

    def _close(self, time: float, loose: Mapping[int, str]) -> None:
        """Makes old explanations final, and forgets what they used up and the balloons that were carried off."""
        spent = {stay.source for stay in self.open if time - stay.since > OPEN_SECONDS}
        self.open = [stay for stay in self.open if time - stay.since <= OPEN_SECONDS]
        needed = {stay.source for stay in self.open}

        def is_gone(stay: Stay) -> bool:
            return stay.vacancy >= VACATED and stay.id not in loose and time - (stay.left_at or 0) > CARRY_SECONDS

        self.stays = [one for one in self.stays if one not in spent and (one in needed or not is_gone(one))]
        self.tosses = [
            one for one in self.tosses if one not in spent and time - one.end < OPEN_SECONDS + LANDING_SECONDS
        ]


def _cost(stay: Stay, source: Source, owed: Mapping[int, str], loose: Mapping[int, str]) -> float:
    """Of explaining a stay by a source, less that of leaving the source unexplained."""
    if isinstance(source, Cause):
        return (stay.sight.value.thrown if source is Cause.THROWN else stay.sight.value.put_down)[not stay.in_play]
    if isinstance(source, Toss):
        return source.cost if source.start <= stay.since < source.end + LANDING_SECONDS else NEVER
    if isinstance(source, int):
        is_likelier = 0.1 * (stay.in_play + (source in loose))
        return stay.sight.value.entered - is_likelier if owed[source] == stay.balloon.color else NEVER
    is_loose = source.id in loose
    if source is stay:
        cost = min(stay.balloon.log_odds, 1.0) if _had_paused(stay) else stay.balloon.log_odds
    else:
        cost = min(_moves(source, stay, is_loose), default=NEVER)
    if source.left_at is None:
        return cost
    gone = (WRONGLY_TAKEN if source.is_taken else KNOCKED_AWAY) * (is_loose or _had_paused(source))
    return cost - COVERED - gone * source.vacancy


def _had_paused(stay: Stay) -> bool:
    is_brief = stay.left_at is not None and stay.left_at - stay.since < PAUSE_SECONDS
    return is_brief and stay.sight == Sight.WATCHED and stay.vacancy > 0 and not stay.is_taken


def _moves(old: Stay, new: Stay, is_loose: bool) -> Iterator[float]:
    """The cost of each way in which a balloon can have got from one stay to another."""
    if old.left_at is None or max(old.since, old.seen_at) >= new.since:
        return
    same = new.balloon.color == old.balloon.color
    misread = new.balloon.color_log_odds if new.balloon.verdict.runner_up == old.balloon.color else NEVER
    if old.is_taken and (new.sight == Sight.UNDER_HAND or (new.sight == Sight.PHOTO and not new.in_play)):
        yield (SAME_COLOR if same else TURNED_OVER) + (0 if is_loose else -SAME_COLOR if new.in_play else PILED)
    place = old.balloon.footprint
    distance = new.balloon.footprint.distance(place) / place.radius
    # A balloon that was struck can roll for a while, and one that a hand has brushed cannot.
    is_late = abs(new.since - old.left_at) > (PAUSE_SECONDS if old.is_taken else LANDING_SECONDS)
    delay = RETURNED * max(old.vacancy, 0.5) * (is_late + (old.vacancy > VACATED and old.is_taken and not is_loose))
    yield delay + _scatter(distance, SLIDE) + (SAME_COLOR if same else misread)
    yield delay + _scatter(distance, TUMBLE) + (NEVER if same else FLIPPED)


def _scatter(distance: float, usual: float) -> float:
    """The cost of going this far, by Cauchy's distribution in the plane, against that of landing anywhere."""
    return -math.log(SPREAD**2 * usual / (2 * math.pi * (distance**2 + usual**2) ** 1.5))
