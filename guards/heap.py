"""Giving freed memory back to the system."""

import ctypes


def give_back_memory() -> None:
    """glibc keeps what Kuzu and indexing have freed, some 80 MB, unless it is asked."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
