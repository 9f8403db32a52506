"""Recognising what looks like a secret, and taking it out of text that is kept."""

import re
from typing import Any

HIDDEN = "[redacted]"
LONGEST_TEXT = 2000
SECRET_WORD = r"(?:pass(?:word|wd|phrase)|secret(?!ar)|token|api[_-]?key|access[_-]?key|private[_-]?key|credential)"
SECRETS = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|\b(?:sk-|ghp_|gho_|github_pat_|glpat-|xox[a-z]-|hf_|AIza|AKIA|eyJ)[\w.-]{12,}"
    rf"""|(?P<lead>{SECRET_WORD}\w{{0,20}}["']?(?:\s{{0,5}}[:=]\s{{0,5}}| is )|--{SECRET_WORD} |\b(?:Bearer|Basic) )"""
    r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s&"']+)"""
    r"|(?P<user>://[^\s:/@]{1,100}:|\s(?:-u|--user) [^\s:]{1,100}:)(?!\d+(?:/|\s|$))[^\s@]+",
    re.IGNORECASE | re.DOTALL,
)
CREDENTIAL = re.compile(
    r"\b(?:pass(?:word|wd|phrase|code)|pwd|(?:api|secret|private|access|recovery) (?:key|token|code)|seed phrase)s?\b"
    r"(?! manager)(?: \S+){0,5}? ?(?:is|are|was|to|hai|'s|[:=])(?!\w)|\bpassword \S*\d"
    r"|\b(?:pin|cvv|otp|ssn|social security|aadhaa?r)\b(?! ?code\D{0,30}\d{6})\D{0,30}\d{3}|\b(?:\d[ -]?){14,18}\d\b",
    re.IGNORECASE,
)
CONFIDENTIAL = re.compile(
    r"\b(?:(?:code|combination|passport|account|card|licen[cs]e|routing|iban|login)\b\D{0,30}\d{3}|password(?! manager)"
    r"|security (?:question|answer)|secret\b|don'?t tell)",
    re.IGNORECASE,
)


def is_credential(text: str) -> bool:
    """Never learned, even when the owner asks."""
    return bool(CREDENTIAL.search(text) or SECRETS.search(text))


def is_confidential(text: str) -> bool:
    """Never learned unasked."""
    return is_credential(text) or bool(CONFIDENTIAL.search(text))


def hide_secrets(text: str) -> str:
    return SECRETS.sub(lambda found: (found["lead"] or found["user"] or "") + HIDDEN, text)


def redact(value: Any) -> Any:
    """The same shape, with long text shortened."""
    if isinstance(value, dict):
        return {
            key: HIDDEN if re.search(SECRET_WORD, key, re.IGNORECASE) else redact(each) for key, each in value.items()
        }
    if isinstance(value, list):
        return [redact(each) for each in value]
    if not isinstance(value, str):
        return value
    text = hide_secrets(value[: 2 * LONGEST_TEXT])
    return text if len(value) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}… ({len(value):,} characters)"
