"""Routing is a first guess: an agent can find more tools, or hand over."""

from nodes.agent.toolset import MOST_HANDOVERS
from tests.rig.app import outcomes
from tests.rig.servers import call
from tools.toolbox import built_in_tools

COMMAND_ONLY = {name for name, tool in built_in_tools().items() if tool.owner_only}
CHAT = "who painted the Mona Lisa?"


def offered(chat):
    return {each["function"]["name"] for each in chat["tools"]}


async def test_a_request_in_any_language_can_reach_a_spare_tool(app, ollama):
    ollama.say(call("find_tools", query="list the routines"), call("list_routines"), "Keine.")
    reply = await app.chat("Was läuft bei mir regelmäßig?", agent="receptionist")
    assert ["list_routines" in offered(chat) for chat in ollama.answers] == [False, True, True]
    assert (outcomes(reply), reply["response"]) == (["done", "done"], "Keine.")


async def test_a_command_only_tool_is_never_found_offered_or_run(app, ollama):
    tools = built_in_tools()
    for name in sorted(COMMAND_ONLY):
        ollama.say(call("find_tools", query=f"{name} {tools[name].description}"), call(name), "I can't.")
        reply = await app.chat("carry on", name, agent="receptionist")
        assert (outcomes(reply), reply["pending"]) == (["done", "refused"], []), name
        assert COMMAND_ONLY.isdisjoint((await app.state(name))["actions"][0]["found"])
    assert all(COMMAND_ONLY.isdisjoint(offered(chat)) for chat in ollama.answers)


async def test_the_agent_that_is_handed_to_answers_with_its_own_tools(app, ollama):
    ollama.say(call("hand_over", agent="code_specialist"), "Leonardo.")
    reply = await app.chat(CHAT)
    assert (reply["agent_used"], reply["response"]) == ("code_specialist", "Leonardo.")
    assert ["run_tests" in offered(chat) for chat in ollama.answers] == [False, True]
    assert len(await app.messages()) == 2


async def test_handovers_are_bounded(app, ollama):
    agents = ["file_manager", "code_specialist", "research", "system_control"]
    ollama.say(*(call("hand_over", agent=name) for name in agents), "Leonardo.")
    reply = await app.chat(CHAT)
    assert outcomes(reply) == ["done"] * MOST_HANDOVERS + ["refused"] * (len(agents) - MOST_HANDOVERS)
    assert reply["agent_used"] == agents[MOST_HANDOVERS - 1] and "hand_over" not in offered(ollama.answers[-1])


async def test_the_agent_that_the_owner_named_keeps_the_request(app, ollama):
    ollama.say(call("hand_over", agent="research"), "Leonardo.")
    reply = await app.chat(f"@file_manager {CHAT}")
    assert (outcomes(reply), reply["agent_used"]) == (["refused"], "file_manager")
    assert "hand_over" not in offered(ollama.answers[0])


async def test_nothing_is_handed_to_an_unknown_or_internal_agent(app, ollama):
    for name in ("nobody", "auditor", "receptionist"):
        ollama.say(call("hand_over", agent=name), "Leonardo.")
        reply = await app.chat(CHAT, name)
        assert (outcomes(reply), reply["agent_used"]) == (["refused"], "receptionist")


async def test_a_handover_holds_though_other_calls_came_with_it(app, ollama):
    both = call("hand_over", agent="code_specialist")
    both.calls.append(("list_files", {}))
    ollama.say(both, "Leonardo.")
    assert (await app.chat(CHAT))["agent_used"] == "code_specialist"
