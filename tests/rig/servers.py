"""Scripted model servers on loopback, for faults and for replies that a tiny model can't give."""

import json
import re
import socket
import threading
import time
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from guards.models.machine import GB
from guards.models.ollama import canonical
from tests.rig.reader import ScriptedReader

BACKBONE, PLANNER, CODER, EMBEDDER = "gemma4:e4b", "qwen3.5:27b-q4_K_M", "gemma4:26b", "nomic-embed-text"
UNCLEAR = "weather email folder"
DIMENSIONS = 256


@dataclass
class Say:
    text: str = ""
    status: int = 200
    dies: bool = False
    """The connection drops after the text."""
    hold: threading.Event | None = None
    """The reply goes on, a dot at a time, until this is set or the client leaves."""
    silent_seconds: float = 0
    done_reason: str = "stop"
    calls: list = field(default_factory=list)
    thought: str = ""
    lines: list | None = None
    """The whole stream, in place of all the above."""


def call(tool, **arguments):
    return Say(calls=[(tool, arguments)])


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_any(self):
        body = self.rfile.read(length := int(self.headers.get("content-length", 0)))
        if len(body) < length:  # The client left, as a background call does when the owner speaks.
            self.close_connection = True
            return
        with suppress(ConnectionError):
            self.server.script.serve(self, json.loads(body) if body else None)

    do_GET = do_POST = handle_any

    def log_message(self, *_):
        pass

    def reply(self, data, status=200, kind="application/json"):
        body = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def begin_stream(self, kind="application/x-ndjson"):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()

    def chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

    def line(self, data):
        self.chunk(json.dumps(data) + "\n")

    def drop(self):
        self.close_connection = True
        self.connection.shutdown(socket.SHUT_RDWR)


class LoopbackServer:
    handler = Handler

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), self.handler)
        self._http.script = self
        self._http.handle_error = lambda *_: None
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class ScriptedOllama(LoopbackServer):
    """Loads and unloads models as Ollama does. Replies come from `say`, and schema replies from `decide`."""

    def __init__(self):
        self.sizes = {canonical(name): size * GB for name, size in {BACKBONE: 10, PLANNER: 16, CODER: 18}.items()}
        self.sizes[canonical(EMBEDDER)] = 0
        self.remote, self.version = set(), "0.32.0"
        self.capabilities = ["completion", "tools", "thinking"]
        self.seeing = set()
        self.on_gpu = False
        self.loaded = {}
        self.ever_loaded_together = set()
        self.chats = []
        self.embedded = []
        self.pulled = []
        self.pull_error = None
        self.abandoned = 0
        self.usual_reply = "Very well."
        self.claims_action = False
        """The verdict when it is asked whether its reply claimed an action."""
        self.answer_by = None
        """A function of the request, for requests whose order is not fixed."""
        self.reader = ScriptedReader()
        self._replies, self._decisions = deque(), deque()

    def say(self, *replies):
        self._replies.extend(Say(each) if isinstance(each, str) else each for each in replies)

    def forget_script(self):
        self._replies.clear()

    def decide(self, *replies):
        self._decisions.extend(Say(each) if isinstance(each, str) else each for each in replies)

    def uninstall(self, *names):
        for name in names:
            del self.sizes[canonical(name)]

    def add_cloud_model(self, name):
        self.sizes[canonical(name)] = 384
        self.remote.add(canonical(name))

    @property
    def warmings(self):
        return [chat for chat in self.chats if chat["options"]["num_predict"] == 1]

    @property
    def questions(self):
        """Every chat but the warmings, which may come at any time."""
        return [chat for chat in self.chats if chat["options"]["num_predict"] > 1]

    @property
    def answers(self):
        return [chat for chat in self.questions if not chat.get("format")]

    def serve(self, http, body):
        getattr(self, "_" + http.path.removeprefix("/api/"))(http, body)

    def _version(self, http, _):
        http.reply({"version": self.version})

    def _tags(self, http, _):
        cloud = {"remote_host": "https://cloud.invalid"}
        models = [
            {"name": name, "model": name, "size": size, "digest": name, **(cloud if name in self.remote else {})}
            for name, size in self.sizes.items()
        ]
        http.reply({"models": models})

    def _show(self, http, body):
        facts = {"general.architecture": "test", "test.context_length": 131072}
        http.reply(
            {
                "capabilities": self.capabilities + ["vision"] * (canonical(body["model"]) in self.seeing),
                "model_info": facts,
            }
        )

    def _ps(self, http, _):
        models = [
            {"name": name, "size": self.sizes[name], "size_vram": self.sizes[name] * self.on_gpu, "expires_at": used}
            for name, used in dict(self.loaded).items()
        ]
        http.reply({"models": models})

    def _generate(self, http, body):
        assert body["keep_alive"] == 0
        self.loaded.pop(canonical(body["model"]), None)
        http.reply({"done": True, "done_reason": "unload"})

    def _embed(self, http, body):
        self.embedded += body["input"]
        http.reply({"embeddings": [bag_of_words(text) for text in body["input"]]})

    def _pull(self, http, body):
        http.begin_stream()
        if self.pull_error:
            http.line({"error": self.pull_error})
        else:
            http.line({"status": "pulling", "digest": "sha256:1", "total": 100, "completed": 50})
            self.pulled.append(body["model"])
            self.sizes[canonical(body["model"])] = GB
            http.line({"status": "success"})
        http.chunk("")

    def _chat(self, http, body):
        self.chats.append(body)
        name = canonical(body["model"])
        if name not in self.remote:
            self.loaded[name] = str(time.monotonic())
            self.ever_loaded_together.add(frozenset(self.loaded))
        script = self._next(body)
        time.sleep(script.silent_seconds)
        if script.status != 200:
            return http.reply({"error": script.text}, script.status)
        try:
            self._stream(http, script)
        except ConnectionError:
            self.abandoned += 1
            http.close_connection = True
        return None

    def _next(self, body):
        if body["options"]["num_predict"] == 1:
            return Say("Yes", done_reason="length")
        if "claims_action" in (body.get("format") or {}).get("properties", ()):
            return Say(json.dumps({"claims_action": self.claims_action}))
        if self.reader.answers(body):
            return Say(reply) if isinstance(reply := self.reader(body), str) else reply
        if self.answer_by and not body.get("format") and (reply := self.answer_by(body)):
            return Say(reply) if isinstance(reply, str) else reply
        queue = self._decisions if body.get("format") else self._replies
        return queue.popleft() if queue else Say(self.usual_reply)

    def _stream(self, http, script):
        def send(text, **extra):
            http.line({"model": "m", "message": {"role": "assistant", "content": text, **extra}, "done": False})

        http.begin_stream()
        if script.lines is not None:
            for line in script.lines:
                http.line(line)
            return http.chunk("")
        if script.thought:
            send("", thinking=script.thought)
        for word in re.findall(r"\s*\S+\s*", script.text):
            send(word)
        if script.calls:
            send("", tool_calls=[{"function": {"name": name, "arguments": given}} for name, given in script.calls])
        while script.hold and not script.hold.wait(0.05):
            send(".")
        if script.dies:
            return http.drop()
        message = {"role": "assistant", "content": ""}
        counts = {"prompt_eval_count": 100, "eval_count": 9}
        http.line({"model": "m", "message": message, "done": True, "done_reason": script.done_reason, **counts})
        return http.chunk("")


