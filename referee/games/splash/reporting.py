"""Turns the tracker's explanations into calls, and mends the calls when the explanations change."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from referee.games.splash.calls import Throw, measure_throw
from referee.games.splash.outlines.footprint import Footprint
from referee.games.splash.rules import SplashState
from referee.games.splash.tracking import FLIGHT, FLIPPED, VACATED, BalloonTracker, Sight, Stay, Toss
from referee.rules.log import Doubt, Finished, Flipped, Remark, Replace, Retract, Thrown
from referee.rules.reasons import Reason
from referee.rules.ruling import SURE
from referee.rules.setup import Setup
from referee.vision.decision import decided
from referee.vision.watcher import Sighting

# A balloon that is going to stay in view has been read this long after it was last seen moving.
LOST_SECONDS = 0.9
# With this many taken that nobody had won, and none left, the table has been cleared and not picked wrongly.
CLEARING = 3
# The confidence of a call that is only the likelier of two stories.
LIKELIER = 0.6
# A throw that was less likely than this is withdrawn if the game turns out to have one too many.
BEYOND_DOUBT = 0.99


class ThrowReporter:
    """For one round."""

    def __init__(self, tracker: BalloonTracker) -> None:
        self._tracker, self._believed = tracker, SplashState(Setup("splash"))
        self._called: dict[Stay, Throw] = {}
        self._sides: dict[int, str] = {}
        """The colour that a balloon was last reported to have turned up, by the id of its throw."""
        self._mentioned: set[Stay] = set()
        self._finished = self._is_review_due = self._are_rabbits_counted = False

    @property
    def is_under_way(self) -> bool:
        return self._believed.has_begun and not self._believed.has_ended

    def believe(self, believed: SplashState) -> None:
        """Learns the ids of the calls that it made, and takes on any corrections."""
        if believed is not self._believed:
            self._believed, ids = believed, {id(call): key for key, call in believed.throws.items()}
            for stay in (*self._tracker.stays, *self._called):
                stay.call_id = ids.get(id(stay.call), stay.call_id)

    def report(self, came: Sequence[Stay], time: float, rabbits: Sequence[Footprint]) -> list[Sighting]:
        """Has the tracker explain what came, and reports how that differs from what was reported before."""
        tracker, believed = self._tracker, self._believed
        tracker.explain(came, time, believed.lying | believed.last_won, believed.lying)
        self._is_review_due |= any(stay.left_at == time for stay in tracker.stays)
        withdrawn = [stay for stay in tracker.open if stay in self._called and not stay.is_thrown]
        sightings = [Sighting(Retract(stay.call_id)) for stay in withdrawn if stay.call_id in believed.throws]
        for stay in withdrawn:
            del self._called[stay]
            stay.call = stay.call_id = None
        new = [stay for stay in tracker.open if stay.is_thrown and stay not in self._called and not stay.call_id]
        new = [stay for stay in new if stay.chance_thrown > 0.5 or isinstance(stay.source, Toss)]
        if new and not withdrawn:
            sightings += [*self._wrongly_taken(in_photo=False), *self._not_taken(time), *self._one_too_many()]
        sightings += self._flips(came)
        # A hit is collected before anybody throws again.
        throws = sorted(((one, measure_throw(one.balloon, rabbits)) for one in new), key=lambda pair: pair[1].call.hit)
        for stay, throw in throws:
            self._called[stay], stay.call = throw, throw.call
            sightings.append(throw.sighting(self._is_it_the_throw(stay, came, rabbits)))
        colors = tuple(stay.balloon.color for stay, _ in throws)
        if throws and throws[0][0].sight == Sight.FOUND:
            sightings.append(Sighting(Doubt(Reason.BALLOONS_EARLY, values={"colors": colors}), LIKELIER))
        elif len(throws) > 1 and throws[-1][1].call.hit:
            sightings.append(Sighting(Doubt(Reason.ORDER, values={"colors": colors}), LIKELIER))
        elif not throws:
            is_aloft = any(not toss.is_over and toss.cost == FLIGHT for toss in tracker.tosses)
            sightings += [] if is_aloft else self._held_back(came, rabbits)
        return sightings

    def questions(self, time: float, rabbits: Sequence[Footprint]) -> Iterator[Sighting]:
        """About a flight that has brought no balloon, and once about a rabbit that cannot be found."""
        if self._called and not self._are_rabbits_counted:
            self._are_rabbits_counted, expected = True, self._believed.setup.rabbits
            doubt = Doubt(Reason.RABBITS_MISSING, values={"count": len(rabbits), "expected": expected})
            yield from [Sighting(doubt, LIKELIER)] * (len(rabbits) < expected)
        for toss in self._tracker.tosses:
            if not toss.is_over and toss.cost == FLIGHT and time - toss.end > LOST_SECONDS:
                toss.is_over = True
                since = [stay for stay in self._tracker.open if stay.since >= toss.start]
                if not self._believed.has_ended and not any(stay.is_thrown for stay in since):
                    flew_off = Sighting(Doubt(Reason.FLEW_OFF, instead=Thrown(None)), 1 - LIKELIER)
                    yield from self._held_back(since, rabbits) or [flew_off]

    def missing(self) -> list[Sighting]:
        """After a fresh look at the table, asks about the loose balloons that are not on it."""
        seen = {stay.id for stay in self._tracker.stays}
        colors = tuple(color for id, color in self._believed.lying.items() if id not in seen)
        return [Sighting(Doubt(Reason.BALLOONS_MISSING, values={"colors": colors}), LIKELIER)] if colors else []

    def review(self, in_photo: bool) -> list[Sighting]:
        """What to say of the balloons that were picked up, once the hands have gone."""
        if not self._is_review_due:
            return []
        table, taken, believed, self._is_review_due = self._tracker.on_table(), self._taken(), self._believed, False
        if not any(stay.id in believed.lying for stay in table):
            # Nobody can take several colours for one hit, however wrong they are about it.
            is_swept = len(taken) >= CLEARING and len(set(self._colors(taken))) > 1
            if is_swept or (believed.has_ended and not any(stay.id in believed.throws for stay in table)):
                return self.finish()
        return self._wrongly_taken(in_photo)

    def finish(self) -> list[Sighting]:
        if self._finished or not self._believed.has_begun:
            return []
        self._finished = True
        return [Sighting(Finished("cleared"))]

    def _is_it_the_throw(self, stay: Stay, came: Sequence[Stay], rabbits: Sequence[Footprint]) -> tuple[float, Doubt]:
        """The chance that a throw like this one was made, and the question. A rival with the same call adds to it."""
        chance, instead, values = stay.chance_thrown, None, {"color": stay.balloon.color}
        rival = max((one for one in came if not one.is_thrown), key=lambda one: one.chance_thrown, default=None)
        if rival and rival.chance_thrown > (1 - chance) / 2:
            instead = measure_throw(rival.balloon, rabbits).call
            if stay.call and (instead.color, instead.hit) == (stay.call.color, stay.call.hit):
                chance, instead = min(1.0, chance + rival.chance_thrown), None
        reason = Reason.PUT_DOWN if stay.sight == Sight.UNDER_HAND else Reason.THROWN
        return chance, Doubt(reason, values=values, instead=instead)

    def _held_back(self, stays: Sequence[Stay], rabbits: Sequence[Footprint]) -> list[Sighting]:
        """Offers the players the likeliest of some balloons that were probably not thrown."""
        stay = max(stays, key=lambda stay: stay.chance_thrown, default=None)
        if stay is None or stay.chance_thrown < 1 - SURE or stay.call:
            return []
        throw = measure_throw(stay.balloon, rabbits)
        reason, stay.call = Reason.PUT_DOWN if stay.sight == Sight.UNDER_HAND else Reason.THROWN, throw.call
        doubt = Doubt(reason, values={"color": stay.balloon.color}, instead=throw.call)
        return [Sighting(doubt, stay.chance_thrown, None, throw.focus, throw.marks, throw.grounds)]

    def _flips(self, came: Sequence[Stay]) -> Iterator[Sighting]:
        for stay in self._tracker.on_table():
            id, color, source = stay.id, stay.balloon.color, stay.source
            is_read = stay in self._tracker.open and stay.balloon.color_log_odds > FLIPPED and isinstance(source, Stay)
            if (
                id
                and is_read
                and id in self._believed.lying
                and color not in (self._sides.get(id, stay.origin.balloon.color), self._believed.lying[id])
            ):
                self._sides[id] = color
                doubt = Doubt(Reason.FLIPPED, values={"color": color, "rival": self._believed.lying[id]})
                yield decided(Flipped(id, color), [(stay.chances[source], doubt)])

    def _one_too_many(self) -> list[Sighting]:
        """A balloon has come after the last, so the least likely throw was none, and the turns since were wrong."""
        doubtful = [stay for stay in self._called if stay.call_id in self._believed.throws]
        weakest = min(doubtful, key=lambda stay: stay.chance_thrown, default=None)
        if not (self._believed.all_launched and weakest and weakest.call_id and weakest.chance_thrown < BEYOND_DOUBT):
            return []
        return [Sighting(Retract(weakest.call_id)), Sighting(Doubt(Reason.ONE_TOO_MANY), LIKELIER)]

    def _taken(self) -> list[Stay]:
        """The loose balloons that have gone."""
        return [one for one in self._tracker.current() if one.vacancy >= VACATED and one.id in self._believed.lying]

    def _colors(self, stays: Sequence[Stay]) -> tuple[str, ...]:
        colors = (self._believed.throws[stay.id].color for stay in stays if stay.id)
        return tuple(color for color in colors if color)

    def _wrongly_taken(self, in_photo: bool) -> list[Sighting]:
        taken = [stay for stay in self._taken() if stay not in self._mentioned and not self._finished]
        self._mentioned.update(taken)
        overruled = self._overruled(taken)
        won = next(reversed(self._called.values())).call.color if overruled else None
        colors = tuple(color for color in self._colors(taken) if color != won)
        if not colors or self._believed.has_ended:
            return overruled
        if in_photo and Counter(colors) == {colors[0]: self._believed.loose[colors[0]]}:
            doubt = Doubt(Reason.UNSEEN_HIT, instead=Thrown(colors[0], hit=True), values={"colors": colors})
            return [*overruled, Sighting(doubt, 1 - LIKELIER)]
        return [*overruled, Sighting(Remark(reason=Reason.PUT_BACK, values={"colors": colors}))]

    def _not_taken(self, time: float) -> list[Sighting]:
        believed = self._believed
        won = [one for one in self._tracker.on_table() if one.id in believed.throws.keys() - believed.lying.keys()]
        left = [
            one
            for one in won
            if one.seen_at == time
            and one.sight != Sight.UNDER_HAND
            and one.in_play
            and one.origin not in self._mentioned
        ]
        if overruled := self._overruled(left):
            return overruled
        self._mentioned.update(stay.origin for stay in left)
        colors = self._colors(left)
        return [Sighting(Remark(reason=Reason.PICK_UP, values={"colors": colors}))] if colors else []

    def _overruled(self, defied: Sequence[Stay]) -> list[Sighting]:
        """Changes the last call if it was close and the players, who can look closer, have played on against it."""
        id, standing = next(reversed(self._believed.throws.items()), (0, None))
        throw = next((self._called.get(stay.origin) for stay in defied if stay.id == id), None)
        if not (throw and throw.is_close and standing is throw.call):
            return []
        other = replace(throw.call, hit=not throw.call.hit)
        reason = Reason.PICKED_UP if other.hit else Reason.LEFT_LYING
        doubt = Doubt(reason, instead=throw.call, values={"color": str(other.color)})
        return [Sighting(Replace(id, other), LIKELIER, doubt, throw.focus)]
