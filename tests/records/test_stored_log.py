import pytest

from referee.games.splash.rules import SplashState
from referee.records.game_json import game_json
from referee.records.stored_log import read_entry
from referee.rules.ruling import judge
from referee.rules.setup import Setup


def after_one_hit(what, **source):
    stored = [{"type": "thrown", "color": "red", "hit": True}, what]
    log = [read_entry({"id": id, "frame": id, "time": id, "what": one}, **source) for id, one in enumerate(stored, 1)]
    return game_json(judge(SplashState, Setup("splash", ("ada", "bo")), log))


@pytest.mark.parametrize(
    ("fields", "source", "winners"),
    [
        ({"cause": "quiet"}, {}, ["ada"]),
        ({"cause": "cleared"}, {}, ["ada"]),
        ({"cause": "cleared", "provisional": False}, {"before_version_3": True}, ["ada"]),
        ({"cause": "cleared", "provisional": True}, {}, []),
        ({"cause": "cleared", "provisional": False}, {}, []),
    ],
    ids=["quiet in 1", "cleared in 1", "1 in an archive of 2", "cleared in 2", "cleared in 3"],
)
def test_an_early_end_keeps_the_winners_that_it_had_when_it_was_stored(fields, source, winners):
    result = after_one_hit({"type": "finished", **fields}, **source)["result"]
    assert (result["winners"], result["provisional"]) == (winners, False)


def test_the_sentences_of_version_1_are_still_shown():
    assert after_one_hit({"type": "doubt", "message": "Is it {red}?"})["doubts"][0]["message"] == "Is it {red}?"
    assert after_one_hit({"type": "remark", "message": "Put it back."})["events"][1]["message"] == "Put it back."
