"""Whatever the players, the camera, the clock and the power do, the live table is the fold of its stored log.

Every guest has the wins of the rounds that they played, whatever is done to the guest list.
"""

from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from referee.errors import RefereeError
from referee.records.evidence.history import wins
from referee.records.game_json import game_json
from referee.rules.log import Answer, Askew, Doubt, Insert, Landed, Missed, Replace, Retract, Thrown
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.table.party import guest_list
from referee.table.screen import round_json
from referee.vision.watcher import Sighting
from tests.clocks import Clocks
from tests.rules.games import lands
from tests.table.room import Room
from tests.table.scripted import BARE
from tests.table.test_party import edit, invite

# Games so short that every kind of ending comes within a few steps.
SETUPS = st.sampled_from(
    [
        Setup("splash", ("Ana", "Bo"), balloons=3),
        Setup("kiwis", ("pink", "blue"), kiwis={"pink": 4, "blue": 1}),
        Setup("kiwis", ("pink", "blue"), "turns", kiwis={"pink": 2, "blue": 1}),
    ]
)
CELLS, COLORS = st.sampled_from([(0, 0), (0, 1), (1, 0), (1, 1)]), st.sampled_from(["pink", "blue"])
CALLS = {
    "kiwis": st.builds(Landed, CELLS, COLORS) | st.builds(Askew, CELLS, COLORS) | st.builds(Missed, COLORS),
    "splash": st.builds(Thrown, st.sampled_from(["red", "blue"]), st.booleans()) | st.just(Thrown(None)),
}
IDS = st.integers(1, 4)
GUESTS = ("Mia", "Ben", "Zoë", "Emil")
NAMES = st.sampled_from([*GUESTS, "Maja"])


