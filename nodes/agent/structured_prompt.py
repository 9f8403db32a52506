"""A conversation and its tools, in the form that a weak model is shown, and the schema of what it may answer."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from guards.models.messages import Part, assistant, human, part_of, system, with_record
from persona import structured
from persona.agents import EVERYDAY_TOOLS
from persona.structured_examples import EXAMPLES
from tools.steering import STEERING, find_tools

Function = dict[str, Any]
NOTE = {"type": "string", "maxLength": 160}
MOST_CALLS = 8
CHOICE = "structured"


def choice_of(message: BaseMessage) -> dict[str, Any]:
    """How the wrapper came to a message. Empty if a model made it unaided."""
    return dict(message.response_metadata.get(CHOICE, {}))


def prefix(messages: Sequence[BaseMessage], functions: Sequence[Function]) -> list[BaseMessage]:
    """What seldom changes from one request to the next, and so is in the prompt cache."""
    common = [_signature(each) for each in functions if _is_in_prefix(each)]
    history = [each for each in messages if part_of(each) is Part.HISTORY]
    # "That one" is understood only if the last exchange is next to the request.
    last = max((at for at, each in enumerate(history) if each.type == "human"), default=0)
    return [
        messages[0],  # The persona. These instructions stand in for the other rules on tools.
        system("\n".join([structured.INSTRUCTIONS, *common])),
        *(each for each in messages if part_of(each) is Part.BACKGROUND),
        *(
            with_record(message, part=Part.EXAMPLE.value, group=Part.EXAMPLE.value)
            for asked, answer in EXAMPLES
            for message in (human(asked), assistant(answer))
        ),
        *map(_converted, history[:last]),
        *(each for each in messages if part_of(each) is Part.FOLDER),
        *map(_converted, history[last:]),
    ]


def current(messages: Sequence[BaseMessage], functions: Sequence[Function]) -> list[BaseMessage]:
    """The rest."""
    more = [_signature(each) for each in functions if not _is_in_prefix(each)]
    rest = [
        _converted(each)
        for each in messages
        if each.type != "system" and part_of(each) not in (Part.HISTORY, Part.FOLDER)
    ]
    return [*([human("\n".join([structured.MORE_TOOLS, *more]))] if more else []), *rest]


def plain(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """With no word of tools or JSON."""
    said = (each for each in messages if each.type != "system" and not getattr(each, "tool_calls", None))
    rest = (each for each in said if part_of(each) is not Part.FOLDER)
    return [messages[0], *(_converted(each) if isinstance(each, ToolMessage) else each for each in rest)]


def step_schema(functions: Sequence[Function], field: str, *, checks: bool = False) -> dict[str, Any]:
    """With `checks`, it says whether the change is needed, and what follows must agree."""
    yes, no = ({"needed": {"const": each}} if checks else {} for each in (True, False))
    reply = _object(note=NOTE, **no, **{field: {"type": "string"}})
    return {"anyOf": [_object(note=NOTE, **yes, calls=_calls_to(functions)), reply]} if functions else reply


def calls_schema(functions: Sequence[Function]) -> dict[str, Any]:
    """With no note, in which it would guess the answer and then look only for that."""
    return _object(calls=_calls_to(functions))


def _calls_to(functions: Sequence[Function]) -> dict[str, Any]:
    options = [_object(name={"const": each["name"]}, arguments=_closed(each["parameters"])) for each in functions]
    return {"type": "array", "items": {"anyOf": options}, "minItems": 1, "maxItems": MOST_CALLS}


def _object(**fields: Any) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _closed(parameters: dict[str, Any]) -> dict[str, Any]:
    return parameters | {"additionalProperties": False}


def is_common(function: Function) -> bool:
    return function["name"] in (*EVERYDAY_TOOLS, *STEERING)


def _is_in_prefix(function: Function) -> bool:
    """Not `hand_over`, which comes and goes."""
    return function["name"] in (*EVERYDAY_TOOLS, find_tools.name)


def _signature(function: Function) -> str:
    """A third as long as its JSON schema."""
    required, fields = function["parameters"].get("required", ()), function["parameters"]["properties"]
    names = ", ".join(name + "?" * (name not in required) for name in fields)
    hints = "".join(f"\n  {name}: {hint}" for name, field in fields.items() if (hint := _hint(field)))
    return f"{function['name']}({names}): {function['description']}{hints}"


def _hint(field: dict[str, Any]) -> str:
    choices = "|".join(map(str, field.get("enum") or field.get("items", {}).get("enum") or ()))
    parts = ", ".join(field.get("properties") or field.get("items", {}).get("properties") or ())
    return " ".join(filter(None, (field.get("description"), choices, parts and f"{{{parts}}}")))


def _converted(message: BaseMessage) -> BaseMessage:
    """It keeps its record, which the guards go by."""
    kwargs = message.additional_kwargs
    if isinstance(message, ToolMessage):
        return HumanMessage(structured.RESULT.format(tool=message.name, result=message.text), additional_kwargs=kwargs)
    if isinstance(message, AIMessage):
        calls = [(call["name"], call["args"]) for call in message.tool_calls]
        return AIMessage(
            structured.step(choice_of(message).get("note", ""), message.text, calls), additional_kwargs=kwargs
        )
    if part_of(message) in (Part.HISTORY, Part.REQUEST):
        return HumanMessage(structured.SAID.format(request=message.text), additional_kwargs=kwargs)
    return message
