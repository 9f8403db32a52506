"""The words that confirm an action. They are matched in code, and only against the owner's own message."""

import re
import unicodedata

DEVANAGARI = re.compile("[\u0900-\u097f]")
FIRST_STEP = (
    "yes",
    "y",
    "yes please",
    "yeah",
    "yep",
    "ok",
    "okay",
    "go ahead",
    "do it",
    "confirm",
    "once",
    "just once",
    "haan",
    "हाँ",
    "हां",
)
ALL_STEPS, ALWAYS = "yes to all", "always"
WIDER = {ALL_STEPS: (ALL_STEPS, "yes all", "sab haan"), ALWAYS: (ALWAYS, "yes always", "always allow", "hamesha")}
"""Where a question offers one, it confirms and also approves more of the same."""
AGREEMENTS = (*FIRST_STEP, *WIDER[ALL_STEPS], *WIDER[ALWAYS])
SECOND_STEP = ("confirm delete", "i am sure", "im sure", "i confirm delete", "pakka delete karo", "पक्का हटाओ")
REFUSALS = ("no", "n", "no thanks", "nope", "cancel", "stop", "dont", "never mind", "nahi", "nahin", "नहीं")
GO_ON = re.compile(r"(?:(?:jarvis|please|ok|okay|yes) )*(?:continue|go on|carry on|resume|keep going)(?: please)?")
STOP = re.compile(
    r"(?:(?:hey|jarvis|no|wait|please|ok|okay) )*(?:stop|halt|abort|ruko|ruk jao|रुको)"
    r"(?: (?:stop|it|that|now|right now|please|jarvis|typing|clicking|everything))*"
)


def is_go_on(text: str) -> bool:
    return len(text) < 100 and bool(GO_ON.fullmatch(plain_words(text)))


def is_stop(text: str) -> bool:
    return len(text) < 100 and bool(STOP.fullmatch(plain_words(text)))


def plain_words(text: str) -> str:
    """Lower case, without punctuation. Marks stay, since Devanagari needs them."""
    kept = (
        character if unicodedata.category(character)[0] in "LMN" else " "
        for character in text.casefold().replace("'", "").replace("’", "")
    )
    return " ".join("".join(kept).split())


def phrase_for(received: int, *, deletes: bool) -> str:
    """The phrase to show to an owner who has confirmed `received` times."""
    if not received:
        return "yes"
    return "confirm delete" if deletes else "I am sure"


def confirms(text: str, received: int) -> bool:
    return "?" not in text and plain_words(text) in (SECOND_STEP if received else AGREEMENTS)


def is_answer(text: str) -> bool:
    """Whether a message is only a yes or a no, for whichever step, and not a request of its own."""
    return plain_words(text) in (*AGREEMENTS, *SECOND_STEP, *REFUSALS)
