"""The graphs as Mermaid. Run as a module, this redraws them in docs/architecture.md."""

import asyncio
import re
import tempfile
from pathlib import Path

from studio.config.home import Home
from tests.rig.app import running_app
from tests.rig.servers import ScriptedOllama
from tests.rig.shell import CHECKOUT

START, END = "<!-- drawn from the code -->\n", "<!-- end of the drawing -->"


def drawn(jarvis):
    """The agents are all of one shape, so they are drawn as one. A dotted edge is a choice."""
    inner = dict(jarvis.graph.get_subgraphs())
    graphs = {"assistant": jarvis.graph, "agent": inner["research"], "action": inner["action"], "team": inner["team"]}
    graphs |= {"distillation": jarvis.schedule.graph, "watch": jarvis.screen.watcher.graph}
    text = START
    for title, graph in graphs.items():
        short = {"__start__": "START", "__end__": "END"} | dict.fromkeys(
            jarvis.agents.keys() - ({"auditor"} if title == "team" else set()), "agent"
        )
        edges = (
            (short.get(a, a), "-.->" if choice else "-->", short.get(b, b))
            for a, b, _, choice in graph.get_graph().edges
        )
        lines = "".join(sorted({f"  {' '.join(edge)}\n" for edge in edges}))
        text += f"### {title}\n\n```mermaid\nflowchart LR\n{lines}```\n\n"
    return text + END


async def main():
    with tempfile.TemporaryDirectory() as folder, ScriptedOllama() as ollama:
        settings = {"models": {"host": ollama.url}, "actions": {"workspace": folder}}
        async with running_app(Home(Path(folder, "home")), settings) as app:
            page = CHECKOUT / "docs" / "architecture.md"
            page.write_text(re.sub(f"{START}.*{END}", drawn(app.jarvis), page.read_text(), flags=re.DOTALL))


if __name__ == "__main__":
    asyncio.run(main())
