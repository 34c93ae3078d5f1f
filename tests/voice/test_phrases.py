from pathlib import Path

import pytest

from referee.errors import RefereeError
from referee.voice.phrases import Phrases

VERSION_1 = Path(__file__).parents[1] / "formats" / "phrases-1.toml"


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_users_phrases_replace_only_those_that_they_name(tmp_path, saved):
    (path := tmp_path / "phrases.toml").write_bytes(saved(VERSION_1.read_text("utf-8")).encode())
    phrases = Phrases(path)
    winners = phrases.names(["mia", "{count}", "Bo"])
    assert phrases.say("group_win", winners=winners) == "Fliegende Kiwis! Mia, {count} und Bo gewinnt."
    assert phrases.say("score", "splash", player="Bo", count=2) == "Bo hat 2."
    assert phrases.say("ready", "splash") == "Hand über die Hasen!"
    assert phrases.say("ready", "kiwis").startswith("Flying Kiwis!")
    assert phrases.say("miss") == ""


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'mis = "Oh"', "no phrase called mis"),
        (b'turn = "{name}!"', r"turn cannot use \{name\}; use \{player\}"),
        (b"miss = 3", "miss is not text"),
        (b"miss = Oh", "not valid TOML"),
        (b"version = 2", "upgrade"),
        ('miss = "Oh"'.encode("utf-16"), "not UTF-8"),
        (b"#" * 70_000, "over 64 kB"),
    ],
    ids=range(7),
)
def test_a_mistake_is_named(tmp_path, content, complaint):
    (path := tmp_path / "phrases.toml").write_bytes(content)
    with pytest.raises(RefereeError, match=complaint):
        Phrases(path)
