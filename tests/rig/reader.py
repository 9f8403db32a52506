"""Scripted answers to the three questions of learning, for the few forms of sentence that the tests say."""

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


def finding(quote, link, area="other", fact=None, date=None, matters="from now on"):
    """`link` is "subject|relation|object". Gives the link, and its wording."""
    subject, relation, value = link.split("|")
    about = {"about": subject} if subject in ("owner", "stranger") else {"about": "someone close", "name": subject}
    wording = {"quote": quote, "fact": fact or quote, "area": area, "date": date}
    return about | {"relation": relation, "object": value, "matters": matters}, wording


def _in_words(link):
    return f"{link.get('name', 'owner')} {link['relation']} {link['object']}"


class ScriptedReader:
    def __init__(self):
        self.readings = {}
        """By message: what is found in it, or else the whole reply."""
        self.verdicts = {}
        """By the earlier statement."""
        self.asked = []
        self._last = ()

    def answers(self, body):
        return (body.get("format") or {}).get("title") in ("Reading", "Wording", "Comparison")

    def __call__(self, body):
        self.asked.append(question := body["messages"][-1]["content"])
        if pair := re.fullmatch(r'Can both be true at once\? "(.*?)\. (.*)\."', question):
            return json.dumps({"both": self._verdict(pair[1], pair[2])})
        message, _, stated = question.rpartition("Message: ")[2].partition("\nState: ")
        usual = [
            finding(found[0], f"owner|{relation}|{found[1]}", area)
            for form, (relation, area) in FORMS.items()
            for found in re.finditer(form, message)
            if not message.endswith("?")
        ]
        reading = self.readings.get(message, usual)
        if not isinstance(reading, list):
            return reading
        if stated:
            return json.dumps(next(words for link, words in reading if stated == _in_words(link)))
        return json.dumps({"is": "real life", "reveals": [link for link, _ in reading]})

    def _verdict(self, first, second):
        """Asked the same the other way round, it repeats itself, unless `verdicts` has the later statement too."""
        if self._last[:2] == (second, first):
            verdict, self._last = self.verdicts.get(first, self._last[2]), ()
            return verdict
        ends = any(re.match(f"I ({old})", first) and re.match(f"I ({new})", second) for old, new in ENDINGS)
        self._last = (first, second, self.verdicts.get(first, Verdict.ENDED if ends else Verdict.STANDS))
        return self._last[2]
