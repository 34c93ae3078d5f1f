"""What is worth saying about Flying Kiwis."""

from collections.abc import Iterator, Sequence

from referee.games.commentary import Comment, Commentator
from referee.games.kiwis.rules import KiwiState
from referee.rules.log import Askew, Landed, Missed, Observation
from referee.rules.state import Event
from referee.rules.words import cell_name

# A stack of this many kiwis is worth a cheer.
TOWER_KIWIS = 4


class KiwiCommentator(Commentator[KiwiState]):
    foreseen = ("group_win", "maybe_win", "one_more")

    def on_call(self, event: Event, state: KiwiState) -> Iterator[Comment]:
        match event.call.what:
            case Landed() | Askew():
                yield Comment(effect="plop")
            case Missed(color) if state.setup.relaunch:
                yield Comment("relaunch", [color], effect="boing", aside=state.turn is None, topic="miss")
            case Missed(color):
                yield Comment("missed_box", [color], effect="boing", aside=state.setup.mode == "classic", topic="miss")
        yield from super().on_call(event, state)

    def on_late_call(self, event: Event, state: KiwiState) -> Iterator[Comment]:
        """In a volley the camera may only be a moment behind, so this is no reason to interrupt."""
        if isinstance(landed := event.call.what, Landed):
            yield Comment("counts_too", words={"color": landed.color}, effect="plop", aside=state.turn is None)

    def on_mending(self, was: Observation, now: Event | None, state: KiwiState) -> Iterator[Comment]:
        """A kiwi that counted neither before nor now is not worth a word."""
        match was, now and now.call.what:
            case Landed(color=color), None | Missed():
                yield Comment("withdrawn", words={"color": color})
            case Landed(), Askew(color=color):
                yield Comment("mended")
                yield Comment("leaner", words={"color": color})
            case Landed(color=old), Landed(color=color):
                yield Comment("mended")
                yield Comment("recolored" if color != old else "other_crate", words={"color": color})
            case _, Landed(color=color):
                yield Comment("mended")
                yield Comment("counts_too", words={"color": color})

    def on_practice(self, call: Observation) -> Iterator[Comment]:
        if isinstance(call, Landed):
            yield Comment("practice_landed", [call.color], {"color": call.color, "crate": cell_name(call.cell)}, "plop")

    def cheers(self, before: KiwiState, after: KiwiState, events: Sequence[Event]) -> Iterator[Comment]:
        for place, color in enumerate(after.players):
            if color not in before.players:
                yield Comment("joins" if place else "first_launch", [color])
        were_short, are_short = before.one_short(), after.one_short()
        if were_short - are_short:
            yield Comment(topic="one_more")  # It may be true no longer.
        for color in sorted(are_short - were_short):
            yield Comment("one_more", [color], topic="one_more")
        had_a_leaner = any(isinstance(event.call.what, Askew) for event in before.events)
        calls = [event.call.what for event in events]
        for leaner in [what for what in calls if isinstance(what, Askew) and not had_a_leaner][:1]:
            yield Comment("leaner", words={"color": leaner.color})
        for landed in (what for what in calls if isinstance(what, Landed)):
            if len(after.stacks[landed.cell]) >= TOWER_KIWIS:
                yield Comment("tower", aside=True)
            elif after.kiwis_left(landed.color) == 1:
                yield Comment("last_kiwi", [landed.color], aside=True)
            elif landed.color in before.players and not before.launched[landed.color]:
                yield Comment("first_kiwi", [landed.color], aside=True)

    def prospects(self, before: KiwiState, after: KiwiState) -> Iterator[Comment]:
        """The points are beside the point while somebody needs only one more."""
        yield from () if after.one_short() else super().prospects(before, after)
