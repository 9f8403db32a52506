"""The Berkeley Function Calling Leaderboard's type names, and its check of a call against the accepted ones."""

import re

TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}
OPTIONAL = ""


def as_json_schema(schema):
    converted = dict(schema)
    if "type" in schema:
        converted["type"] = TYPES.get(schema["type"], schema["type"])
    if "items" in schema:
        converted["items"] = as_json_schema(schema["items"])
    if "properties" in schema:
        converted["properties"] = {name: as_json_schema(each) for name, each in schema["properties"].items()}
    return converted


def is_accepted(call, accept, functions):
    name, given = call["name"], call["arguments"]
    schema = next((function["parameters"] for function in functions if function["name"] == name), None)
    if schema is None or not set(schema.get("required", ())) <= given.keys() <= schema["properties"].keys():
        return False
    if any(isinstance(given[key], float) and schema["properties"][key]["type"] == "integer" for key in given):
        return False
    return any(name in each and fits(given, each[name]) for each in accept)


def fits(given, wanted):
    """In `wanted`, each key of an object lists its allowed values."""
    if isinstance(wanted, dict):
        return (
            isinstance(given, dict)
            and all(any(fits(value, each) for each in allowed(wanted, key)) for key, value in given.items())
            and all(key in given or OPTIONAL in allowed(wanted, key) for key in wanted)
        )
    if isinstance(given, list):
        wanted = [] if wanted == OPTIONAL else wanted
        return isinstance(wanted, list) and len(given) == len(wanted) and all(map(fits, given, wanted))
    if isinstance(given, str) and isinstance(wanted, str):
        return standardized(given) == standardized(wanted)
    return given == wanted and isinstance(given, bool) == isinstance(wanted, bool)


def allowed(wanted, key):
    values = wanted.get(key, [])
    return values if isinstance(values, list) else [values]


def standardized(text):
    return re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"')
