import pytest

from referee.api.calibrating import color_names
from referee.errors import RefereeError
from referee.games import agree
from referee.rules import words
from referee.rules.setup import Setup

PERSIAN, ASTRONAUT = "مه\u200cسیم", "👩\u200d🚀"
SCOTLAND, NEW_EMOJI = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f", "\U0001fa77"


@pytest.mark.parametrize("name", [PERSIAN, ASTRONAUT, SCOTLAND, NEW_EMOJI, "דנה\u200f"])
def test_a_name_may_hold_the_invisible_marks_of_its_script(name):
    assert agree(Setup("splash", (name, "Bo")), ()).players == (name, "Bo")
    assert color_names([f" {name}\r\n"]) == [name]


@pytest.mark.parametrize("name", ["A\x00da", "\x1b[2JAda", "A\nda", "A\x85da", "\u202eAda", "A\ud800", "\u200d"])
def test_a_control_character_is_refused_in_any_name_and_not_echoed(name):
    for naming in (
        lambda: agree(Setup("splash", (name, "Bo")), ()),
        lambda: agree(Setup("kiwis", names={"pink": name}), ()),
        lambda: color_names([name]),
    ):
        with pytest.raises(RefereeError) as refusal:
            naming()
        assert str(refusal.value).isprintable()


def test_a_crowd_is_refused_without_comparing_everybody_with_everybody(monkeypatch):
    crowd, tidied = tuple(f"p{number}" for number in range(600)), []
    monkeypatch.setattr(words, "tidy", lambda name: tidied.append(name) or name)
    with pytest.raises(RefereeError, match="2 to 5 players"):
        agree(Setup("splash", crowd), ())
    assert len(tidied) <= 2 * len(crowd)
    with pytest.raises(RefereeError, match="at most 12 colours"):
        agree(Setup("kiwis", names=dict.fromkeys(crowd, "Bo")), ())
