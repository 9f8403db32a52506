"""Written text as a person would say it: no Markdown, code or addresses, and numbers and dates in words."""

import re
from calendar import month_name
from collections.abc import Callable

from num2words import num2words

from guards.phrases import DEVANAGARI

MONTH = "|".join(month_name[1:])
NUMBER = r"\d{1,3}(?:,\d{2,3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?"
UNITS = {
    "%": "percent",
    "°C": "degrees Celsius",
    "°F": "degrees Fahrenheit",
    "°": "degrees",
    "KB": "kilobytes",
    "MB": "megabytes",
    "GB": "gigabytes",
    "TB": "terabytes",
    "km": "kilometres",
    "kg": "kilograms",
    "ms": "milliseconds",
}
CURRENCIES = {"$": ("dollar", "cents"), "£": ("pound", "pence"), "€": ("euro", "cents"), "₹": ("rupee", "paise")}
SHORT_MONTHS = {name[:3]: name for name in month_name[1:]}
MAGNITUDES = {"K": "thousand", "M": "million", "B": "billion"}
FRACTIONS = {"1/2": "one half", "1/3": "a third", "2/3": "two thirds", "1/4": "a quarter", "3/4": "three quarters"}
LONGEST_QUANTITY = 12
Rule = tuple[str, str | Callable[[re.Match[str]], str]]


def speakable(text: str) -> str:
    """Empty if there is nothing to say. Digits in Hindi are left for its voice to read."""
    for pattern, replacement in MARKUP + HINDI_UNITS if DEVANAGARI.search(text) else SUMS + MARKUP + FIGURES:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    text = re.sub(r"[^\w\s.,;:!?'’।\u0900-\u097f-]|_", " ", text)
    text = re.sub(r" (?=[.,;:!?])", "", " ".join(text.split())).lstrip(".,;:!?- ")
    return text if re.search(r"\w", text) else ""


def _inline_code(found: re.Match[str]) -> str:
    return found[1] if re.fullmatch(r"(?!.* -)[\w ./~-]{1,80}", found[1]) else "some code"


def _words(number: int | str, form: str = "cardinal") -> str:
    return str(num2words(int(number), to=form)).replace(",", "")


def _digits(digits: str) -> str:
    return " ".join(map(_words, digits))


def _quantity(written: str) -> str:
    whole, _, fraction = written.replace(",", "").partition(".")
    is_a_code = len(whole) > LONGEST_QUANTITY or (len(whole) > 1 and whole[0] == "0")
    is_a_code |= len(whole) > 6 and "," not in written and not whole.endswith("000")
    return (_digits(whole) if is_a_code else _words(whole)) + (f" point {_digits(fraction)}" if fraction else "")


def _date(day: str, month: str, year: str | None) -> str:
    return f"the {_words(day, 'ordinal')} of {month}" + (f" {_words(year, 'year')}" if year else "")


def _time(found: re.Match[str]) -> str:
    hour, minute, half = int(found[1]), int(found[2]), (found[3] or "").upper()
    half = half or ("P" if hour > 12 else "A" if hour == 0 or found[1][0] == "0" else "")
    minutes = f"oh {_words(minute)}" if 0 < minute < 10 else _words(minute) if minute else "" if half else "o'clock"
    return " ".join(filter(None, (_words(hour % 12 or 12), minutes, half and f"{half} M")))


def _money(found: re.Match[str]) -> str:
    (unit, small), (whole, _, cents) = CURRENCIES[found[1]], found[2].partition(".")
    if found[3] or len(cents) != 2:
        return f"{_quantity(found[2])}{found[3] or ''} {unit}{'s' * (found[2] != '1' or bool(found[3]))}"
    return f"{_quantity(whole)} {unit}{'s' * (whole != '1')}" + (f" and {_words(cents)} {small}" * bool(int(cents)))


