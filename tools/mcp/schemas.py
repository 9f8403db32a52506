"""A server's JSON schema: checked in full, and shown to a model in short."""

import json
import re
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from operator import getitem
from typing import Any

from guards.models import tokens
from guards.paths import PathGuard
from tools.arguments import Malformed, PathOf

LONGEST_HINT, SHORT_HINT = 200, 60
SCHEMA_TOKENS = 450
DEEPEST, MOST_CHOICES = 3, 40
LARGEST_CALL = 200_000


class SchemaParameters:
    def __init__(self, schema: dict[str, Any]) -> None:
        self.paths: dict[str, PathOf] = {}
        self._full = schema

    def schema(self) -> dict[str, Any]:
        """With shorter hints, then none, and then without optional arguments, as far as it takes to be short."""
        short: dict[str, Any]
        for hints, optional in ((LONGEST_HINT, True), (SHORT_HINT, True), (0, True), (0, False)):
            short = {
                "properties": {},
                "required": [],
                **_short(_resolved(self._full, self._full, 0), 0, hints, optional),
                "type": "object",
            }
            if tokens.count(json.dumps(short, separators=(",", ":"))) <= SCHEMA_TOKENS:
                break
        return short

    def bind(self, given: dict[str, Any], guard: PathGuard) -> dict[str, Any]:
        from jsonschema import exceptions, validators
        from referencing import Registry

        if len(json.dumps(given)) > LARGEST_CALL:
            raise Malformed(f"The arguments are longer than {LARGEST_CALL:,} characters. Give less.")
        try:
            # With a registry of its own, it fetches no schema that this one refers to.
            checker = validators.validator_for(self._full)(self._full, registry=Registry())
            given = _with_json_parsed(given, checker)
            problem = exceptions.best_match(checker.iter_errors(given))
        except Exception:  # The schema is at fault, and the server checks for itself.
            problem = None
        if problem:
            raise Malformed(f"The arguments don't fit: {problem.message[:200]}.")
        return {"arguments": given}


def _with_json_parsed(given: dict[str, Any], checker: Any) -> dict[str, Any]:
    """A model may write an array, an object or a number as a string. Where a string is valid, it stays one."""
    problems = list(checker.iter_errors(given := deepcopy(given)))
    for problem in problems:
        if not isinstance(problem.instance, str):
            problems += problem.context
        elif problem.validator in ("type", "anyOf", "oneOf"):
            *parents, key = problem.absolute_path
            with suppress(ValueError):
                json.dumps(value := json.loads(problem.instance), allow_nan=False)
                reduce(getitem, parents, given)[key] = value
                return _with_json_parsed(given, checker)
    return given


def first_sentence(text: str, longest: int) -> str:
    return re.split(r"(?<=[.!?]) (?=[A-Z])", " ".join(text.split()))[0][:longest]


def _resolved(schema: Any, root: dict[str, Any], depth: int) -> Any:
    """With local references followed, and of several forms the first that isn't null. Pydantic writes both."""
    if not isinstance(schema, dict) or depth > 3 * DEEPEST:
        return {}
    table, _, name = str(schema.get("$ref", "")).removeprefix("#/").partition("/")
    forms = [root[table].get(name)] if isinstance(root.get(table), dict) else []
    forms += [each for key in ("anyOf", "oneOf", "allOf") if isinstance(schema.get(key), list) for each in schema[key]]
    form = next((each for each in forms if isinstance(each, dict) and each.get("type") != "null"), None)
    found = dict(schema)
    if "items" in found:
        found["items"] = _resolved(found["items"], root, depth + 2)
    if isinstance(fields := found.get("properties"), dict):
        found["properties"] = {key: _resolved(field, root, depth + 3) for key, field in fields.items()}
    return _resolved(form, root, depth + 1) | found


def _short(schema: Any, depth: int, hints: int, optional: bool) -> dict[str, Any]:
    if not isinstance(schema, dict):
        return {}
    kind = schema.get("type") or ("object" if "properties" in schema else "array" if "items" in schema else "string")
    short = {"type": next((each for each in kind if each != "null"), "string") if isinstance(kind, list) else kind}
    if isinstance(schema.get("enum"), list) and len(schema["enum"]) <= MOST_CHOICES:
        short["enum"] = schema["enum"]
    if hints and depth and isinstance(schema.get("description"), str):
        short["description"] = " ".join(schema["description"].split())[:hints]
    if depth < DEEPEST and "items" in schema:
        short["items"] = _short(schema["items"], depth + 1, hints, optional)
    if depth < DEEPEST and isinstance(fields := schema.get("properties"), dict):
        required = [name for name in schema.get("required") or () if name in fields]
        names = fields if optional else required
        short |= {"properties": {name: _short(fields[name], depth + 1, hints, optional) for name in names}}
        short |= {"required": required}
    return short
