"""Which of a server's folders a name or a use stands for."""

from imapclient import IMAPClient

from guards.errors import NotFound, suggest

INBOX = "INBOX"
DRAFTS, SENT, TRASH, ARCHIVE, JUNK, ALL = USES = "Drafts", "Sent", "Trash", "Archive", "Junk", "All"


def _folders(box: IMAPClient) -> list[str]:
    closed = {rb"\noselect", rb"\nonexistent"}
    return [str(name) for flags, _, name in box.list_folders() if closed.isdisjoint(map(bytes.lower, flags))]


def everywhere(box: IMAPClient) -> dict[str, list[str]]:
    """Each with more criteria. Gmail's folders are labels, which would give a message several times."""
    every = box.find_special_folder(rb"\All")
    if every and box.has_capability("X-GM-EXT-1"):
        bins = filter(None, (box.find_special_folder(each) for each in (rb"\Junk", rb"\Trash")))
        return {INBOX: [], every: ["X-GM-RAW", "-in:inbox"], **{name: [] for name in bins}}
    return {name: [] for name in _folders(box) if name != every}


def named(box: IMAPClient, name: str) -> str:
    if name.upper() == INBOX:
        return INBOX
    every = _folders(box)
    alike = (each for each in every if each.casefold() in (name.casefold(), f"{_prefix(box)}{name}".casefold()))
    if found := name if name in every else next(alike, None):
        return found
    raise NotFound(f"There is no folder called '{name[:60]}'. {suggest(name[:60], every)}")


def meant(box: IMAPClient, name: str) -> str:
    """By its use first, since a plain "Archive" may lie beside the one that the server uses."""
    uses = [name.title(), *[ALL] * (name.title() == ARCHIVE)] * (name.title() in USES)  # Gmail has no archive.
    return next(filter(None, (box.find_special_folder(f"\\{use}".encode()) for use in uses)), "") or named(box, name)


def true_name(box: IMAPClient, name: str) -> tuple[str, bool]:
    try:
        return meant(box, name), True
    except NotFound:
        return _prefix(box) + (name.title() if name.title() in USES else name).removeprefix(_prefix(box)), False


def _prefix(box: IMAPClient) -> str:
    """Some servers keep every folder under the inbox."""
    own = box.namespace().personal if box.has_capability("NAMESPACE") else None
    return str(own[0][0]) if own else ""


def made(box: IMAPClient, name: str) -> str:
    if name != INBOX and name not in _folders(box):
        box.create_folder(name)
        box.subscribe_folder(name)
    return name
