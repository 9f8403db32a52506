"""A client of the gateway that finds it, starts it, and follows it across a restart or a hand-over."""

import json
import re
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx

from guards.errors import BadInput, JarvisError
from studio.config.home import Home
from studio.daemon import control as daemon
from studio.daemon.lock import find_holder

RECONNECT_SECONDS = 30
OWNERS_MISTAKES = (400, 404, 413, 422)


class Client:
    def __init__(self, home: Home) -> None:
        self._home = home
        # Plain HTTP on loopback: no certificates to load, no proxy, and no connection kept to go stale.
        self._http = httpx.Client(
            verify=False,
            trust_env=False,
            timeout=httpx.Timeout(None, connect=5),
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, params=query)

    def post(self, path: str, **body: Any) -> Any:
        return self.call("POST", path, json=body)

    def tell(self, path: str, **body: Any) -> None:
        """If the daemon runs. Nothing is started for it, and nothing waited for."""
        if (holder := find_holder(self._home)) and holder.url:
            with suppress(httpx.HTTPError):
                self._http.post(holder.url + path, json=body, headers=holder.headers, timeout=2)

    def peek(self, path: str) -> Any:
        """None unless the daemon runs and answers."""
        if (holder := find_holder(self._home)) and holder.url:
            with suppress(httpx.HTTPError):
                return self._http.get(holder.url + path, headers=holder.headers, timeout=10).raise_for_status().json()
        return None

    def text(self, path: str) -> str:
        with self._open("GET", path) as response:
            return response.read().decode()

    def conversation(self, name: str) -> dict[str, Any]:
        return dict(self.get(conversation_path(name)))

    def call(self, method: str, path: str, **request: Any) -> Any:
        with self._open(method, path, **request) as response:
            return json.loads(response.read())

    def stream(self, path: str, **body: Any) -> Generator[tuple[str, dict[str, Any]], None, None]:
        """Each event's kind and data, up to `done`. Closing the iterator cancels the run."""
        kind = ""
        with self._open("POST", path, json=body) as response:
            for kind, data in _events(response):
                yield kind, data
        if kind != "done":
            raise _cut_off()

    def follow_events(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """For ever, across restarts. It never starts the daemon, or `jarvis stop` would not stick."""
        while True:
            if (holder := find_holder(self._home)) and holder.url:
                with (
                    suppress(httpx.HTTPError),
                    self._http.stream("GET", f"{holder.url}/events", headers=holder.headers) as response,
                ):
                    yield from _events(response)
            time.sleep(1)

    @contextmanager
    def _open(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        try:
            response = self._connect(method, path, **request)
            try:
                if response.is_error:
                    raise _refusal(response)
                yield response
            finally:
                response.close()
        except httpx.HTTPError:
            raise _cut_off() from None

    def _connect(self, method: str, path: str, **request: Any) -> httpx.Response:
        deadline = time.monotonic() + RECONNECT_SECONDS
        while True:
            holder = daemon.ensure_running(self._home)
            try:
                return self._http.send(
                    self._http.build_request(method, holder.url + path, headers=holder.headers, **request),
                    stream=True,
                )
            except httpx.ConnectError:  # Nothing was sent, so trying again repeats nothing.
                if time.monotonic() > deadline:
                    raise JarvisError(f"JARVIS doesn't answer at {holder.url}. Run `jarvis stop`.") from None
                time.sleep(0.1)


def _events(response: httpx.Response) -> Iterator[tuple[str, dict[str, Any]]]:
    kind = ""
    for line in response.iter_lines():
        if line.startswith("event: "):
            kind = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield kind, json.loads(line.removeprefix("data: "))


def conversation_path(name: str) -> str:
    if not re.fullmatch(r"\w[\w.:@-]*", name):
        raise BadInput(f"There is no conversation {name[:100]!r}. `jarvis threads` lists them.")
    return f"/conversations/{name}"


def _refusal(response: httpx.Response) -> JarvisError:
    try:
        detail = json.loads(response.read())["detail"]
    except (ValueError, KeyError):
        detail = f"The gateway answered {response.status_code}. Run `jarvis doctor`."
    return (BadInput if response.status_code in OWNERS_MISTAKES else JarvisError)(detail)


def _cut_off() -> JarvisError:
    return JarvisError("JARVIS stopped in mid-reply. The conversation is saved: ask again, and it will restart.")
