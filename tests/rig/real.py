"""Real Ollama with real models, got by the product's own set-up."""

import os
from pathlib import Path

from studio.setup import starters
from tests.rig.shell import Shell


def model_cache():
    """Downloads are kept from one run to the next, apart from the owner's own."""
    return os.environ.get("TEST_MODEL_CACHE") or str(Path.home() / ".cache" / "jarvis-tests")


def set_up(folder, backbone=starters.TINY_BACKBONE, config=""):
    """A shell whose JARVIS runs its own Ollama, and what set-up printed."""
    shell = Shell(folder, JARVIS_CACHE=model_cache(), JARVIS_MODEL_SOURCE="huggingface", MODEL_RECEPTIONIST=backbone)
    del shell.environment["JARVIS_RERANK"]
    shell.write_config(f"[models]\nprivate_ollama = true\n{config}")
    done = shell.run("setup", "--yes")
    assert done.returncode == 0, done.stderr
    return shell, done.stderr


def set_up_as_capable(folder, backbone=starters.TINY_BACKBONE, config=""):
    """So that a tiny model can stand in for a capable one in a measure of time."""
    shell, _ = set_up(folder, backbone, f"grounded_models = []\n{config}")
    shell.home.probes.write_text(shell.home.probes.read_text().replace('"tools": false', '"tools": true'))
    return shell


def get_vision_model(folder, url):
    (folder := folder / "vision").mkdir()
    with Shell(folder, JARVIS_CACHE=model_cache(), OLLAMA_HOST=url) as shell:
        assert (done := shell.run("enable", "vision", "--yes")).returncode == 0, done.stderr


def without_tools(shell):
    """For a test of something else. The tools are most of the prompt, which a fresh Ollama has to read."""
    shell.home.agents.write_text("[receptionist]\nspare_tools = []")
