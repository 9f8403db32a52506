"""A weak model is led to the tools for what it named, and held to addresses and numbers that it was given."""

import json

import pytest

from nodes.assistant.review import NOTHING_CHANGED
from persona.structured import TO_RESCHEDULE, TO_SORT, TO_UNDO_A_PART, intent, step
from tests.rig.app import contents, put
from tests.rig.sites import allow
from tests.rig.skills import Tracker, install
from tests.rig.weak import arguments_offered, must_call, steps_asked, tools_offered

WEAK = {"grounded_models": ["*"]}


def tools_called(reply):
    return [each["tool"] for each in reply["actions"]]


@pytest.mark.system
async def test_the_tool_for_a_named_errand_is_found_for_it(start, ollama, workspace):
    put(workspace, {"a.txt": "one two three"})
    running = step(calls=[("run_command", {"command": "wc -w a.txt", "folder": None})])
    ollama.decide(intent("count words", "change", actions=["run"]), running, step("Three."))
    reply = await (await start(WEAK)).chat("wc that for me", agent="file_manager")
    assert tools_called(reply) == ["find_tools", "run_command"] and "3 a.txt" in str(steps_asked(ollama)[-1])
    assert reply["actions"][1]["arguments"] == {"command": "wc -w a.txt"} and NOTHING_CHANGED not in reply["response"]


async def test_a_source_that_is_off_is_not_looked_for(start, ollama):
    ollama.decide(intent("know a capital", "question", source="web"), step("Lima."))
    reply = await (await start(WEAK)).chat("capital of Peru?", agent="receptionist")
    assert (reply["response"], tools_called(reply)) == ("Lima.", [])


async def test_it_must_look_in_the_mail_before_it_tells_of_it_or_names_a_message(start, ollama, post):
    post.deliver("Sam <sam@work.test>", "Budget", "It is due on Friday.")
    ollama.decide(
        intent("know the date", "question", source="mail"), step(calls=[("search_mail", {})]), step("Friday.")
    )
    await (await start(WEAK, mail=post.settings)).chat("when is it due?", agent="communication")
    asked = steps_asked(ollama)
    assert [(must_call(each), "read_mail" in tools_offered(each)) for each in asked] == [(True, False), (False, True)]
    assert ["page" in arguments_offered(each, "search_mail") for each in asked] == [False, True]
    assert asked[1]["messages"][:-3] == asked[0]["messages"][:-1]


@pytest.mark.parametrize(
    "wanted", [intent("know a time", "question", source="web"), intent("save a time", "change", actions=["other"])]
)
async def test_a_search_is_followed_by_one_of_its_pages(start, ollama, home, web, wanted):
    page = web.publish("ferries.test", "Ferry times", "The ferry leaves at 14:20.")
    allow(home, web, names=["ferries.test"])
    calls = [("search_web", {"query": "ferry"})], [("fetch_page", {"url": page})]
    ollama.decide(wanted, *(step(calls=each) for each in calls), step("14:20"))
    await (await start(WEAK, web=web.settings)).chat("ferry?", agent="research")
    _, reading, answering = steps_asked(ollama)
    assert must_call(reading) and tools_offered(reading)["fetch_page"]["url"]["enum"] == [page]
    assert not must_call(answering)


@pytest.mark.parametrize(
    ("kind", "files", "is_opened"), [("question", [], True), ("nothing", [], False), ("change", ["links.txt"], False)]
)
async def test_an_address_that_the_owner_gave_is_opened_first_if_it_is_the_subject(
    start, ollama, kind, files, is_opened
):
    ollama.decide(intent("something", kind, files), step("Hm."))
    await (await start(WEAK)).chat("https://ferries.test/times, that one", agent="receptionist")
    [asked] = steps_asked(ollama)
    assert must_call(asked) is is_opened
    assert arguments_offered(asked, "fetch_page")["url"].get("enum") == (
        ["https://ferries.test/times"] if is_opened else None
    )


async def test_it_may_tell_of_a_change_in_an_app_that_it_called_adding(start, ollama, home, tmp_path):
    install(home, tracker=Tracker(tmp_path).entry | {"safe": ["*"]})
    creating = step(calls=[("tracker__create_ticket", {"title": "lamp"})])
    ollama.decide(
        intent("add a ticket", "change", actions=["add"]), '{"wants": "something else"}', creating, step("It is filed.")
    )
    app = await start(WEAK)
    reply = await app.chat("new ticket: lamp", agent="communication")
    reply = await app.chat("yes") if reply["pending"] else reply
    *_, before, after = (str(each["format"]) for each in steps_asked(ollama))
    assert "no_change" in before and "no_change" not in after and "It is filed." in reply["response"]


