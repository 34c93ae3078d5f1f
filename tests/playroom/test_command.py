import pytest
from typer.testing import CliRunner

from fixtures.playroom import __main__ as command
from fixtures.playroom.recipes import Conditions, GameName, recipes


@pytest.fixture
def scored(monkeypatch):
    """The arguments that `referee` was run with."""
    arguments = []
    monkeypatch.setattr(command.cli, "main", arguments.extend)
    return arguments


def finish(folder):
    folder.mkdir(exist_ok=True)
    (folder / "truth.json").touch()


def test_only_unfinished_set_ups_are_made_and_only_the_chosen_are_scored(tmp_path, monkeypatch, scored):
    made = []

    def make_all(folder, missing, jobs):
        for recipe in missing:
            made.append(recipe.name)
            finish(folder / recipe.name)

    monkeypatch.setattr(command, "_make_all", make_all)
    finish(tmp_path / "kiwis-party-5")
    finish(tmp_path / "splash-party-5")
    (tmp_path / "kiwis-party-6").mkdir()
    options = ["--seed", "5", "--count", "3", "--game", "kiwis", "--conditions", "party", "--json"]
    assert CliRunner().invoke(command.app, [str(tmp_path), *options]).exit_code == 0
    assert made == ["kiwis-party-6", "kiwis-party-7"]
    assert scored == ["evaluate", *(str(tmp_path / f"kiwis-party-{seed}") for seed in (5, 6, 7)), "--json"]


def test_a_missing_compiler_is_named_before_anything_is_made(tmp_path, monkeypatch, scored):
    monkeypatch.setenv("PATH", "")
    ran = CliRunner().invoke(command.app, [str(tmp_path / "games")])
    assert (ran.exit_code, scored, list(tmp_path.iterdir())) == (2, [], [])
    assert "C compiler" in ran.output and "--group playroom" in ran.output


def test_each_set_up_and_purpose_has_its_own_repeatable_stream():
    def draws():
        return [recipe.rng(purpose).random() for recipe in recipes((), (), range(12)) for purpose in ("play", "table")]

    assert draws() == draws()
    assert len(set(draws())) == 12 * len(GameName) * len(Conditions) * 2


def test_a_set_may_have_fewer_games_of_splash(tmp_path, monkeypatch, scored):
    monkeypatch.setattr(command, "_is_made", lambda folder, recipe: True)
    CliRunner().invoke(command.app, [str(tmp_path), "--count", "2", "--splash-count", "1", "--conditions", "party"])
    assert scored[1:] == [str(tmp_path / name) for name in ("kiwis-party-0", "splash-party-0", "kiwis-party-1")]
