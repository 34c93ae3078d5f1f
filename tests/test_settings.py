import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.settings import Settings, load_settings

VERSION_1 = Path(__file__).parent / "formats" / "settings-1.toml"
MANUAL = (Path(__file__).parents[1] / "docs" / "settings.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / "settings.toml"

    def load(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(path)

    return load


def keys(table):
    return {f"{name}.{key}" for name, section in table.items() for key in (section if type(section) is dict else [""])}


def test_a_version_1_file_keeps_its_meaning():
    written = tomllib.loads(VERSION_1.read_text(encoding="utf-8"))
    written["state_dir"] = str(VERSION_1.parent / "état")
    written["voice"]["phrases"] = str(VERSION_1.parent / "sätze.toml")
    read = load_settings(VERSION_1).model_dump(mode="json")
    assert all(
        value.items() <= read[k].items() if type(value) is dict else value == read[k] for k, value in written.items()
    )


def test_a_version_2_file_keeps_its_meaning():
    read = load_settings(path := VERSION_1.with_name("settings-2.toml"))
    assert read.mqtt.model_dump() == tomllib.loads(path.read_text(encoding="utf-8"))["mqtt"]
    assert (read.voices_dir, read.sounds_dir) == (path.parent / "stimmen", path.parent / "töne")
    assert (read.voice.name, read.voice.effects) == ("de_DE-thorsten-medium", False)


def test_the_manual_gives_every_setting_with_its_default(load):
    example = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
    assert load(example) == Settings()
    assert keys(tomllib.loads(re.sub(r"# (\w+ = )", r"\1", example))) == keys(Settings().model_dump())


def test_a_file_from_notepad_reads_the_same(load):
    text = VERSION_1.read_text(encoding="utf-8")
    assert load(text.replace("\n", "\r\n").encode("utf-8-sig")) == load(text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[camera]\nvolume = 3", "no setting camera.volume; write volume under [voice]"),
        ("[Camera]\nfps = 20", "no setting Camera; write [camera]"),
        ("[camera]\nmains-hz = 60", "write mains_hz under [camera]"),
        ("[play]\nstate_dir = 'x'", "write state_dir, above the first section"),
        ("zzz = 1", "no setting zzz; remove it"),
        ("camera = 'pi'", "camera is a section"),
        ("[camera]\nmains_hz = 55", "camera.mains_hz cannot be 55; it should be 50 or 60"),
        ("[voice]\nvolume = 101", "voice.volume cannot be 101; it should be less than or equal to 100"),
        ("[voice]\nvolume = '5'", "should be a whole number, without quotes"),
        ("[voice]\nmute = 'no'", "should be true or false"),
        ("[play]\nquiet_seconds = nan", "play.quiet_seconds cannot be nan"),
        ("[server]\nnames = 'pi.home'", "should be a list"),
        ("[mqtt]\ntopic = 'a/#'", "should be a topic, with no + or #"),
        ("[mqtt]\npassword = 1234", "mqtt.password cannot be what it is"),
        ("state_dir = 5", "should be a path"),
        ('state_dir = "C:\\temp"', "in single quotes if it has a backslash"),
        ("version = 3\n[future]", "upgrade the referee"),
        ("\n[voice]\ndevice = “x”", "at line 3"),
        pytest.param("[voice]".encode("utf-16"), "not UTF-8", id="UTF-16"),
        pytest.param("x = " + "[" * 9000, "not valid TOML", id="nested"),
        pytest.param("#" * 70_000, "over 64 kB", id="long"),
    ],
)
def test_a_mistake_is_named(load, content, message):
    with pytest.raises(RefereeError, match=rf"settings\.toml.*{re.escape(message)}"):
        load(content)


@given(
    st.sampled_from(sorted(keys(Settings().model_dump()))),
    st.sampled_from(["-1", "1e400", "true", "''", "'~nobody-here/x'", "[1]", "[[]]", "{a = 1}", "2024-01-01", "50"]),
)
def test_any_value_is_taken_or_its_key_is_named(load, key, value):
    key = key.removesuffix(".")
    try:
        assert isinstance(load(f"{key} = {value}"), Settings)
    except RefereeError as error:
        assert key in str(error)


def test_only_the_usual_file_may_be_missing(monkeypatch, tmp_path):
    monkeypatch.delenv("REFEREE_SETTINGS", raising=False)
    monkeypatch.setattr("platformdirs.user_config_path", lambda *_, **__: tmp_path)
    assert load_settings() == Settings()
    monkeypatch.setenv("REFEREE_SETTINGS", str(tmp_path / "settings.toml"))
    with pytest.raises(RefereeError, match="Cannot read"):
        load_settings()


def test_the_state_directory_is_the_file_s_then_systemd_s_then_the_user_s(load, monkeypatch, tmp_path):
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path))
    assert load("state_dir = '~/games'").state_dir == Path.home() / "games"
    assert load("").state_dir == tmp_path
    monkeypatch.delenv("STATE_DIRECTORY")
    assert load("").state_dir.name == "table-referee"