async def test_an_agent_that_changes_nothing_is_asked_whether_a_tool_fits(start, ollama, home):
    home.agents.write_text('[meter]\ndescription = "Meters"\nbrief = "Read meters."\ntools = ["system_report"]\n')
    ollama.decide(step("I can't tell.", wants="a price", note="No tool gives prices."))
    assert (await (await start(WEAK)).chat("price of tea?", agent="meter"))["response"] == "I can't tell."
    [asked] = (each for each in ollama.chats if each.get("format"))
    assert [list(each["properties"]) for each in asked["format"]["anyOf"]] == [
        ["wants", "note", "needed", "calls"],
        ["wants", "note", "needed", "reply"],
    ]


async def test_found_tools_push_no_everyday_one_out_of_the_cached_prompt(start, ollama, post):
    finding = step(calls=[("find_tools", {"query": "run a shell command, or schedule a routine"})])
    ollama.decide(intent("something", "change"), finding, step("No.", field="no_change"))
    app = await start(WEAK | {"context_tokens": 8192}, mail=post.settings)
    await app.chat("see to it", agent="communication")
    before, after = (each["messages"][0] for each in steps_asked(ollama))
    assert before == after


async def test_a_question_about_a_folder_is_answered_from_its_listing(start, ollama):
    ollama.decide(intent("list", "question", source="folder listing"), step(calls=[("list_files", {})]), step("None."))
    await (await start(WEAK)).chat("what have I got?", agent="file_manager")
    first = steps_asked(ollama)[0]
    assert must_call(first) and set(tools_offered(first)) == {"list_files"}


async def test_a_question_about_a_folders_small_files_is_shown_them_all(start, ollama, workspace):
    put(workspace, {f"bills/{n}.txt": f"Client{n}x" for n in range(6)} | {"bank.txt": "who,sum\nPayer,1\n"})
    ollama.decide(intent("know who owes", "question", files=["bills/0.txt", "bills/1.txt"]), step("All."))
    await (await start(WEAK)).chat("check the bills against bank.txt", agent="file_manager")
    assert all(each in str(steps_asked(ollama)[-1]["messages"]) for each in ("Client0x", "Client5x", "Payer,1"))


def choosing(words):
    return json.dumps({"wants": words})


async def test_a_reminder_that_fits_is_put_to_it_whatever_it_first_said(start, ollama):
    app = await start(WEAK)
    for text in ("call Acme", "feed the cat"):
        await app.jarvis.stores.reminders.add(text, app.jarvis.now().replace(day=16))
    moving = step(calls=[("change_reminder", {"which": "call Acme", "time": "2", "day": None})])
    ollama.decide(
        intent("move it", "change", actions=["edit"]), choosing(TO_RESCHEDULE.format(text="call Acme")), moving
    )
    await app.job("put the Acme one at 2pm")
    choice, asked = steps_asked(ollama)
    assert "cat" not in str(choice["format"]) and arguments_offered(asked, "change_reminder")["which"]["enum"] == [
        "call Acme"
    ]
    assert sorted(f"{each.due:%d %H:%M}" for each in await app.jarvis.stores.reminders.all()) == [
        "16 09:30",
        "16 14:00",
    ]


async def test_a_full_folder_suggests_sorting_and_a_change_just_made_undoing(start, ollama, workspace):
    put(workspace, {f"pile/{n}.{kind}": "x" for n in range(3) for kind in ("mp3", "zip")})
    app, sorting = await start(WEAK), step(calls=[("sort_files", {"folder": "pile", "by": ["extension"]})])
    ollama.decide(intent("tidy", "change", actions=["create folder"]), choosing(TO_SORT.format(folder="pile")), sorting)
    await app.job("tidy pile", agent="file_manager")
    ollama.decide(intent("regret", "nothing"), choosing(TO_UNDO_A_PART), step(calls=[("undo", {"only": "*.mp3"})]))
    await app.job("not the music, though", agent="file_manager")
    assert arguments_offered(steps_asked(ollama)[-1], "undo")["only"]["enum"] == ["*.mp3", "*.zip"]
    assert {"pile/0.mp3", "pile/zip/0.zip"} <= contents(workspace).keys()


async def test_a_job_that_nothing_bears_out_can_be_taken_back(start, ollama, workspace):
    put(workspace, {"a.txt": "teh"})
    fixing = step(calls=[("edit_file", {"path": "a.txt", "old": "teh", "new": "the"})])
    named = intent("sort it out", "change", ["a.txt"], ["organize folder"])
    ollama.decide(named, choosing("fix, edit or add to the text in a file"), fixing, fixing)
    await (await start(WEAK)).job("a typo in a.txt, sort it out", agent="file_manager")
    assert "sort_files" not in tools_offered(steps_asked(ollama)[-1]) and contents(workspace) == {"a.txt": "the"}
