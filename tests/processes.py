"""How the tests' processes are started. It is loaded before numpy."""

import os
import sys
from pathlib import Path

import pytest

# The work comes in pieces so small that more threads only spin, as in the command.
for threads in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ.setdefault(threads, "1")

# Where Python may not write bytecode beside the source, each process that a test starts would compile for seconds.
if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
    sys.pycache_prefix = os.environ["PYTHONPYCACHEPREFIX"] = str(Path(__file__).parents[1] / ".pytest_cache/bytecode")
    sys.dont_write_bytecode = False


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since the browser's tests spend much of their time waiting."""
    return (yield) + 1
