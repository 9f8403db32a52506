"""The parts of a request to Ollama, as text for a reader."""

import json


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def show_call(call):
    return f"{call['name']}({compact(call.get('arguments', {}))})"


def show_message(message):
    calls = [f"CALL {show_call(each['function'])}" for each in message.get("tool_calls") or ()]
    heading = " ".join(filter(None, (message["role"], message.get("tool_name"))))
    return "\n".join(filter(None, (f"[{heading}]", message.get("content"), *calls)))


def show_tool(tool):
    function = tool["function"]
    return f"- {function['name']}({_fields(function.get('parameters') or {})}): {function.get('description', '')}"


def show_request(request):
    tools = "\n".join(map(show_tool, request.get("tools") or ()))
    parts = [f"[tools]\n{tools}"] * bool(tools) + [show_message(each) for each in request.get("messages") or ()]
    schema = request.get("format")
    return "\n".join(filter(None, (*parts, request.get("prompt"), schema and f"[format]\n{compact(schema)}")))


def _fields(schema):
    required = schema.get("required") or ()
    fields = (schema.get("properties") or {}).items()
    return ", ".join(f"{name}{'?' * (name not in required)}: {_type(field)}" for name, field in fields)


def _type(schema):
    if schema.get("enum"):
        kind = "|".join(map(compact, schema["enum"]))
    elif schema.get("anyOf"):
        kind = "|".join(map(_type, schema["anyOf"]))
    elif schema.get("items"):
        kind = f"[{_type(schema['items'])}]"
    else:
        kind = f"{{{_fields(schema)}}}" if schema.get("properties") else str(schema.get("type", "any"))
    return f"{kind} ({schema['description']})" if schema.get("description") else kind
