"""Markdown pages of the current facts. What the owner adds is learned, and what they remove is closed."""

import asyncio
import sqlite3
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from guards.database import Database
from guards.errors import BadInput, NotFound, suggest
from guards.files import read_text, write_private
from guards.redaction import is_credential
from memory.facts.fact import LONGEST_FACT, OWNER, Fact, Topic, as_given
from memory.facts.ledger import Ledger
from memory.facts.reconcile import Reconciler
from memory.wiki.page import Block, blocks_of, changed_lines, with_lines, with_names, without, without_bold, words_key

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

    async def sync(self, erased: Collection[str] = (), headings: Collection[str] = ()) -> None:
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
        if people := blocks.get(Topic.PEOPLE):
            blocks[Topic.PEOPLE] = with_names(people, known[Topic.PEOPLE].__contains__)
        blocks = {topic: without(page, erased, headings) for topic, page in blocks.items()}
        present = {each.words for page in blocks.values() for each in page}
        lines = known | {
            topic: await self._read_back(topic, page, known[topic], present) for topic, page in blocks.items()
        }
        on_a_page = {line.fact for page in lines.values() for line in page.values()}
        # A page that was deleted or emptied is written again, since that is more often a slip than a correction.
        removed = {line.fact for topic, text in pages.items() if text.strip() for line in known[topic].values()}
        await self._ledger.close(each for each in removed - on_a_page if each)
        await self._take_new_spellings(blocks, lines)
        facts = {fact.id: fact for fact in await self._ledger.facts()}
        stale = {topic: _stale(topic, blocks[topic], lines[topic], facts) for topic in pages}
        lines |= {
            topic: {key: line for key, line in lines[topic].items() if key not in stale[topic]} for topic in pages
        }
        placed = {line.fact for page in lines.values() for line in page.values()}
        new = [fact for fact in facts.values() if fact.id not in placed]
        written = [
            await self._compile(topic, pages[topic], without(blocks[topic], stale[topic]), lines[topic], new)
            for topic in pages
        ]
        self._seen = await asyncio.to_thread(self._stamps) if all(written) else None

    async def page(self, name: str) -> str:
        return await asyncio.to_thread(self._read, topic_named(name))

    async def facts_on(self, topic: Topic) -> list[Fact]:
        return await self._ledger.get(line.fact for line in (await self._known(topic)).values() if line.fact)

    async def drop_lines(self, ids: Collection[int], erased: Collection[Fact] = ()) -> None:
        """Even the owner's own, and from our copy of a page that can't be read."""
        doomed = {row["words"] for row in await self._database.query("SELECT * FROM wiki_lines") if row["fact"] in ids}
        await self.sync(doomed, set(map(_heading, erased)))
        for words in doomed:
            await self._database.query("DELETE FROM wiki_lines WHERE words = ?", words)

    async def respell(self, fact: Fact, text: str) -> None:
        with suppress(BadInput):
            page = await self.page(fact.topic)
            await asyncio.to_thread(self.write, fact.topic, page, page.replace(f" {fact.text}\n", f" {text}\n"))

    async def _read_back(
        self, topic: Topic, blocks: list[Block], known: dict[str, Line], present: set[str]
    ) -> dict[str, Line]:
        lines, replaced = {}, changed_lines(list(known), [each.words for each in blocks if each.words], present)
        for block in (each for each in blocks if each.words):
            earlier = known[replaced[block.words]].fact if block.words in replaced else None
            lines[block.words] = known.get(block.words) or Line(await self._learn(topic, block, earlier), True)
        return lines

    async def _take_new_spellings(self, blocks: dict[Topic, list[Block]], lines: dict[Topic, dict[str, Line]]) -> None:
        """A line is known by its words, so to correct an accent or a sign makes no new line."""
        spellings = (
            (line.fact, block.statement.rstrip("."))
            for topic, page in blocks.items()
            for block in page
            if (line := lines[topic].get(block.words)) and line.fact
        )
        for fact in await self._ledger.get(written := dict(spellings)):
            text = written[fact.id]
            if text != without_bold(fact.text).rstrip(".") and words_key(text) == words_key(fact.text):
                await self._ledger.respell(fact, text)

    async def _learn(self, topic: Topic, block: Block, earlier: int | None) -> int | None:
        if len(text := block.statement) > LONGEST_FACT or is_credential(text):
            self.problems.append(f"A line of {topic}.md is too long or holds a secret, so I left it unlearned.")
            return None
        marks = tuple(label for fact in await self._ledger.get([earlier] if earlier else []) for label in fact.labels)
        claim = as_given(text.rstrip("."), self._now(), "wiki", marks)
        return (await self._reconciler.reword(replace(claim, topic=topic), [earlier] if earlier else [])).id

    async def _compile(
        self, topic: Topic, before: str, blocks: list[Block], lines: dict[str, Line], unplaced: list[Fact]
    ) -> bool:
        """False if the owner saved the page meanwhile."""
        # Two facts in the same words share a line.
        by_words = {words_key(fact.text): fact for fact in unplaced if fact.topic is topic}
        new, sections = [fact for words, fact in by_words.items() if words not in lines], dict[str, list[str]]()
        for fact in new:
            sections.setdefault(_heading(fact), []).append(fact.text)
        opening = [] if before.strip() else [Block(HEADER.format(title=topic.replace("_", " ").capitalize()), "")]
        page = with_lines(opening + blocks, sections)
        if page != before and not await asyncio.to_thread(self.write, topic, before, page):
            return False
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

    def write(self, topic: Topic, expected: str, page: str) -> bool:
        """Only if the page is still as expected."""
        if unchanged := self._read(topic) == expected:
            self.folder.mkdir(mode=0o700, exist_ok=True)
            write_private(self.folder / f"{topic}.md", page)
        return unchanged

    def _stamps(self) -> object:
        paths = (self.folder / f"{topic}.md" for topic in Topic)
        return [(stat.st_mtime_ns, stat.st_size) for stat in (path.stat() for path in paths if path.exists())]


def _heading(fact: Fact) -> str:
    """Whom it is about, or else its part of the owner's life. "My sister is Ana" is about Ana."""
    is_someone = fact.area in ("family", "friends", "pets") and fact.value[:1].isupper()
    name = fact.subject if fact.subject != OWNER else fact.value if is_someone else fact.area
    return " ".join((name[:1].upper() + name[1:]).split())


def _stale(topic: Topic, blocks: list[Block], lines: dict[str, Line], current: dict[int, Fact]) -> set[str]:
    """Those of our own lines whose fact has ended, or has been read since and belongs elsewhere."""
    loose = {block.words for block in takewhile(lambda each: not each.heading, blocks)}
    return {
        words
        for words, line in lines.items()
        if not line.is_owners
        and (
            not (fact := current.get(line.fact or 0))
            or (fact.topic, words_key(fact.text)) != (topic, words)
            or (words in loose and _heading(fact))
        )
    }


def topic_named(name: str) -> Topic:
    word = name.lower().removesuffix(".md").replace(" ", "_")
    for topic in Topic:
        if word in (topic, topic.removesuffix("s"), topic.removeprefix("user_")):
            return topic
    raise NotFound(f"The wiki has no page '{name[:60]}'. {suggest(word[:60], Topic)}")
