"""The examples by which the backbone judges a screen or an utterance. A small one ignores a definition."""

import json

FAILURES = {
    "$ ./deploy\nUpload rejected by the server": "failure",
    "$ git pull\nMerge: better handling of invalid input\n3 files changed": "normal",
    "To fix this error, check your path:\nOSError: not found\nChapter 4 has more": "normal",
    "Your licence has expired. The file was not opened.": "failure",
    "except KeyError:\nlog.error('lookup failed')": "normal",
    "$ lint src\nFound 3 errors in 2 files": "failure",
    "Send crash reports to the developers?": "normal",
}
ADDRESSED = {
    "I need a recipe for tonight": True,
    "He said he would be home by six": False,
    "That is too long, make it shorter": True,
    "Did you feed the cat?": False,
    "And it's a goal in the final minute!": False,
    "I'd like to know more about that": True,
}


def addressee(brief: str, heard: str) -> str:
    """One message, since it follows the conversation."""
    examples = (f"Heard: {said}\n{json.dumps({'for_assistant': it_is})}" for said, it_is in ADDRESSED.items())
    return "\n".join([f"[{brief} Don't reply to them, but say so in JSON.]", *examples, f"Heard: {heard}"])