class ScriptedOpenAI(LoopbackServer):
    MODEL = "big-model"

    def __init__(self):
        self.chats, self.keys, self.script = [], set(), deque()

    @property
    def received(self):
        return json.dumps(self.chats, ensure_ascii=False)

    def serve(self, http, body):
        self.keys.add(http.headers.get("authorization"))
        if http.path == "/v1/models":
            return http.reply({"data": [{"id": self.MODEL, "max_model_len": 32000}]})
        self.chats.append(body)
        if "claims_action" in str(body.get("response_format")):
            self.script.appendleft(Say('{"claims_action": false}'))
        if (script := self.script.popleft() if self.script else Say("From afar.")).status != 200:
            return http.reply({"error": script.text}, script.status)
        deltas = [{"content": script.text}]
        for index, (name, given) in enumerate(script.calls):
            parts = ({"name": name}, {"arguments": json.dumps(given)[:5]}, {"arguments": json.dumps(given)[5:]})
            deltas += [{"tool_calls": [{"index": index, "function": part}]} for part in parts]
        http.begin_stream("text/event-stream")
        choices = [*({"delta": each} for each in deltas), *[{"finish_reason": "stop"}] * (not script.dies)]
        for line in [{"choices": [each]} for each in choices] if script.lines is None else script.lines:
            http.chunk(f"data: {json.dumps(line)}\n\n")
        http.chunk("data: [DONE]\n\n" * (not script.dies) or "\n")
        return http.chunk("")


class ScriptedVertex(LoopbackServer):
    """Replies come from `queue`, and then from `script`. It refuses the schemas that Vertex does."""

    SIGNATURE = "c2lnbmVk"

    def __init__(self):
        self.requests, self.queue = [], deque()
        self.script = Say("From the cloud.")

    @property
    def received(self):
        return json.dumps([body for _, body in self.requests], ensure_ascii=False)

    @property
    def models(self):
        return [re.search(r"models/([^:]+):", path)[1] for path, _ in self.requests]

    def serve(self, http, body):
        self.requests.append((http.path, body))
        script = self.queue.popleft() if self.queue else self.script
        for function in (each for tool in body.get("tools", ()) for each in tool["functionDeclarations"]):
            if not _suits_vertex(function["parameters"]):
                script = Say(f"{function['name']} has an invalid schema", status=400)
        time.sleep(script.silent_seconds)
        if script.status != 200:
            return http.reply({"error": {"code": script.status, "message": script.text}}, script.status)
        calls = [{"functionCall": {"name": name, "args": given}} for name, given in script.calls]
        parts = [calls[0] | {"thoughtSignature": self.SIGNATURE}, *calls[1:]] if calls else [{"text": script.text}]
        candidate = {"content": {"role": "model", "parts": parts}}
        candidate |= {"finishReason": "MAX_TOKENS"} if script.done_reason == "length" else {}
        http.begin_stream("application/json")
        http.chunk("[" + json.dumps({"candidates": [candidate]}))
        if script.dies:
            time.sleep(0.2)
            return http.drop()
        http.chunk("]")
        return http.chunk("")


def _suits_vertex(schema):
    """Each field has a type, each array its items, only strings have choices, and what is required exists."""
    string, array, fields = 1, 5, schema.get("properties", {})
    return (
        schema.get("type") in range(1, 7)
        and (schema["type"] != array or _suits_vertex(schema.get("items", {})))
        and (schema["type"] == string or "enum" not in schema)
        and set(schema.get("required", ())) <= set(fields)
        and all(map(_suits_vertex, fields.values()))
    )


@lru_cache(maxsize=5000)
def bag_of_words(text):
    vector = [0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return vector
