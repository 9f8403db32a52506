"""One request through the graph."""

import asyncio

import pytest
from langchain_core.messages import AIMessageChunk

from nodes.assistant.request import Request
from nodes.assistant.review import NOTHING_CHANGED
from persona import prompts
from persona.structured import intent, step
from tests.rig.app import prompt_text, put
from tests.rig.servers import BACKBONE, CODER, EMBEDDER, UNCLEAR, Say, call


async def test_a_reply_streams_and_ends_with_the_whole_of_it(app, ollama):
    ollama.say("Good morning to you.")
    *tokens, (kind, reply) = await app.events("good morning")
    assert [data["text"] for _, data in tokens] == ["Good ", "morning ", "to ", "you."]
    assert kind == "done"
    assert reply == {
        "response": "Good morning to you.",
        "agent_used": "receptionist",
        "model_used": BACKBONE,
        "complexity_score": reply["complexity_score"],
        "mode": "offline",
        "thread_id": "main",
        "notices": [],
        "actions": [],
        "pending": [],
        "error": None,
        "mood": [],
        "unfinished": False,
    }
    assert len(ollama.questions) == 1


async def test_every_agent_is_a_named_subgraph(app):
    listed = {agent["name"] for agent in (await app.get("/agents"))["agents"]}
    assert len(listed) == 14
    assert {name for name, _ in app.jarvis.graph.get_subgraphs()} == listed | {"action", "team"}
    for name in listed:
        assert (await app.chat(f"@{name} hello"))["agent_used"] == name


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ("What time is it?", "It is 09:30, Sir."),
        ("hey Jarvis, what's the time please", "It is 09:30, Sir."),
        ("kitne baje hain", "It is 09:30, Sir."),
        ("कितने बजे हैं?", "अभी 09:30 बजे हैं।"),
        ("what time is it in New York?", "It is 05:30 on Monday, 15 March in New York, Sir."),
        ("what is the time in Mumbai", "It is 15:00"),
        ("what's today's date", "It is Monday, 15 March 2027, Sir."),
        ("आज क्या तारीख है", "आज सोमवार, 15 मार्च 2027 है।"),
        ("status", "Running offline"),
    ],
)
async def test_time_date_and_status_need_no_model(app, ollama, asked, told):
    reply = await app.chat(asked)
    assert reply["response"].startswith(told)
    assert reply["model_used"] == "none"
    assert not ollama.answers


async def test_the_time_is_fresh_while_the_start_of_the_prompt_is_unchanged(app, ollama, clock):
    await app.chat("hello")
    clock.advance(minutes=10)
    assert "09:40" in (await app.chat("what time is it"))["response"]
    await app.chat("@code_specialist hello again")
    clock.advance(minutes=10)
    await app.chat("@research and again", channel="voice")
    first, second, third = (chat["messages"] for chat in ollama.answers)
    assert first[:-1] == second[:1]
    assert second[:-1] == third[: len(second) - 1]
    assert ["09:30" in first[-1]["content"], "09:50" in third[-1]["content"]] == [True, True]
    assert "read aloud" in third[-1]["content"]


async def test_a_follow_up_stays_with_its_agent_and_a_new_request_does_not(app):
    await app.chat("Write a Python function that merges two sorted lists")
    following = await app.chat("and the second one?")
    assert (following["agent_used"], following["model_used"]) == ("code_specialist", CODER)
    assert (await app.chat("tell me a joke"))["agent_used"] == "receptionist"


async def test_a_mention_overrides_the_router_and_is_not_sent_on(app, ollama):
    assert (await app.chat("@research tell me a joke"))["agent_used"] == "research"
    assert "@research" not in prompt_text(ollama.answers[0])
    assert (await app.chat("tell me a joke", agent="auditor"))["agent_used"] == "auditor"
    assert "Did you mean 'research'?" in (await app.send("@reserch hello")).json()["detail"]
    assert (await app.chat("@dataclass\nclass A: pass\nwhat does this code do?"))["agent_used"] == "code_specialist"


async def test_the_backbone_settles_a_doubt(app, ollama):
    guess = await app.jarvis.router.classifier.classify(UNCLEAR)
    assert not guess.sure
    ollama.decide(f'{{"agent": "{guess.candidates[1]}"}}')
    assert (await app.post("/route", message=UNCLEAR))["agent"] == guess.candidates[1]


async def test_prose_or_an_invented_agent_in_place_of_a_choice_leaves_the_guess(app, ollama):
    guess = await app.jarvis.router.classifier.classify(UNCLEAR)
    ollama.decide("I think the research agent would be best.", '{"agent": "plumber"}')
    assert (await app.chat(UNCLEAR))["agent_used"] == guess.agent
    assert len([chat for chat in ollama.chats if "agent" in str(chat.get("format"))]) == 2


async def test_asking_the_backbone_can_be_turned_off(start, ollama):
    await (await start(routing={"ask_when_unsure": False})).post("/route", message=UNCLEAR)
    assert ollama.questions == []


async def test_without_the_embedder_words_decide_and_the_owner_is_told_once(start, ollama):
    ollama.uninstall(EMBEDDER)
    app = await start()
    first, second = await app.chat(UNCLEAR), await app.chat(UNCLEAR)
    assert "routed by their words" in str(first["notices"])
    assert "routed by their words" not in str(second["notices"])


