"""Choosing what has to go when the owner asks to forget something, and noting it so that a crash can't undo that."""

import json
import re
from dataclasses import asdict, dataclass

from guards.database import Database
from memory.conversations.transcript import Recorded, Transcript
from memory.erasure.traces import Traces, is_telling, telling_values
from memory.facts.fact import OWNER, Fact
from memory.facts.ledger import Ledger
from memory.words import stems, words_of

EVERYTHING = re.compile(r"(?:every|any)thing\b.*?\babout |all (?:you know |mentions? )?(?:about|of) ", re.IGNORECASE)
BY_NUMBER = re.compile(r"(?:fact|number) #?(\d{1,9})", re.IGNORECASE)
ASKS_TO_FORGET = re.compile(r".{0,30}\b(?:forget|unlearn|erase)\b", re.IGNORECASE)
NO_PART_OF_IT = "fact thing told tell said say mention know remember ever earlier"
OFTEN_UNSAID = "use like love name call date day time number detail own get"
ECHOING_MESSAGES = 6
"""For so many messages after a fact comes up, a reply that names its value is taken to repeat it."""


@dataclass(frozen=True)
class Selection:
    facts: list[Fact]
    messages: list[Recorded]
    traces: Traces
    phrases: set[str]
    """What is looked for afterwards."""
    newest_fact: int = 0


@dataclass(frozen=True)
class Erasure:
    facts: list[int]
    positions: list[int]
    thread_id: str
    request_id: str
    """The request to forget, which goes too."""
    phrases: list[str]
    traces: Traces
    newest_fact: int = 0
    """Of those that the owner could be shown."""


@dataclass(frozen=True)
class Forgetting:
    database: Database
    ledger: Ledger
    transcript: Transcript

    async def select(self, what: str, request_id: str) -> Selection:
        """Only what has all the words. A near miss ("I use Vue", for Redux) must erase nothing."""
        subject, newest = EVERYTHING.sub("", what, count=1), await self.ledger.newest()
        facts, anywhere = await self.ledger.with_earlier_wordings(await self._facts_meant_by(subject)), subject != what
        traces = Traces.of(facts, subject, anywhere=anywhere)
        stating = [each for each in await self.transcript.where(traces.are_stated_in) if request_id not in _ids(each)]
        said = [each.message for each in stating if each.message.origin == "owner"]
        if not (facts or anywhere or any(not ASKS_TO_FORGET.match(each.text) for each in said)):
            return Selection([], [], traces, set())
        messages = await self._with_all_that_followed(facts, stating, traces)
        phrases = _phrases(facts) | ({subject} if traces.values == () or anywhere else set()) - {"me"}
        return Selection(facts, [each for each in messages if request_id not in _ids(each)], traces, phrases, newest)

    async def select_turn(self, turn: Recorded) -> Selection:
        facts = await self.ledger.with_earlier_wordings(await self.ledger.learned_from(turn.position))
        traces, opening = Traces.of(facts, ""), turn.message.text.partition("\n")[0][:200]
        pasted = await self.transcript.with_id(f"{turn.message.id}:pasted")
        messages = await self._with_all_that_followed(facts, [turn, *pasted], traces)
        return Selection(facts, messages, traces, _phrases(facts) | {opening})

    async def promise(self, selection: Selection, thread_id: str, request_id: str) -> None:
        """From here on the erasure happens, whatever else does. It can't run inside the run that it has to erase."""
        erasure = Erasure(
            facts=[fact.id for fact in selection.facts],
            positions=[each.position for each in selection.messages],
            thread_id=thread_id,
            request_id=request_id,
            phrases=sorted(filter(is_telling, selection.phrases)),
            traces=selection.traces,
            newest_fact=selection.newest_fact,
        )
        await self.database.query("INSERT INTO erasures (plan) VALUES (?)", json.dumps(asdict(erasure)))

    async def promised(self) -> dict[int, Erasure]:
        return {row["id"]: _erasure(row["plan"]) for row in await self.database.query("SELECT * FROM erasures")}

    async def messages_of(self, erasure: Erasure) -> list[Recorded]:
        """What the owner was shown, and the request with its question, answer and reply."""
        request = await self.transcript.with_id(erasure.request_id)
        request += await self.transcript.replies_to([erasure.request_id])
        return await self.transcript.at({*erasure.positions, *(each.position for each in request)})

    async def fulfilled(self, number: int) -> None:
        await self.database.query("DELETE FROM erasures WHERE id = ?", number)
        await self.database.scrub()

    async def _facts_meant_by(self, what: str) -> list[Fact]:
        if number := BY_NUMBER.fullmatch(what):
            return await self.ledger.get([int(number[1])])
        facts, asked = await self.ledger.facts(closed_too=True), stems(what) - stems(NO_PART_OF_IT)
        if what.lower() == "me":
            return facts
        for words in filter(None, (asked, asked - stems(OFTEN_UNSAID))):
            found = [fact for fact in facts if words <= stems(fact.searched_text)]
            found = [fact for fact in found if words <= stems(fact.text)] or found
            # "I use Python" is not meant for "Ana uses Python", though that has its words.
            found = [fact for fact in found if "i" in words_of(what) and "i" in words_of(fact.text)] or found
            owners = [fact for fact in found if fact.subject == OWNER]
            if found := owners if "i" in words_of(what) or (owners and "my" in words_of(what)) else found:
                return found
        return []

    async def _with_all_that_followed(
        self, facts: list[Fact], stating: list[Recorded], traces: Traces
    ) -> list[Recorded]:
        ids, mentions = [fact.id for fact in facts], await self.transcript.where(traces.are_mentioned_in)
        used, owners = (
            await self.ledger.requests_that_used(ids),
            [each for each in mentions if each.message.origin == "owner"],
        )
        # "I switched from Redux to Zustand" says that I used Redux, though its fact doesn't.
        successors = [
            fact.id
            for fact in await self.ledger.facts(closed_too=True)
            if traces.are_mentioned_in(fact.quote) and not traces.are_mentioned_in(fact.text)
        ]
        said = await self.transcript.at(await self.ledger.sources(ids + successors)) + stating
        # An earlier request to forget it, however it was worded, was answered by a preview that states it.
        previewed = {each.message.reply_to for each in stating if each.message.origin == "tool"}
        said += [each for each in owners if each.message.id in previewed or ASKS_TO_FORGET.match(each.message.text)]
        replies = await self.transcript.replies_to({*used, *(each.message.id for each in said)})
        following = await self.transcript.following((each.position for each in said + replies), ECHOING_MESSAGES)
        brought_up = {each.message.id for each in owners}
        echoes = [
            each
            for each in mentions
            if each.position in following
            and each.message.origin in ("model", "tool")
            and each.message.reply_to not in brought_up
        ]
        return await self.transcript.with_copies(each.position for each in said + replies + echoes)


def _ids(recorded: Recorded) -> tuple[str, str | None]:
    return recorded.message.id, recorded.message.reply_to


def _phrases(facts: list[Fact]) -> set[str]:
    return {text for fact in facts for text in (fact.text, fact.quote, *telling_values(fact))}


def _erasure(plan: str) -> Erasure:
    fields = json.loads(plan)
    traces = fields["traces"]
    groups = {name: tuple(map(tuple, traces[name])) for name in ("stated", "values")}
    return Erasure(**fields | {"traces": Traces(**groups, anywhere=traces["anywhere"])})
