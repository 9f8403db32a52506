"""Changes that a model asks for together are one question, and nothing runs that the question didn't show."""

import pytest

from nodes.action.executor import ToolExecutor
from tests.rig.app import contents, outcomes, put
from tests.rig.servers import Say, call

FILES = {"a.txt": "one\n", "b.txt": "bee", "old/c.txt": "sea"}
APPEND = ("append_file", {"path": "a.txt", "content": "two"})
OVERWRITE = ("write_file", {"path": "b.txt", "content": "new"})
DELETE = ("delete_file", {"path": "old/c.txt"})


@pytest.fixture
def ask(app, ollama, workspace):
    put(workspace, FILES)

    async def ask(*calls):
        ollama.say(Say(calls=list(calls)))
        return await app.chat("carry on", agent="file_manager")

    return ask


async def test_several_changes_are_one_preview_and_one_undo(app, ask, workspace):
    asked = await ask(APPEND, OVERWRITE, ("move_file", {"source": "old/c.txt", "destination": "d.txt"}))
    [question] = asked["pending"]
    assert all(each in question["preview"] for each in ("+two", "+new", "old/c.txt to d.txt"))
    assert contents(workspace) == FILES
    reply, count = await app.confirm_all(asked)
    assert (count, outcomes(reply)) == (1, ["done"] * 3)
    assert contents(workspace) == {"a.txt": "one\ntwo\n", "b.txt": "new", "d.txt": "sea"}
    await app.chat("undo")
    assert contents(workspace) == FILES


async def test_changes_that_need_no_asking_are_not_asked_about_together(ask):
    assert outcomes(await ask(APPEND, ("make_folder", {"path": "new"}))) == ["done", "done"]


async def test_a_plan_with_a_delete_takes_two_confirmations_even_across_a_restart(start, ask, workspace):
    await ask(APPEND, DELETE)
    assert (await (await start()).chat("yes"))["pending"][0]["phrase"] == "confirm delete"
    assert contents(workspace) == FILES
    app = await start()
    assert outcomes(await app.chat("confirm delete")) == ["done", "done"]
    assert contents(workspace) == {"a.txt": "one\ntwo\n", "b.txt": "bee"}
    started = [each for each in (await app.get("/security/audit"))["entries"] if each["event"] == "started"]
    assert [each["tool"] for each in started] == ["append_file", "delete_file"]


@pytest.mark.parametrize("words", [["no"], ["yes", "yes"], ["yes", "what time is it"]])
async def test_nothing_of_a_declined_plan_runs(app, ask, workspace, words):
    await ask(APPEND, DELETE)
    for word in words:
        reply = await app.chat(word)
    assert (reply["pending"], contents(workspace)) == ([], FILES)


async def test_nothing_of_an_expired_plan_runs(app, ask, workspace, clock):
    await ask(APPEND, OVERWRITE)
    clock.advance(minutes=5, seconds=1)
    assert (outcomes(await app.chat("yes")), contents(workspace)) == (["expired"], FILES)


async def test_a_plan_whose_files_changed_meanwhile_is_shown_anew(app, ask, workspace):
    await ask(APPEND, OVERWRITE)
    put(workspace, edited := {"b.txt": "the owner's edit"})
    assert "the owner's edit" in (await app.chat("yes"))["pending"][0]["preview"]
    assert contents(workspace) == FILES | edited


@pytest.mark.parametrize("gone", ["a.txt", "old/c.txt"])
async def test_a_plan_that_lost_a_file_meanwhile_is_dropped_whole(app, ask, workspace, gone):
    await ask(APPEND, DELETE)
    await app.chat("yes")
    (workspace / gone).unlink()
    before, reply = contents(workspace), await app.chat("confirm delete")
    assert (outcomes(reply), contents(workspace)) == (["failed"], before)
    assert (await app.get("/security/pending"))["pending"] == []


