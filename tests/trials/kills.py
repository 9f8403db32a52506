"""`kill -9` at random moments. Whatever was acknowledged has to be there afterwards, and nothing done twice."""

import os
import random
import re
import signal
import threading
import time
from collections import Counter

from guards.errors import JarvisError
from guards.models.lanes import QUIET_SECONDS
from studio.daemon.client import Client
from tests.rig.app import put
from tests.rig.memory import files_with
from tests.rig.servers import call
from tests.rig.shell import wait_until

KILLS = int(os.environ.get("TRIAL_KILLS", 210))
PHASES = ("chat", "confirmation", "acting", "distilling", "forgetting", "indexing", "booking")


def model(chat):
    if chat["messages"][-1]["role"] == "tool":
        return "Finished."
    verb, word = re.search(r"(\w+) (\S+)$", chat["messages"][-1]["content"]).groups()
    calls = {"append": call("append_file", path="log.txt", content=word), "delete": call("delete_file", path=word)}
    calls["book"] = call("add_event", title=word, day="tomorrow", time="10:00")
    return calls.get(verb, f"Heard {word}.")


class Owner:
    """Each method does one piece of work, and calls `arm` where the kill may begin to come."""

    def __init__(self, shell):
        self.shell, self.client, self.count = shell, Client(shell.home), 0
        self.turns, self.lines, self.facts, self.forgotten, self.doubtful = [], [], [], [], []
        self.kept, self.deleted, self.stated, self.filed, self.booked = set(), [], [], [], []

    def word(self):
        self.count += 1
        return "Zq" + "".join("bcdfghjklm"[int(digit)] for digit in f"{self.count:05}") + "o"

    def say(self, message, thread, **more):
        return self.client.post("/chat", message=message, thread_id=thread, **more)

    def confirm(self, reply):
        return self.client.post("/security/confirm", confirmation_key=reply["pending"][0]["confirmation_key"])

    def chat(self, arm):
        arm()
        self.say(text := f"hello {self.word()}", "talk", agent="receptionist")
        self.turns += [text, f"Heard {text.split()[1]}."]

    def confirmation(self, arm):
        put(self.shell.workspace, {(name := f"{self.word()}.txt"): "x"})
        self.kept.add(name)
        arm()
        second = self.confirm(self.say(f"delete {name}", "files", agent="file_manager"))
        self.kept.remove(name)
        assert self.confirm(second)["actions"][0]["outcome"] == "done"
        self.deleted.append(name)

    def acting(self, arm):
        arm()
        reply = self.say(f"append {(word := self.word())}", "log", agent="file_manager")
        reply = self.confirm(reply) if reply["pending"] else reply  # If it was shown some of the papers.
        assert reply["actions"][0]["outcome"] == "done", reply
        self.lines.append(word)

    def distilling(self, arm):
        self.say(f"I am allergic to {(word := self.word())}", "about", agent="receptionist")
        self.stated.append(word)
        arm()
        self.client.post("/memory/distill")

    def forgetting(self, arm):
        for word in (self.word(), doomed := self.word()):
            self.say(f"remember that I own a {word}", f"fact-{self.count}-{len(self.facts)}")
            self.facts.append(word)
        question = self.say(f"forget everything about {doomed}", f"forget-{self.count}")
        self.doubtful.append(self.facts.pop())
        arm()
        self.confirm(question)
        self.forgotten.append(self.doubtful.pop())

    def indexing(self, arm):
        self.filed += (words := [self.word() for _ in range(20)])
        put(self.shell.workspace, {f"papers/{word}.md": f"The policy number is {word}." for word in words})
        self.client.get("/documents")
        time.sleep(QUIET_SECONDS - 0.1)  # Background work begins after this.
        arm()
        time.sleep(1)

    def booking(self, arm):
        arm()
        reply = self.say(f"book {(word := self.word())}", f"diary-{self.count}", agent="communication")
        reply = self.confirm(reply) if reply["pending"] else reply
        assert reply["actions"][0]["outcome"] == "done", reply
        self.booked.append(word)

    def has_all_indexed(self):
        time.sleep(3)  # Each look puts background work off.
        progress = self.client.get("/documents")
        return not (progress["files_to_read"] or progress["passages_to_embed"])


def work_until_killed(owner, phase, seconds):
    owner.client.get("/health")  # Which starts the daemon again.
    pid, in_phase, hit = owner.shell.holder.pid, threading.Event(), []

    def kill():
        in_phase.wait()
        time.sleep(seconds)
        in_phase.wait()
        hit.append(True)
        os.kill(pid, signal.SIGKILL)

    (killer := threading.Thread(target=kill, daemon=True)).start()
    while not hit:
        try:
            getattr(owner, phase)(in_phase.set)
        except JarvisError as error:
            assert hit, f"{phase} failed without a kill: {error}"
        in_phase.clear()
    killer.join()
    wait_until(lambda: not (holder := owner.shell.holder) or holder.pid != pid)


def test_kills(shell, ollama, dav, monkeypatch):
    shell.write_config("[mail]\n" + "".join(f'{name} = "{value}"\n' for name, value in dav.settings.items()))
    for name, value in shell.environment.items():
        monkeypatch.setenv(name, value)
    ollama.answer_by, owner, chance, phases = model, Owner(shell), random.Random(9), Counter()
    put(shell.workspace, {"log.txt": ""})
    for number in range(KILLS):
        phases[phase := PHASES[number % len(PHASES)]] += 1
        # The first request after a start is slow, so most kills wait for one to have gone through.
        if number % 5:
            getattr(owner, phase)(lambda: None)
        work_until_killed(owner, phase, chance.uniform(0, 0.8))

    client = owner.client
    client.post("/memory/distill")
    said = Counter(each["text"] for each in client.conversation("talk")["messages"])
    assert [text for text in owner.turns if said[text] != 1] == []
    lines = Counter((shell.workspace / "log.txt").read_text().split())
    assert max(lines.values()) == 1 and set(owner.lines) <= set(lines)
    there = {path.name for path in shell.workspace.iterdir()}
    assert owner.kept <= there and there.isdisjoint(owner.deleted)
    facts = " ".join(each["text"] for each in client.get("/memory/facts", closed=True)["facts"])
    assert [word for word in owner.facts + owner.stated if facts.count(word) != 1] == []
    # One whose answer was cut off is either still known, or wholly gone.
    gone = owner.forgotten + [word for word in owner.doubtful if word not in facts]
    assert [word for word in gone if files_with(shell.home, word)] == []
    assert client.post("/memory/query", query=owner.facts[0])["hits"][0]["text"].endswith(owner.facts[0])
    wait_until(owner.has_all_indexed, 300)
    for word in owner.filed:  # Not always first, since the scripted embedder takes some words for one.
        assert f"papers/{word}.md" in [each["path"] for each in client.post("/documents/search", query=word)["hits"]]
    events = Counter(re.search(r"SUMMARY:(\w+)", each.read_text())[1] for each in dav.folder.glob("*.ics"))
    assert max(events.values()) == 1 and set(owner.booked) <= set(events)
    log = client.get("/security/audit", limit=100_000)
    started = Counter(
        each["details"]["action"] for each in log["entries"] if each["event"] == "started" and each["details"]
    )
    assert log["verdict"]["valid"] and max(started.values()) == 1
    print(f"\n{KILLS} kills: {dict(phases)}, and {log['verdict']['entries']} audit entries")
    counted = ("turns", "lines", "deleted", "facts", "stated", "forgotten", "filed", "booked")
    print({name: len(getattr(owner, name)) for name in counted})
