"""Standing instructions. One reaches every later prompt, so only the owner's own words can be one."""

from guards import labels
from guards.errors import Refused, TooLarge
from guards.labels import Label
from guards.phrases import plain_words
from guards.risk import Risk
from persona.instructions import Instruction
from tools.context import Context
from tools.routines import Which, choose, within_limit
from tools.tool import Plan, Result, tool
from tools.wording import listed

MOST_INSTRUCTIONS = 20


@tool(Risk.REMEMBER, quotes_owner=True)
def add_instruction(context: Context, text: str) -> Plan:
    """Keep a rule for how you behave from now on. Quote the owner's message exactly."""
    store, text = context.services.instructions, within_limit(" ".join(text.replace("<!--", "").split()))
    if not plain_words(text) or f" {plain_words(text)} " not in f" {plain_words(context.said)} ":
        raise Refused("A standing instruction has to be the owner's own words, from this message. Quote them exactly.")
    if len(store.all()) >= MOST_INSTRUCTIONS:
        raise TooLarge(f"There are {MOST_INSTRUCTIONS} standing instructions already. Drop one first.")

    def act() -> str:
        store.add(Instruction(text, is_private=plain_words(text) not in plain_words(context.public_words)))
        return f'That stands from now on: "{text}". "List my instructions" shows them all.'

    return Plan(f"Keep this standing instruction: {text}", act)


@tool(Risk.READ)
def list_instructions(context: Context) -> Plan:
    """List the owner's standing instructions."""
    every = context.services.instructions.all()
    lines = listed([f"{each.text} (number {number})" for number, each in enumerate(every, start=1)])
    return Plan(
        "List the instructions", lambda: Result(lines or "There are no standing instructions.", labels=_of(every))
    )


@tool(Risk.REMEMBER)
def drop_instruction(context: Context, which: Which) -> Plan:
    """Drop a standing instruction."""
    store = context.services.instructions
    every = {str(number): each for number, each in enumerate(store.all(), start=1)}
    texts = {number: each.text for number, each in every.items()}
    lines = {
        number: f"{'A private one' if each.is_private else each.text} (number {number})"
        for number, each in every.items()
    }
    chosen = [every[number] for number in choose(which, texts, lines, "standing instruction")]
    described = listed([each.text for each in chosen])

    def act() -> Result:
        for each in chosen:
            store.drop(each)
        return Result(f"Dropped:\n{described}", labels=_of(chosen))

    return Plan(f"Drop:\n{described}", act)


def _of(instructions: list[Instruction]) -> list[str]:
    return labels.merge([Label.PRIVATE] * any(each.is_private for each in instructions))
