"""`jarvis mcp`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from guards import keys
from guards.errors import BadInput, NotFound, suggest
from guards.files import expanded
from studio.cli.output import AsJson, print_json, remark, say
from studio.config.home import Home
from studio.daemon.client import Client

Pairs = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Write a secret as '${NAME}'.")]
Agents = Annotated[list[str] | None, typer.Option("--agent", help="Who may use it; all, if not given.")]


def mcp() -> typer.Typer:
    group = typer.Typer(rich_markup_mode=None, no_args_is_help=True, help="Give agents the tools of MCP servers.")
    group.command(context_settings={"ignore_unknown_options": True})(add)
    group.command("list")(list_servers)
    for command in (remove, test, safe, presets):
        group.command()(command)
    return group


def add(
    name: str,
    words: Annotated[list[str] | None, typer.Argument(metavar="[ADDRESS | -- COMMAND ARGS…]")] = None,
    env: Pairs = None,
    header: Pairs = None,
    agent: Agents = None,
) -> None:
    """Add a server: a preset by its name, or any other by its address or its command."""
    from guards.files import read_toml
    from persona.agents import BUILT_IN
    from tools.mcp import config

    home, entry = Home.locate(), _entry(name, words or [], config.presets())
    for key, pairs in (("env", env), ("headers", header)):
        if any("=" not in pair for pair in pairs or ()):
            raise BadInput("Write each --env and --header as NAME=VALUE.")
        if pairs:
            entry[key] = entry.get(key, {}) | dict(pair.split("=", 1) for pair in pairs)
    known = read_toml(BUILT_IN) | read_toml(home.agents)
    for unknown in set(agent or ()) - known.keys():
        raise BadInput(f"There is no agent called '{unknown}'. {suggest(unknown, known)}")
    entry |= {"agents": agent} if agent else {}
    config.parse_server(entry, f"Server '{name}'")
    home.create()
    if config.entry_of(home.mcp, name):
        raise BadInput(f"There is a server called '{name}' already. Remove it first, or choose another name.")
    config.save_server(home.mcp, name, entry)
    say(f"Added {name} to {home.mcp}. `jarvis mcp test {name}` starts it and lists its tools.")
    for needed in dict.fromkeys(found[1] for found in keys.REFERENCE.finditer(str(entry)) if found[2] is None):
        if not keys.is_set(needed):
            remark(f"It needs {needed}: run `jarvis secret {needed}`.")


def list_servers(as_json: AsJson = False) -> None:
    """Show the servers."""
    from studio.cli import views
    from tools.mcp import config

    servers = config.load_servers(Home.locate().mcp)
    listing = [
        {
            "name": name,
            # The rest of an address or a command may hold a key.
            "runs": each.command or "/".join(each.url.split("?")[0].split("/")[:3]).rpartition("@")[2],
            "enabled": each.enabled and not each.disabled,
            "agents": each.agents,
            "safe": each.safe,
        }
        for name, each in servers.items()
    ]
    if as_json:
        return print_json({"servers": listing})
    if not listing:
        return say("There are no MCP servers. `jarvis mcp presets` shows some to add.")
    rows = [
        (
            name + " (off)" * (not shown["enabled"]),
            str(shown["runs"]),
            ", ".join(each.agents or ["all"]),
            ", ".join(each.safe),
        )
        for shown, (name, each) in zip(listing, servers.items(), strict=True)
    ]
    return views.table(rows, "server", "runs", "agents", "safe tools")


def remove(name: str) -> None:
    """Remove a server."""
    from tools.mcp import config

    config.save_server(Home.locate().mcp, name, None)
    say(f"Removed {name}.")


def test(name: str, as_json: AsJson = False) -> None:
    """Start a server and list its tools, with the confirmations that each takes."""
    from studio.cli import views

    with views.waiting(f"Starting {name}"):
        found = Client(Home.locate()).post("/skills/test", server=name)
    if as_json:
        return print_json(found)
    say(f"{name} answers, with {len(found['tools'])} tool(s).")
    rows = [(each["name"], str(each["confirmations"]), each["description"]) for each in found["tools"]]
    return views.table(rows, "tool", "confirmations", "what for")


def safe(name: str, tools: Annotated[list[str], typer.Argument(metavar="TOOL…", help="Or '*' for all.")]) -> None:
    """Let tools of a server run without a confirmation. One that may delete still takes two."""
    from tools.mcp import config

    path = Home.locate().mcp
    if not (entry := config.entry_of(path, name)):
        raise NotFound(f"There is no server called '{name}'. `jarvis mcp list` shows them.")
    marked = dict.fromkeys([*config.parse_server(entry, f"Server '{name}'").safe, *tools])
    config.save_server(path, name, entry | {"safe": list(marked)})
    say(f"Marked safe: {', '.join(marked)}. To take that back, edit {path}.")


def presets(as_json: AsJson = False) -> None:
    """Show the servers that can be added by name alone."""
    from studio.cli import views
    from tools.mcp import config

    if as_json:
        return print_json(config.presets())
    rows = [(f"{name} {each.get('wants', '')}".strip(), each["about"]) for name, each in config.presets().items()]
    return views.table(rows, "jarvis mcp add", "what for")


def _entry(name: str, words: list[str], known: dict[str, dict[str, Any]]) -> dict[str, Any]:
    preset, folders = known.get(name, {}), [expanded(word).resolve() for word in words]
    if preset.get("wants") and all(folder.is_dir() for folder in folders):
        if not folders:
            raise BadInput(f"Say which folders it may use: jarvis mcp add {name} {preset['wants']}")
        return dict(preset["server"], args=[*preset["server"]["args"], *map(str, folders)])
    if preset.get("wants") and len(words) == 1:
        raise BadInput(f"{words[0]} is not a folder. Give one that exists.")
    if not words:
        if not preset:
            raise BadInput(f"'{name}' is no preset, so give its address or command. {suggest(name, known)}")
        return dict(preset["server"])
    if words[0].startswith(("http://", "https://")):
        return {"url": words[0]}
    # It will be started in the workspace, and not here.
    command, *args = (str(Path(each).absolute()) if os.path.isfile(each) else each for each in words)  # noqa: PTH113
    return {"command": command if "/" in words[0] else words[0], "args": args}
