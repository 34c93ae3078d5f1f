from pathlib import Path

import pytest

from referee.errors import RefereeError
from referee.language import use_language
from referee.table.voice.phrases import Phrases

VERSION_1 = Path(__file__).parents[2] / "formats" / "phrases-1.toml"


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_users_phrases_replace_only_those_that_they_name(tmp_path, saved):
    (path := tmp_path / "phrases.toml").write_bytes(saved(VERSION_1.read_text("utf-8")).encode())
    phrases = Phrases(path)
    winners = phrases.names(["mia", "{count}", "Bo"])
    assert phrases.say("group_win", winners=winners) == "Fliegende Kiwis! Mia, {count} und Bo gewinnt."
    assert phrases.say("score", "splash", player="Bo", count=2) == "Bo hat 2."
    assert phrases.say("ready", "splash") == "Hand über die Hasen!"
    assert phrases.say("ready", "kiwis").startswith("The box is ready.")
    assert phrases.say("miss") == ""


def test_version_2_has_lists_and_forms_and_the_rest_is_in_the_tables_language():
    phrases = Phrases(VERSION_1.with_name("phrases-2.toml"))
    use_language("de")
    assert [phrases.say("miss", player="Bo") for _ in range(3)] == ["Oje!", "Macht nichts, Bo!", "Oje!"]
    assert phrases.say("hit_one", player="Bo", color="blue", count=1) == "Bo kriegt den blauen!"
    assert phrases.say("hit", player="Bo", color="blue", count=2) == "Platsch! Bo, nimm dir 2 blaue Ballons."


def test_a_copy_of_the_phrases_of_version_1_may_still_name_the_crate_and_share_a_question(tmp_path):
    (path := tmp_path / "phrases.toml").write_text('practice_landed = "{color} {crate} {"\nmaybe_win = "{winners}?"')
    assert Phrases(path).say("practice_landed", color="blue", crate="B3") == "blue B3 {"
    assert Phrases(path).say("maybe_win_shared", winners="Al and Bo") == "Al and Bo?"


def test_a_file_may_still_have_phrases_that_are_no_longer_said(tmp_path):
    (path := tmp_path / "phrases.toml").write_text('doubt_yes = "{question} Yes!"\ndoubt = "Hm: {question}"')
    assert Phrases(path).say("doubt", question="count.") == "Hm: count."


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'mis = "Oh"', "no phrase called mis"),
        (b'turn = "{name}!"', r"turn cannot use \{name\}; use \{player\}"),
        (b"miss = 3", "miss is not text"),
        (b'miss = ["Oh", 3]', "miss is not text"),
        (b"miss = Oh", "not valid TOML"),
        (b"version = 3", "upgrade"),
        ('miss = "Oh"'.encode("utf-16"), "not UTF-8"),
        (b"#" * 70_000, "over 64 kB"),
    ],
    ids=range(8),
)
def test_a_mistake_is_named(tmp_path, content, complaint):
    (path := tmp_path / "phrases.toml").write_bytes(content)
    with pytest.raises(RefereeError, match=complaint):
        Phrases(path)
