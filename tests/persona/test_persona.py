from datetime import UTC, datetime
from pathlib import Path

import pytest

from guards.errors import BadInput
from guards.models import tokens
from persona import prompts
from persona.agents import load_agents
from persona.core import ADVISED_CORE_TOKENS, Persona
from persona.instructions import Instructions
from persona.responses import FORMS, ResponseType
from persona.settings import PersonaSettings
from tests.rig.app import prompt_text

SNAPSHOT = Path(__file__).with_name("prompt.txt")


def persona(home, **settings):
    return Persona(PersonaSettings(**settings), home.core, home.profile, Instructions(home.instructions))


def test_the_persona_is_short(home):
    assert tokens.count(persona(home).opening()[0].text) <= ADVISED_CORE_TOKENS


def test_address_and_wit_are_settings(home):
    assert len({persona(home, wit=wit).opening()[0].text for wit in range(5)}) == 5
    assert '"Captain"' in persona(home, address="Captain").opening()[0].text
    assert "Sir" not in persona(home, address="").opening()[0].text


async def test_an_edit_to_the_persona_shows_in_the_next_turn(app, home, ollama):
    home.core.write_text("You are a pirate. <!-- a note to myself -->", encoding="utf-16")
    await app.chat("hello")
    assert ollama.answers[0]["messages"][0]["content"].startswith("You are a pirate.\n\nCall")


async def test_the_assembled_prompt_is_as_checked_in(app, home, ollama):
    home.profile.write_text("I live in Pune.")
    await app.chat("hello")
    await app.chat("@research summarize this", context="Some pasted text.")
    assert prompt_text(ollama.answers[-1]) + "\n" == SNAPSHOT.read_text()


async def test_each_response_type_has_a_written_and_a_spoken_form(app):
    agent, now = app.jarvis.agents["receptionist"], datetime.now(UTC)
    forms = {prompts.guidance(agent, kind, now, [], spoken=spoken) for kind in ResponseType for spoken in (False, True)}
    assert (len(FORMS), len(forms)) == (12, 24)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[reserch]\nexamples = ["x"]', "Did you mean 'research'"),
        ('[research]\nexmples = ["x"]', "Did you mean 'examples'"),
        ('[research]\ntools = ["teleport"]', "no tool 'teleport'"),
        ('[chef]\ndescription = "Food"', "'brief' is missing"),
        ('["My Agent"]\nbrief = "x"', "lower-case"),
        ('brief = "x"', r"start each agent with a \[name\]"),
    ],
)
async def test_a_mistake_in_the_owners_agents_is_named(app, home, text, message):
    home.agents.write_text(text)
    tools = {tool for agent in app.jarvis.agents.values() for tool in agent.all_tools}
    with pytest.raises(BadInput, match=message):
        load_agents(home.agents, tools)


async def test_an_owners_list_of_tools_cannot_take_away_the_way_to_go_offline(start, home):
    home.agents.write_text("[receptionist]\nspare_tools = []")
    app = await start(mode="online")
    assert (await app.chat("go offline"))["model_used"] == "none" and app.jarvis.switch.mode == "offline"
