"""Importing Graphiti, which takes a second, and so waits until there is a fact to save or find."""

import importlib
import os
import sys
from typing import Any


class _Absent(type):
    """A module, or anything in one, of which nothing is ever an instance."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return cls


def import_graphiti() -> None:
    """Without Neo4j's driver, which it never calls on Kuzu, and whose tables of dates and numbers take 34 MB."""
    os.environ.update(PYTHON_DOTENV_DISABLED="1", GRAPHITI_TELEMETRY_ENABLED="false")
    names = () if "neo4j" in sys.modules else ("neo4j", "neo4j.exceptions")
    absent: Any = _Absent("neo4j", (), {})
    sys.modules.update(dict.fromkeys(names, absent))
    try:
        importlib.import_module("graphiti_core")
    finally:
        for name in names:
            del sys.modules[name]
