"""Loaded before numpy. The work comes in pieces so small that more threads only spin, as in the command."""

import os

for threads in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ.setdefault(threads, "1")
