"""A party with no screen, on a simulated clock."""

import shutil
import time
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.live.screen import party_json
from referee.party.heats import Part
from referee.party.party import Party
from referee.party.rotation import next_group, seated
from referee.rules.setup import Setup
from referee.storage.party import Guest
from tests.live.scripted import BARE
from tests.live.test_game_flow import signal
from tests.rules.games import hit, lands, miss

CHILDREN = ["Mia", "Ben", "Zoë", "Emil", "Ida", "Noah", "Lea", "Paul"]


def invite(room, names, resting=(), at_once=None):
    guests = {name: name in resting for name in names}
    room.flow.change_party(lambda party: party.invite(guests, at_once, room.flow.games.last_id + 1))


def heat(room, *before, winner=0):
    """Starts by hand, and gives who played."""
    signal(room, room.box)
    setup = room.ruling.state.setup
    room.box.show(*before, *lands(setup.players[winner], "A1 A2 B1 B2"))
    room.wait(1)
    room.box.view = BARE
    room.wait(1.5)
    return [setup.names[color] for color in setup.players]


@settings(max_examples=25)
@given(st.integers(2, 14), st.integers(2, 4))
def test_nobody_is_ever_two_rounds_behind_and_colours_go_round(count, seats):
    guests, heats, colors = [Guest(name=str(n)) for n in range(count)], [], "abcd"[: min(seats, count)]
    for _ in range(12):
        order = seated(next_group(guests, heats, seats), colors, heats)
        heats.append({name: Part(color) for name, color in zip(order, colors, strict=True)})
        rounds = [sum(guest.name in heat for heat in heats) for guest in guests]
        assert max(rounds) - min(rounds) <= 1
    for guest in guests:
        had = Counter(heat[guest.name].place for heat in heats if guest.name in heat)
        assert len(had) > 1 or had.total() < 3


def test_eight_children_play_heats_and_a_final_by_hand_signal_through_a_restart(room):
    invite(room, CHILDREN)
    assert room.heard() == ["Next up: Mia with pink, Ben with yellow, Zoë with green and Emil with blue."]
    assert heat(room) == CHILDREN[:4]
    said = room.heard()
    assert said[-2:] == [
        "Flying kiwis! Mia wins.",
        "Next up: Ida with pink, Noah with yellow, Lea with green and Paul with blue.",
    ]
    with pytest.raises(RefereeError, match="once everybody has played"):
        room.flow.party.hold_final(room.flow.upcoming, room.flow.colors)
    room.restart()
    assert heat(room, *lands("blue", "D4 D4 D4"), *lands("green", "C4"), winner=1) == CHILDREN[4:]
    assert 0 < len(set(room.flow.upcoming.names.values()) & set(CHILDREN[:4])) < 4, "the groups mix"

    room.flow.change_party(lambda party: party.hold_final(room.flow.upcoming, room.flow.colors))
    assert room.heard()[-1] == "Time for the final! Here come Noah with pink and Mia with yellow."
    assert heat(room) == ["Noah", "Mia"]
    assert "Hooray for Noah! What a final!" in room.heard()
    room.flow.change_party(Party.end)
    awards = {award["name"]: award["text"] for award in party_json(room.flow)["awards"]}
    assert room.heard() == ["What a party! Thank you for playing.", *awards.values()]
    assert (set(awards), list(awards)[-1]) == (set(CHILDREN), "Noah")
    assert [awards[name] for name in ("Noah", "Mia", "Paul", "Lea", "Ben")] == [
        "Noah won the final!",
        "Mia won a round!",
        "Paul sat on top of the tallest tower, 3 kiwis high!",
        "Lea flew a kiwi right into the box!",
        "Ben joined in and had a go. Well done!",
    ]
    signal(room, room.box)
    assert (room.ruling.state.setup.names, room.flow.party.stage) == ({}, "none")


def test_an_abandoned_round_is_played_again_and_an_undone_win_is_no_win(room):
    invite(room, CHILDREN, at_once=2)
    signal(room, room.box)
    room.box.show(*lands("pink", "A1 A2 B1 B2"))
    room.wait(1)
    assert room.flow.party.standings[0].wins == 1
    room.flow.undo()
    room.flow.ready()
    assert list(room.flow.upcoming.names.values()) == ["Mia", "Ben"]
    assert not any(one.wins or one.rounds for one in room.flow.party.standings)


def test_a_child_who_comes_late_or_rests_does_not_keep_the_others_waiting(room):
    invite(room, CHILDREN[:3], resting=["Zoë"], at_once=2)
    assert [set(heat(room)) for _ in range(3)] == [{"Mia", "Ben"}] * 3
    invite(room, CHILDREN[:4], at_once=2)
    first, second = set(heat(room)), set(heat(room))
    assert (first, second) == ({"Zoë", "Emil"}, {"Mia", "Ben"})


def test_splash_takes_five_and_a_child_who_never_played_is_thanked(room):
    invite(room, CHILDREN[:6])
    room.flow.start(Setup("splash", balloons=4))
    room.rabbits.show(miss("red"), hit("red"), hit("blue"), hit("green"))
    room.wait(1)
    assert room.ruling.state.players == tuple(CHILDREN[:5])
    assert room.flow.next_group.players[0] == "Noah"
    room.flow.change_party(Party.end)
    awards = {award["name"]: award["text"] for award in party_json(room.flow)["awards"]}
    assert (awards["Zoë"], awards["Noah"]) == ("Zoë splashed a rabbit!", "Noah, it was lovely to have you here!")


@pytest.mark.parametrize("stopped", [False, True])
def test_the_guests_keep_their_wins_when_the_clock_is_put_forward(room, monkeypatch, stopped):
    invite(room, CHILDREN)
    heat(room)
    now, close = time.time(), room.flow.games.close

    def put_forward():
        monkeypatch.setattr(time, "time", lambda: now + 30 * 24 * 3600)

    if stopped:
        monkeypatch.setattr(room.flow.games, "close", lambda: (close(), put_forward()))
        room.restart()
    put_forward()
    for _ in range(2):
        assert (room.flow.party.stage, room.flow.party.standings[0].wins) == ("heats", 1)
        room.restart()


def test_a_stored_list_opens_and_is_put_away_overnight(room, monkeypatch):
    shutil.copy(Path(__file__).parents[1] / "formats" / "party-1.json", room.state_dir / "party.json")
    monkeypatch.setattr(time, "time", lambda: 1798232400.0 + 60)
    room.restart()
    party = party_json(room.flow)
    assert (party["stage"], party["resting"], party["next"]["names"]) == (
        "final",
        ["Ben"],
        {"pink": "Mia", "yellow": "Zoë"},
    )
    monkeypatch.setattr(time, "time", lambda: 1798232400.0 + 13 * 3600)
    signal(room, room.box)
    assert room.ruling.state.setup.names == {}
