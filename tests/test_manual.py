"""The manual's examples run, and whatever it links to, quotes or names exists."""

import json
import re
import shlex
import shutil
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import get_args

import pytest
import typer.main

import referee
from fixtures.refit.__main__ import app as refit
from referee.api.calibrating import EMPTY_NAME
from referee.cli import app
from referee.games import GAMES
from referee.rules import log
from referee.sources.video import Video
from referee.table.voice.phrases import Phrases
from tests.sources.films import write_film
from tests.web.conftest import serve  # noqa: F401

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in (ROOT / "README.md", ROOT / "fixtures/images/README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
FENCED = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
COMMAND = re.compile(r"(?:^|`|uv run (?:--no-dev )?(?:--python \S+ )?)referee (-*[a-z][^`#|\n]*)", re.MULTILINE)


def blocks(language, *pages):
    return [code for page in pages or PAGES for kind, code in FENCED.findall(PAGES[page]) if kind == language]


def prose(page):
    return FENCED.sub("", PAGES[page])


def needs_only_files(line):
    """The rest need a camera, or referee whole recordings, which the commands' own tests do."""
    return re.match(r"referee (calibrate --|inspect|replay|evaluate)", line) and not re.search("/tmp/|fixtures/", line)


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory, images, calibration_file_of):
    """A folder with the files that the examples name."""
    folder, table = tmp_path_factory.mktemp("kitchen"), images / "kiwis-3"
    shutil.copytree(table / "calibration", folder, dirs_exist_ok=True)
    shutil.copy(calibration_file_of("kiwis-3"), folder / "kitchen.calibration")
    shutil.copy(table / "stills/002.jpg", folder / "box.jpg")
    shutil.copytree(table / "stills", folder / "photos", ignore=lambda _, names: sorted(names)[2:])
    shutil.copy(ROOT / "tests/formats/archive-1.zip", folder / "wrong-call.zip")
    frames = islice(Video.open(table / "video.mp4").frames(), 30, 64, 2)
    write_film(folder / "game.mp4", [frame.image for frame in frames])
    shutil.copytree(table / "calibration", folder / "my-footage/calibration")
    shutil.copy(folder / "game.mp4", folder / "my-footage")
    (folder / "my-footage/truth.json").write_text(*blocks("json", "docs/developers/evaluating.md"))
    (folder / "fixtures").symlink_to(ROOT / "fixtures")
    (folder / "settings.toml").write_text('state_dir = "state"')
    return folder


@pytest.fixture
def in_kitchen(kitchen, monkeypatch, table_of):
    """Every example is of one box, whose photos are learned only once."""
    monkeypatch.chdir(kitchen)
    monkeypatch.setenv("REFEREE_SETTINGS", str(kitchen / "settings.toml"))
    table, game = table_of("kiwis-3"), GAMES["kiwis"]

    def learn(calibration):
        return table if calibration.empty.name in ("empty.jpg", EMPTY_NAME) else game.learn(calibration)

    monkeypatch.setitem(GAMES, "kiwis", replace(game, learn=learn))


@pytest.mark.parametrize("line", [*filter(needs_only_files, "".join(blocks("sh")).splitlines())], ids=str)
def test_an_example_command_succeeds_and_writes_its_files(line, in_kitchen, run):
    ran = run(*shlex.split(line)[1:])
    assert (ran.code, bool(ran.out)) == (0, True), ran.err
    assert all(Path(out).exists() for out in re.findall(r"--(?:out|annotate|report|trace|save-\w+) (\S+)", line))


def test_every_command_and_option_that_is_named_exists(capsys):
    root = typer.main.get_command(app)
    typed = {line for text in PAGES.values() for line in COMMAND.findall(text) if re.match(r"\S+ +\S", line)}
    assert len(typed) > 15
    for name, *arguments in map(shlex.split, typed):
        root.commands[name].make_context(name, [word for word in arguments if word != "--help"] or ["any"])
    commands = [*root.commands.values(), typer.main.get_command(refit)]
    options = {option for command in commands for one in command.params for option in one.opts}
    ours = [page for page in PAGES if page != "docs/install.md"]
    assert {option for page in ours for option in re.findall(r"`(--[a-z-]+)", prose(page))} <= {*options, "--help"}


def test_the_python_example_prints_what_its_comments_say(in_kitchen, capsys):
    (code,) = blocks("python")
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"# (.*)", code) != []


def test_the_json_has_the_keys_that_are_described(in_kitchen):
    page = PAGES["docs/developers/formats.md"]
    shown = json.loads(blocks("json", "docs/developers/formats.md")[0].splitlines()[0])
    seen = referee.inspect("box.jpg", "kitchen.calibration")
    assert (seen.keys(), seen["grid"].keys()) == (shown.keys(), shown["grid"].keys())
    (game,) = referee.replay("photos", "kitchen.calibration")
    assert [key for key in (*game, *game["result"], *game["events"][0]) if f"`{key}`" not in page] == []


def test_every_kind_of_log_entry_is_described_with_its_keys():
    described = PAGES["docs/developers/formats.md"]
    for kind in (*get_args(log.Observation), log.Doubt, *get_args(log.Correction)):
        rows = "".join(row for row in described.splitlines() if re.match(rf"\|[^|]*`{kind.type}`", row))
        assert [key for key in (kind.type, *kind.__annotations__) if key != "type" and f"`{key}`" not in rows] == []


def test_the_requests_succeed_and_the_routes_exist(serve):  # noqa: F811
    page, http = PAGES["docs/developers/http-api.md"], serve().http
    requests = re.findall(r"curl localhost:8000(\S+) --json '(.*)'", page)
    assert [http.post(path, json=json.loads(body)).status_code for path, body in requests] == [200] * page.count("curl")
    routes = http.get("/openapi.json").json()["paths"]
    assert all(method.lower() in routes[path] for method, path in re.findall(r"`(GET|POST) (\S+)`", page))


def test_the_example_phrases_are_spoken(tmp_path):
    (path := tmp_path / "phrases.toml").write_text(*blocks("toml", "docs/party.md"), "utf-8")
    assert Phrases(path).wordings("miss", player="Mia") == ["Oje!", "Macht nichts, Mia!"]


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = (ROOT / page).parent / path if path else ROOT / page
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor and target.exists() else []
            anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
            if not target.exists() or anchor not in {"", *anchors}:
                broken.append((page, path, anchor))
    assert broken == []


def test_the_buttons_and_messages_that_are_quoted_are_the_products():
    sentences = (ROOT / "referee/language/de.po").read_text("utf-8").replace('"\n"', "")
    manual = " ".join(prose(page) for page in PAGES if "developers" not in page)
    buttons = [words for words in re.findall(r"\*\*([^*]+)\*\*", manual) if len(words) < 30 and words[-1] not in ".:"]
    messages = re.findall(r'"([^"]+)"', PAGES["docs/troubleshooting.md"])
    assert len(buttons) > 20 and [button for button in buttons if f'msgid "{button}"' not in sentences] == []
    assert messages and [message for message in messages if message not in sentences] == []
