"""Scripted answers to the two questions of learning, for the few forms of sentence that the tests say."""

import json
import re

from memory.facts.reconcile import Verdict

FORMS = {
    r"I (?:live in|moved to) (\w+)": ("lives in", "home"),
    r"I work at (\w+)": ("works at", "work"),
    r"I (?:use|switched from \w+ to) (\w+)(?: for state management)?": ("uses", "software"),
    r"I drive a (\w+)": ("drives", "belongings"),
    r"I own a (\w+)": ("owns", "belongings"),
    r"I speak (\w+)": ("speaks", "other"),
    r"I am allergic to (\w+)": ("allergic to", "health"),
}
ENDINGS = (("live in|moved to", "live in|moved to"), ("use", "switched"))


def finding(quote, link, area="other", fact=None, **when):
    """`link` is "subject|relation|object". With `on` it is a plan."""
    subject, relation, value = link.split("|")
    said = {"quote": quote, "kind": "plan" if "on" in when else "fact", "fact": fact or quote, "subject": subject}
    return said | {"relation": relation, "object": value, "area": area, "keywords": ""} | (when or {"since": None})


class ScriptedReader:
    def __init__(self):
        self.readings = {}
        """By message: what is found in it, or else the whole reply."""
        self.verdicts = {}
        """By the earlier statement."""
        self.asked = []

    def answers(self, body):
        return (body.get("format") or {}).get("title") in ("Reading", "Comparison")

    def __call__(self, body):
        self.asked.append(question := body["messages"][-1]["content"])
        if pair := re.fullmatch(r'Can both be true at once\? "(.*?)\. (.*)\."', question):
            ends = any(re.match(f"I ({old})", pair[1]) and re.match(f"I ({new})", pair[2]) for old, new in ENDINGS)
            return json.dumps({"both": self.verdicts.get(pair[1], Verdict.ENDED if ends else Verdict.STANDS)})
        message = question.rpartition("Message: ")[2]
        usual = [
            finding(found[0], f"owner|{relation}|{found[1]}", area)
            for form, (relation, area) in FORMS.items()
            for found in re.finditer(form, message)
            if not message.endswith("?")
        ]
        reading = self.readings.get(message, usual)
        return json.dumps({"found": reading}) if isinstance(reading, list) else reading
