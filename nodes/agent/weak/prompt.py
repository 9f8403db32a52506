"""A conversation and its tools, in the form that a weak model is shown, and the schema of what it may answer."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from guards.models.messages import Part, assistant, human, part_of, system, with_record
from persona import structured
from persona.agents import EVERYDAY_TOOLS
from persona.structured_examples import EXAMPLES, TOOL_EXAMPLES
from tools.steering import STEERING, find_tools

Function = dict[str, Any]
Step = dict[str, Any]
Ask = Callable[[list[BaseMessage], dict[str, Any]], Awaitable[Step]]
"""Puts some more messages after the request, and gives the answer under a schema."""
NOTE = {"type": "string", "maxLength": 160}
MOST_CALLS = 8
CHOICE = "structured"


def choice_of(message: BaseMessage) -> dict[str, Any]:
    """How the wrapper came to a message. Empty if a model made it unaided."""
    return dict(message.response_metadata.get(CHOICE, {}))


def prefix(messages: Sequence[BaseMessage], functions: Sequence[Function], *, with_intent: bool) -> list[BaseMessage]:
    """What seldom changes from one request to the next, and so is in the prompt cache."""
    common = [_signature(each) for each in functions if _is_in_prefix(each)]
    # "That one" is understood only if the last exchange is next to the request.
    earlier, last = split_history(messages)
    instructions = structured.INSTRUCTIONS if with_intent else structured.TOOL_INSTRUCTIONS
    exchanges = EXAMPLES if with_intent else TOOL_EXAMPLES
    examples = (message for asked, answer in exchanges for message in (human(asked), assistant(answer)))
    return [
        messages[0],  # The persona. These instructions stand in for the other rules on tools.
        system("\n".join([instructions, *common])),
        *(each for each in messages if part_of(each) is Part.BACKGROUND),
        *(
            with_record(message, part=Part.EXAMPLE.value, group=Part.EXAMPLE.value)
            for message in (*examples, human(structured.EXAMPLES_END))
        ),
        *map(_converted, earlier),
        *(each for each in messages if part_of(each) is Part.FOLDER),
        *map(_converted, last),
    ]


def split_history(messages: Sequence[BaseMessage]) -> tuple[list[BaseMessage], list[BaseMessage]]:
    """The earlier exchanges, and the last."""
    history = [each for each in messages if part_of(each) is Part.HISTORY]
    last = max((at for at, each in enumerate(history) if each.type == "human"), default=0)
    return history[:last], history[last:]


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


def calling(tool: str, **arguments: Any) -> Step:
    return {"calls": [{"name": tool, "arguments": arguments}]}


def step_schema(functions: Sequence[Function], most: int, field: str, notes: Sequence[str]) -> dict[str, Any]:
    """After any `notes`, it says whether a call is needed, and what follows must agree."""
    yes, no = (dict.fromkeys(notes, NOTE) | {"needed": {"const": each}} if notes else {} for each in (True, False))
    reply = object_of(**no, **{field: {"type": "string"}})
    return {"anyOf": [object_of(**yes, calls=_calls_to(functions, most)), reply]} if functions else reply


def lookup_schema(functions: Sequence[Function], *, may_know: bool) -> dict[str, Any]:
    """Once it has said that the files don't state the answer, it has no room to guess one about the owner."""
    yes, no = ({"quote": NOTE, "states_it": {"const": each}} for each in (True, False))
    free, fixed = ({structured.REPLY: each} for each in ({"type": "string"}, {"const": structured.NOT_IN_THE_FILES}))
    own, common = ({"question_is_about": {"const": each}} for each in ("the owner's own life", "the world"))
    unstated = [no | own | fixed, no | common | free] if may_know else [no | fixed]
    calls = [no | {"calls": _calls_to(functions, 1)}] * bool(functions)
    return {"anyOf": [object_of(**each) for each in (yes | free, *unstated, *calls)]}


def calls_schema(functions: Sequence[Function], most: int) -> dict[str, Any]:
    return object_of(calls=_calls_to(functions, most))


def _calls_to(functions: Sequence[Function], most: int) -> dict[str, Any]:
    options = [object_of(name={"const": each["name"]}, arguments=_arguments_of(each)) for each in functions]
    return {"type": "array", "items": {"anyOf": options}, "minItems": 1, "maxItems": most}


def object_of(**fields: Any) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _arguments_of(function: Function) -> dict[str, Any]:
    """It writes every argument that there is, so it needs a way to leave one empty."""
    parameters: dict[str, Any] = function["parameters"] | {"additionalProperties": False}
    optional = [] if is_common(function) else parameters["properties"].keys() - set(parameters.get("required", ()))
    nullable = {name: {"anyOf": [parameters["properties"][name], {"type": "null"}]} for name in optional}
    return parameters | {"properties": parameters["properties"] | nullable}


def is_common(function: Function) -> bool:
    return function["name"] in (*EVERYDAY_TOOLS, *STEERING)


def _is_in_prefix(function: Function) -> bool:
    """Not `hand_over`, which comes and goes."""
    return function["name"] in (*EVERYDAY_TOOLS, find_tools.name)


def _signature(function: Function) -> str:
    """A third as long as its JSON schema."""
    required, fields = function["parameters"].get("required", ()), function["parameters"]["properties"]
    mark = "?" if is_common(function) else "=null"
    names = ", ".join(name + mark * (name not in required) for name in fields)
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
        return AIMessage(structured.step(message.text, calls), additional_kwargs=kwargs)
    if part_of(message) in (Part.HISTORY, Part.REQUEST):
        return HumanMessage(structured.SAID.format(request=message.text), additional_kwargs=kwargs)
    return message
