"""What kind of window something is, by its app, its title or its text."""

import re
from collections.abc import Sequence

from vision.scene import Window

VAULTS = (
    r"keepass\w*|1 ?password|bitwarden|lastpass|dashlane|enpass|nordpass|proton ?pass|roboform|keeper password"
    r"|password ?(?:manager|safe)|passwords and keys|keychain access|kwallet\w*"
)
VAULT_APPS = re.compile(
    rf"{VAULTS}|seahorse|^passwords$|secrets$|pinentry|gcr-prompter|askpass|polkit|securityagent|authenticator",
    re.IGNORECASE,
)
PRIVATE_TITLE = re.compile(
    rf"\b(?:{VAULTS}|incognito|inprivate|private (?:browsing|window|tab)|tor browser)\b|\(private\)|about:logins"
    # Chrome's word for it in other languages.
    r"|[(（][^()]*(?:in[ck][oó]gnito|privée|anônima|инкогнито|无痕|無痕|シークレット|시크릿|गुप्त)[^()]*[)）]$",
    re.IGNORECASE,
)
TERMINALS = re.compile(
    r"term(?!s\b)|konsole|alacritty|kitty|rxvt|ghostty|tilix|ptyxis|guake|yakuake|^(?:st|foot|kgx|warp|hyper|tabby)\b"
    r"|gnome\.console|blackbox",
    re.IGNORECASE,
)
BROWSERS = re.compile(r"chrom|firefox|safari|brave|edge|opera|vivaldi|^arc$", re.IGNORECASE)
READERS = re.compile(
    r"firefox|chrom|safari|brave|edge|opera|vivaldi|epiphany|evince|okular|preview|acrobat|office|word|thunderbird|mail"
    r"|slack|discord|teams|signal|telegram|obsidian|notion",
    re.IGNORECASE,
)
CHAT_TITLE, ASK_TITLE = "JARVIS", "JARVIS is answering"
OWN_TITLE = re.compile(r"\bJARVIS\b|^jarvis\b(?![@/])|LangSmith|LangGraph Studio")
OWN_QUESTION = re.compile(r"anything\W*else\W*cancels|confirmation_key", re.IGNORECASE)
SECRET = re.compile(r"\b(?:pass(?:word|phrase|code)|pin|cv[vc]|secret|one-time code|card number)\b", re.IGNORECASE)
SHELL_PROMPT = re.compile(
    r"^(?:\([\w.-]+\) ?)?(?:\[?[\w.-]+@[\w.-]+[^\n$#%]{0,80}[$#%]|[\w~/. -]{0,40}?(?:\$(?![\w{(])|❯|➜)|%(?= |$)"
    r"|PS [^>\n]{1,80}>|[A-Z]:\\[^>\n]{0,80}>|(?:ba|z)?sh-[\d.]+[$#])",
    re.MULTILINE,
)


def is_private(window: Window, skip_apps: Sequence[str]) -> bool:
    listed = any(name.casefold() in f"{window.app}\n{window.title}".casefold() for name in skip_apps)
    return listed or window.may_be_private or bool(VAULT_APPS.search(window.app) or PRIVATE_TITLE.search(window.title))


def shows_something_private(text: str, skip_apps: Sequence[str]) -> bool:
    """For text whose window is unknown, where a title bar or a badge may still give it away."""
    return bool(PRIVATE_TITLE.search(text)) or any(name.casefold() in text.casefold() for name in skip_apps)
