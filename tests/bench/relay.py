"""Answer the prompts of `scripts/bench NAME --relay FOLDER` in the model's place.

python -m tests.bench.relay FOLDER [REPLY_JSON | -]

It posts the replies, waits for the next prompts and prints them, or prints "finished". With "-" it reads the replies
from standard input. Without any, it prints the open prompts in full.

A reply is {"text": "…"} or {"calls": [{"name": "…", "arguments": {…}}]}. To a prompt with a [format], it is the JSON
that the schema asks for. Several go in one object, by prompt: {"3.1": {"text": "…"}, "4.2": {"calls": […]}}.
Prompt 4.2 is the second of conversation 4, and conversations know nothing of each other.
"""

import json
import re
import sys
import time
from pathlib import Path

import psutil

from tests.rig.prompt_text import compact, show_message, show_tool

PROMPT_ID = re.compile(r"\d+\.\d+")
GATHER_SECONDS, START_SECONDS, MOST_WAIT_SECONDS = 8, 30, 500
MOST_CHARACTERS = 24_000


def write_whole(path, text):
    """The other side never sees half a file."""
    (partial := path.with_name(f"{path.name}.partial")).write_text(text, encoding="utf-8")
    partial.replace(path)


def open_prompts(folder):
    names = [path.stem for path in folder.glob("*.prompt") if not path.with_suffix(".reply").exists()]
    return sorted(names, key=lambda name: list(map(int, name.split("."))))


def read_prompt(folder, name):
    return json.loads((folder / f"{name}.prompt").read_text())


def post(folder, text):
    try:
        replies = json.loads(text)
    except ValueError as error:
        sys.exit(f"The reply is not JSON: {error}. Nothing was posted.")
    waiting = open_prompts(folder)
    if not (isinstance(replies, dict) and replies and all(map(PROMPT_ID.fullmatch, replies))):
        if len(waiting) != 1:
            sys.exit(f"Give the replies by prompt. These are open: {', '.join(waiting) or 'none'}.")
        replies = {waiting[0]: replies}
    for name, reply in replies.items():
        if name not in waiting:
            sys.exit(f"Prompt {name} is not open, so nothing was posted. Open: {', '.join(waiting) or 'none'}.")
        if read_prompt(folder, name).get("format"):
            replies[name] = {"json": reply}
        elif not is_reply(reply):
            sys.exit(
                f'{name} needs {{"text": …}} or {{"calls": [{{"name": …, "arguments": {{…}}}}]}}. Nothing was posted.'
            )
    for name, reply in replies.items():
        write_whole(folder / f"{name}.reply", json.dumps(reply))


def is_reply(reply):
    def is_call(call):
        return isinstance(call, dict) and "name" in call and isinstance(call.get("arguments", {}), dict)

    if not (isinstance(reply, dict) and reply and reply.keys() <= {"text", "calls"}):
        return False
    calls = reply.get("calls", [])
    return isinstance(reply.get("text", ""), str) and isinstance(calls, list) and all(map(is_call, calls))


def wait(folder):
    """The open prompts, once every running task has one or the others have had their time. None at the end."""
    began, first_seen = time.monotonic(), None
    while not (folder / "finished").exists():
        now = time.monotonic()
        try:
            is_running = psutil.pid_exists(int((folder / "running").read_text()))
        except FileNotFoundError:
            is_running = now - began < START_SECONDS and not (folder / "failed").exists()
        if not is_running and not (folder / "finished").exists():
            sys.exit(f"No benchmark is running with --relay {folder}. Start one, or read its output.")
        if waiting := open_prompts(folder):
            first_seen = first_seen or now
            is_complete = len(waiting) >= len(list(folder.glob("*.working"))) and now - first_seen > 0.3
            if is_complete or now - first_seen > GATHER_SECONDS:
                return waiting
        elif now - began > MOST_WAIT_SECONDS:
            sys.exit("No prompt has come yet. Run this again without a reply.")
        time.sleep(0.1)
    return None


def show(name, prompt, earlier):
    """Without what the `earlier` prompts, by name, have shown already."""

    def shared(other):
        pairs = list(zip(prompt["messages"], earlier[other]["messages"], strict=False))
        return next((at for at, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))

    lines, tools = [f"======== prompt {name}"], prompt.get("tools") or []
    nearest = sorted(earlier, key=lambda other: other.split(".")[0] == name.split(".")[0])[::-1]
    if tools and (same := next((other for other in nearest if earlier[other].get("tools") == tools), None)):
        lines.append(f"[tools as in {same}]")
    elif tools:
        known = [tool for each in earlier.values() for tool in each.get("tools") or ()]
        lines += ["[tools]", *(show_tool(tool) for tool in tools if tool not in known)]
        if names := [tool["function"]["name"] for tool in tools if tool in known]:
            lines.append(f"- as shown before: {', '.join(names)}")
    source = max(nearest, key=shared, default=None)
    if skipped := shared(source) if source else 0:
        lines.append(f"[the first {skipped} messages as in {source}]")
    lines += map(show_message, prompt["messages"][skipped:])
    if prompt.get("format"):
        lines.append(f"[format: reply with JSON that fits]\n{compact(prompt['format'])}")
    return "\n".join(lines)


def main(folder, reply=None):
    record = folder / "shown"
    if reply is not None:
        post(folder, sys.stdin.read() if reply == "-" else reply)
    if not (waiting := wait(folder)):
        return print("finished")
    names = record.read_text().split() if reply is not None and record.exists() else []
    shown = {name: read_prompt(folder, name) for name in names if (folder / f"{name}.prompt").exists()}
    room = MOST_CHARACTERS
    for name in (each for each in waiting if each not in shown):
        text = show(name, prompt := read_prompt(folder, name), shown)
        if len(text) > room and room < MOST_CHARACTERS:
            break
        print(text, end="\n\n")
        shown[name], room = prompt, room - len(text)
    write_whole(record, " ".join(shown))
    return print(f"Reply to: {', '.join(name for name in waiting if name in shown)}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), *sys.argv[2:])
