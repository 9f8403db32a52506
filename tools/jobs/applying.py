"""One instruction, applied to each part of a long text or to each of many files. No prompt holds more than a part."""

import asyncio
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import Field

from guards.errors import BadInput, JarvisError, ModelError, TooLarge
from guards.models.fitting import size
from guards.models.guarded import was_cut_off
from guards.models.messages import Part, human, system
from guards.models.tokens import count
from guards.risk import Risk
from persona import prompts
from persona.prompts import FENCE
from tools.arguments import AnyFilesToRead, AnyNewPath
from tools.context import Context
from tools.files.documents import read_any
from tools.files.writing import write_file
from tools.long_results import page_of
from tools.tool import Plan, Result, tool
from tools.wording import amount

MOST_CHARACTERS = 2_000_000
SMALLEST_PART_TOKENS = 60
LOOK_SECONDS = 0.2
MOST_ROUNDS = 6
COMBINED = "Notes on all the parts, in order"
ATTACHED = "The pasted text"
Instruction = Annotated[str, Field(description="What to do to each text. It names no file.")]


class Stopped(Exception):
    """By the owner, or by the job's budget."""


@tool(Risk.READ, untrusted=True)
def apply_to_each(
    context: Context,
    instruction: Instruction,
    path: AnyFilesToRead = None,
    save_as: AnyNewPath = None,
    show: bool = False,
    combine: bool = False,
) -> Plan:
    """Translate, rewrite or extract from a text of any length, or each of many files. With no path, the pasted text.
    To summarize, `combine` the parts. The result is saved, or shown to the owner if `show`, or else given to you."""
    if not instruction.strip() or not (path or context.attachment):
        raise BadInput("Give an instruction, and the path of the files to apply it to.")
    if save_as:
        write_file.plan(context, save_as, "-")  # So that a bad name is refused before the work.

    async def act() -> Result:
        texts, unread = await asyncio.to_thread(_texts, context, path)
        # What is to be combined comes out shorter, so more of it can go in.
        limit = context.services.part_tokens * (3 if combine else 1)
        work = _Work(context, instruction, {name: _parts(text, limit) for name, text in texts})
        try:
            results = {name: await work.on(name) for name in work.parts}
            if combine and work.total > 1:
                results = {COMBINED: await work.combined(results, limit)}
        except Stopped:
            return Result(
                f"I did {work.done} of {amount(work.total, 'part')}.", False, tokens=work.tokens, is_partial=True
            )
        is_several = len(results) + len(unread) > 1
        sections = (f"## {name}\n\n{text.strip()}\n" if is_several else text for name, text in results.items())
        whole, told = (
            "\n".join([*sections, *unread]),
            "\n".join([f"Did all of it, in {amount(work.total, 'part')}.", *unread]),
        )
        if save_as:
            return Result(told, then=(write_file.name, {"path": str(save_as), "content": whole}), tokens=work.tokens)
        return Result(told if show else whole, for_owner=whole * show, tokens=work.tokens)

    return Plan(f"Apply to each part: {instruction}", act, slow=True)


@dataclass
class _Work:
    context: Context
    instruction: str
    parts: dict[str, list[str]]
    began: float = field(default_factory=time.monotonic)
    done: int = 0
    tokens: int = 0

    @property
    def total(self) -> int:
        return sum(map(len, self.parts.values()))

    async def on(self, name: str) -> str:
        results = []
        for part in self.parts[name]:
            results.append(await self._on_one(name, part))
            self.done += 1
        return "".join(results)

    async def combined(self, results: dict[str, str], limit: int) -> str:
        """Round after round, until one prompt holds all that is left."""
        text = "\n\n".join(f"{name}:\n{each}" for name, each in results.items())
        for _ in range(MOST_ROUNDS):
            self.parts[name := f"{COMBINED} ({len(self.parts)})"] = _parts(text, limit)
            shorter = await self.on(name)
            if len(self.parts[name]) == 1 or len(shorter) >= len(text):
                break
            text = shorter
        return shorter.strip()

    async def _on_one(self, name: str, part: str) -> str:
        """With the part's own space round it, so that paragraphs stay apart."""
        if not (text := part.strip()):
            return part
        kept, thread_id = self.context.services.parts, self.context.thread_id
        question = prompts.one_part(name, text, self.instruction)
        if (answer := await asyncio.to_thread(kept.get, thread_id, question)) is None:
            if (answer := await self._ask(question)) is None:
                if count(text) < SMALLEST_PART_TOKENS:
                    raise ModelError(
                        f"The model's answer to a short part of {name} never ends. Reword the instruction."
                    )
                answer = "".join([await self._on_one(name, half) for half in _parts(text, count(text) * 2 // 3)])
            await asyncio.to_thread(kept.keep, thread_id, question, answer := _unfenced(answer, text))
        return part[: len(part) - len(part.lstrip())] + answer + part[len(part.rstrip()) :]

    async def _ask(self, question: str) -> str | None:
        """None if the answer was cut off."""
        context = self.context
        if self.tokens and (
            self.tokens >= context.tokens_left or time.monotonic() - self.began >= context.seconds_left
        ):
            raise Stopped
        context.tell(f"Working on part {self.done + 1} of {self.total}.")
        standing = [each.text for each in await asyncio.to_thread(context.services.instructions.all)]
        rules = "\n\n".join([prompts.ON_EACH, *[prompts.standing(standing)] * bool(standing)])
        prompt = [system(rules), human(question, Part.REQUEST)]
        asking = asyncio.ensure_future(context.services.ask_model(prompt, context.model))
        while not (await asyncio.wait([asking], timeout=LOOK_SECONDS))[0]:
            if context.abandon.is_set():
                asking.cancel()
                raise Stopped
        self.tokens += size(*prompt, answer := asking.result())
        return None if was_cut_off(answer) else answer.text.strip()


def _unfenced(answer: str, text: str) -> str:
    """Without the quotes that the prompt put round the text. Those of a docstring stay."""
    added = answer.count(FENCE) - text.count(FENCE)
    if added > 1 and answer.startswith(FENCE) and answer.endswith(FENCE):
        return answer.removeprefix(FENCE).removesuffix(FENCE).strip()
    if added > 0 and added % 2:
        return (answer.removesuffix(FENCE) if answer.endswith(FENCE) else answer.removeprefix(FENCE)).strip()
    return answer


def _texts(context: Context, paths: list[Path] | None) -> tuple[list[tuple[str, str]], list[str]]:
    """With a line for each file that can't be read."""
    texts, unread, total = [] if paths else [(ATTACHED, context.attachment)], [], 0
    for path in paths or ():
        try:
            texts.append((context.paths.show(path), read_any(path, scans=True)))
        except (JarvisError, OSError) as error:
            unread.append(f"{context.paths.show(path)} was left out: {error}")
            continue
        if (total := total + len(texts[-1][1])) > MOST_CHARACTERS:
            raise TooLarge(f"That is more than {MOST_CHARACTERS:,} characters. Take fewer files at a time.")
    if not texts:
        raise BadInput(unread[0])
    return texts, unread


def _parts(text: str, limit: int) -> list[str]:
    parts, start = [], 0
    while start < len(text):
        parts.append(page_of(text, start, limit))
        start += len(parts[-1])
    return parts
