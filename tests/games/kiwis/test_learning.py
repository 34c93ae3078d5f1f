from dataclasses import replace

import pytest

from calibration.file import Calibration
from referee.errors import RefereeError
from referee.games import learn
from referee.games.kiwis.uncalibrated.table import KiwiLearner
from referee.match import play
from referee.records.game_json import game_json
from referee.rules.setup import Setup


@pytest.mark.parametrize("name", ["kiwis-3", "kiwis-6"])
def test_a_game_is_refereed_with_no_calibration_and_what_was_learned_can_be_saved(game, name):
    played = game(name, "stills")
    learner = KiwiLearner(played.truth["players"])
    assert replace(played, table=learner).judged(played.frames)["stacks"] == played.truth["stacks"]

    saved = learn(Calibration.from_bytes(learner.calibration().to_bytes(), "learned"))
    assert replace(played, table=saved).judged(played.frames)["stacks"] == played.truth["stacks"]


def test_colours_are_named_when_the_players_are_not_given(game):
    played = game("kiwis-6", "stills").until(7)
    *_, last = play(played.frames, Setup("kiwis"), KiwiLearner(()).watcher())

    assert game_json(last.match.ruling)["stacks"] == played.stacks()


def test_names_that_are_no_colour_words_go_to_the_colours_as_they_appear(game):
    played = game("kiwis-6", "stills").until(7)
    *_, last = play(played.frames, Setup("kiwis", ("rouge", "bleu")), KiwiLearner(()).watcher())

    assert last.match.ruling.state.scores() == {"rouge": 3, "bleu": 2}


def test_nothing_can_be_saved_before_a_kiwi_has_landed():
    with pytest.raises(RefereeError, match="No kiwi has been learned"):
        KiwiLearner(()).calibration()
