"""The terminal chat."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import typer

from guards import phrases
from guards.errors import BadInput, JarvisError, suggest
from studio.cli import clipboard, mentions, views
from studio.cli.output import Exit, complain, printable, remark, say
from studio.cli.reply import converse, current_folder, exit_code, show_text
from studio.cli.routines import review_questions
from studio.daemon.client import Client, conversation_path
from studio.setup.starters import OLD_BACKBONE, UPGRADE_NOTE

SLASH_COMMAND = re.compile(r"(/[a-z]+)(?:\s+(.*))?", re.DOTALL | re.IGNORECASE)
CITED = re.compile(r"^\[(\d+)\] (`+) ?(.+?) ?\2(?!`)", re.MULTILINE)
MESSAGES_RECAPPED = 4
NOTHING_YET = "Nothing has been said yet. Ask something first."
AUTO = "auto"
KEYS = "Alt-Enter adds a line, Ctrl-C cancels a reply, Ctrl-D leaves. @ completes a path, or at the start an agent."


class Chat:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._thread_id = str(uuid4())
        self._history_is_stale = True
        self._screen: dict[str, Any] = {}
        self._folders: list[Path] = []
        self._agents: list[str] = []
        self._model: str | None = None
        self._last_sent: tuple[str, str] | None = None
        self._commands: dict[str, tuple[str, Callable[[str], Exit | None]]] = {
            "/help": ("Show this list", self._help),
            "/new": ("Start a new conversation", self._new),
            "/threads": ("List the conversations", lambda _: views.threads(client.get("/threads", limit=15))),
            "/resume": ("Go on with a conversation: /resume ID", self._resume),
            "/undo": ("Undo the last change. Also: /undo list, /undo job N, /undo *.mp3", self._undo),
            "/retry": ("Send your last message again", self._retry),
            "/copy": ("Copy the last reply", self._copy),
            "/open": ("Open a file that the last reply cites: /open, /open 2", self._open),
            "/model": ("List the models, or choose one for this chat: /model NAME, /model auto", self._choose_model),
            "/replay": ("Show how the last reply was made", self._replay),
            "/approve": ("Answer what a routine is waiting for", lambda _: review_questions(client)),
            "/agents": ("List the agents", lambda _: views.agents(client.get("/agents"))),
            "/status": (
                "Show the mode, models and memory",
                lambda _: show_text(client.get("/status")["summary"]),
            ),
            "/mode": ("Show or set the mode: /mode online", self._mode),
            "/quit": ("Leave", self._quit),
            "/exit": ("Leave", self._quit),
        }

    def run(self, thread: str | None) -> Exit:
        """At a terminal, an error is part of the conversation. From a pipe, it is also the exit code."""
        interactive, result = sys.stdin.isatty(), Exit.OK
        if thread:
            self._resume(thread)
        for typed, pasted in (
            self._typing() if interactive else ((line.decode(errors="replace"), "") for line in sys.stdin.buffer)
        ):
            try:
                result = self._handle(typed.strip(), pasted) or result
            except JarvisError as error:
                complain(str(error))
                result = Exit.BAD_INPUT if isinstance(error, BadInput) else Exit.FAILED
            except KeyboardInterrupt:
                if not interactive:
                    raise
                remark('\rCancelled. "Go on" continues it.')
        return Exit.OK if interactive else result

    def _typing(self) -> Iterator[tuple[str, str]]:
        from studio.cli.prompt import Prompt, WordsAndPaths

        with views.waiting("Starting"):
            status, agents = self._client.get("/status"), self._client.get("/agents")["agents"]
        completions = {name: meaning for name, (meaning, _) in self._commands.items()}
        completions |= {f"@{agent['name']}": agent["description"] for agent in agents}
        self._agents = [agent["name"] for agent in agents]
        with suppress(JarvisError, OSError):
            self._folders = [Path.cwd(), Path(self._client.get("/security/policy")["workspace"])]
        completer = WordsAndPaths(completions, self._folders)
        remark(f"JARVIS · {status['models'][0]['name']} · {status['mode']} · /help for commands")
        if status["models"][0]["name"] == OLD_BACKBONE:
            remark(UPGRADE_NOTE)
        if status["problem"]:
            complain(status["problem"])
        self._screen = status["screen"]
        threading.Thread(target=self._announce_events, daemon=True).start()
        while True:
            say("")
            if self._history_is_stale:
                prompt = Prompt(self._client.get("/typed")["typed"][::-1], completer, self._screen_mark)
                self._history_is_stale = False
            try:
                yield prompt.read()
            except KeyboardInterrupt:
                remark("Ctrl-D or /quit leaves.")
            except EOFError:
                return

    def _announce_events(self) -> None:
        for kind, data in self._client.follow_events():
            if kind == "screen":
                self._screen = data
                if data["problem"]:
                    complain(data["problem"])
            elif kind in ("reminder", "routine", "suggestion", "update"):
                print(f"\a{typer.style(printable(data['message']), fg='magenta', bold=True)}", flush=True)

    def _screen_mark(self) -> str:
        return "◉ in control " if self._screen["control_until"] else "◉ watching " if self._screen["watching"] else ""

    def _handle(self, typed: str, pasted: str) -> Exit:
        command = SLASH_COMMAND.fullmatch(typed)
        # "/etc is what?" is a question, and "/stats" a slip.
        if command and (command[1].lower() in self._commands or not command[2]):
            name = command[1].lower()
            if name not in self._commands:
                raise BadInput(f"There is no command {name}. {suggest(name, self._commands)}")
            return self._commands[name][1](command[2] or "") or Exit.OK
        if typed and not phrases.is_answer(typed):
            self._last_sent = typed, pasted
        return self._send(typed, pasted) if typed else Exit.OK

    def _send(self, typed: str, pasted: str = "") -> Exit:
        message = mentions.with_paths(typed, self._folders, self._agents)
        reply = converse(self._client, message=message, context=pasted, thread_id=self._thread_id, model=self._model)
        self._history_is_stale = any(action["tool"] == "forget" for action in reply["actions"])
        return exit_code(reply)

    def _undo(self, which: str) -> Exit:
        if which == "list":
            return self._send("what can be undone")
        return self._send(f"undo {which}" if re.match(r"$|(job|change) \d", which) else f'undo only "{which}"')

    def _retry(self, _: str) -> Exit:
        if not self._last_sent:
            raise BadInput(NOTHING_YET)
        return self._send(*self._last_sent)

    def _copy(self, _: str) -> None:
        remark("Copied." if clipboard.copy(printable(self._last_reply())) else "I asked your terminal to copy it.")

    def _open(self, number: str) -> None:
        if not (cited := {each[1]: each[3] for each in CITED.finditer(self._last_reply())}):
            raise BadInput("The last reply cites no file. Look for one with `jarvis documents search`.")
        if not (path := cited.get(number or min(cited))):
            raise BadInput(f"No file has the number {number}. Choose {' or '.join(cited)}.")
        remark(self._client.post("/documents/open", file=path, cwd=current_folder())["message"])

    def _last_reply(self) -> str:
        self._require_a_conversation()
        messages = self._client.conversation(self._thread_id)["messages"]
        if not (replies := [each["text"] for each in messages if each["origin"] in ("model", "tool")]):
            raise BadInput(NOTHING_YET)
        return str(replies[-1])

    def _choose_model(self, name: str) -> None:
        models = self._client.get("/models")["models"]
        if name and (name := name if name in (*models, AUTO) else f"{name}:latest") not in (*models, AUTO):
            raise BadInput(f"There is no model {name.removesuffix(':latest')}. {suggest(name, [*models, AUTO])}")
        self._model = None if name == AUTO else name or self._model
        for each in [name] if name else [AUTO, *models]:
            say(f"{'●' if each == (self._model or AUTO) else ' '} {each}")

    def _require_a_conversation(self) -> None:
        if self._thread_id not in (each["thread_id"] for each in self._client.get("/threads", limit=1000)["threads"]):
            raise BadInput(NOTHING_YET)

    def _help(self, _: str) -> None:
        views.table([(name, meaning) for name, (meaning, _) in self._commands.items() if name != "/exit"])
        remark(KEYS)

    def _new(self, _: str) -> None:
        self._thread_id = str(uuid4())
        remark("A new conversation.")

    def _resume(self, name: str) -> None:
        conversation = self._client.conversation(name or "last")
        self._thread_id = conversation["thread_id"]
        for message in [each for each in conversation["messages"] if each["origin"] != "pasted"][-MESSAGES_RECAPPED:]:
            if message["origin"] == "owner":
                remark(f"\n› {message['text']}")
            else:
                show_text(message["text"])
        say("")

    def _replay(self, _: str) -> None:
        self._require_a_conversation()
        views.runs(self._client.get(f"{conversation_path(self._thread_id)}/runs")["runs"][-1:])

    def _mode(self, mode: str) -> None:
        if mode not in ("", "online", "offline"):
            raise BadInput(f"There is no mode '{mode}'. Choose online or offline.")
        with views.waiting("Switching"):
            said = self._client.post("/mode", mode=mode)["message"] if mode else self._client.get("/status")["mode"]
        say(said)

    def _quit(self, _: str) -> None:
        raise typer.Exit
