"""Whether the right one of 500 MCP tools is among those shown, and how large the prompt is.

    python -m tests.bench.skills [REQUESTS.toml ...]

Real MCP servers list the tools of `skills/tools.toml`, and MiniLM embeds them. The prompt is measured at a scripted
model, with the 500 tools and then with 20 that include the right one. The score is the share of requests for which
the receptionist is shown the right tool at once, without `find_tools`.
"""

import asyncio
import json
import random
import sys
import tempfile
import tomllib
from pathlib import Path
from statistics import mean

from guards.models import tokens
from persona.agents import DEFAULT_AGENT
from studio.config.home import Home
from studio.config.settings import load_settings
from tests.rig import real
from tests.rig.app import running_app
from tests.rig.servers import ScriptedOllama
from tests.rig.skills import catalogue_server, install

FOLDER = Path(__file__).with_name("skills")
TOOLS = tomllib.loads((FOLDER / "tools.toml").read_text())
SMALL_TALK = ("hello", "thanks", "how are you?", "tell me a joke", "why is the sky blue?", "what is 12 times 9?")


def install_tools(home, names):
    servers = {name.partition(".")[0] for name in names}
    own = {
        server: {tool: rest for tool, rest in TOOLS[server].items() if f"{server}.{tool}" in names}
        for server in servers
    }
    install(home, **{server: catalogue_server(tools) for server, tools in own.items()})


async def learnt(app):
    """One at a time, so that none is still starting when the first request comes."""
    await (mcp := app.jarvis.toolset.mcp).refresh()
    for name in list(mcp.links):
        await mcp.learn(name)
    return list(mcp.tools.values())


async def selection(shell, every, sets):
    install_tools(shell.home, every)
    async with running_app(shell.home, load_settings(shell.home, shell.environment)) as app:
        tools, toolset, hits = await learnt(app), app.jarvis.toolset, 0

        async def offered(text):
            agent = toolset.agents[DEFAULT_AGENT]
            state = {"actions": [], "messages": [], "route": {}, "tools": await toolset.fitting(agent, text)}
            names = (each["function"]["name"] for each in toolset.shown(agent, state))
            return [name for name in names if name in toolset.mcp.tools]

        for name, requests in sets.items():
            shown = {text: await offered(text) for text in requests}
            missed = [text for text, wanted in requests.items() if wanted.replace(".", "__") not in shown[text]]
            hits += len(requests) - len(missed)
            for text in missed:
                print(f"  missed: {text} ({requests[text]}) -> {shown[text]}")
            print(f"{name}: {len(requests) - len(missed)} of {len(requests)} among those shown, of {len(tools)} tools")
        offers = [text for text in SMALL_TALK if await offered(text)]
        print(f"Small talk that was offered tools: {len(offers)} of {len(SMALL_TALK)} {offers}")
    return hits / sum(map(len, sets.values()))


async def prompt_sizes(folder, every, requests):
    (home := Home(folder / "scripted")).create()
    with ScriptedOllama() as ollama:
        settings = {"models": {"host": ollama.url, "large_from_score": 11}, "actions": {"workspace": str(folder / "w")}}
        async with running_app(home, settings) as app:
            asked = dict(random.Random(0).sample(sorted(requests.items()), 20))
            for names in (every, set(asked.values())):
                install_tools(home, names)
                count, before = len(await learnt(app)), len(ollama.answers)
                for number, text in enumerate(asked):
                    await app.send(text, f"{count}-{number}", agent="receptionist")
                chats = ollama.answers[before:]
                sizes = [tokens.count(json.dumps([chat["messages"], chat.get("tools")])) for chat in chats]
                print(f"With {count} tools, a prompt has {mean(sizes):.0f} tokens, and {max(sizes)} at most")


async def main():
    paths = list(map(Path, sys.argv[1:])) or sorted(set(FOLDER.glob("*.toml")) - {FOLDER / "tools.toml"})
    sets = {path.stem: tomllib.loads(path.read_text())["requests"] for path in paths}
    every = {f"{server}.{tool}" for server, tools in TOOLS.items() for tool in tools}
    with tempfile.TemporaryDirectory() as folder:
        share = await selection(real.set_up(Path(folder))[0], every, sets)
        await prompt_sizes(Path(folder), every, next(iter(sets.values())))
    print(json.dumps({"benchmark": "skills", "score": round(share, 3)}))


if __name__ == "__main__":
    asyncio.run(main())
