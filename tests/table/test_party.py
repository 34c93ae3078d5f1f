"""A party with no screen, on a simulated clock."""

import json
import shutil
import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.games.words import Feats
from referee.records.evidence import history
from referee.records.storage.games import Games
from referee.records.storage.party import Guest
from referee.rules.setup import Setup
from referee.table.party import guest_list
from referee.table.party.awards import awards as awards_of
from referee.table.party.heats import Part
from referee.table.party.party import Party
from referee.table.party.party_json import party_json
from referee.table.party.rotation import next_group, seated
from tests.rules.games import hit, lands, miss
from tests.table.room import Room
from tests.table.scripted import BARE
from tests.table.test_game_flow import signal

CHILDREN = ["Mia", "Ben", "Zoë", "Emil", "Ida", "Noah", "Lea", "Paul"]
HOUR = 3600


def change(room, how, *arguments):
    how(room.flow.host.party, *arguments)
    room.flow.party_changed()


def edit(room, how, *arguments, **named):
    change(room, Party.set_guests, how(room.flow.host.party.today, *arguments, **named))


def invite(room, names, resting=(), at_once=None):
    room.flow.host.party.set_group_size(at_once)
    edit(room, guest_list.invited, {name: name in resting for name in names})


def hold_final(room):
    change(room, Party.hold_final, room.flow.upcoming, room.flow.colors)


def shown(room):
    return party_json(room.flow.host.party, room.flow.next_group)


def wins(room):
    return {one["name"]: one["wins"] for one in shown(room).get("standings", ()) if one["wins"]}


def farewell(room):
    change(room, Party.end)
    return {award["name"]: award["text"] for award in shown(room)["awards"]}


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
    guests, heats, colors = [Guest(id=n, name=str(n)) for n in range(count)], [], "abcd"[: min(seats, count)]
    for _ in range(12):
        order = seated(next_group(guests, heats, seats), colors, heats)
        heats.append(
            {guest.id: Part(color, False, "kiwis", Feats()) for guest, color in zip(order, colors, strict=True)}
        )
        rounds = [sum(guest.id in heat for heat in heats) for guest in guests]
        assert max(rounds) - min(rounds) <= 1
    for guest in guests:
        had = Counter(heat[guest.id].place for heat in heats if guest.id in heat)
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
        hold_final(room)
    room.restart()
    assert heat(room, *lands("blue", "D4 D4 D4"), *lands("green", "C4"), winner=1) == CHILDREN[4:]
    assert 0 < len(set(room.flow.upcoming.names.values()) & set(CHILDREN[:4])) < 4, "the groups mix"

    hold_final(room)
    assert room.heard()[-1] == "Time for the final! Here come Noah with pink and Mia with yellow."
    assert heat(room) == ["Noah", "Mia"]
    assert "Hooray for Noah! What a final!" in room.heard()
    awards = farewell(room)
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
    assert (room.ruling.state.setup.names, shown(room)["stage"]) == ({}, "none")
    room.restart()
    assert awards_of(room.flow.host.party.last) == awards, "playing on does not lose them"


def test_an_abandoned_round_is_played_again_and_an_undone_win_is_no_win(room):
    invite(room, CHILDREN, at_once=2)
    signal(room, room.box)
    room.box.show(*lands("pink", "A1 A2 B1 B2"))
    room.wait(1)
    assert wins(room) == {"Mia": 1}
    room.flow.undo()
    room.flow.ready()
    assert list(room.flow.upcoming.names.values()) == ["Mia", "Ben"]
    assert not any(one.wins or one.rounds for one in room.flow.host.party.today.standings)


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
    awards = farewell(room)
    assert (awards["Zoë"], awards["Noah"]) == ("Zoë splashed a rabbit!", "Noah, it was lovely to have you here!")


def test_a_corrected_name_keeps_its_wins_its_final_and_its_award(room):
    invite(room, ["Mai", "Ben", "Zoe"], at_once=3)
    heat(room)
    hold_final(room)
    edit(room, guest_list.changed, 1, name="Mia")
    assert (wins(room), shown(room)["stage"]) == ({"Mia": 1}, "final")
    room.flow.ready()
    winner = next(color for color, name in room.flow.upcoming.names.items() if name == "Mia")
    edit(room, guest_list.changed, 1, name="Mia B.")
    room.wait(4)
    edit(room, guest_list.changed, 1, name="Maya")
    room.box.show(*lands(winner, "A1 A2 B1 B2"))
    room.wait(1)
    room.heard()
    edit(room, guest_list.changed, 1, name="Maja")
    assert not any("Hooray" in line for line in room.heard())
    room.restart()
    today = room.flow.host.party.today
    tally = history.wins(room.flow.games.readable(list(today.stored.rounds)), today.names_in)
    assert (tally[0]["name"], tally[0]["wins"], wins(room)) == ("Maja", 2, {"Maja": 2})
    assert farewell(room)["Maja"] == "Maja won the final!"


