import io
import json
import shutil
import tarfile
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from rich.progress import Progress

from guards.errors import JarvisError, ModelError
from guards.models.machine import GB
from guards.models.probe import Abilities, read_probes
from studio.config.settings import load_settings
from studio.daemon.ollama_server import PrivateOllama
from studio.setup import install, proposal, starters
from studio.setup.flow import Setup
from tests.rig.app import PaperMachine
from tests.rig.servers import BACKBONE, CODER, EMBEDDER, PLANNER, LoopbackServer, Say, call
from tests.rig.shell import Shell
from tests.rig.terminal import Terminal

NO_ROUTE = 'pull model manifest: Get "https://library.invalid/v2/": dial tcp: lookup library.invalid: no such host'


@pytest.fixture
def set_up(home, ollama):
    ollama.sizes.clear()

    def set_up(total_gb=16, yes=True, config=""):
        if not home.config.exists():
            home.config.write_text(f'memory.rerank = false\n[models]\nhost = "{ollama.url}"\n{config}')
        Setup(home, PaperMachine(total_gb=total_gb, others_gb=4), yes=yes).run()
        return load_settings(home).models

    return set_up


@pytest.mark.parametrize(
    ("total_gb", "expected"),
    [
        (4, [starters.BACKBONE]),
        (8, ["gemma4:e2b-it-qat"]),
        (16, ["gemma4:e2b"]),
        (24, [BACKBONE]),
        (32, [BACKBONE]),
        (48, [BACKBONE, PLANNER, CODER]),
    ],
)
def test_the_models_proposed_suit_the_memory(total_gb, expected):
    assert [name for name in proposal.from_library(total_gb * GB, {}).values() if name != EMBEDDER] == expected


def test_set_up_says_what_it_gets_and_gets_it_once(set_up, ollama, capsys):
    assert set_up().receptionist == "gemma4:e2b"
    assert "gemma4:e2b (about 7.2 GB, from Ollama's library)" in capsys.readouterr().err
    set_up()
    assert ollama.pulled == ["gemma4:e2b", EMBEDDER]


def test_the_large_models_are_tried_one_at_a_time(set_up, ollama):
    set_up(total_gb=48)
    assert {chat["model"] for chat in ollama.chats} == {BACKBONE, PLANNER, CODER}
    assert max(map(len, ollama.ever_loaded_together)) == 2


def test_nothing_is_downloaded_without_consent(set_up, ollama):
    with pytest.raises(JarvisError, match="--yes accepts"):
        set_up(yes=False)
    assert ollama.pulled == []


def test_the_owners_choice_of_model_stands(set_up, ollama):
    assert set_up(config='receptionist = "mine:3b"').receptionist == "mine:3b"
    assert ollama.pulled == ["mine:3b", EMBEDDER]


def test_the_probe_records_what_a_model_really_does(set_up, home, ollama):
    ollama.say("Hello.", Say(calls=[("get_weather", {"city": "Paris"})]))
    ollama.decide("Paris, of course.")
    set_up()
    assert read_probes(home.probes) == {"gemma4:e2b": Abilities(tools=True, schemas=False, thinking_off=True)}


def test_without_the_library_it_turns_to_starters_and_later_upgrades(set_up, ollama, capsys):
    ollama.pull_error = NO_ROUTE
    ollama.sizes |= {starters.BACKBONE: GB, starters.EMBEDDING: 0}
    assert set_up().receptionist == starters.BACKBONE
    assert "These are starter models" in capsys.readouterr().err
    ollama.pull_error = None
    assert set_up().receptionist == "gemma4:e2b"


@pytest.fixture
def small_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4e9))


@pytest.fixture
def old_owner(set_up, ollama):
    ollama.sizes |= {starters.OLD_BACKBONE: GB, starters.BACKBONE: GB, starters.EMBEDDING: 0}
    return partial(set_up, config=f'source = "huggingface"\nreceptionist = "{starters.OLD_BACKBONE}"')


def test_a_disk_that_is_too_small_is_told_before_any_question(set_up, small_disk):
    with pytest.raises(JarvisError, match=r"of disk in .* 4\.0 GB is free.*JARVIS_CACHE"):
        set_up(yes=False, config='source = "huggingface"')


def test_the_new_starter_is_offered_and_may_be_declined(old_owner, capsys):
    assert old_owner(yes=False).receptionist == starters.OLD_BACKBONE
    assert starters.BACKBONE in capsys.readouterr().err
    assert old_owner().receptionist == starters.BACKBONE