class LiveTable(RuleBasedStateMachine):
    @initialize(setup=SETUPS)
    def switch_on(self, setup):
        self.stack = ExitStack()
        self.clocks = self.stack.enter_context(Clocks().in_use())
        self.room = Room(Path(self.stack.enter_context(TemporaryDirectory())))
        self.stack.callback(lambda: self.room.flow.games.close())
        invite(self.room, GUESTS, at_once=2)
        self.seats = {}
        """For each round, the guests who had its players' names as it began."""
        self.win_while_being_renamed("Mia")  # There is then always a round to show, even after one that was practice.
        self.start_for_guests(setup)

    def teardown(self):
        if hasattr(self, "stack"):
            self.stack.close()

    @property
    def party(self):
        return self.room.flow.host.party.today

    def seats_of(self, setup):
        ids = {guest.name: guest.id for guest in self.party.listed}
        return {player: ids[name] for player in setup.players if (name := setup.name_of(player)) in ids}

    @property
    def round(self):
        return self.room.flow.current

    def board(self):
        return game_json(self.room.ruling)

    @precondition(lambda self: self.room.ruling.state.has_begun)
    @rule(setup=SETUPS, at_once=st.booleans())
    def start(self, setup, at_once):
        old, state = self.round.id, self.room.ruling.state
        (self.room.flow.start if at_once else self.room.flow.ready)(setup)
        if not (state.has_ended or state.all_launched):
            assert wins(self.room.flow.games.readable([old])) == []

    @rule(setup=SETUPS)
    def start_for_guests(self, setup):
        self.room.flow.start(replace(setup, players=()))
        assert set(self.seats_of(self.round.match.setup).values()) <= {guest.id for guest in self.party.playing}

    @rule(id=IDS, name=st.none() | NAMES, resting=st.none() | st.booleans())
    def rename_or_rest(self, id, name, resting):
        before = {one.guest.id: one.parts for one in self.party.standings}
        with suppress(RefereeError):
            edit(self.room, guest_list.changed, id, name, resting)
        assert {one.guest.id: one.parts for one in self.party.standings} == before

    @rule(name=NAMES)
    def win_while_being_renamed(self, name):
        self.room.box.script.clear()
        self.start_for_guests(Setup("kiwis"))
        seats = self.seats[self.round.id] = self.seats_of(self.round.match.setup)
        color, id = next(iter(seats.items()))
        self.rename_or_rest(id, name, None)
        self.room.box.show(*lands(color, "A1 A2 B1 B2"))
        self.room.wait(0.4)
        assert next(one for one in self.party.standings if one.guest.id == id).parts[-1].won

    @rule(id=IDS)
    def remove(self, id):
        with suppress(RefereeError):
            edit(self.room, guest_list.without, id)

    @rule(name=NAMES)
    def add(self, name):
        invite(self.room, [name], at_once=2)

    @rule(days=st.sampled_from([-30, -1, 1, 30]), reboot=st.booleans())
    def set_the_clock(self, days, reboot):
        self.clocks.wall += days * 24 * 3600
        if reboot:
            self.room.flow.host.party.follow_clock()
            self.clocks.restart_computer()
            self.restart()
            invite(self.room, [], at_once=2)  # Until something happens, only the clock says how long it was off.

    @rule(data=st.data(), doubtful=st.booleans())
    def call(self, data, doubtful):
        flow, ended = self.room.flow, self.room.ruling.state.has_ended and self.room.ruling.outcome
        doubt = Doubt(Reason.UNEXPLAINED) if doubtful else None
        calls = data.draw(st.lists(CALLS[flow.table.game], min_size=1, max_size=3))
        flow.table.table.show(*(Sighting(call, doubt=doubt) for call in calls))
        id = self.round.id
        self.room.wait(len(calls) / 10)
        assert not self.round.unconfirmed or flow.phase != "over"
        assert not ended or self.round.id != id or self.room.ruling.outcome == ended

    @rule(data=st.data(), take_back=st.booleans())
    def correct(self, data, take_back):
        calls, before, log = CALLS[self.round.match.setup.game], self.board(), list(self.round.match.log)
        inserts = st.builds(Insert, calls, st.none() | IDS)
        changes = st.builds(Retract, IDS) | st.builds(Replace, IDS, calls) | st.builds(Answer, IDS, st.booleans())
        try:
            self.room.flow.correct(correction := data.draw(inserts | changes))
        except RefereeError:
            assert self.round.match.log == log
            return
        assert not isinstance(correction, Insert) or self.board() != before
        if take_back:
            self.room.flow.undo()
            assert self.board() == before

    @rule()
    def undo(self):
        with suppress(RefereeError):
            self.room.flow.undo()

    @rule()
    def finish(self):
        self.room.flow.finish()
        assert self.room.ruling.state.has_ended

    @rule(paused=st.booleans())
    def pause(self, paused):
        before = self.board()
        self.room.flow.pause(paused)
        assert (self.board(), round_json(self.round)["paused"]) == (before, paused)

    @rule()
    def wait(self):
        round, before = self.round, self.board()
        stopped = round.timer.paused and self.room.flow.table.table.view != BARE
        self.room.wait(36, step=15)
        assert not stopped or game_json(round.match.ruling)["result"] == before["result"]

    @rule()
    def clear_the_table(self):
        self.room.flow.table.table.view = BARE
        self.room.wait(1.5, step=5)

    @rule()
    def restart(self):
        before, phase = round_json(self.round), self.room.flow.phase
        self.room.restart()
        assert round_json(self.round) == before
        assert phase != "playing" or self.room.flow.phase == "playing"

    @invariant()
    def the_live_game_is_the_fold_of_the_stored_log(self):
        stored = self.room.flow.games.load(self.round.id)
        assert self.board() == game_json(stored.ruling())

    @invariant()
    def play_goes_on_exactly_while_there_is_no_result(self):
        assert (self.room.flow.phase == "playing") == (self.room.ruling.outcome is None)

    @invariant()
    def only_an_outright_result_is_in_the_tally(self):
        result = self.board()["result"]
        counted = {one["name"] for one in wins([self.room.flow.games.load(self.round.id)]) if one["wins"]}
        setup, winners = self.round.match.setup, result["winners"] if result and not result["provisional"] else ()
        assert counted == set(map(setup.name_of, winners))

    @invariant()
    def every_guest_has_the_wins_of_their_rounds(self):
        self.seats.setdefault(self.round.id, self.seats_of(self.round.match.setup))
        won = Counter()
        for game in self.room.flow.games.readable(list(self.seats)):
            if (ruling := game.ruling()).outcome and not ruling.provisional:
                won.update(self.seats[game.id].get(winner) for winner in ruling.outcome.winners)
        shown = {one.guest.id: one.wins for one in self.party.standings}
        assert len(shown) >= 2 and shown == {guest.id: won[guest.id] for guest in self.party.listed}


TestLiveTable = LiveTable.TestCase
# Shrinking a failure would take minutes.
TestLiveTable.settings = settings(max_examples=25, stateful_step_count=30, phases=[Phase.generate])
