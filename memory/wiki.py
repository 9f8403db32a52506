"""Markdown pages of the current facts. What the owner adds is learned, and what they remove is closed."""

import asyncio
import sqlite3
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from guards.database import Database
from guards.errors import BadInput, NotFound, suggest
from guards.files import read_text, write_private
from memory.facts import LONGEST_FACT, Fact, Topic
from memory.language.reading import claim_of
from memory.language.statements import Statement
from memory.language.worth import is_credential
from memory.ledger import Ledger
from memory.reconcile import Reconciler
from memory.wiki_page import Block, blocks_of, changed_lines, with_lines, words_key

HEADER = "# {title}\n\n<!-- Change, add or remove a line, and JARVIS takes it as a correction. Format 1. -->\n\n"
LARGEST_PAGE_BYTES = 10_000_000


@dataclass(frozen=True)
class Line:
    """A statement that was on a page when it was last read or written."""

    fact: int | None
    is_owners: bool


class Wiki:
    """Callers hold the memory's lock."""

    def __init__(
        self, folder: Path, database: Database, ledger: Ledger, reconciler: Reconciler, now: Callable[[], datetime]
    ) -> None:
        self.folder = folder
        self._database = database
        self._ledger = ledger
        self._reconciler = reconciler
        self._now = now
        self._seen: object = None
        self.problems: list[str] = []
        self.unreadable: set[Topic] = set()

    async def is_edited(self) -> bool:
        return await asyncio.to_thread(self._stamps) != self._seen

    async def sync(self, erased: Collection[str] = ()) -> None:
        """Read the owner's edits back, then bring the pages up to date. One that can't be read is left as it is."""
        pages, self.problems = {}, []
        for topic in Topic:
            try:
                pages[topic] = await asyncio.to_thread(self._read, topic)
            except BadInput as error:
                self.problems.append(f"{error} Until then, that page is neither read nor updated.")
        self.unreadable = set(Topic) - pages.keys()
        known = {topic: await self._known(topic) for topic in Topic}
        blocks = {topic: blocks_of(text, known[topic].__contains__) for topic, text in pages.items()}
        blocks = {topic: [each for each in page if each.words not in erased] for topic, page in blocks.items()}
        present = {each.words for page in blocks.values() for each in page}
        lines = known | {
            topic: await self._read_back(topic, page, known[topic], present) for topic, page in blocks.items()
        }
        on_a_page = {line.fact for page in lines.values() for line in page.values()}
        # A page that was deleted or emptied is written again, since that is more often a slip than a correction.
        removed = {line.fact for topic, text in pages.items() if text.strip() for line in known[topic].values()}
        await self._ledger.close(each for each in removed - on_a_page if each)
        await self._take_new_spellings(blocks, lines)
        facts = await self._ledger.facts()
        written = [
            await self._compile(topic, pages[topic], blocks[topic], lines[topic], facts, on_a_page) for topic in pages
        ]
        self._seen = await asyncio.to_thread(self._stamps) if all(written) else None

    async def page(self, name: str) -> str:
        return await asyncio.to_thread(self._read, topic_named(name))

    async def facts_on(self, topic: Topic) -> list[Fact]:
        return await self._ledger.get(line.fact for line in (await self._known(topic)).values() if line.fact)

    async def drop_lines(self, facts: Collection[int]) -> None:
        """Even the owner's own, and from our copy of a page that can't be read."""
        doomed = {
            row["words"] for row in await self._database.query("SELECT * FROM wiki_lines") if row["fact"] in facts
        }
        await self.sync(doomed)
        for words in doomed:
            await self._database.query("DELETE FROM wiki_lines WHERE words = ?", words)

    async def respell(self, fact: Fact, text: str) -> None:
        with suppress(BadInput):
            page = await self.page(fact.topic)
            await asyncio.to_thread(self._write, fact.topic, page, page.replace(f" {fact.text}\n", f" {text}\n"))

    async def _read_back(
        self, topic: Topic, blocks: list[Block], known: dict[str, Line], present: set[str]
    ) -> dict[str, Line]:
        lines, replaced = {}, changed_lines(list(known), [each.words for each in blocks if each.words], present)
        for block in (each for each in blocks if each.words):
            earlier = known[replaced[block.words]].fact if block.words in replaced else None
            lines[block.words] = known.get(block.words) or Line(await self._learn(topic, block, earlier), True)
        return lines

    async def _take_new_spellings(self, blocks: dict[Topic, list[Block]], lines: dict[Topic, dict[str, Line]]) -> None:
        """A line is known by its words, so to correct an accent or a sign in one of ours makes no new line."""
        ours = (
            (line.fact, block.statement.rstrip("."))
            for topic, page in blocks.items()
            for block in page
            if (line := lines[topic].get(block.words)) and line.fact and not line.is_owners
        )
        for fact in await self._ledger.get(written := dict(ours)):
            if (text := written[fact.id]) != fact.text.replace("**", "").rstrip("."):
                await self._ledger.respell(fact, claim_of(Statement(text, text), fact.said_at, "wiki"))

    async def _learn(self, topic: Topic, block: Block, earlier: int | None) -> int | None:
        if len(text := block.statement) > LONGEST_FACT or is_credential(text):
            self.problems.append(f"A line of {topic}.md is too long or holds a secret, so I left it unlearned.")
            return None
        claim = claim_of(Statement(text, text.rstrip(".")), self._now(), "wiki")
        return (await self._reconciler.reword(replace(claim, topic=topic), [earlier] if earlier else [])).id

    async def _compile(
        self,
        topic: Topic,
        before: str,
        blocks: list[Block],
        lines: dict[str, Line],
        facts: list[Fact],
        placed: set[int | None],
    ) -> bool:
        """False if the owner saved the page meanwhile."""
        current = {fact.id for fact in facts}
        stale = {words for words, line in lines.items() if not line.is_owners and line.fact not in current}
        new = [fact for fact in facts if fact.topic is topic and fact.id not in placed]
        opening = [] if before.strip() else [Block(HEADER.format(title=topic.replace("_", " ").capitalize()), "")]
        page = with_lines(opening + [each for each in blocks if each.words not in stale], (each.text for each in new))
        if page != before and not await asyncio.to_thread(self._write, topic, before, page):
            return False
        lines = {words: line for words, line in lines.items() if words not in stale}
        await self._remember(topic, lines | {words_key(fact.text): Line(fact.id, False) for fact in new})
        return True

    async def _known(self, topic: Topic) -> dict[str, Line]:
        rows = await self._database.query("SELECT * FROM wiki_lines WHERE page = ? ORDER BY rowid", topic)
        return {row["words"]: Line(row["fact"], bool(row["owners"])) for row in rows}

    async def _remember(self, topic: Topic, lines: dict[str, Line]) -> None:
        def work(connection: sqlite3.Connection) -> None:
            connection.execute("DELETE FROM wiki_lines WHERE page = ?", (topic,))
            rows = [(topic, words, line.fact, line.is_owners) for words, line in lines.items()]
            connection.executemany("INSERT INTO wiki_lines VALUES (?, ?, ?, ?)", rows)

        if lines != await self._known(topic):
            await self._database.run(work)

    def _read(self, topic: Topic) -> str:
        return read_text(self.folder / f"{topic}.md", LARGEST_PAGE_BYTES)

    def _write(self, topic: Topic, expected: str, page: str) -> bool:
        if unchanged := self._read(topic) == expected:
            self.folder.mkdir(mode=0o700, exist_ok=True)
            write_private(self.folder / f"{topic}.md", page)
        return unchanged

    def _stamps(self) -> object:
        paths = (self.folder / f"{topic}.md" for topic in Topic)
        return [(stat.st_mtime_ns, stat.st_size) for stat in (path.stat() for path in paths if path.exists())]


def topic_named(name: str) -> Topic:
    word = name.lower().removesuffix(".md").replace(" ", "_")
    for topic in Topic:
        if word in (topic, topic.removesuffix("s"), topic.removeprefix("user_")):
            return topic
    raise NotFound(f"The wiki has no page '{name[:60]}'. {suggest(word[:60], Topic)}")
