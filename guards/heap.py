"""Tending this process's memory."""

import ctypes
import gc

OBJECTS_BETWEEN_COLLECTIONS = 20_000


def collect_less_often() -> None:
    """At Python's own 700 objects, the collector takes a large part of a start."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


def give_back_memory() -> None:
    """glibc keeps what Kuzu and indexing have freed, some 80 MB, unless it is asked."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
