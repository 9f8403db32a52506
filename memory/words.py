"""The words of a text that carry its meaning."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

from guards.phrases import plain_words

STOP_WORDS = frozenset(
    (
        "a about after again all also am an and any are as at be been before being but by can could d did do does "
        "doing for from had has have having he her here hers him his how i if im in into is it its ive just ll m me "
        "mine my myself now of on or our ours out please re really s she should so some still t than that the their "
        "them then there these they this those to too up us ve very was we were what when where which while who whom "
        "whose why will with would you your yours "
        "aur hai hain ho hoon hu hun ka kab kahan kaun ke ki ko kya mai mein mera mere meri mujhe par se "
        "और कब कहाँ का की के को कौन क्या पर मुझे में मेरा मेरी मेरे मैं से हूँ हूं है हैं"
    ).split()
)
ACCENT = re.compile("[\u0300-\u036f]")
SIGN = re.compile(r"(?<=[\w+])[+#]|(?<=\w)-(?!\w)|(?<!\w)-(?=\d)|(?<=\d)\.(?=\d)")
CONTRACTION = re.compile(r"(?<=\w)['’](?:s|m|re|ve|ll|d)\b", re.IGNORECASE)
# Chinese and Japanese have no spaces, so a word is any pair of neighbouring characters.
HAN = "\u3005\u3400-\u9fff\uf900-\ufaff"
UNSPACED = re.compile(f"([{HAN}\u3041-\u30fa\u30fc]+)")


def folded(text: str) -> str:
    """Without case or Latin accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))


def words_of(text: str) -> list[str]:
    """In a script without spaces, each character."""
    return UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", _plain(text)).split()


def _plain(text: str) -> str:
    return plain_words(CONTRACTION.sub("", folded(text)))


def exact_words(text: str) -> list[str]:
    """With the signs that tell C from C++, A+ from A- and 1.5 from 15."""
    return _plain(SIGN.sub(lambda sign: f"x{ord(sign[0])}x", text)).split()


def content_words(text: str) -> list[str]:
    """In order, each once."""
    words = UNSPACED.sub(lambda run: f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} ", _plain(text)).split()
    return [word for word in dict.fromkeys(words) if word not in STOP_WORDS]


def stems(text: str) -> frozenset[str]:
    """With each Chinese character too, as one may be a word."""
    return frozenset(map(stem, content_words(text))).union(() if text.isascii() else re.findall(f"[{HAN}]", text))


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word))  # A stemmer can't be shared between threads.


def quoted_for_search(word: str) -> str:
    """As text, and never as FTS5's own syntax."""
    return '"' + word.replace('"', '""') + '"'


def is_unspaced(word: str) -> bool:
    """FTS5 takes a whole run of such a script for one word, so it is looked for in the texts themselves."""
    return bool(UNSPACED.match(word))
