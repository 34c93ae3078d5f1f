"""Turns the tracker's explanations into calls, and mends the calls when the explanations change."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from calibration.splash.outline import Footprint
from referee.rules.log import Doubt, Finished, Flipped, Remark, Replace, Retract, Thrown
from referee.rules.reasons import Reason
from referee.rules.splash import SplashState
from referee.vision.core.decision import SURE, decided
from referee.vision.splash.calls import Throw, measure_throw
from referee.vision.splash.tracking import FLIGHT, FLIPPED, VACATED, Launch, Sight, Track, Tracker
from referee.vision.watcher import Sighting

# A balloon that is going to stay in view has been read this long after it was last seen moving.
LOST_SECONDS = 0.9
# With this many taken that nobody had won, and none left, the table has been cleared and not picked wrongly.
CLEARING = 3
# The confidence of a call that is only the likelier of two stories.
LIKELIER = 0.6
# A throw that was less likely than this is withdrawn if the game turns out to have one too many.
BEYOND_DOUBT = 0.99


class Reporter:
    """For one round."""

    def __init__(self, tracker: Tracker, believed: SplashState) -> None:
        self._tracker, self._believed = tracker, believed
        self._called: dict[Track, Throw] = {}
        self._sides: dict[int, str] = {}
        """The colour that a balloon was last reported to have turned up, by the id of its throw."""
        self._mentioned: set[Track | Launch] = set()
        self._finished = False

    @property
    def has_begun(self) -> bool:
        return self._believed.has_begun

    def believe(self, believed: SplashState) -> None:
        """Learns the ids of the calls that it made, and takes on any corrections."""
        if believed is not self._believed:
            self._believed, ids = believed, {id(call): key for key, call in believed.throws.items()}
            for track in (*self._tracker.tracks, *self._called):
                track.call_id = ids.get(id(track.call), track.call_id)

    def report(self, came: Sequence[Track], time: float, rabbits: Sequence[Footprint]) -> list[Sighting]:
        """Has the tracker explain what came, and reports how that differs from what was reported before."""
        tracker, believed = self._tracker, self._believed
        tracker.explain(came, time, believed.lying | believed.last_won, believed.lying)
        withdrawn = [track for track in tracker.open if track in self._called and not track.is_thrown]
        sightings = [Sighting(Retract(track.call_id)) for track in withdrawn if track.call_id in believed.throws]
        for track in withdrawn:
            del self._called[track]
            track.call = track.call_id = None
        new = [track for track in tracker.open if track.is_thrown and track not in self._called and not track.call_id]
        new = [track for track in new if track.chance_thrown > 0.5 or isinstance(track.source, Launch)]
        if new and not withdrawn:
            sightings += [*self._wrongly_taken(in_photo=False), *self._not_taken(), *self._one_too_many()]
        sightings += self._flips(came)
        # A hit is collected before anybody throws again.
        throws = sorted(((one, measure_throw(one.balloon, rabbits)) for one in new), key=lambda pair: pair[1].call.hit)
        for track, throw in throws:
            self._called[track], track.call = throw, throw.call
            sightings.append(throw.sighting(self._is_it_the_throw(track, came, rabbits)))
        colors = tuple(track.balloon.color for track, _ in throws)
        if throws and throws[0][0].sight == Sight.FOUND:
            sightings.append(Sighting(Doubt(Reason.BALLOONS_EARLY, values={"colors": colors}), LIKELIER))
        elif len(throws) > 1 and throws[-1][1].call.hit:
            sightings.append(Sighting(Doubt(Reason.ORDER, values={"colors": colors}), LIKELIER))
        elif not throws:
            is_aloft = any(not launch.is_over and launch.cost == FLIGHT for launch in tracker.launches)
            sightings += [] if is_aloft else self._held_back(came, rabbits)
        return sightings

    def lost_throws(self, time: float, rabbits: Sequence[Footprint]) -> Iterator[Sighting]:
        """Asks about a flight that has brought no balloon."""
        for launch in self._tracker.launches:
            if not launch.is_over and launch.cost == FLIGHT and time - launch.end > LOST_SECONDS:
                launch.is_over = True
                since = [track for track in self._tracker.open if track.since >= launch.start]
                if not self._believed.has_ended and not any(track.is_thrown for track in since):
                    flew_off = Sighting(Doubt(Reason.FLEW_OFF, instead=Thrown(None)), 1 - LIKELIER)
                    yield from self._held_back(since, rabbits) or [flew_off]

    def missing(self) -> list[Sighting]:
        """After a fresh look at the table, asks about the loose balloons that are not on it."""
        seen = {track.id for track in self._tracker.tracks}
        colors = tuple(color for id, color in self._believed.lying.items() if id not in seen)
        return [Sighting(Doubt(Reason.BALLOONS_MISSING, values={"colors": colors}), LIKELIER)] if colors else []

    def review(self, in_photo: bool) -> list[Sighting]:
        """What to say of the balloons that were picked up, once the hands have gone."""
        table, taken, believed = self._tracker.on_table(), self._taken(), self._believed
        if not any(track.id in believed.lying for track in table):
            # Nobody can take several colours for one hit, however wrong they are about it.
            is_swept = len(taken) >= CLEARING and len(set(self._colors(taken))) > 1
            if is_swept or (believed.has_ended and not any(track.id in believed.throws for track in table)):
                return self.finish()
        return self._wrongly_taken(in_photo)

    def finish(self) -> list[Sighting]:
        if self._finished or not self._believed.has_begun:
            return []
        self._finished = True
        return [Sighting(Finished("cleared"))]

    def _is_it_the_throw(
        self, track: Track, came: Sequence[Track], rabbits: Sequence[Footprint]
    ) -> tuple[float, Doubt]:
        """The chance that a throw like this one was made, and the question. A rival with the same call adds to it."""
        chance, instead, values = track.chance_thrown, None, {"color": track.balloon.color}
        rival = max((one for one in came if not one.is_thrown), key=lambda one: one.chance_thrown, default=None)
        if rival and rival.chance_thrown > (1 - chance) / 2:
            instead = measure_throw(rival.balloon, rabbits).call
            if track.call and (instead.color, instead.hit) == (track.call.color, track.call.hit):
                chance, instead = min(1.0, chance + rival.chance_thrown), None
        reason = Reason.PUT_DOWN if track.sight == Sight.UNDER_HAND else Reason.THROWN
        return chance, Doubt(reason, values=values, instead=instead)

    def _held_back(self, tracks: Sequence[Track], rabbits: Sequence[Footprint]) -> list[Sighting]:
        """Offers the players the likeliest of some balloons that were probably not thrown."""
        track = max(tracks, key=lambda track: track.chance_thrown, default=None)
        if track is None or track.chance_thrown < 1 - SURE or track.call:
            return []
        throw = measure_throw(track.balloon, rabbits)
        reason, track.call = Reason.PUT_DOWN if track.sight == Sight.UNDER_HAND else Reason.THROWN, throw.call
        doubt = Doubt(reason, values={"color": track.balloon.color}, instead=throw.call)
        return [Sighting(doubt, track.chance_thrown, None, throw.focus, throw.marks)]

    def _flips(self, came: Sequence[Track]) -> Iterator[Sighting]:
        for track in self._tracker.on_table():
            id, color, source = track.id, track.balloon.color, track.source
            is_read = (
                track in self._tracker.open and track.balloon.color_log_odds > FLIPPED and isinstance(source, Track)
            )
            if (
                id
                and is_read
                and id in self._believed.lying
                and color != self._sides.get(id, track.origin.balloon.color)
            ):
                self._sides[id] = color
                doubt = Doubt(Reason.FLIPPED, values={"color": color, "rival": self._believed.lying[id]})
                yield decided(Flipped(id, color), [(track.chances[source], doubt)])

    def _one_too_many(self) -> list[Sighting]:
        """A balloon has come after the last, so the least likely throw was none, and the turns since were wrong."""
        doubtful = [track for track in self._called if track.call_id in self._believed.throws]
        weakest = min(doubtful, key=lambda track: track.chance_thrown, default=None)
        if not (self._believed.all_launched and weakest and weakest.call_id and weakest.chance_thrown < BEYOND_DOUBT):
            return []
        return [Sighting(Retract(weakest.call_id)), Sighting(Doubt(Reason.ONE_TOO_MANY), LIKELIER)]

    def _taken(self) -> list[Track]:
        """The loose balloons that have gone."""
        return [one for one in self._tracker.current() if one.vacancy >= VACATED and one.id in self._believed.lying]

    def _colors(self, tracks: Sequence[Track]) -> tuple[str, ...]:
        colors = (self._believed.throws[track.id].color for track in tracks if track.id)
        return tuple(color for color in colors if color)

    def _wrongly_taken(self, in_photo: bool) -> list[Sighting]:
        taken = [track for track in self._taken() if track not in self._mentioned and not self._finished]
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

    def _not_taken(self) -> list[Sighting]:
        believed = self._believed
        won = [one for one in self._tracker.on_table() if one.id in believed.throws.keys() - believed.lying.keys()]
        left = [
            one
            for one in won
            if one.left_at is None
            and one.sight != Sight.UNDER_HAND
            and one.in_play
            and one.origin not in self._mentioned
        ]
        if overruled := self._overruled(left):
            return overruled
        self._mentioned.update(track.origin for track in left)
        colors = self._colors(left)
        return [Sighting(Remark(reason=Reason.PICK_UP, values={"colors": colors}))] if colors else []

    def _overruled(self, defied: Sequence[Track]) -> list[Sighting]:
        """Changes the last call if it was close and the players, who can look closer, have played on against it."""
        id, standing = next(reversed(self._believed.throws.items()), (0, None))
        throw = next((self._called.get(track.origin) for track in defied if track.id == id), None)
        if not (throw and throw.is_close and standing is throw.call):
            return []
        other = replace(throw.call, hit=not throw.call.hit)
        reason = Reason.PICKED_UP if other.hit else Reason.LEFT_LYING
        doubt = Doubt(reason, instead=throw.call, values={"color": str(other.color)})
        return [Sighting(Replace(id, other), LIKELIER, doubt, throw.focus)]
