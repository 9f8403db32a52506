"""Where the owner is."""

import pytest

from guards.policy import allow, load_policy
from tests.rig.app import contents, outcomes, prompt_text, put
from tests.rig.servers import call


@pytest.fixture
def here(tmp_path):
    put(tmp_path / "here", {"notes.txt": "local", "both.txt": "local", "src/a.py": "", "AGENTS.md": "Use tabs."})
    return tmp_path / "here"


@pytest.mark.parametrize(
    ("name", "text"), [("notes.txt", "local"), ("both.txt", "own"), ("./both.txt", "local"), ("own.txt", "own")]
)
async def test_a_relative_path_starts_here_unless_it_is_in_the_workspace(
    app, ollama, home, workspace, here, name, text
):
    put(workspace, {"both.txt": "own", "own.txt": "own"})
    allow(home.policy, here, read_only=False)
    ollama.say(call("read_file", path=name))
    await app.chat("carry on", cwd=str(here), agent="file_manager")
    assert ollama.answers[-1]["messages"][-1]["content"].endswith(f"\n{text}")


async def test_a_projects_guide_is_given_and_makes_a_change_ask(app, ollama, home, here):
    allow(home.policy, here, read_only=False)
    ollama.say(call("write_file", path="b.py", content="x"))
    reply = await app.job("make b.py", cwd=str(here / "src"), agent="file_manager")
    assert "Use tabs." in prompt_text(ollama.answers[0]) and len(reply["previews"]) == 1
    assert contents(here / "src") == {"a.py": "", "b.py": "x"}


@pytest.mark.parametrize(("answer", "ended"), [("yes", ["done", "done"]), ("no", ["cancelled"])])
async def test_a_folder_that_is_not_allowed_is_offered_and_not_looked_at(app, ollama, home, here, answer, ended):
    ollama.say(call("read_file", path=str(here / "notes.txt")))
    [question] = (await app.chat("read my notes here", cwd=str(here), agent="file_manager"))["pending"]
    assert str(here) in question["preview"] and not {"tabs.", "both.txt"} & set(prompt_text(ollama.answers[0]).split())
    assert outcomes(await app.chat(answer)) == ended
    assert (str(here) in map(str, load_policy(home.policy).read_write)) == (answer == "yes")


async def test_a_folder_that_holds_too_much_or_a_secret_is_never_offered(app, tmp_path, home):
    (tmp_path / ".ssh").mkdir()
    for folder in ("/", tmp_path, home.path, tmp_path / ".ssh", tmp_path / "gone"):
        assert outcomes(await app.chat("allow this folder", cwd=str(folder))) == ["refused"], folder
    assert (await app.send("hello", cwd="relative")).status_code == 422
