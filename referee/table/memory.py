"""Keeps a referee that runs all day from holding on to memory that it has finished with."""

import ctypes
import platform

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
# Pictures are larger than the first, and get pages of their own. The heap keeps up to the second for its next use.
OWN_PAGES_BYTES, SPARE_BYTES = 2**20, 8 * 2**20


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
