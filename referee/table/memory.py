"""Keeps a referee that runs all day from holding on to memory that it has finished with."""

import ctypes
import platform

# From glibc's malloc.h.
M_TRIM_THRESHOLD = -1
M_MMAP_THRESHOLD = -3
M_ARENA_MAX = -8
# What is larger than a frame in YUV gets pages of its own: they cost time, but whole pictures leave holes in a heap.
OWN_PAGES_BYTES = 2 * 2**20
# The heap keeps this much for its next use: a few frames.
SPARE_BYTES = 16 * 2**20

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def limit_heaps() -> None:
    """By default each thread has a heap, where freed pictures leave holes that come to a sixth of the process."""
    if _GLIBC:
        for option, value in ((M_ARENA_MAX, 2), (M_MMAP_THRESHOLD, OWN_PAGES_BYTES), (M_TRIM_THRESHOLD, SPARE_BYTES)):
            _GLIBC.mallopt(option, value)


def give_back() -> None:
    """Returns the holes that are left to the system, so that they do not add up from round to round."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
