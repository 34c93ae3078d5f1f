"""Installing, upgrading and removing, and what systemd does with the service."""

import json
from pathlib import Path

from game_checks import STILLS, calibrate, play
from service import NAME, PROGRAMS, SETTINGS, SOUND_CARD, STATE, api, run_with, settings, sh, unit, until
from service import install as run_installer

INSTALLED = [PROGRAMS, Path("/usr/local/bin/referee"), Path(f"/etc/systemd/system/{NAME}.service")]
GAME_BEFORE, KEPT = Path("/root/game.json"), Path("/root/kept.sha256")


def install():
    """The power is cut straight afterwards, so every other check shows that the installation was on the card."""
    printed = run_installer("/mnt/checkout")
    assert _link() in printed.split()


def update():
    """Brings an installation from an earlier run up to the checkout's code, which is much quicker than installing."""
    sh(f"systemctl stop {NAME}")
    sh(f"tar -xf /mnt/code.tar -C {PROGRAMS}/current/lib/python3.11/site-packages --no-same-owner && sync")
    sh(f"systemctl start {NAME}")


def _link():
    return f"http://referee.local:8000/?key={json.loads((STATE / 'keys.json').read_text())['owner']}"


def installed():
    assert _link() in sh("referee link").split()
    assert f'device = "{SOUND_CARD}"' in SETTINGS.read_text()
    code = "import cv2, numpy, PIL; print(numpy.__version__, cv2.__version__, numpy.__file__, PIL.__file__)"
    numpy, opencv, numpy_file, pillow_file = sh(f"{PROGRAMS}/current/bin/python -c '{code}'").split()
    assert (numpy, opencv) == ("1.24.2", "4.11.0")
    assert numpy_file.startswith("/usr/lib/") and pillow_file.startswith(str(PROGRAMS))


def hardening():
    assert (unit("ActiveState"), unit("NRestarts")) == ("active", "0")
    process = Path("/proc", unit("MainPID"))
    status = dict(line.split(":\t") for line in (process / "status").read_text().splitlines() if ":\t" in line)
    assert (status["NoNewPrivs"], status["Seccomp"], int(status["CapBnd"], 16)) == ("1", "2", 0), status
    assert process.owner() == NAME
    mounts = {line.split()[4]: line.split()[5][:2] for line in (process / "mountinfo").read_text().splitlines()}
    assert (mounts["/"], mounts[str(STATE)]) == ("ro", "rw"), mounts
    assert STATE.stat().st_mode & 0o777 == 0o700
    assert json.loads((STATE / "keys.json").read_text())["owner"] not in sh(f"journalctl -u {NAME}")


def watchdog():
    """A referee that runs is left alone for longer than the watchdog's period, and one that hangs is replaced."""
    run_with(settings("usb:9", mute=True))
    running, restarts = unit("MainPID"), int(unit("NRestarts"))
    sh("sleep 70")
    assert unit("MainPID") == running
    assert len(sh(f"journalctl -b _PID={running}").splitlines()) < 10, "The missing camera fills the log."
    sh(f"kill -STOP {running}")
    until("it is replaced", lambda: unit("MainPID") not in (running, "0") and unit("ActiveState") == "active", 180)
    assert int(unit("NRestarts")) == restarts + 1 and "Watchdog timeout" in sh(f"journalctl -b -u {NAME}")
    assert api("health")["camera"] in ("starting", "unavailable")


def uninstall():
    sh("/mnt/checkout/systemd/install.sh --uninstall")
    assert not any(path.exists() for path in INSTALLED) and unit("LoadState") == "not-found"
    assert SETTINGS.exists() and (STATE / "games.sqlite").exists()
    sh("/mnt/checkout/systemd/install.sh --purge")
    assert not sh(f"find /etc /opt /usr/local /var/lib -name '*{NAME}*'")
    assert not sh(f"grep {NAME} /etc/passwd /etc/group", check=False)


def earlier():
    """The earlier release, with a calibration, settings of its owner's and a finished game."""
    run_installer("/mnt/earlier")
    calibrate()
    run_with(settings(STILLS, mute=True))
    GAME_BEFORE.write_text(json.dumps(play(lambda game: game["result"])))
    KEPT.write_text(sh(f"sha256sum {SETTINGS} {STATE}/keys.json {STATE}/calibrations/*/*.calibration") + "\n")


def upgrade():
    before, old_program = json.loads(GAME_BEFORE.read_text()), (PROGRAMS / "current").resolve()
    assert _link() in run_installer("/mnt/checkout").split()
    assert not old_program.exists() and unit("NRestarts") == "0"
    print(sh(f"sha256sum --check {KEPT}"))
    kept = api(f"games/{before['game_id']}")
    assert (kept["stacks"], kept["result"]["winners"]) == (before["stacks"], before["result"]["winners"]), kept
    again = play(lambda game: game["result"])
    assert (again["game_id"], again["stacks"]) == (before["game_id"] + 1, before["stacks"]), again