def test_the_old_starter_stays_if_there_is_no_room_for_the_new(old_owner, ollama, small_disk, capsys):
    ollama.uninstall(starters.BACKBONE)
    assert old_owner().receptionist == starters.OLD_BACKBONE
    assert "4.0 GB is free" in " ".join(capsys.readouterr().err.split())


def test_the_old_starter_stays_if_the_new_one_does_not_run(old_owner, ollama, home):
    ollama._chat = lambda http, _: http.reply({"error": "unknown model architecture"}, 500)
    with pytest.raises(ModelError):
        old_owner()
    assert load_settings(home).models.receptionist == starters.OLD_BACKBONE


def test_the_old_starter_stays_if_a_variable_names_it(old_owner, monkeypatch, capsys):
    monkeypatch.setenv("MODEL_RECEPTIONIST", starters.OLD_BACKBONE)
    assert old_owner().receptionist == starters.OLD_BACKBONE
    assert "unset MODEL_RECEPTIONIST" in capsys.readouterr().err


def test_the_chat_and_doctor_mention_the_new_starter(tmp_path, ollama):
    ollama.sizes[starters.OLD_BACKBONE] = GB
    with Shell(tmp_path, OLLAMA_HOST=ollama.url, MODEL_RECEPTIONIST=starters.OLD_BACKBONE) as shell:
        with Terminal(shell) as terminal:
            terminal.sees(starters.BACKBONE)
        findings = json.loads(shell.run("doctor", "--json").stdout)["findings"]
    assert [each["verdict"] for each in findings if starters.UPGRADE_NOTE in each["detail"]] == ["warning"]


@pytest.mark.parametrize(
    ("error", "config", "message"),
    [
        (NO_ROUTE, 'source = "ollama"', "library can't be reached"),
        ("pull model manifest: 412: requires a newer version", "", "too old"),
        ("pull model manifest: file does not exist", "", "no model called"),
        ("max retries exceeded: unexpected EOF", "", "again to go on from here"),
    ],
)
def test_a_failed_download_names_the_remedy_and_can_be_resumed(set_up, ollama, error, config, message):
    ollama.pull_error = error
    with pytest.raises(JarvisError, match=message):
        set_up(config=config)
    ollama.pull_error = None
    assert set_up().receptionist == "gemma4:e2b"


def test_the_first_run_asks_and_then_chats(tmp_path, ollama):
    ollama.sizes.clear()
    with Shell(tmp_path, OLLAMA_HOST=ollama.url, MODEL_RECEPTIONIST=BACKBONE) as shell:
        shell.write_config(f'[models]\norchestrator = "{BACKBONE}"\nspecialist_code = "{BACKBONE}"')
        with Terminal(shell) as terminal:
            terminal.sees("Download? [y/n]")
            terminal.process.send("y\r")
            terminal.types("hello\r")
            terminal.sees("receptionist · ")


def test_with_no_ollama_and_no_terminal_the_remedy_is_set_up(tmp_path):
    with Shell(tmp_path) as shell:
        shell.write_config("[models]\nprivate_ollama = true")
        assert shell.run("ask", "what time is it").returncode == 0
        done = shell.run("ask", "hello")
    assert (done.returncode, "Run `jarvis setup`" in done.stderr) == (1, True)


def test_the_mac_build_is_unpacked_and_counts_only_when_finished(tmp_path):
    archive, entry = io.BytesIO(), tarfile.TarInfo("ollama")
    entry.mode = 0o755
    with tarfile.open(fileobj=archive, mode="w:gz") as contents:
        contents.addfile(entry)
    target = PrivateOllama(tmp_path)
    target.prefix.mkdir()
    with LoopbackServer() as server:
        server.serve = lambda http, _: http.reply(archive.getvalue())
        install.unpack(server.url, target.prefix, Progress())
    assert target.binary() is None
    target.finished.touch()
    assert target.binary() == str(target.prefix / "ollama")


def test_bubblewrap_is_fetched_on_a_linux_that_has_none_and_commands_then_run(shell, ollama, tmp_path):
    (programs := tmp_path / "programs").mkdir()
    for program in Path("/usr/bin").iterdir():
        if program.name != "bwrap":
            (programs / program.name).symlink_to(program)
    shell.environment["PATH"] = str(programs)
    assert "bubblewrap" in shell.run("setup", "--yes").stderr
    shell.home.probes.unlink()  # The scripted model failed its trial of tools.
    ollama.say(call("run_command", command="echo $((6 * 7))"))
    assert (done := shell.run("ask", "@system_control work it out")).returncode == 0, done.stderr
    assert "42" in ollama.answers[-1]["messages"][-1]["content"]
