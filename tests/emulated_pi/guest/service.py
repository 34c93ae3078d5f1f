"""The installed referee, as its owner reaches it: by commands, its settings file and HTTP."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import Request, urlopen

NAME = "table-referee"
PROGRAMS, STATE, SETTINGS = Path("/opt", NAME), Path("/var/lib", NAME), Path("/etc", NAME, "settings.toml")
SOUND_CARD = "sysdefault:CARD=Loopback"


def sh(command, check=True):
    return subprocess.run(command, shell=True, check=check, stdout=subprocess.PIPE, text=True).stdout.strip()


def unit(name):
    return sh(f"systemctl show --value -p {name} {NAME}")


def install(checkout):
    """Returns what the installer printed. The bytecode is pip's job on a Pi; here its compiling is off."""
    printed = sh(f"{checkout}/systemd/install.sh")
    for package in ("referee", "calibration"):
        folder = PROGRAMS / "current/lib/python3.11/site-packages" / package
        sh(f"python3 -m compileall -q {folder} && find {folder} -name '*.pyc' -exec sync {{}} +")
    return printed


def settings(source, *, device=SOUND_CARD, mute=False):
    return (
        f'[camera]\nsource = "{source}"\nwidth = 640\nfps = 15\n'
        '[server]\nhost = "0.0.0.0"\n'
        f'[voice]\ndevice = "{device}"\nmute = {json.dumps(mute)}\n'
    )


def run_with(text):
    if SETTINGS.read_text() != text:
        SETTINGS.write_text(text)
        sh(f"sync {SETTINGS} && systemctl restart {NAME}")


def request(path, body=None):
    key = json.loads((STATE / "keys.json").read_text())["owner"]
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    return urlopen(Request(f"http://localhost:8000{path}", data, headers), timeout=60)


def api(path, body=None):
    with request(f"/api/{path}", body) as answer:
        return json.loads(answer.read() or "null")


def screen():
    with request("/api/screen") as stream:
        return next(json.loads(line[5:]) for line in stream if line.startswith(b"data:"))


def until(what, is_so, seconds=30):
    """A referee that does not answer yet is waited for too."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if found := is_so():
                return found
        time.sleep(0.5)
    raise AssertionError(f"Waited {seconds} s until {what}.")


def until_camera(state):
    until(f"the camera is {state}", lambda: api("health")["camera"] == state)
