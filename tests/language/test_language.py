import gettext
import json
from dataclasses import replace

import pytest
from babel.messages.catalog import Catalog

from referee import language
from referee.errors import RefereeError
from referee.games import GAMES, game_named
from referee.games.questions import question, trouble_text, what_to_look_at
from referee.language import __main__ as catalogues
from referee.language import tr, tr_count, use_language
from referee.language.catalogue import catalogue_for, languages
from referee.rules.log import Doubt, Finished, Thrown
from referee.rules.reasons import UNSEEN, Reason
from referee.rules.setup import Setup
from tests.rules.games import hit, kiwis, lands, miss, splash

SENTENCE_KEYS = {"text", "announcement", "message"}


def test_every_catalogue_is_complete():
    """If not, run `python -m referee.language`, and fill in the empty translations."""
    sentences = catalogues.template()
    assert len(sentences) > 800 and "de" in languages()
    for code in languages()[1:]:
        assert list(catalogues.faults(catalogues.updated(code, sentences))) == []


def test_an_errors_cause_and_remedy_are_translated_apart_whatever_a_name_holds():
    use_language("de")
    with pytest.raises(RefereeError) as raised:
        game_named("a; b")
    error = raised.value
    assert error.cause.endswith("'a; b'") and "kiwis" in error.remedy and "choose" not in error.remedy
    assert str(error) == f"{error.cause}; {error.remedy}"


def test_a_gap_or_a_wrong_blank_in_a_catalogue_is_found():
    catalogue = Catalog("de")
    catalogue.add("red", "rot, en: roten", context="colour")
    for english, german in {"a {color}": "{color:en}", "b {color}": "{color:em}", "c {n}": "{m}", "d": ""}.items():
        catalogue.add(english, german)
    faults = ["wrong blanks: b {color}", "wrong blanks: c {n}", "not translated: d"]
    assert list(catalogues.faults(catalogue)) == faults


def test_a_missing_or_broken_translation_is_english(monkeypatch):
    use_language("de-AT")
    assert (tr("Yes"), tr("New {thing}.", thing="{x}")) == ("Ja", "New {x}.")
    assert tr_count("{count} cake", "{count} cakes", 2) == "2 cakes"
    assert tr("{color} balloons", color="red") == "roten Ballons"

    class Broken(gettext.NullTranslations):
        def gettext(self, message):
            return "{nmae} {"

    monkeypatch.setattr(language, "_current", replace(catalogue_for("de"), translations=Broken()))
    assert tr("Hello {name}", name="Bo") == "Hello Bo"
    use_language("fr")
    assert tr("Yes") == "Yes"


@pytest.mark.parametrize(
    ("color", "said"),
    [("blue", "blauen"), ("Blau", "blauen"), ("hellgrün", "hellgrünen"), ("purple", "lila"), ("Mint", "Mint")],
)
def test_colours_are_inflected_however_they_were_named(color, said):
    use_language("de")
    assert splash(hit(color))["events"][0]["text"] == f"Ada trifft einen Hasen und bekommt einen {said} Ballon."


def test_every_doubt_can_be_put_in_german_and_is_spoken_without_coordinates():
    values = {"color": "blue", "rival": "red", "colors": ("red", "red"), "seconds": 1.5, "photo": 3}
    asked = [reason for reason in Reason if reason not in (Reason.PUT_BACK, Reason.PICK_UP, Reason.WORDED)]
    doubts = [Doubt(reason, (2, 1), values=values | {"count": 6, "expected": 7}) for reason in asked]
    english = [question(doubt) for doubt in doubts]
    use_language("de")
    assert not {question(doubt) for doubt in doubts} & set(english)
    states = [game.rules(Setup(game.name)) for game in GAMES.values()]
    assert not [doubt for doubt in doubts for state in states if "B3" in what_to_look_at(doubt, state)]
    assert question(doubts[0]).startswith("Die Kamera hat 1,5 Sekunden")
    assert question(replace(doubts[0], reason=Reason.ANOTHER_KIWI)) == "Ist in B3 noch ein blauer Kiwi gelandet?"
    assert all(trouble_text(reason) for reason in UNSEEN)


def without_sentences(game):
    return json.loads(json.dumps(game), object_hook=lambda part: {k: part[k] for k in part.keys() - SENTENCE_KEYS})


@pytest.mark.parametrize(
    ("play", "announcement"),
    [
        (lambda: kiwis(*lands("blue", "A1 A2 B1 B2")), "Fliegende Kiwis! Blau gewinnt."),
        (lambda: kiwis(*lands("blue", "A1"), *lands("pink", "A2"), Finished()), "jeweils mit 1 Punkt."),
        (
            lambda: splash(miss("red"), hit("red"), Thrown(None), Finished(), players=()),
            "Spieler 2 gewinnt mit 2 Ballons.",
        ),
    ],
)
def test_only_the_sentences_of_a_games_json_change(play, announcement):
    english = play()
    use_language("de")
    assert play()["result"]["announcement"].endswith(announcement)
    assert without_sentences(play()) == without_sentences(english)


def test_replay_calls_and_reports_in_german(run, images, calibration_file_of, tmp_path):
    photos = sorted((images / "kiwis-3" / "stills").iterdir())[:2]
    options = ["--calibration", calibration_file_of("kiwis-3"), "--report", report := tmp_path / "report.html"]
    ran = run("replay", *photos, *options, "--language", "de")
    assert (ran.code, " landet in " in ran.out, "Punktestand" in ran.out, "lands" in ran.out) == (0, True, True, False)
    assert '<html lang="de">' in (page := report.read_text("utf-8")) and "Spielverlauf" in page
    refused = run("replay", *photos, "--language", "fr")
    assert (refused.code, refused.err) == (2, "There is no language 'fr'; choose en or de.\n")