async def test_a_delete_that_an_earlier_step_widened_is_asked_about_again(app, ask, workspace):
    await ask(("move_file", {"source": "b.txt", "destination": "old/"}), ("delete_file", {"path": "old"}))
    await app.chat("yes")
    [again] = (await app.chat("confirm delete"))["pending"]
    assert "old/b.txt" in again["preview"] and (again["received_confirmations"], again["required_confirmations"]) == (
        0,
        2,
    )
    assert set(contents(workspace)) == {"a.txt", "old/b.txt", "old/c.txt"}


async def test_a_file_that_changes_in_mid_plan_is_not_deleted_on_the_old_approval(app, ask, workspace):
    await ask(APPEND, ("delete_file", {"path": "a.txt"}), DELETE)
    await app.chat("yes")
    await app.chat("confirm delete")  # a.txt has grown since it was shown, so the plan pauses.
    put(workspace, {"old/c.txt": "SEA"})
    await app.chat("yes")
    assert "old/c.txt" in (await app.chat("confirm delete"))["pending"][0]["preview"]
    assert contents(workspace) == {"b.txt": "bee", "old/c.txt": "SEA"}


@pytest.mark.parametrize("words", [["no"], ["yes", "confirm delete"]], ids=["declined", "carried out"])
async def test_no_fork_runs_any_of_a_plan_unasked(app, ask, ollama, workspace, words):
    await ask(APPEND, DELETE)
    for word in words:
        await app.chat(word)
    put(workspace, FILES)
    for step in (await app.get("/conversations/main/runs"))["runs"][0]["steps"]:
        ollama.forget_script()
        ollama.say(Say(calls=[APPEND, DELETE]))
        await app.post("/conversations/main/fork", checkpoint_id=step["checkpoint_id"])
        assert contents(workspace) == FILES, step["node"]


@pytest.fixture
def forge(monkeypatch):
    """Has the gate see each call with these fields, as after an edit of the state in Studio."""
    prepare = ToolExecutor.judge

    def forge(**fields):
        monkeypatch.setattr(
            ToolExecutor, "judge", lambda self, call, *rest, **more: prepare(self, call | fields, *rest, **more)
        )

    return forge


async def test_a_plan_named_in_the_state_covers_only_its_own_calls_once(app, ask, ollama, workspace, forge):
    asked = await ask(APPEND, DELETE)
    [plan] = await app.jarvis.stores.approvals.pending()
    await app.confirm_all(asked)
    put(workspace, FILES)
    request = plan.id.partition(":")[0]
    for thread, forged, (tool, arguments) in [
        ("main", {}, DELETE),
        ("main", {"id": "other"}, DELETE),
        ("main", {"id": f"{request}:other"}, DELETE),
        ("main", {"id": f"{request}:another"}, ("delete_file", {"path": "b.txt"})),
        ("elsewhere", {}, DELETE),
    ]:
        forge(plan=plan.id, **forged)
        ollama.forget_script()
        ollama.say(call(tool, **arguments))
        reply = await app.chat("once more", thread, agent="file_manager")
        assert contents(workspace) == FILES and reply["pending"][0]["required_confirmations"] == 2, forged
        await app.jarvis.stores.approvals.cancel(thread)


async def test_a_half_confirmed_plan_named_in_the_state_approves_nothing(app, ask, workspace, forge):
    await ask(OVERWRITE, DELETE)
    [plan] = await app.jarvis.stores.approvals.pending()
    forge(plan=plan.id)
    assert (await app.chat("yes"))["pending"][0]["required_confirmations"] == 2
    assert contents(workspace) == FILES


async def test_preview_everything_shows_each_change_of_a_model_but_no_look_or_command(start, ollama, workspace):
    put(workspace, FILES)
    app = await start(actions={"preview_everything": True})
    for tool, arguments in (
        APPEND,
        ("set_reminder", {"text": "tea", "span": "4 minutes"}),
        ("remember", {"text": "I ski"}),
    ):
        ollama.say(call("list_files"), call(tool, **arguments))
        reply = await app.chat("I ski", tool, agent="file_manager")
        assert (outcomes(reply), reply["pending"][0]["tool"]) == (["done"], tool)
    assert contents(workspace) == FILES and await app.jarvis.stores.reminders.all() == []
    assert outcomes(await app.chat("set a timer for 5 minutes")) == ["done"]
