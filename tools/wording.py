"""Counts, sizes and lists as a person would write them."""

from collections.abc import Sequence

MOST_LISTED = 200


def amount(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size(count: float) -> str:
    if count < 1024:
        return amount(int(count), "byte")
    unit = next((power for power in range(1, 4) if count < 1024 ** (power + 1)), 4)
    return f"{count / 1024**unit:.1f} {' KMGT'[unit]}B"


def listed(lines: Sequence[str], *, whole: bool = False) -> str:
    most = len(lines) if whole else MOST_LISTED
    more = [f"and {len(lines) - most:,} more"] * (len(lines) > most)
    return "\n".join(f"- {line}" for line in (*lines[:most], *more))


def some(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
