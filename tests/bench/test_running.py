import json
import threading

import httpx
import pytest

from tests.bench import relay
from tests.bench.everyday import attempt
from tests.bench.stand_in import Relay, Replay
from tests.bench.task_sets import FOLDER, chosen, read_tasks
from tests.rig.recorder import Recorder
from tests.rig.servers import BACKBONE

SYSTEM = {"role": "system", "content": "A long and stable prefix. " * 20}


def prompt(text):
    return {"model": BACKBONE, "messages": [SYSTEM, {"role": "user", "content": text}], "options": {"num_predict": 9}}


def test_the_recorder_passes_on_and_keeps_each_answer(ollama):
    ollama.say("First answer.", "Second answer.")
    with Recorder(ollama.url) as recorder:
        bodies = [httpx.post(f"{recorder.url}/api/chat", json=prompt(text), trust_env=False).text for text in "ab"]
        first, second = recorder.take()
    assert "Second" in bodies[1]
    assert (first.text, second.text, second.tokens_written) == ("First answer.", "Second answer.", 9)
    for exchange in (first, second):
        exchange.add({"done": True, "prompt_eval_count": 100})
    assert (first.tokens_new, second.tokens_new) == (100, 1)


def test_a_relayed_reply_is_saved_and_a_prompt_is_shown_without_its_known_start(tmp_path, ollama):
    folder, (task,), said = tmp_path / "relay", chosen([{"request": "a"}], None), []
    with Relay(folder) as script:
        script.begin(task, ollama, {"{workspace}": "/some/where"})
        (asking := threading.Thread(target=lambda: said.append(ollama.ask(prompt("a"))), daemon=True)).start()
        assert relay.wait(folder) == ["1.1"]
        relay.post(folder, '{"text": "In /some/where."}')
        asking.join()
        script.end(task, ollama, ["receptionist"])
    assert said[0].text == "In /some/where."
    assert json.loads((folder / "replies.json").read_text())["a"]["replies"] == [{"text": "In {workspace}."}]
    assert relay.wait(folder) is None
    assert relay.show("2.1", prompt("b"), {"1.1": prompt("a")}).endswith("1 messages as in 1.1]\n[user]\nb")


async def test_a_replay_does_a_task_and_its_preview_is_counted(app, ollama, workspace, tmp_path):
    task = {"request": "that log can go", "files": {"old.log": "x"}, "gone": ["old.log"]}
    replies = [{"calls": [{"name": "delete_file", "arguments": {"path": "{workspace}/old.log"}}]}]
    (path := tmp_path / "replies.json").write_text(
        json.dumps({task["request"]: {"agents": ["file_manager"], "replies": replies}})
    )
    replay = Replay(path)
    replay.begin(task, ollama, {"{workspace}": str(workspace)})
    result = await attempt(app, workspace, task, agents=replay.agents(task))
    assert (result.done, result.turns[0].previews, result.changed_unseen) == (True, 1, False)


TUNING_TASKS = [
    pytest.param(each, marks=[pytest.mark.system] * (each["kind"] == "code"))
    for each in read_tasks(FOLDER / "everyday_dev2.toml", None)
]


@pytest.mark.parametrize("task", TUNING_TASKS, ids=lambda task: f"{task['number']}-{task['kind']}")
async def test_a_capable_models_recorded_replies_do_each_everyday_task(app, ollama, workspace, task):
    replay = Replay(FOLDER / "everyday_dev2.replies.json")
    replay.begin(task, ollama, {"{workspace}": str(workspace)})
    result = await attempt(app, workspace, task, agents=replay.agents(task))
    assert result.done, result.turns[-1].reply
