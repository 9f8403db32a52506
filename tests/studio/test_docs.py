"""The manual, against the code."""

import re

import pytest
import typer

from guards.errors import BadInput
from studio.cli.main import build
from tests.rig.app import contents, outcomes
from tests.rig.drawing import drawn
from tests.rig.servers import call
from tests.rig.shell import CHECKOUT
from tools.toolbox import built_in_tools, load_tools

PAGES = {path: path.read_text() for path in (CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md"))}


def page(name):
    return PAGES[CHECKOUT / "docs" / name]


async def test_the_example_agent_and_tool_work(start, home, ollama, workspace):
    examples = dict(re.findall(r"```(\w+)\n(.*?)```", page("extending.md"), re.DOTALL))
    home.agents.write_text(examples["toml"])
    home.tools.write_text(examples["python"])
    app = await start()
    ollama.say(call("start_recipe", path="soup.md", dish="Soup"), "I started soup.md.")
    reply = await app.chat("start a recipe for soup in soup.md")
    assert (reply["agent_used"], outcomes(reply)) == ("chef", ["done"]) and "# Soup" in contents(workspace)["soup.md"]
    await app.chat("undo")
    ollama.say(call("start_recipe", path=str(home.path / "a.md"), dish="Soup"))
    assert outcomes(await app.chat("@chef go on")) == ["refused"] and contents(workspace) == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n1 / 0", "line 2: ZeroDivisionError"),
        ("from tools.kit import *\n@tool()\ndef undo(context): ...", "is taken"),
    ],
)
def test_a_mistake_in_the_owners_tools_is_named(home, text, message):
    home.tools.write_text(text)
    with pytest.raises(BadInput, match=message):
        load_tools(home.tools)


def test_a_tool_written_with_cues_and_deeds_still_loads(home):
    home.tools.write_text(
        'from tools.kit import *\n@tool(Risk.READ, cues="brew", deeds="brewed")\ndef brew(context): "Make tea."'
    )
    assert load_tools(home.tools)["brew"].description == "Make tea."


async def test_the_graphs_are_drawn_as_they_are(app):
    assert drawn(app.jarvis) in page("architecture.md"), "Run `python -m tests.rig.drawing`."


async def test_every_route_command_and_tool_is_in_the_manual(app):
    routes = [path.replace("{number}", "{id}") for path in (await app.get("/openapi.json"))["paths"]]
    assert [each for each in routes if each not in page("api.md")] == []
    commands = typer.main.get_command(build()).commands
    assert [each for each in commands if f"jarvis {each}" not in page("getting-started.md")] == []
    offered = [name for name, each in built_in_tools().items() if not each.owner_only]
    assert [each for each in offered if f"`{each}`" not in page("tools.md")] == []


def test_every_link_leads_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            place = (path.parent / target).resolve() if target else path
            assert place.exists(), (path.name, target)
            headings = re.findall(r"^#+ (.*)", PAGES.get(place, ""), re.MULTILINE)
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ], (path.name, anchor)
