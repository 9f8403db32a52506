"""A loopback proxy in front of Ollama, which records each prompt with its answer, tokens and seconds."""

import json
import select
import socket
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from tests.rig.servers import LoopbackServer


class Recorder(LoopbackServer):
    def __init__(self, upstream):
        self._upstream = urlsplit(upstream)
        self._exchanges, self._previous = [], ""

    def take(self):
        """The exchanges since the last call."""
        taken, self._exchanges = self._exchanges, []
        return taken

    def serve(self, http, body):
        is_prompt = http.path in ("/api/chat", "/api/generate") and (body.get("messages") or body.get("prompt"))
        exchange = self._begin(body) if is_prompt else None
        connect = HTTPSConnection if self._upstream.scheme == "https" else HTTPConnection
        with closing(connect(self._upstream.netloc)) as upstream:
            try:
                upstream.request(http.command, http.path, body and json.dumps(body))
                with hanging_up_together(http.connection, upstream.sock):
                    self._forward(upstream.getresponse(), http, exchange)
                http.chunk("")
            except (OSError, HTTPException):
                http.close_connection = True

    def _begin(self, body):
        text, previous = as_text(body), self._previous
        self._previous = text
        shared = next((at for at, ours in enumerate(text) if ours != previous[at : at + 1]), len(text))
        exchange = Exchange(body, new_share=1 - shared / len(text))
        self._exchanges.append(exchange)
        return exchange

    def _forward(self, response, http, exchange):
        http.send_response(response.status)
        http.send_header("content-type", response.getheader("content-type", "application/json"))
        http.send_header("transfer-encoding", "chunked")
        http.end_headers()
        for line in response:
            if exchange:
                with suppress(ValueError):
                    exchange.add(json.loads(line))
            http.chunk(line.decode())


class Exchange:
    def __init__(self, request, new_share):
        self.request, self._new_share = request, new_share
        self.text = self.thinking = self.error = ""
        self.calls, self.finished = [], False
        self.tokens_read = self.tokens_new = self.tokens_written = self.seconds = 0
        self._began = time.monotonic()

    def add(self, chunk):
        message = chunk.get("message", {})
        self.text += message.get("content") or chunk.get("response") or ""
        self.thinking += message.get("thinking") or ""
        self.error += str(chunk.get("error", ""))
        self.calls += [each["function"] for each in message.get("tool_calls") or ()]
        self.seconds = round(time.monotonic() - self._began, 2)
        if chunk.get("done"):
            self.finished = True
            self.tokens_read, self.tokens_written = chunk.get("prompt_eval_count", 0), chunk.get("eval_count", 0)
            # Ollama's count includes cached tokens, so the rest is estimated by characters.
            self.tokens_new = round(self.tokens_read * self._new_share)


def as_text(request):
    """In the order of a chat template, where the tools follow the system message."""
    messages = request.get("messages") or [request["prompt"]]
    return json.dumps([request.get("model"), messages[0], request.get("tools"), *messages[1:]], ensure_ascii=False)


def usage(exchanges):
    names = ("tokens_read", "tokens_new", "tokens_written")
    totals = {name: sum(getattr(each, name) for each in exchanges) for name in names}
    return {"model_calls": len(exchanges), "unfinished_calls": sum(not each.finished for each in exchanges), **totals}


@contextmanager
def hanging_up_together(client, upstream):
    """Otherwise Ollama would go on reading a prompt that nobody waits for, and delay the next."""
    over = threading.Event()

    def watch():
        with suppress(OSError, ValueError):
            while not over.is_set():
                if select.select([client], [], [], 0.2)[0] and not over.is_set():
                    return upstream.shutdown(socket.SHUT_RDWR)
        return None

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
