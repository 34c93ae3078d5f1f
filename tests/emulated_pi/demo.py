"""Compares the demos' calls on ARM with this computer's. Emulating one program is much faster than a whole system."""

import json
import sys
from subprocess import PIPE
from zipfile import ZipFile

from tests.emulated_pi.packages import PYTHON, run, unpack

# As in an installation, numpy is Debian's and the other libraries are wheels.
WHEELS = "usr/local/lib/python3.11/dist-packages"
LIBRARIES = "/usr/lib/aarch64-linux-gnu"


def calls_are_the_same(work):
    arm, same = _arm_python(work), True
    for game in ("kiwis", "splash"):
        here, frames = _calls([sys.executable], game, work / "shared/checkout")
        there, arm_frames = _calls(arm, game, work / "shared/checkout")
        print(f"{game}: {len(there['events'])} calls on ARM. {there['result']['announcement']}", flush=True)
        if not here["events"] or here != there or any(abs(a - b) > 1 for a, b in zip(frames, arm_frames, strict=True)):
            print(f"Here: {here} {frames}\nARM:  {there} {arm_frames}", flush=True)
            same = False
    return same


def _arm_python(work):
    root = work / "root"
    if not root.exists():
        draft = work / "root.draft"
        (draft / WHEELS).mkdir(parents=True, exist_ok=True)
        for deb in work.glob("apt/archives/*.deb"):
            unpack(deb, draft)
        run(PYTHON, "-m", "compileall", "-q", "-x", "/tests?/", draft / "usr/lib/python3.11", draft / "usr/lib/python3")
        for wheel in work.glob("shared/wheels/*.whl"):
            if not wheel.name.startswith("numpy-"):
                with ZipFile(wheel) as packed:
                    packed.extractall(draft / WHEELS)
        draft.rename(root)
    return [
        *("qemu-aarch64", "-cpu", "cortex-a72", "-L", root),
        *("-E", f"LD_LIBRARY_PATH={LIBRARIES}/blas:{LIBRARIES}/lapack", root / "usr/bin/python3.11", "-s"),
    ]


def _calls(python, game, checkout):
    """The calls without their measurements, and apart from them their frames, which ARM's rounding can move by one."""
    printed = run(*python, "-m", "referee", "demo", "--json", "--game", game, stdout=PIPE, cwd=checkout).stdout
    played = json.loads(printed, parse_float=lambda _: None)
    frames = [each.pop("frame") for each in (*played["events"], *played["doubts"], played["result"])]
    return {part: played.get(part) for part in ("events", "stacks", "doubts", "result")}, frames
