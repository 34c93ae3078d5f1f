"""Reports a round: its throws, what the hands got wrong, and what the camera cannot have seen."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace

from referee.games.splash.comparison.comparer import ROLLING_SECONDS, Change, Comparer
from referee.games.splash.comparison.evidence import Evidence, Sight
from referee.games.splash.detection.reader import Findings
from referee.games.splash.lookout.lookout import TABLE, TableLook
from referee.games.splash.overlay import Shown
from referee.games.splash.registration.alignment import mapped
from referee.games.splash.report.calls import Caller
from referee.games.splash.report.collecting import Collecting
from referee.games.splash.rules import SplashState
from referee.games.splash.tracking.departures import left_lying
from referee.games.splash.tracking.world import World
from referee.imaging.arrays import Floats, Points
from referee.rules.log import Doubt, Finished, Retract, Thrown
from referee.rules.reasons import Reason, Values
from referee.rules.state import State
from referee.vision.glance.picture_health import STOPPED_SECONDS
from referee.vision.life_cycle import EVEN_CHANCE, Seen
from referee.vision.trace import Note, Trace
from referee.vision.unread import Spell, Unread
from referee.vision.watcher import Mark, Rival, Sighting

# Picking up is over when no arm has been in the play area for this many seconds.
HANDS_GONE_SECONDS = 1.0
# A balloon can hit and be collected in this many seconds, so a longer blind spell can hide a turn without a trace.
TURN_SECONDS = 1.5
# With more seconds than this between two frames, a flight cannot be picked out.
LONGEST_STEP_SECONDS = 0.15


class SplashReport:
    def __init__(self) -> None:
        self._shown: Mapping[int, Shown] = {}
        self._rabbits: Sequence[Points] = ()
        self._motion: Floats | None = None
        self._thrown: set[int | None] = set()
        """The candidates that are thrown balloons, of this round or of one that was not cleared away."""
        self.new_round()

    def new_round(self) -> None:
        self._comparer, self._caller, self._collecting = Comparer(), Caller(), Collecting()
        self._time, self._clock, self._arm_at, self._unwatched_at = 0.0, math.inf, -math.inf, -math.inf
        self._is_review_due = self._was_blind = self._has_ended = False

    @property
    def is_clear(self) -> bool:
        return not any(one.is_in_play for number, one in self._shown.items() if number in self._thrown)

    def report(self, seen: Seen[Findings], unread: Unread[Hashable], believed: State, trace: Trace) -> list[Sighting]:
        look, findings = seen.look, seen.findings
        assert isinstance(believed, SplashState) and isinstance(look, TableLook)
        self._caller.believe(believed)
        # A camera that is opened again counts from 0.
        step, self._clock = max(0.0, seen.time - self._clock), seen.time
        if unread.hidden_by(*TABLE) == Reason.FROZEN and step > LONGEST_STEP_SECONDS:
            # The frames from before a freeze was known for one came here as if nothing were wrong.
            unread.hide(TABLE, Reason.FROZEN, seen.time, since=seen.time - step - STOPPED_SECONDS)
        has_skipped = step > LONGEST_STEP_SECONDS and self._arm_at != self._time
        time = self._time = self._time + step
        if seen.is_photo or has_skipped or unread.blind_spell(*TABLE):
            self._unwatched_at = time
        self._arm_at, self._motion = time if look.has_arm else self._arm_at, look.motion
        evidence = []
        if findings:
            self._shown, self._rabbits = findings.shown, findings.rabbits
            evidence.append(self._comparer.compare(time, self._as_seen(findings.change, time)))
        flyers = [] if look.flyers is None else [complex(x, y) for x, y in look.flyers.tolist()]
        arm = None if look.arm is None else complex(*look.arm[1] - look.arm[0])
        evidence += self._comparer.see(time, flyers, arm, bool(look.covered), bool(look.moving))
        sightings = [sighting for one in evidence for sighting in self._weigh(one, trace)]
        spell = _hiding_a_turn(seen, unread) if believed.has_begun and not believed.has_ended else None
        if spell and (doubt := unread.ask(spell)):
            sightings.append(Sighting(doubt, EVEN_CHANCE))
        self._was_blind |= spell is not None
        if not (look.covered or look.moving):
            unread.read(TABLE)
            if self._is_review_due and (seen.is_photo or time - self._arm_at >= HANDS_GONE_SECONDS):
                sightings += self._review(believed, seen.is_photo or self._was_blind)
        return sightings

    def end(self, time: float) -> list[Sighting]:
        had_ended, self._has_ended = self._has_ended, True
        return [] if had_ended else [Sighting(Finished("cleared"))]

    def rivals(self) -> Sequence[Rival]:
        return self._caller.rivals()

    def marks(self, believed: State) -> Sequence[Mark]:
        assert isinstance(believed, SplashState)
        self._caller.believe(believed)
        marks = [Mark(rabbit) for rabbit in self._rabbits]
        for balloon in self._caller.world.lying:
            call = believed.throws.get(self._caller.id_of(balloon.throw) or 0)
            if call and (shown := self._shown.get(balloon.number or 0)):
                marks.append(Mark(shown.outline, balloon.color, "hit" * call.hit))
        motion = self._motion
        return marks if motion is None else [replace(one, outline=mapped(motion, one.outline)) for one in marks]

    def _as_seen(self, change: Change, time: float) -> Change:
        """What went unwatched is taken to have gone by hand."""
        if change.sight == Sight.FOUND or time - self._unwatched_at > ROLLING_SECONDS:
            return change
        return replace(change, sight=Sight.UNWATCHED, left=[replace(one, by_hand=True) for one in change.left])

    def _weigh(self, evidence: Evidence, trace: Trace) -> list[Sighting]:
        if not (evidence.came or evidence.left or evidence.ends_flight or evidence.sight == Sight.FOUND):
            return []
        before, believed = self._caller.world, self._caller.believed
        trace.evidence.append(evidence)
        calls, world = self._caller.weigh(evidence, self._shown), self._caller.world
        self._thrown |= {one.number for one in world.lying}
        self._is_review_due |= bool(evidence.left)
        trace.notes += self._notes(evidence, world)
        thrown = [one.what for one in calls if isinstance(one.what, Thrown)]
        remarks: list[Sighting] = []
        if thrown and not believed.has_ended:
            gone = {one.number for one in evidence.left}
            has_stood = not before.throws or before.throws[-1][:3] in (one[:3] for one in world.throws)
            left = [one for one in left_lying(before, evidence) if one.number not in gone and has_stood]
            remarks += [*self._collecting.wrongly_taken(world, believed, False), *self._collecting.at_a_throw(left)]
        if believed.all_launched and thrown and any(isinstance(one.what, Retract) for one in calls):
            calls.append(Sighting(Doubt(Reason.ONE_TOO_MANY), EVEN_CHANCE))
        doubts = self._doubts(evidence, believed)
        return [*remarks, *calls, *(Sighting(Doubt(why, values=values), EVEN_CHANCE) for why, values in doubts)]

    def _doubts(self, evidence: Evidence, believed: SplashState) -> Iterator[tuple[Reason, Values]]:
        """About what no story can say."""
        came = {arrival.candidate.number for arrival in evidence.came}
        throws = [throw for throw in self._caller.world.throws if throw.number in came]
        colors = tuple(throw.color for throw in throws if throw.color)
        missing = tuple(one.color for one in self._caller.world.lying if not one.won_by and one.bare)
        if evidence.sight == Sight.FOUND and (colors or missing):
            yield Reason.BALLOONS_EARLY if colors else Reason.BALLOONS_MISSING, {"colors": colors or missing}
        elif len(colors) > 1 and throws[-1].hit:
            yield Reason.ORDER, {"colors": colors}
        if throws and not believed.has_begun and len(self._rabbits) < believed.setup.rabbits:
            yield Reason.RABBITS_MISSING, {"count": len(self._rabbits), "expected": believed.setup.rabbits}

    def _review(self, believed: SplashState, was_unwatched: bool) -> list[Sighting]:
        """Once the hands have gone."""
        self._is_review_due = self._was_blind = False
        if believed.has_begun and self._collecting.is_cleared(self._caller.world, believed):
            return self.end(self._time)
        return list(self._collecting.wrongly_taken(self._caller.world, believed, was_unwatched))

    def _notes(self, evidence: Evidence, world: World) -> Iterator[Note]:
        thrown = {throw.number: world.seats[throw.seat] for throw in world.throws}
        for number in (arrival.candidate.number for arrival in evidence.came):
            finding = "thrown" if number in thrown else "moved" if world.balloon(number) else "scenery"
            facts = {"number": number, "player": thrown.get(number)}
            yield Note("tracking", finding, facts, self._shown[number].outline)


def _hiding_a_turn(seen: Seen[Findings], unread: Unread[Hashable]) -> Spell | None:
    """A long blind spell that is now over, or something that lies over the rabbits in a second photo."""
    if seen.is_photo and seen.look.covered:
        since = min(unread.since.values())
        return Spell(Reason.COVERED, since, seen.time) if since < seen.time else None
    spell = None if seen.look.covered or seen.look.moving else unread.blind_spell(*TABLE)
    return spell if spell and spell.seconds > TURN_SECONDS else None
