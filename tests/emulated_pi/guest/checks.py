"""Runs the checks that the kernel's command line names, and reports each on the console."""

import re
import time
import traceback
from pathlib import Path

import device_checks
import game_checks
import install_checks
from service import NAME, sh

CHECKS = {**vars(device_checks), **vars(game_checks), **vars(install_checks)}
ENDING_IN_A_POWER_CUT = ("install", "power_cut")

for name in re.search(r"checks=(\S+)", Path("/proc/cmdline").read_text())[1].split(","):
    print(f"@@ checking {name}")
    began = time.monotonic()
    try:
        CHECKS[name]()
    except Exception:
        print(traceback.format_exc(), sh(f"journalctl --no-pager -b -n 40 -u {NAME}"), f"@@ failed {name}", sep="\n")
    else:
        print(f"@@ passed {name} in {time.monotonic() - began:.0f} s")
        if name in ENDING_IN_A_POWER_CUT:
            print("@@ cut the power")
            time.sleep(60)
sh("systemctl poweroff")