SUMS: tuple[Rule, ...] = (
    (r"(?<=\d) - (?=\d[^.\n=]{0,40}=|\d+ (?:is|equals) -?\d)", " minus "),
    (r"(?<=\d) [-–] (?=\d)", " to "),
    (r"(?<=\d)(?: \* |\*)(?=\d)", " times "),
    (r"(?<=\d) / (?=\d)", " divided by "),
    (r"(?<!\S)–(?=\d)", "-"),
    (r"(?<![\d,.$£€₹])(\d[\d,.]{0,20})(?<=\d) ?([€£])(?! ?\d)", r"\2\1"),
    (r"(?<=[$£€])(\d{1,3}(?:\.\d{3})+|\d+),(\d\d)(?![\d,])", lambda found: f"{found[1].replace('.', '')}.{found[2]}"),
    (r"(?<![\w/])(?:1/2|1/3|2/3|1/4|3/4)(?![\w/])", lambda found: FRACTIONS[found[0]]),
    (
        r"(?<!\S)(\d\d?)/(\d\d?)/(\d{4})\b",
        lambda found: f"{int(found[1])}, {int(found[2])}, {_words(found[3], 'year')}",
    ),
    (r"(?<!\S)\.(?=\d)", "0."),
)
HINDI_UNITS: tuple[Rule, ...] = (
    (r"(?<=\d) ?%", " प्रतिशत"),
    (r"(?<=\d) ?°[CF]?", " डिग्री"),
    (rf"₹ ?({NUMBER})", r"\1 रुपये"),
    (r"(?<!\S)-(?=\d)", "माइनस "),
)
MARKUP: tuple[Rule, ...] = (
    (r"^([ \t]*[-*+]) \[[ xX]\]", r"\1"),
    (r"!?\[([^\]\n]{0,200})\]\([^)\n]*\)", r"\1"),
    (r"<?\b(?:https?://|www\.|[\w-]{1,63}\.(?:com|org|net|io|dev)/)\S*[^\s.,;:!?)]", "a link"),
    (r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", "an email address"),
    (r"`([^`\n]+)`", _inline_code),
    # The folder is said too, since a question may be about which of two files to delete.
    (r"(?<![\w/])(?:~|\.{1,2})?(?:/[\w.-]+){0,30}/([\w.-]+)/(\w(?:[\w.-]*\w)?)(?![\w/])", r"\2 in \1"),
    (r"(?<![\w/.-])(?:[\w.-]+/)*([\w.-]+)/([\w-]+\.[a-z]\w*)", r"\2 in \1"),
    (r"(?<=[A-Za-z_\d])\.(?=(?!m\b)[a-z]{2,4}\b)", " dot "),
    (r"</?[a-z][^>\n]{0,100}>", " "),
    (r"^[ \t]*(?:#{1,6}|>|[-*+•])[ \t]+", ""),
    (r"^[ \t]*(\d{1,2})[.)][ \t]+", lambda found: f"{_words(found[1], 'ordinal').capitalize()}, "),
    (r"^[ \t|:-]+$|^[ \t]*\||\|[ \t]*$|\*+|~~", ""),
    (r" ?\| ?| [-–—] |—| ?[()]", ", "),
    (r",[ ,]{0,30}(?=[,.;:!?]|$)(?<=, )", ""),
    (r" & ", " and "),
    (r"\be\.g\.", "for example"),
    (r"\bi\.e\.", "that is"),
)
FIGURES: tuple[Rule, ...] = (
    (r"(?<=\d{4}-\d\d-\d\d)T(?=\d\d:)", " at "),
    (r"(?<=:\d\d)[-–](?=\d\d?:)", " to "),
    (r"\b(?:\d{3}-)?\d{3}-(?!\d000)\d{4}\b", lambda found: ", ".join(map(_digits, found[0].split("-")))),
    (
        rf"\b({'|'.join(SHORT_MONTHS)})\b\.?(?= \d)|(?<=\d )({'|'.join(SHORT_MONTHS)})\b",
        lambda found: SHORT_MONTHS[found[1] or found[2]],
    ),
    (r"\b(1\d[1-9]0|20[1-9]0)s\b", lambda found: re.sub("y$", "ie", _words(found[1], "year")) + "s"),
    (rf"([$£€₹](?:{NUMBER}))(k|K|m|M|B|bn)\b", lambda found: f"{found[1]} {MAGNITUDES[found[2][0].upper()]}"),
    (r"(?<![\w,])[-−](?=[$£€₹])", "minus "),
    (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b", lambda found: _date(found[3], month_name[int(found[2])], found[1])),
    (
        rf"\b(?:the )?(\d\d?)(?:st|nd|rd|th)? (?:of )?({MONTH})\b(?:,? (\d{{4}})\b)?",
        lambda found: _date(*found.groups()),
    ),
    (rf"\b({MONTH}) (\d\d?)(?:st|nd|rd|th)?\b(?:,? (\d{{4}})\b)?", lambda found: _date(found[2], found[1], found[3])),
    (r"\b([01]?\d|2[0-3]):([0-5]\d)\b(?::\d\d)?(?: ?([apAP])\.?[mM]\b)?", _time),
    (
        rf"\b((?i:in|since|until|by|from|year)|{MONTH}) (1[1-9]\d\d|20\d\d)\b(?![.,]\d| [a-z]+s\b(?<!was)(?<! is))",
        lambda found: f"{found[1]} {_words(found[2], 'year')}",
    ),
    (rf"([$£€₹])({NUMBER})( (?:thousand|million|billion|lakh|crore))?", _money),
    (rf"(?<=\d) ?({'|'.join(UNITS)})(?!\w)", lambda found: f" {UNITS[found[1]]}"),
    (r"\b(\d{1,9})(?:st|nd|rd|th)\b", lambda found: _words(found[1], "ordinal")),
    (r"(?<=\d)[-–](?=\d)", " to "),
    (r"(?<![\w,])[-−](?=\d)", "minus "),
    (r" ?([+=×]) ?", lambda found: {"+": " plus ", "=": " equals ", "×": " times "}[found[1]]),
    (r"\b\d{1,3}(?:\.\d{1,3}){2,}", lambda found: " point ".join(map(_words, found[0].split(".")))),
    (NUMBER, lambda found: f" {_quantity(found[0])} "),
)