async def test_the_owners_agent_is_routed_to_and_briefed(home, start, ollama):
    home.agents.write_text(
        '[beekeeper]\ndescription = "Bees"\nbrief = "You keep bees."\n'
        'examples = ["when do I harvest honey from the hive"]'
    )
    reply = await (await start()).chat("when should I harvest honey from my hive")
    assert reply["agent_used"] == "beekeeper"
    assert "You keep bees." in prompt_text(ollama.answers[0])


@pytest.mark.parametrize("asked", ["@receptionist remind me to ring Sam", "@communication send Sam a text"])
async def test_a_claim_of_something_not_done_is_withdrawn_and_the_record_is_told(app, ollama, asked):
    ollama.claims_action = True
    ollama.say("Certainly. I have sent it, Sir.", "I could not.")
    events = await app.events(asked)
    assert ("replace", {"text": ""}) in events
    assert events[-1][1]["response"] == f"I could not.\n\n{NOTHING_CHANGED}"
    assert "sent it" not in str(await app.messages())


async def test_a_reply_that_the_model_finds_to_be_no_claim_is_left_as_it_is(app, ollama):
    ollama.say(said := "Dear Sam, I sent the invoice on Monday.")
    assert (await app.chat("@communication Draft an email to Sam about the invoice"))["response"] == said


@pytest.mark.parametrize("is_weak", [False, True])
async def test_langgraphs_message_stream_has_each_token_call_and_result_once(start, ollama, workspace, is_weak):
    put(workspace, {"a.txt": "okapi"})
    app = await start({"grounded_models": ["*"] * is_weak})
    for turn in range(2):
        ollama.say(call("read_file", path="a.txt"), "An animal, Sir.")
        reading = step(calls=[("read_file", {"path": "a.txt"})])
        ollama.decide(*[intent("", "question"), reading, step("An animal, Sir.")] * is_weak)
        stream = app.jarvis.graph.astream(
            {"messages": [Request(f"read a.txt, take {turn}", "file_manager").to_window()]},
            {"configurable": {"thread_id": "main"}},
            stream_mode="messages",
            subgraphs=True,
        )
        seen = [message async for _, (message, _) in stream]
        assert "".join(each.text for each in seen if isinstance(each, AIMessageChunk)) == "An animal, Sir."
        [asked] = (made for each in seen for made in getattr(each, "tool_calls", ()))
        [result] = (each for each in seen if each.type == "tool")
        assert (asked["name"], asked["id"]) == ("read_file", result.tool_call_id) and "okapi" in result.text
        # The reply as it is recorded, which may have gained a diff or sources, is the one whole message of words.
        assert [each.text for each in seen if each.type == "ai" and each.text] == ["An animal, Sir."]


@pytest.mark.parametrize("count", [1, 4])
async def test_earlier_results_are_in_the_next_turns_prompt_clipped(app, ollama, workspace, count):
    files = {f"{n}.txt": f"okapi {n}\n" + "some more of it\n" * 100 for n in range(count)}
    put(workspace, files)
    ollama.say(Say(calls=[("read_file", {"path": name}) for name in files]))
    await app.chat("@receptionist read them")
    await app.chat("@receptionist thank you")
    whole, clipped = ([m["content"] for m in chat["messages"] if m["role"] == "tool"] for chat in ollama.answers[-2:])
    assert len(clipped) == count
    for n, text in enumerate(clipped):
        assert f"okapi {n}" in text and text.endswith(prompts.CLIPPED) and len(text) < len(whole[n])


@pytest.mark.parametrize("is_weak", [False, True])
async def test_the_smallest_window_has_room_for_a_call_and_its_result(start, ollama, workspace, is_weak):
    put(workspace, {"a.txt": "okapi\n" + "some more of it\n" * 500})
    app = await start({"context_tokens": 2048, "grounded_models": ["*"] * is_weak})
    ollama.say(call("read_file", path="a.txt"), "An animal.")
    reading = step(calls=[("read_file", {"path": "a.txt"})])
    ollama.decide(*[intent("", "question"), reading, step("An animal.")] * is_weak)
    assert (await app.chat("@receptionist what does a.txt say?"))["response"] == "An animal."
    last = [chat for chat in ollama.questions if "claims_action" not in str(chat)][-1]
    assert "okapi" in last["messages"][-1]["content"] and "what does a.txt say?" in prompt_text(last)


async def test_every_message_is_recorded_once_with_its_origin_and_labels(app):
    await app.chat("@receptionist what is this?", context="pasted words")
    await app.chat("what time is it", channel="voice")
    recorded = [(each["origin"], each["channel"], each["labels"]) for each in await app.messages()]
    assert recorded == [
        ("pasted", "text", ["untrusted"]),
        ("owner", "text", ["untrusted"]),
        ("model", "text", ["untrusted"]),
        ("owner", "voice", ["private:voice"]),
        ("tool", "voice", ["private:voice"]),
    ]


async def test_requests_at_the_same_time_lose_no_turn_and_mix_none(app):
    await asyncio.gather(*(app.chat(f"hello {thread} {n}", thread) for n in range(5) for thread in "ab"))
    for thread in "ab":
        window = (await app.state(thread))["messages"]
        assert [message.type for message in window] == ["human", "ai"] * 5
        assert {message.text for message in window[::2]} == {f"hello {thread} {n}" for n in range(5)}
