"""Every command, in an environment that has no extras."""

import shutil
import subprocess

import pytest
import typer

from studio.cli.main import build
from tests.rig.servers import BACKBONE, ScriptedOllama
from tests.rig.shell import BIN, CHECKOUT, Shell

pytestmark = pytest.mark.system

ARGUMENTS = {
    "ask": "hello",
    "mode": "online",
    "studio": "--no-browser",
    "allow": "workspace",
    "disable": "web",
    "secret": "KEY",
    "console": "--no-browser",
    "restore": "none.tar.gz",
    "enable mail": "ada@icloud.com",
    "enable calendar": "none.ics",
    "enable updates": "https://releases.test/feed.jws --key short",
    "mcp add": "mine -- true",
    "mcp remove": "none",
    "mcp test": "mine",
    "mcp safe": "mine any",
    "threads delete": "none",
    "memory search": "bees",
    "documents search": "bees",
    "documents exclude": "*.log",
    "documents include": "*.log",
    "memory why": "1",
    "memory revise": "1 true",
    "memory remember": "I keep bees",
    "memory forget": "bees",
    "memory import": "none.jsonl",
    "service install": "--voice",
}
NEEDS = {
    "studio": "studio",
    "enable browser": "browser",
    **dict.fromkeys(("voice", "voice check", "voice devices", "service install"), "voice"),
    **dict.fromkeys(("screen describe", "screen start", "enable camera", "enable vision"), "screen"),
}
# These stop the daemon, which takes seconds to start again.
LAST = ("setup", "enable", "disable", "stop", "update", "service")


def commands(group, *path):
    yield " ".join(path)
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, *path, name)


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    shutil.copytree(CHECKOUT, folder / "source", ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "docs"))
    (folder / "workspace").mkdir()
    private = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"), str(folder / "xdg"))
    with (
        ScriptedOllama() as ollama,
        Shell(folder, OLLAMA_HOST=ollama.url, MODEL_RECEPTIONIST=BACKBONE, **private) as shell,
    ):
        ollama.sizes = dict.fromkeys(ollama.sizes, 1000)
        shell.bin = folder / "venv" / "bin"
        shell.environment |= {"UV_CONSTRAINT": str(CHECKOUT / "constraints.txt"), "HF_HUB_OFFLINE": "1"}
        shell.environment["PATH"] = f"{shell.bin}:{shell.environment['PATH']}"
        for command in (["venv", "--python", (BIN / "python").resolve()], ["pip", "install", "./source", "--python"]):
            subprocess.run([BIN / "uv", "-q", *command, "venv"], env=shell.environment, cwd=folder, check=True)
        (shell.bin / "uv").symlink_to(BIN / "uv")
        yield shell


def test_each_command_runs_installs_what_it_needs_or_names_what_is_missing(bare):
    every = sorted(commands(typer.main.get_command(build())), key=lambda each: each.startswith((*LAST, "studio")))
    assert bare.run("status").returncode == 0
    for command in every:
        # With no index, an extra can't be had, so the next command meets none either.
        done = bare.run(*command.split(), *ARGUMENTS.get(command, "").split(), UV_OFFLINE="1", UV_NO_CACHE="1")
        said = done.stdout + done.stderr
        assert done.returncode in range(4) and not {"Traceback", "unexpected", "Missing"} & set(said.split()), said
        assert command not in NEEDS or f"The '{NEEDS[command]}' extra could not be installed" in said, said
    assert len(every) > 60 and "Traceback" not in (bare.home.logs / "daemon.log").read_text()

    done = bare.run("voice")
    assert "Installing the 'voice' extra" in done.stderr and "--yes" in done.stderr and "Traceback" not in done.stderr
