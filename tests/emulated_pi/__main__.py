"""uv run python -m tests.emulated_pi FOLDER [CHECK...]

It needs the packages qemu-system-arm, qemu-user, qemu-utils, e2fsprogs, fakeroot, kmod, cpio and python3-pip,
and 5 GB in FOLDER.
Disks are kept there, so a second run starts at the installation, and one that names checks uses the last installation
with the last commit's code.
"""

import argparse
import shutil
import sys
from pathlib import Path

from tests.emulated_pi import demo, image
from tests.emulated_pi.machine import boot, overlay
from tests.emulated_pi.packages import PYTHON, fetch_wheels, run

CHECKOUT = Path(__file__).parents[2]
EARLIER_RELEASE = "f995acf"
PACKAGES = ["referee", "calibration"]
# Each list is one boot of the installed system. The first ends in a power cut.
BEFORE_CUT = ["installed", "hardening", "camera", "unplugging", "speech", "doctor", "watchdog", "power_cut"]
AFTER_CUT = ["uninstall"]
CHECKS = ["install", *BEFORE_CUT, *AFTER_CUT, "upgrade", "demo"]


def share(folder, checks):
    """Fills the folder that the guest has as /mnt."""
    for name in ("guest", "checkout", "earlier"):
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir(parents=True)
    shutil.copytree(image.GUEST, folder / "guest", dirs_exist_ok=True)
    # Committed files only, so that a result belongs to a commit.
    for name, commit in {"checkout": "HEAD", "earlier": EARLIER_RELEASE}.items():
        files = run("git", "-C", CHECKOUT, "archive", commit, capture_output=True).stdout
        run("tar", "-x", "-C", folder / name, input=files)
    run(PYTHON, "-m", "compileall", "-q", *PACKAGES, cwd=folder / "checkout")
    run("tar", "-cf", folder / "code.tar", *PACKAGES, cwd=folder / "checkout")
    if {"install", "upgrade"} & set(checks) or not (folder / "wheels").exists():
        fetch_wheels(CHECKOUT, folder / "wheels")


def kept_disk(work, step, below):
    """The disk as `step` leaves it, made only once."""
    disk = work / f"{step}.qcow2"
    if not disk.exists():
        draft = overlay(below, work / "draft.qcow2")
        if step not in boot(work, draft, [step]):
            sys.exit(f"{step} failed.")
        draft.rename(disk)
    return disk


def run_checks(work, checks):
    """Returns those that passed."""
    share(work / "shared", checks)
    if not (work / "first_boot.qcow2").exists():
        image.build(CHECKOUT, work, work / "unpacked.raw")
    debian, passed = kept_disk(work, "first_boot", work / "unpacked.raw"), []
    before, after = ([check for check in one_boot if check in checks] for one_boot in (BEFORE_CUT, AFTER_CUT))
    if "install" in checks:
        (work / "install.qcow2").unlink(missing_ok=True)
    elif before:
        before.insert(0, "update")
    if "install" in checks or before or after:
        disk = overlay(kept_disk(work, "install", debian), work / "draft.qcow2")
        passed.append("install")
        for one_boot in filter(None, (before, ["resumed"] * ("power_cut" in checks) + after)):
            passed += boot(work, disk, one_boot)
    if "upgrade" in checks:
        passed += boot(work, overlay(kept_disk(work, "earlier", debian), work / "draft.qcow2"), ["upgrade"])
    if "demo" in checks and demo.calls_are_the_same(work):
        passed.append("demo")
    return [check for check in passed if check != "power_cut" or "resumed" in passed]


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("checks", nargs="*", default=CHECKS, help=" ".join(CHECKS))
    given = parser.parse_args()
    if unknown := set(given.checks) - set(CHECKS):
        parser.error(f"There is no check called {unknown.pop()}.")
    passed = run_checks(given.folder.resolve(), given.checks)
    for check in given.checks:
        print(f"{check}: {'passed' if check in passed else 'FAILED'}")
    sys.exit(not set(given.checks) <= set(passed))


if __name__ == "__main__":
    main()
