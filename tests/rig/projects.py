"""A small Git repository with a failing test, and a scripted model that works on parts of a text."""

import re
import subprocess

from persona import prompts
from tests.rig.app import put

FILES = {
    "pyproject.toml": "",
    ".gitignore": "__pycache__\n.pytest_cache\n",
    "sums.py": "def add(a, b):\n    return a - b\n",
    "test_sums.py": "from sums import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
}


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, check=True).stdout.strip()


def repository(folder, files=FILES):
    put(folder, files)
    git(folder, "init", "-b", "main")
    git(folder, "config", "user.name", "Ada")
    git(folder, "config", "user.email", "ada@home.test")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Begin")
    return folder


def long_text(words):
    """Every word differs, so one that is lost or repeated shows."""
    return (
        "\n\n".join(" ".join(f"w{at}" for at in range(start, start + 50)) + "." for start in range(0, words, 50)) + "\n"
    )


def part_in(chat):
    if chat["messages"][0]["content"].startswith(prompts.ON_EACH):
        return re.search(r'"""\n(.*)\n"""', chat["messages"][-1]["content"], re.DOTALL)[1]
    return None


def in_capitals(chat):
    return (part_in(chat) or "").upper()


def parts_asked(ollama):
    return list(filter(None, map(part_in, ollama.chats)))
