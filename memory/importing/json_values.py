"""The values of JSON Lines, or of a JSON array, one at a time and each with its line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from guards.errors import BadInput, TooLarge

MAX_NESTING = 50
SPACE = re.compile(r"[\s\ufeff]*")  # Files that were joined keep their byte order marks.
SEPARATOR = re.compile(r"[\s\ufeff]*,?[\s\ufeff]*")


def values_in(text: str, source: str) -> Iterator[tuple[str, Any]]:
    decoder = json.JSONDecoder()
    position = _past(SPACE, text, 0)
    in_array = text.startswith("[", position)
    position = _past(SPACE, text, position + in_array)
    line, counted = 1, 0
    while position < len(text):
        if in_array and text[position] == "]":
            in_array, position = False, _past(SPACE, text, position + 1)
            continue
        line, counted = line + text.count("\n", counted, position), position
        place = f"{source}, line {line}"
        value, end = _decode(decoder, text, position, place)
        yield place, value
        position = _past(SEPARATOR, text, end)
    if in_array:
        raise BadInput(f"{source} ends before its list does, so it was cut short. Export or copy it again.")


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _decode(decoder: json.JSONDecoder, text: str, position: int, place: str) -> tuple[Any, int]:
    too_deep = TooLarge(f"{place}: this is nested more than {MAX_NESTING} deep. Flatten it.")
    try:
        value, end = decoder.raw_decode(text, position)
    except json.JSONDecodeError as error:
        raise BadInput(
            f"{place}: this is not valid JSON ({error.msg.removesuffix(' at')} at line {error.lineno}, column "
            f'{error.colno}). Correct it: one object a line, with text in "straight quotes".'
        ) from None
    except ValueError:
        raise TooLarge(f"{place}: a number has thousands of digits. Shorten it.") from None
    except RecursionError:
        raise too_deep from None
    if _is_too_deep(value):
        raise too_deep
    return value, end


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nests = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        if not nests:
            return False
        level = [item for nest in nests for item in nest]
    return True
