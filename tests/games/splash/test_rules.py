import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.rules.log import Finished, Flipped, Insert, Remark, Retract, Seated, Skipped, Thrown, TurnOf
from referee.rules.reasons import Reason
from tests.rules.games import hit, miss, splash


def throws(judged):
    return [(event["player"], event["collected"]) for event in judged["events"] if event["type"] == "thrown"]


def test_players_throw_in_turn_from_whoever_starts():
    judged = splash(*[miss("red")] * 4, players=("ada", "bo", "cy"), first=2)

    assert [player for player, _ in throws(judged)] == ["cy", "ada", "bo", "cy"]
    assert judged["turn"] == "ada"


def test_a_hit_takes_the_balloon_and_every_loose_one_of_its_colour_and_a_miss_stays():
    judged = splash(miss("red"), miss("blue"), miss("red"), hit("red"))

    assert throws(judged) == [("ada", 0), ("bo", 0), ("ada", 0), ("bo", 3)]
    assert judged["loose"] == {"blue": 1}


def test_a_balloon_that_is_knocked_over_counts_as_its_other_colour_from_then_on():
    played = miss("red"), hit("blue"), Flipped(1, "blue"), hit("red"), hit("blue")

    assert [owed for _, owed in throws(splash(*played))] == [0, 1, 1, 2]
    assert [owed for _, owed in throws(splash(*played, Retract(1)))] == [1, 1, 1]


def test_a_remark_is_worded_from_its_reason_or_kept_as_it_was_saved():
    events = splash(
        Remark(reason=Reason.PUT_BACK, values={"colors": ("red", "red")}),
        Remark(Reason.WORDED, {"text": "Mind the mug."}),
    )["events"]

    assert [event["message"] for event in events] == ["Put back 2 red balloons that nobody has won.", "Mind the mug."]
    assert (events[0]["reason"], events[0]["values"]) == ("put_back", {"colors": ["red", "red"]})


def test_collected_balloons_are_not_collected_again():
    assert throws(splash(miss("red"), hit("red"), hit("red")))[-1] == ("ada", 1)


def test_a_throw_that_left_the_table_uses_a_turn_and_a_balloon_and_lies_nowhere():
    judged = splash(Thrown(None))

    assert (judged["events"][0]["color"], judged["turn"], judged["balloons_left"], judged["loose"]) == (
        None,
        "bo",
        29,
        {},
    )


def test_inserting_a_missed_throw_re_credits_the_later_ones():
    assert splash(miss("red"), hit("red"))["scores"] == {"ada": 0, "bo": 2}
    assert splash(miss("red"), hit("red"), Insert(Thrown(None), 1))["scores"] == {"ada": 2, "bo": 0}


def test_a_skipped_player_uses_no_balloon():
    judged = splash(Skipped(), hit("red"))

    assert (throws(judged), judged["balloons_left"]) == ([("bo", 1)], 29)


def test_the_game_ends_with_the_thirtieth_balloon_and_most_balloons_wins():
    assert splash(*[miss("red")] * 29)["result"] is None
    judged = splash(*[miss("red")] * 29, hit("red"), hit("blue"))

    assert (judged["result"]["frame"], judged["result"]["scores"]) == (29, {"ada": 0, "bo": 30})
    assert judged["result"]["announcement"] == "Bo wins with 30 balloons."


def test_equal_scores_share_the_win():
    assert splash(hit("red"), hit("blue"), Finished())["result"]["winners"] == ["ada", "bo"]


def test_the_hint_is_the_colour_worth_most_now():
    assert splash()["hint"] == []
    assert splash(miss("red"), miss("blue"), miss("blue"))["hint"] == ["blue"]


@pytest.mark.parametrize("players", [("ada",), tuple("abcdef")])
def test_two_to_five_play(players):
    with pytest.raises(RefereeError, match="2 to 5 players"):
        splash(players=players)


@given(
    st.lists(st.tuples(st.sampled_from(["red", "blue", "green", None]), st.booleans()), max_size=30), st.integers(2, 5)
)
def test_the_rules_agree_with_moving_the_balloons_one_by_one(played, count):
    players = tuple("abcde"[:count])
    table, piles = [], {player: [] for player in players}
    for turn, (color, touches) in enumerate(played):
        table += [color] if color else []
        while color and touches and color in table:
            piles[players[turn % count]].append(table.pop(table.index(color)))
    judged = splash(*(Thrown(*throw) for throw in played), Finished(), players=players)

    assert judged["result"]["scores"] == {player: len(pile) for player, pile in piles.items()}
    assert sum(judged["loose"].values()) == len(table)


def test_a_player_who_comes_throws_next_and_one_who_goes_keeps_their_balloons():
    judged = splash(miss("red"), miss("red"), Seated(3), hit("red"), Seated(2), TurnOf("bo"), hit("blue"))

    assert (judged["scores"], judged["turn"]) == ({"ada": 0, "bo": 1, "Player 3": 3}, "ada")


def test_the_latest_word_on_how_many_have_played_all_along_holds():
    judged = splash(*[miss("red")] * 3, Insert(Seated(5), 0), Insert(Seated(4), 0))

    assert (len(judged["players"]), judged["turn"]) == (4, "Player 4")
