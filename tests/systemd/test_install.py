"""The installer, run under a scratch root with stand-ins for every command that changes a system.

`.ci/installer` builds the Python environment for real, and `tests/emulated_pi` runs the whole of it.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from referee.settings import load_settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the service runs only on Linux")

SYSTEMD = Path(__file__).parents[2] / "systemd"
UNIT = (SYSTEMD / "table-referee.service").read_text()
STAND_INS = {
    "apt-get": "",
    "usermod": "",
    "sync": 'readlink "$2/current" >> "$DESTDIR/synced" || true',
    "sudo": "echo the link",
    "id": 'echo "${USER_ID:-0}"',
    "dpkg": 'echo "${ARCHITECTURE:-arm64}"',
    "getent": 'test -e "$DESTDIR/user"',
    "useradd": 'touch "$DESTDIR/user"',
    "userdel": 'rm "$DESTDIR/user"',
    "systemctl": 'test "$1" != "$FAILING"',
    "python3": f"""case "$*" in
        *__version__*) echo 1.24.2 ;;
        *" venv "*) mkdir "$5/bin" && cp "$0" "$5/bin/python" ;;
        *" pip "*) test "$FAILING" != pip ;;
        *load_settings*) test -z "$REAL_SETTINGS" || exec "{sys.executable}" -c "$3" ;;
        esac""",
}


class Pi:
    def __init__(self, root):
        self.root = root
        self.settings, self.current = root / "etc/table-referee/settings.toml", root / "opt/table-referee/current"
        self.write("etc/os-release", "VERSION_CODENAME=bookworm\n")
        for name, body in STAND_INS.items():
            self.write(f"usr/bin/{name}", f'#!/bin/sh\necho {name} "$@" >> "$DESTDIR/calls"\n{body}\n').chmod(0o755)

    def write(self, name, text=""):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, *arguments, program="install.sh", **variables):
        calls = self.write("calls")
        variables |= {"DESTDIR": str(self.root), "PATH": f"{self.root}/usr/bin:{os.defpath}"}
        done = subprocess.run([SYSTEMD / program, *arguments], env=variables, capture_output=True, text=True)
        self.calls = calls.read_text()
        return done

    def environments(self):
        return list(self.current.parent.glob("environment-*"))


@pytest.fixture
def pi(tmp_path):
    return Pi(tmp_path / "a root")


@pytest.mark.parametrize(("release", "pinned"), [("bookworm", True), ("trixie", False)])
def test_installing_starts_the_service_and_ends_with_the_link(pi, release, pinned):
    pi.write("etc/os-release", f"VERSION_CODENAME={release}\n")
    done = pi.run()
    assert (done.returncode, done.stdout) == (0, "the link\n")
    constraints = (pi.current / "constraints.txt").read_text()
    assert constraints.startswith("numpy==1.24.2\n") and ("opencv-python-headless==4.11" in constraints) == pinned
    assert "python3-picamera2" in pi.calls and "systemctl enable table-referee\nsystemctl restart" in pi.calls
    assert pi.current.stat().st_mode & 0o777 == 0o755
    assert load_settings(pi.settings).server.host == "0.0.0.0"


def test_an_upgrade_replaces_the_program_and_keeps_the_rest(pi):
    pi.run()
    (old,) = pi.environments()
    pi.settings.write_text("[voice]\nvolume = 5\n")
    assert pi.run().returncode == 0
    assert pi.environments() == [pi.current.resolve()] != [old]
    assert load_settings(pi.settings).voice.volume == 5 and "useradd" not in pi.calls


def test_an_upgrade_is_on_the_card_before_the_switch_and_before_the_link(pi):
    pi.run()
    old, synced = pi.current.readlink(), pi.write("synced")
    pi.run()
    assert synced.read_text().split() == [str(old), str(pi.current.readlink())]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"FAILING": "pip"}, "check the network"),
        ({"FAILING": "restart"}, "the earlier version is back"),
        ({"REAL_SETTINGS": "1"}, "no setting voice.volum"),
    ],
)
def test_a_failed_upgrade_leaves_the_old_program(pi, variables, message):
    pi.run()
    before = pi.environments()
    pi.settings.write_text("[voice]\nvolum = 5\n")
    done = pi.run(**variables)
    assert done.returncode == 2 and message in done.stderr
    assert pi.environments() == before == [pi.current.resolve()]


@pytest.mark.parametrize(("starts", "left"), [(0, ["new", "new"]), (1, ["old", "old"])])
def test_the_old_program_gets_back_the_games_that_a_failed_upgrade_converted(pi, starts, left):
    pi.run()
    state = pi.write("var/lib/table-referee/games.sqlite", "old").parent
    (state / "party.json").write_text("old")
    convert = f'cd "{state}"; echo new | tee games.sqlite games.sqlite-journal; rm party.json; exit {starts}'
    is_new = f'[ "$1" = restart ] && [ "$(readlink "{pi.current}")" != {pi.current.readlink()} ]'
    pi.write("usr/bin/systemctl", f"#!/bin/sh\nif {is_new}; then {convert}; fi\n")
    pi.run()
    assert [path.read_text().strip() for path in state.iterdir()] == left
    assert not list(pi.root.rglob("games-before"))


@pytest.mark.parametrize(
    ("release", "variables", "message"),
    [("bullseye", {}, "Bookworm"), ("trixie", {"ARCHITECTURE": "armhf"}, "64"), ("trixie", {"USER_ID": "7"}, "sudo")],
)
def test_an_unfit_system_is_refused_untouched(pi, release, variables, message):
    pi.write("etc/os-release", f"VERSION_CODENAME={release}\n")
    done = pi.run(**variables)
    assert done.returncode == 2 and message in done.stderr
    assert "apt-get" not in pi.calls and not (pi.root / "opt").exists()


def test_uninstalling_keeps_the_games_and_purging_does_not(pi):
    pi.run()
    games = pi.write("var/lib/table-referee/games")
    assert pi.run("--uninstall").returncode == 0 and "systemctl disable --now table-referee" in pi.calls
    assert not list(pi.root.glob("opt/*")) + list(pi.root.glob("usr/local/bin/*")) + list(pi.root.rglob("*.service"))
    assert games.exists() and pi.settings.exists()
    assert pi.run("--purge").returncode == pi.run("--purge").returncode == 0
    assert not (games.exists() or pi.settings.exists() or (pi.root / "user").exists())


@pytest.mark.parametrize(
    ("cards", "device"),
    [
        (["vc4hdmi0", "Headphones", "Webcam", "Speaker"], "sysdefault:CARD=Speaker"),
        (["vc4hdmi1", "Headphones", "Webcam"], "sysdefault:CARD=Headphones"),
        (["vc4hdmi0", "vc4hdmi1"], "sysdefault:CARD=vc4hdmi1"),
        (["vc4hdmi", "Hat"], "sysdefault:CARD=Hat"),
        (["vc4hdmi0"], "sysdefault:CARD=vc4hdmi0"),
        ([], ""),
    ],
)
def test_the_likeliest_loudspeaker_is_named(pi, cards, device):
    files = {"Webcam": ["usbid", "pcm0c"], "Speaker": ["usbid", "pcm0p"]}
    pi.write("sys/class/drm/card1-HDMI-A-1/status", "disconnected\n")
    pi.write("sys/class/drm/card1-HDMI-A-2/status", "connected\n")
    for number, card in enumerate(cards):
        for name in ["id", *files.get(card, ["pcm0p"])]:
            pi.write(f"proc/asound/card{number}/{name}", f"{card}\n")
    pi.run()
    assert load_settings(pi.settings).voice.device == device


@pytest.mark.parametrize("command", ["link", "doctor --json", "calibrate", "calibrate --empty a.jpg"])
def test_commands_about_the_service_get_its_user_settings_and_state(pi, command):
    unit = dict(line.rsplit("=", 1) for line in UNIT.splitlines() if "=" in line)
    pi.run(*command.split(), program="referee")
    assert f"sudo -u {unit['User']} " in pi.calls
    assert f" REFEREE_SETTINGS={unit['Environment=REFEREE_SETTINGS']} " in pi.calls
    assert f" STATE_DIRECTORY=/var/lib/{unit['StateDirectory']} " in pi.calls
    assert pi.calls.endswith(f" {unit['ExecStart'].split()[0]} {command}\n")


@pytest.mark.parametrize("command", ["--version", "calibrate --out=x --help", "replay link --help"])
def test_other_commands_run_as_the_caller(pi, command):
    pi.run(*command.split(), program="referee")
    assert "sudo" not in pi.calls


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_finds_nothing_wrong_with_the_unit(tmp_path):
    unit = tmp_path / "table-referee.service"
    unit.write_text(UNIT.replace("/opt/table-referee/current/bin/referee", "/bin/true"))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0 and unit.name not in done.stderr
