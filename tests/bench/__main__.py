"""Runs one benchmark through JARVIS. The last line is JSON with a `score`.

everyday   loosely worded requests about a messy folder
plain      requests that name their files, and the previews that they take
services   research, browser, mail and MCP
jobs       six long jobs, start to finish
peers      the everyday tasks on deepagents or smolagents
answers    questions on a long conversation, by JARVIS's memory or mem0's (needs --data)
documents  questions on a folder of mixed documents
tables     questions on CSV files (needs --data)
workplace  requests about mail and a calendar, from WorkBench (needs --data)
calls      tool calls, judged as BFCL does (needs --data)
dates      spoken times for reminders (needs --data)
routing    the router's first guess (needs --data)

These take their own arguments:
"""

import argparse
import asyncio
import json
import os
import runpy
import sys
from importlib import import_module
from pathlib import Path

from studio.config.telemetry import silence_telemetry

MODULES = {"plain": "everyday", "services": "everyday", "jobs": "everyday"} | {
    name: name for name in "everyday peers answers documents tables workplace calls dates routing".split()
}
OTHERS = (
    "console_scale distillation documents_scale first_token footprint locomo mail_scale own_time recall_scale "
    "relations seeing skills team voice_latency wake watcher"
).split()
RELAYED = ("everyday", "plain", "services")


def parse(arguments):
    parser = argparse.ArgumentParser(
        "scripts/bench", description=__doc__ + ", ".join(OTHERS), formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("name", metavar="NAME", choices=[*sorted(MODULES), *OTHERS])
    add("--data", type=Path, metavar="FOLDER", help="Holds the public data, as docs/benchmarks.md lists it.")
    add("--host", metavar="URL", help="Your own Ollama. Without it, a starter model is set up.")
    add("--model", metavar="NAME", help="The chat model. The default is the starter.")
    add("--embedder", metavar="NAME", help="With --host. The default is the starter's, if the host has it.")
    add("--tasks", type=Path, metavar="FILE", help="Another set of tasks.")
    add("--only", metavar="LIST", help="Numbers, ranges or kinds, such as 1,4-6,retraction.")
    add("--search-only", action="store_true", help="For documents: ask no chat model.")
    add("--log", type=Path, metavar="FILE", help="Write every prompt and answer here.")
    add("--set", action="append", default=[], metavar="KEY=TOML", help="A setting, such as models.context_tokens=4096.")
    scripted = parser.add_mutually_exclusive_group().add_argument
    scripted("--relay", type=Path, metavar="FOLDER", help="Hand the prompts to `python -m tests.bench.relay FOLDER`.")
    scripted("--replay", type=Path, metavar="FILE", help="Play back the replies.json of a relay.")
    add("--parallel", type=positive, default=8, metavar="N", help="With --relay, how many tasks run at once.")
    add("--peer", choices=("deepagents", "smolagents", "mem0"), help="For peers; mem0 is for answers.")
    add("--steps", type=positive, default=12, metavar="N", help="A peer's most model calls for one message.")
    add("--seconds", type=positive, default=600, metavar="N", help="A peer's time for one task.")
    add("--context", type=positive, default=16384, metavar="TOKENS", help="A peer's context window.")
    options = parser.parse_args(arguments)
    if (options.relay or options.replay) and options.name not in RELAYED:
        parser.error(f"--relay and --replay work only with {', '.join(RELAYED)}.")
    if options.name == "peers" and options.peer in (None, "mem0"):
        parser.error("peers needs --peer deepagents or --peer smolagents.")
    if options.embedder and not options.host:
        parser.error("--embedder needs --host.")
    return options


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)


def run_other(name, arguments):
    """Those that read data take its folder as a plain argument."""
    if name in ("locomo", "wake") and "--help" not in arguments:
        parser = argparse.ArgumentParser(f"scripts/bench {name}")
        parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
        options, rest = parser.parse_known_args(arguments)
        if not (options.data / name).is_dir():
            parser.error(f"{options.data} has no folder called {name}. Give the folder that holds it.")
        arguments = [str(options.data), *rest]
    sys.argv[1:] = arguments
    runpy.run_module(f"tests.bench.{name}", run_name="__main__", alter_sys=True)


def main(arguments):
    silence_telemetry()
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"  # Never the owner's.
    if arguments and arguments[0] in OTHERS:
        return run_other(arguments[0], arguments[1:])
    options = parse(arguments)
    if options.name in OTHERS:
        sys.exit(f"Put {options.name} before its arguments.")
    figures = asyncio.run(import_module(f"tests.bench.{MODULES[options.name]}").run(options))
    return print(json.dumps({"benchmark": options.name, **figures}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
