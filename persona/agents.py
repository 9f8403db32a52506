"""The agents, defined as data. The owner's `agents.toml` changes them or adds more."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from guards.errors import BadInput, suggest
from guards.files import place_in_toml, read_toml
from guards.models.settings import Role
from guards.validation import Location, Strict, validate
from persona.responses import ResponseType

BUILT_IN = Path(__file__).with_name("agents.toml")
DEFAULT_AGENT = "receptionist"
SHARED = "_shared"
# An agent that has these is always shown them, first and in this order, so that one prompt cache serves all agents.
EVERYDAY_TOOLS = (
    "list_files search_files read_file query_table write_file append_file edit_file make_folder move_file copy_file "
    "delete_file set_reminder list_reminders cancel_reminder search_conversations remember forget undo"
).split()
# Always shown too, but to a weak model only when it has named the job.
JOB_TOOLS = "apply_to_each sort_files set_plan change_reminder add_instruction".split()
OFF_SWITCHES = ("go_offline", "stop_control", "stop_watching", "revoke_camera")
"""The default agent holds these commands, whatever the owner's file leaves out."""
OWN = "own__"
"""Before the name of an owner's tool that JARVIS has since taken for one of its own."""
NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


class Agent(Strict):
    name: str
    description: Text
    """What it is for. Shown to the owner, and to the backbone when the router is unsure."""
    brief: Text
    """What the model is told when this agent answers."""
    role: Role = Role.BACKBONE
    """Whose model answers its harder requests."""
    complexity: int = Field(3, ge=1, le=10)
    """The score of a typical request."""
    response_type: ResponseType = ResponseType.SIMPLE_FACT
    """The form of its replies when the request suggests no other."""
    tools: tuple[str, ...] = ()
    """The tools that its model is always shown."""
    spare_tools: tuple[str, ...] = ()
    """Tools that it is shown only when they fit the request, or when it looks for them."""
    project_work: bool = False
    """Whether one confirmation grants it a project's folder for the whole request."""
    lacks: str = ""
    """What it can't reach. The model and the owner are both told."""
    private: bool = False
    """Whether its turns always stay on this machine."""
    routed: bool = True
    """Whether the router may choose it. `@name` reaches any agent."""
    examples: tuple[Text, ...] = Field((), max_length=1000)
    """Requests that should go to it, beside the built-in ones."""

    @property
    def all_tools(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.tools + self.spare_tools))


def load_agents(owners_file: Path, known_tools: Collection[str]) -> dict[str, Agent]:
    built_in, owners = read_toml(BUILT_IN), read_toml(owners_file)
    shared = built_in.pop(SHARED)
    agents = {}
    for name in built_in | owners:
        source = f"{owners_file}, [{name}]"
        changes = owners.get(name, {})
        if not NAME.fullmatch(name) or not isinstance(changes, dict):
            raise BadInput(f"{source}: start each agent with a [name] of lower-case letters, digits and _.")
        if name not in built_in and not {"description", "brief"} & changes.keys():
            raise BadInput(f"{source}: a new agent needs a description and a brief. {suggest(name, built_in)}")
        fields = built_in.get(name, {})
        if name in shared["agents"]:
            fields = fields | {
                "spare_tools": [*EVERYDAY_TOOLS, *JOB_TOOLS, *shared["spare_tools"], *fields.get("spare_tools", ())]
            }
        agents[name] = _parse(fields | changes | {"name": name}, owners_file, known_tools)
    default = agents[DEFAULT_AGENT]
    return agents | {DEFAULT_AGENT: default.model_copy(update={"spare_tools": default.spare_tools + OFF_SWITCHES})}


def _parse(fields: dict[str, Any], file: Path, known_tools: Collection[str]) -> Agent:
    def source(location: Location) -> str:
        return f"{place_in_toml(file, (fields['name'], *location))}, [{fields['name']}]"

    def meant(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(OWN + name if OWN + name in known_tools else name for name in names)

    agent = validate(Agent, fields, source)
    agent = agent.model_copy(update={"tools": meant(agent.tools), "spare_tools": meant(agent.spare_tools)})
    for tool in agent.all_tools:
        if tool not in known_tools:
            place = source(("tools" if tool in agent.tools else "spare_tools",))
            raise BadInput(f"{place}: there is no tool '{tool}'. {suggest(tool, known_tools)}")
    return agent
