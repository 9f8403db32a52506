"""Giving freed memory back to the system."""

import ctypes

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
LARGE_BYTES = 2**20


def keep_the_heap_small() -> None:
    """Once it has freed a matrix, glibc keeps twice that much spare for each thread, unless its limits are fixed."""
    if set_limit := getattr(ctypes.CDLL(None), "mallopt", None):
        set_limit(M_MMAP_THRESHOLD, LARGE_BYTES)
        set_limit(M_TRIM_THRESHOLD, 2 * LARGE_BYTES)


def give_back_memory() -> None:
    """glibc keeps what Kuzu and indexing have freed, some 80 MB, unless it is asked."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
