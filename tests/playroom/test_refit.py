import json

import numpy as np
import pytest
from typer.testing import CliRunner

from fixtures.refit.__main__ import app
from fixtures.refit.fitting import Choice, Likelihood
from referee.vision.odds import Cue, Odds


class Toss(Cue):
    HEADS = 0.0
    EDGE = -5.0


def test_a_weight_is_fitted_to_the_log_odds_of_what_happened_and_one_never_seen_stays():
    heads_or_tails = np.array([[1.0, 0], [0, 0]])
    choices = [
        Choice(heads_or_tails, np.zeros(2), np.array([is_heads, not is_heads]))
        for is_heads in [True] * 7500 + [False] * 2500
    ]

    odds, _ = Likelihood(choices).fitted(Odds({cue: cue.usual for cue in Toss}))

    assert odds.weights == pytest.approx({Toss.HEADS: np.log(3), Toss.EDGE: -5}, abs=0.07)


def test_the_command_logs_a_set_up_once_and_then_needs_no_pictures(images, tmp_path):
    folder, out = tmp_path / "kiwis-6", tmp_path / "odds.json"
    folder.mkdir()
    truth = json.loads((images / "kiwis-6" / "truth.json").read_text())
    (folder / "truth.json").write_text(json.dumps(truth | {"recordings": {"stills": truth["recordings"]["stills"]}}))
    for part in ("calibration", "stills"):
        (folder / part).symlink_to(images / "kiwis-6" / part)
    command = [str(folder), "--logs", str(tmp_path / "logs"), "--rounds", "1", "--out", str(out)]

    first = CliRunner().invoke(app, command, catch_exceptions=False).output
    for part in ("calibration", "stills"):
        (folder / part).unlink()

    assert CliRunner().invoke(app, command, catch_exceptions=False).output == first
    assert first.count("wrong calls 0, right verdicts 1") == 2
    assert json.loads(out.read_text())["fitted_to"] == "16 calls in 1 recordings"
