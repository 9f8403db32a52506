"""Replies that stand in for a capable chat model: relayed from whoever answers the prompts, or played back.

In a test, with the scripted Ollama and its embedder:

    replay.begin(task, ollama, {"{workspace}": str(workspace)})
    assert (await everyday.attempt(app, workspace, task, agents=replay.agents(task))).done
"""

import itertools
import json
import os
import sys
import threading
import time

import httpx

from guards.models.ollama import canonical
from tests.bench.models import Models
from tests.bench.relay import write_whole
from tests.rig.prompt_text import show_request
from tests.rig.servers import BACKBONE, Say, ScriptedOllama

PATIENCE = ("models.silence_timeout_seconds=86400", "models.reply_timeout_seconds=86400")
_vectors, _embedding = {}, threading.Lock()


class StandIn(ScriptedOllama):
    """Poses as a capable model, and gets embeddings from the real Ollama."""

    def __init__(self, real, places):
        super().__init__()
        self.sizes = {canonical(BACKBONE): 1000, canonical(real.embedder): 1000}
        self.places = places
        """Folders and ports that differ from run to run, by the placeholder that is saved for each."""
        self.ask = None
        self._real = real

    @property
    def models(self):
        return Models(self.url, BACKBONE, self._real.embedder)

    def _next(self, body):
        return self.ask(body) if self.ask and body["options"]["num_predict"] != 1 else super()._next(body)

    def _embed(self, http, body):
        """Kept, since every JARVIS of a run embeds the same examples."""
        with _embedding:
            if new := [text for text in body["input"] if text not in _vectors]:
                url = f"{self._real.url}/api/embed"
                response = httpx.post(url, json=body | {"input": new}, timeout=None, trust_env=False, verify=False)
                if response.is_error:
                    return http.reply(response.content, response.status_code)
                _vectors.update(zip(new, response.json()["embeddings"], strict=True))
        return http.reply({"embeddings": [_vectors[text] for text in body["input"]]})


def key_of(task):
    return "\n".join((*task.get("earlier", ()), task["request"]))


def as_say(reply):
    if "json" in reply:
        return Say(json.dumps(reply["json"], ensure_ascii=False))
    return Say(reply.get("text", ""), calls=[(c["name"], c.get("arguments", {})) for c in reply.get("calls", ())])


def replaced(value, pairs):
    text = json.dumps(value)
    for old, new in pairs:
        text = text.replace(old, new)
    return json.loads(text)


class Relay:
    """The benchmark's side of the folder that `relay.py` reads. Replies are saved in its replies.json."""

    def __init__(self, folder):
        self._folder, self._saved, self._replies = folder, {}, {}

    def __enter__(self):
        self._folder.mkdir(parents=True, exist_ok=True)
        if any(self._folder.iterdir()):
            sys.exit(f"{self._folder} is not empty. Give --relay a new folder.")
        write_whole(self._folder / "running", str(os.getpid()))
        return self

    def __exit__(self, failure, *_):
        (self._folder / "running").rename(self._folder / ("failed" if failure else "finished"))

    def begin(self, task, ollama, places):
        working, steps = self._folder / f"{task['number']}.working", itertools.count(1)
        replies = self._replies[task["number"]] = []
        working.touch()

        def ask(body):
            name = f"{task['number']}.{next(steps)}"
            answer, prompt = self._folder / f"{name}.reply", self._folder / f"{name}.prompt"
            write_whole(self._folder / f"{name}.txt", show_request(body))
            write_whole(prompt, json.dumps(body))
            while not answer.exists():
                if not working.exists():  # Background work, which outlived its task.
                    prompt.unlink()
                    return Say("The task is over.", status=500)
                time.sleep(0.05)
            reply = json.loads(answer.read_text(encoding="utf-8"))
            replies.append(replaced(reply, [(place, mark) for mark, place in places.items()]))
            return as_say(reply)

        ollama.ask = ask

    def end(self, task, ollama, agents):
        ollama.ask = None
        (self._folder / f"{task['number']}.working").unlink()
        self._saved[key_of(task)] = {"agents": agents, "replies": self._replies.pop(task["number"])}
        write_whole(self._folder / "replies.json", json.dumps(self._saved, indent=1, ensure_ascii=False) + "\n")


class Replay:
    """Works with any ScriptedOllama."""

    def __init__(self, path, tasks=()):
        try:
            self._saved = json.loads(path.read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            sys.exit(f"{path} can't be read: {error}. Give --replay the replies.json of a relay.")
        if missing := [str(task["number"]) for task in tasks if key_of(task) not in self._saved]:
            sys.exit(f"{path} has no replies for tasks {','.join(missing)}. Leave them out with --only.")

    def agents(self, task):
        """Those that answered when it was recorded. Another embedder may route to others."""
        return self._saved[key_of(task)]["agents"]

    def begin(self, task, ollama, places):
        self.end(task, ollama)
        # In two queues, so that a routing question more or less doesn't shift the other replies.
        for reply in replaced(self._saved[key_of(task)]["replies"], places.items()):
            (ollama.decide if "json" in reply else ollama.say)(as_say(reply))

    def end(self, _task, ollama, _agents=()):
        ollama.forget_script()
        ollama._decisions.clear()
