"""Installed as an owner would, outside the checkout, with uv and with pipx."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from studio.setup.starters import TINY_BACKBONE
from tests.rig import real
from tests.rig.shell import BIN, CHECKOUT, Shell

OURS = {"studio", "graph", "nodes", "tools", "memory", "persona", "guards", "voice", "vision"}


@pytest.fixture
def source(tmp_path):
    """A repository of the working tree as it is."""
    ignored = shutil.ignore_patterns(".*", "__pycache__", "tests", "docs", "dist")
    shutil.copytree(CHECKOUT, folder := tmp_path / "source", ignore=ignored)
    subprocess.run(["git", "init", "-q", folder], check=True)
    commit(folder)
    return folder


def commit(folder):
    subprocess.run(
        "git add -A && git -c user.name=a -c user.email=a@b.test commit -qm change", shell=True, cwd=folder, check=True
    )


def installed(folder, *command, **variables):
    places = {
        "UV_TOOL_DIR": "tools",
        "UV_TOOL_BIN_DIR": "bin",
        "PIPX_HOME": "pipx",
        "PIPX_BIN_DIR": "bin",
        "PIPX_MAN_DIR": "man",
    }
    pins = dict.fromkeys(("UV_CONSTRAINT", "PIP_CONSTRAINT"), str(CHECKOUT / "constraints.txt"))
    shell = Shell(folder, **{name: str(folder / place) for name, place in places.items()}, **pins, **variables)
    (tools := folder / "installers").mkdir()
    (tools / "uv").symlink_to(BIN / "uv")
    shell.environment["PATH"] = f"{tools}:{shell.environment['PATH']}"
    subprocess.run([*command, "--python", (BIN / "python").resolve()], env=shell.environment, cwd=folder, check=True)
    shell.bin = folder / "bin"
    return shell


def opens_studio(shell):
    server = shell.start("jarvis", "studio", "--no-browser")
    shell.wait_for("studio", 300)
    with shell.http() as http:
        graphs = {each["graph_id"] for each in http.post("/assistants/search", json={}).json()}
    shell.run("stop")
    server.wait(60)
    return "assistant" in graphs


@pytest.mark.alone
def test_a_wheel_through_uv_sets_up_chats_and_opens_studio(source, tmp_path):
    subprocess.run([BIN / "uv", "build", "--quiet", "--wheel"], cwd=source, check=True)
    wheel = next(source.glob("dist/*.whl"))
    shutil.rmtree(source / "studio")
    models = {
        "JARVIS_CACHE": real.model_cache(),
        "JARVIS_MODEL_SOURCE": "huggingface",
        "MODEL_RECEPTIONIST": TINY_BACKBONE,
    }
    with installed(tmp_path, BIN / "uv", "tool", "install", "--quiet", wheel, **models) as shell:
        shell.write_config("[models]\nprivate_ollama = true\nmax_reply_tokens = 200")
        real.without_tools(shell)
        # Whatever its exit code, since this model may call a tool that fails.
        reply = json.loads(shell.run("--yes", "ask", "What is the capital of France?", "--json").stdout)
        assert reply["response"] and reply["model_used"] == TINY_BACKBONE
        with shell.http() as http:
            assert http.get("/console/main.js").is_success
        assert opens_studio(shell)


@pytest.mark.system
def test_a_git_url_through_pipx_chats_opens_studio_updates_and_goes_back(source, tmp_path, ollama):
    models = {"OLLAMA_HOST": ollama.url, "MODEL_RECEPTIONIST": "gemma4:e4b"}
    with installed(tmp_path, BIN / "pipx", "install", "--quiet", f"git+file://{source}", **models) as shell:
        assert "Noted" in shell.run("ask", "remember that I live in Pune").stdout and opens_studio(shell)
        (project := source / "pyproject.toml").write_text(
            project.read_text().replace('version = "', 'version = "7!', 1)
        )
        commit(source)
        assert (done := shell.run("update")).returncode == 0, done.stderr
        assert shell.run("--version").stdout.startswith("7!") and (shell.home.backups / "before-update.tar.gz").exists()

        project.write_text(project.read_text().replace('"7!', '"8!', 1))
        with (source / "studio/wiring/opening.py").open("a") as wiring:
            wiring.write("\nHome.locate().ledger.write_text('ruined')\nraise RuntimeError('a bad release')\n")
        commit(source)
        assert (done := shell.run("update")).returncode == 1 and "a bad release" in done.stderr
        assert shell.run("--version").stdout.startswith("7!") and "Pune" in shell.run("memory", "list").stdout


def test_no_dependency_has_a_package_with_one_of_our_names():
    records = list(Path(BIN.parent).glob("lib/*/site-packages/*.dist-info/RECORD"))
    tops = {
        (each.parent.name, line.split(",")[0].split("/")[0].split(".")[0])
        for each in records
        for line in each.read_text().splitlines()
    }
    assert len(records) > 100 and [each for each in tops if each[1] in OURS and not each[0].startswith("jarvis_")] == []
