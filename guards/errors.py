"""Errors that a person reads. Each message names the cause and the remedy."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches


class JarvisError(Exception):
    """A failure that is shown as it is, without a traceback."""


class BadInput(JarvisError):
    """A request, setting or file that the owner has to correct."""


class TooLarge(BadInput):
    """Input past a stated limit."""


class NotFound(JarvisError):
    """The thing asked for does not exist, or no longer does."""


class Conflict(JarvisError):
    """Something else holds what is needed."""


class Refused(JarvisError):
    """A guard does not allow an action."""


class ModelError(JarvisError):
    """A model could not be reached, or gave no usable reply."""


class BadReply(ModelError):
    """A model's reply was empty, garbled or turned down by its server. Asking another way may work."""


class ServerDown(ModelError):
    """Ollama itself is gone, so trying another of its models is pointless."""


class StoreError(JarvisError):
    """Something in the data folder can't be read or written."""


def file_trouble(error: OSError) -> str:
    remedy = (
        "Make room on the disk" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Check its name and permissions"
    )
    return f"{error.filename or 'A file'} can't be used: {error.strerror or error}. {remedy}."


def suggest(word: str, known: Iterable[str]) -> str:
    """The remedy for a misspelt name: the nearest one, or else all of them."""
    names = sorted(known)
    if nearest := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names)}."
