"""Relates each new candidate to the balloons that have left their places, and to the latest flight."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import cv2
import numpy as np

from referee.games.splash.comparison.evidence import Arrival, Candidate, Departure, Evidence, Flight, Origin, Sight
from referee.games.splash.comparison.flights import UNSEEN_SECONDS, Flyers, Track

# A balloon that was struck has come to rest again within this many seconds.
ROLLING_SECONDS = 1.5
# In balloon widths: it slides no further than this.
FURTHEST_SLIDE = 8.0
# In balloon widths: two readings of a balloon that has not moved agree to within this.
UNMOVED = 0.1
# In balloon widths: a balloon that was seen to come further than this has rolled, and was not only shaken.
SHORTEST_ROLL = 2.0
# In balloon widths: a throw leaves the picture at least this far from where it came in.
SHORTEST_CROSSING = 7.0
# In balloon widths: what goes further than this back the way that it came is a hand.
LONGEST_REBOUND = 3.5
# A balloon that leaves its place within this many seconds may only have paused there, as a balloon does on its edge.
PAUSE_SECONDS = 0.7
# A balloon that is going to stay in view has been read this many seconds after it was last seen to move.
LANDED_SECONDS = 0.8
# Balloons that are read within this many seconds of an arm's going were taken by that arm.
ARM_SECONDS = 2.0
# What flies within this many seconds of a hand over the rabbits may be in that hand.
HAND_GONE_SECONDS = 0.6
# A supply that is first seen as it is tipped out may scatter for this many seconds more.
SETTLING_SECONDS = 0.9


@dataclass(frozen=True)
class Change:
    """What one close reading found."""

    sight: Sight
    came: Sequence[Candidate] = ()
    left: Sequence[Departure] = ()
    unread: Sequence[int] = ()
    corners: Sequence[tuple[float, float]] = ()
    """Of the picture, on the table."""


class Comparer:
    """For one round."""

    def __init__(self) -> None:
        self._numbers, self._flyers = count(), Flyers()
        self._candidates: dict[int, tuple[float, Candidate]] = {}
        self._departures: dict[int, tuple[float, Departure]] = {}
        self._flight_number, self._is_flying, self._is_by_hand = 0, False, False
        self._tracks: list[Track] = []
        """Of the latest flight. Its shadow makes one too, and so may the hand that let go of it."""
        self._arm: tuple[float, complex] = -math.inf, 0j
        """When an arm was last seen, and which way it pointed when it reached furthest."""
        self._arm_came_at = self._hand_at = self._supply_found_at = -math.inf
        self._corners: Sequence[tuple[float, float]] = ()

    def see(
        self, time: float, flyers: Sequence[complex], arm: complex | None, has_hand: bool, is_moving: bool
    ) -> Iterator[Evidence]:
        """For every frame. `arm` points from a hand to where it enters the picture. `has_hand` is over the rabbits."""
        if arm is not None:
            seen_at, longest = self._arm
            if time - seen_at > UNSEEN_SECONDS:
                self._arm_came_at, longest = time, arm
            self._arm = time, max(arm, longest, key=abs)
        self._hand_at = time if has_hand else self._hand_at
        for track in self._tracks:
            track.follow(time, flyers)
        launch = self._flyers.see(time, flyers) if time - self._supply_found_at > SETTLING_SECONDS else None
        if launch and any(launch.places[-2:] == track.places[-2:] for track in self._tracks):
            launch = None
        is_another = launch and not (self._tracks and time - self._tracks[0].times[0] < LANDED_SECONDS)
        wait = ROLLING_SECONDS if is_moving else LANDED_SECONDS
        if self._is_flying and (is_another or all(time - one.times[-1] > wait for one in self._tracks)):
            self._is_flying = False
            yield Evidence(next(self._numbers), time, flight=self._latest_flight(time), ends_flight=True)
        if launch and is_another:
            self._flight_number, self._tracks = next(self._numbers), []
            self._is_flying, self._is_by_hand = True, self._arm_came_at < launch.times[1] < self._arm[0]
        self._tracks += [launch] if launch else []
        if self._tracks and time - self._tracks[0].times[0] < HAND_GONE_SECONDS:
            self._is_by_hand |= self._tracks[0].times[0] - self._hand_at < HAND_GONE_SECONDS

    def compare(self, time: float, change: Change) -> Evidence:
        self._corners = change.corners
        if change.sight == Sight.FOUND and any(one.is_in_heap or not one.is_in_play for one in change.came):
            self._supply_found_at = time
        elif change.sight == Sight.WATCHED and time - self._supply_found_at < SETTLING_SECONDS:
            change = replace(change, sight=Sight.FOUND, came=[replace(one, is_in_heap=True) for one in change.came])
        if change.sight != Sight.WATCHED:
            self._departures = {}
        just_came = {number for number, (came_at, _) in self._candidates.items() if time - came_at < PAUSE_SECONDS}
        is_watched = change.sight == Sight.WATCHED
        left = tuple(replace(one, had_paused=is_watched and one.number in just_came) for one in change.left)
        self._departures |= {one.number: (time, one) for one in left}
        # A hit is collected before anybody throws again.
        hits_last = sorted(change.came, key=lambda one: (one.touch > 0, -one.log_odds))
        came = tuple(self._arrival(one, time, change) for one in hits_last)
        self._candidates |= {one.number: (time, one) for one in change.came}
        hand = cmath.phase(self._arm[1]) if time - self._arm[0] < ARM_SECONDS else None
        flight, unread = self._latest_flight(time), tuple(change.unread)
        return Evidence(next(self._numbers), time, change.sight, left, came, unread, flight, False, hand)

    def _arrival(self, candidate: Candidate, time: float, change: Change) -> Arrival:
        origins, place = [], complex(*candidate.place)
        for number in sorted({*self._departures, *change.unread} & self._candidates.keys()):
            old, (left_at, departure) = self._candidates[number][1], self._departures.get(number, (time, None))
            distance = math.dist(old.place, candidate.place)
            if time - left_at > ROLLING_SECONDS:
                # A catapult that stood over it may have passed for the table.
                is_near = distance < UNMOVED and old.color == candidate.color and not old.is_in_play
            else:
                is_near = distance < FURTHEST_SLIDE
            if is_near:
                likeliest = min(change.came, key=lambda new: (new.color != old.color, math.dist(new.place, old.place)))
                origins.append(Origin(number, old.color, round(distance, 2), departure, likeliest is candidate))
        path, since = self._flyers.path_to(place, time)
        travelled = round(abs(path[-1] - place), 2)
        # A flight that was lost on its way forwards may be met on the way back.
        ends = path if travelled > SHORTEST_ROLL else [place]
        flown = [seen for track in self._tracks for seen in track.places[1:]]
        from_flight = round(min(abs(seen - end) for seen in flown for end in ends), 2) if flown else None
        rocked, seconds = self._flyers.frames_at(place), round(time - since, 2)
        return Arrival(candidate, tuple(origins), from_flight, travelled, rocked, seconds)

    def _latest_flight(self, time: float) -> Flight | None:
        if not (longest := max(self._tracks, key=lambda track: track.length, default=None)):
            return None
        first, (before_last, last) = longest.places[0], longest.places[-2:]
        has_crossed = abs(last - first) > SHORTEST_CROSSING
        from_edge = cv2.pointPolygonTest(np.array(self._corners, np.float32), (last.real, last.imag), True)
        return Flight(
            self._flight_number,
            round(longest.bearing, 3),
            round(longest.length, 2),
            round(time - max(track.times[-1] for track in self._tracks), 2),
            round(from_edge - abs(last - before_last), 2) if has_crossed else None,
            self._is_by_hand or longest.length - abs(last - first) > LONGEST_REBOUND,
            not self._is_flying,
        )