def test_a_child_who_goes_home_leaves_nobody_their_award_and_has_their_wins_on_coming_back(room):
    invite(room, CHILDREN[:4])
    heat(room, *lands("blue", "D4 D4 D4"), *lands("green", "C4 C4"))
    for id in (1, 4):
        edit(room, guest_list.without, id)
    assert (shown(room)["guests"], wins(room)) == (["Ben", "Zoë"], {})
    invite(room, ["mia"])
    assert wins(room) == {"mia": 1}
    assert farewell(room)["Zoë"] == "Zoë flew 2 kiwis into the box!"


def test_a_new_game_in_mid_round_is_offered_without_the_child_on_a_break(room):
    invite(room, CHILDREN[:3], at_once=2)
    signal(room, room.box)
    edit(room, guest_list.changed, 1, resting=True)
    assert set(shown(room)["next"]["names"].values()) == {"Ben", "Zoë"}


@pytest.mark.parametrize("jump", [30 * 24 * HOUR, 24 * HOUR, -24 * HOUR])
@pytest.mark.parametrize("meanwhile", ["nothing", "the referee restarts", "the computer restarts"])
def test_the_guests_keep_their_wins_when_the_clock_is_set_and_set_back(clocks, room, jump, meanwhile):
    invite(room, CHILDREN[:2])
    heat(room)
    for played, seconds in enumerate((jump, -jump), 1):
        clocks.wall += seconds
        if meanwhile == "the computer restarts":
            room.flow.host.party.follow_clock()
            clocks.restart_computer()
        if meanwhile != "nothing":
            room.restart()
        assert sum(wins(room).values()) == played
        heat(room)


def test_a_party_that_a_wrong_clock_put_away_carries_on_with_its_wins(clocks, room):
    invite(room, CHILDREN)
    heat(room)
    before = wins(room)
    clocks.restart_computer()
    clocks.wall += 30 * 24 * HOUR
    room.restart()
    assert shown(room)["stage"] == "none"
    room.flow.host.party.carry_on()
    room.restart()
    assert (wins(room), heat(room)) == (before, CHILDREN[4:])
    with pytest.raises(RefereeError, match="no party to carry on"):
        room.flow.host.party.carry_on()


def test_the_days_count_goes_on_past_midnight_and_ends_with_the_night(clocks, room):
    clocks.wall = time.mktime((2030, 1, 9, 15, 0, 0, 0, 0, -1))
    days = []
    for hours in (0, 8, 1.5, 13.5, 8, 4):
        clocks.let_pass(hours * HOUR)
        room.flow.start(Setup("splash"))
        days.append(list(room.flow.host.party.today.stored.rounds))
    assert days == [[1], [1, 2], [1, 2, 3], [4], [4, 5], [6]]


def test_a_stored_list_opens_beside_a_new_database_and_is_put_away_overnight(clocks, tmp_path):
    for name in ("party", "clock"):
        shutil.copy(Path(__file__).parents[1] / "formats" / f"{name}-1.json", tmp_path / f"{name}.json")
    clocks.wall = 1798232400.0 + 60
    room = Room(tmp_path)
    party = shown(room)
    assert (party["stage"], party["resting"]) == ("final", ["Ben"])
    assert party["next"]["names"] == {"pink": "Mia", "yellow": "Zoë"}
    clocks.let_pass(13 * HOUR)
    signal(room, room.box)
    assert (room.ruling.state.setup.names, list(tmp_path.glob("*.json"))) == ({}, [])
    assert [guest.name for guest in room.flow.host.party.last.listed] == ["Mia", "Zoë", "Ben"]
    room.flow.games.close()


@pytest.mark.parametrize(
    ("change", "stage", "rounds"),
    [
        ({"last_game": 6}, "ended", []),
        ({"changed": 1798716807.0 - 14 * HOUR}, "none", [2, 3, 4, 5, 6]),
        ({"version": 9}, "none", [2, 3, 4, 5, 6]),
    ],
    ids=["ended", "left overnight", "damaged"],
)
def test_an_earlier_releases_party_that_is_over_stays_over(clocks, tmp_path, change, stage, rounds):
    shutil.unpack_archive(Path(__file__).parents[1] / "formats" / "state-mid-party-2.zip", tmp_path)
    file = json.loads((tmp_path / "party.json").read_text())
    (tmp_path / "party.json").write_text(json.dumps(file | change))
    with closing(sqlite3.connect(tmp_path / "games.sqlite")) as db, db:
        db.execute("UPDATE parties SET first_game = ?", (rounds[0] if rounds else 7,))
    clocks.wall = file["changed"] + 60
    with closing(Games(tmp_path)) as games:
        party = Party(games)
        assert (party.stage, sorted(party.today.stored.rounds)) == (stage, rounds)
        assert (party.link == file["id"], bool(party.last)) == ("version" not in change,) * 2
        assert stage != "ended" or awards_of(party.last)["Emil"] == "Emil won 2 rounds!"


def test_rounds_count_again_after_the_database_was_moved_away(room):
    invite(room, CHILDREN)
    for _ in range(2):
        heat(room)
    (room.state_dir / "games.sqlite").rename(room.state_dir / "damaged.sqlite")
    room.restart()
    assert shown(room)["stage"] == "none"
    invite(room, CHILDREN)
    assert (heat(room), heat(room)) == (CHILDREN[:4], CHILDREN[4:])
