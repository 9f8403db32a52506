"""Remembering, showing and searching. A fact that isn't in the owner's own words is shown to them first."""

import asyncio
import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from guards import labels
from guards.dates.periods import Period, period_in, period_of
from guards.dates.when import resolve
from guards.errors import BadInput, ModelError, NotFound, Refused, TooLarge
from guards.labels import Label
from guards.redaction import is_credential
from guards.risk import Risk
from memory.conversations.transcript import FORGOTTEN, Recorded
from memory.facts.fact import LONGEST_FACT, Fact, Topic, as_given
from memory.wiki.sync import topic_named
from memory.wording import dated, day, explained, passage_about, question_about
from memory.words import stems
from tools.context import Context
from tools.tool import Plan, Result, tool
from tools.wording import amount, listed

MOST_SHOWN = 40
MOST_FOUND = 5
UNTIL_RESUMED = timedelta(days=36500)


@tool(Risk.REMEMBER)
async def remember(context: Context, text: str = "") -> Plan:
    """Keep a fact about the owner in memory, in their own words, when they ask you to."""
    memory, now = context.services.memory, context.services.now()
    if await memory.progress.paused_until():
        raise Refused('Learning is paused, so I have not kept that. Say "resume learning" first.')
    source = await said(context, back=0 if text else 1)
    if Label.UNLEARNED in source.message.labels:
        raise BadInput("That was said while learning was paused. Say it in full.")
    if not (text := text or source.message.text).strip():
        raise BadInput("There is nothing to remember. Give the fact as `text`.")
    if len(text) > LONGEST_FACT:
        raise TooLarge(f"A fact can have up to {LONGEST_FACT:,} characters, so I have not kept that. Make it shorter.")
    if is_credential(text):
        raise Refused(
            'That looks like a password or a key, so I have not learned it. "Forget what I just said" erases it from '
            "this conversation too."
        )
    # A model may have taken it from earlier speech, or from the screen.
    is_just_said = context.from_owner or stems(text) <= stems(source.message.text)
    seen = () if is_just_said else context.labels - {Label.MEMORY, Label.TOOL, Label.PASSAGE}
    marks = tuple(sorted(labels.private([*source.message.labels, *seen])))
    claim = as_given(text[:1].upper() + text[1:] if text.split()[0].islower() else text, now, "told", marks)

    async def act() -> Result:
        outcome, unchecked = await memory.keep(claim, source.position), ""
        # Otherwise it is read later, as asking a small model now would cost it its prompt cache.
        if outcome.is_new and await memory.reconciler.related(outcome.fact, outcome.fact.id):
            try:
                outcome = await context.services.read_fact(outcome.fact)
            except ModelError:
                unchecked = "The model gave no answer, so I will check later whether that replaces anything."
            await memory.update_wiki()
        doubt = await memory.ledger.take_doubt([outcome.fact])
        lines = [f'{"Noted" if outcome.is_new else "I knew that already"}: "{outcome.fact.text}".', unchecked]
        lines += [f'That replaces "{fact.text}".' for fact in outcome.closed]
        lines += [question_about(*doubt)] if doubt else []
        return await drawn_from(context, [outcome.fact, *outcome.closed, *doubt], " ".join(filter(None, lines)))

    return Plan(f"Remember:\n{listed([claim.text])}", act, asks=not context.is_typed(text), slow=True)


@tool(Risk.READ)
def list_facts(context: Context, about: str = "", when: str = "") -> Plan:
    """List what you remember about the owner or one subject, now or `when`."""
    memory, period = context.services.memory, _period(when, context.services.now())

    async def act() -> Result:
        await memory.read_wiki_edits()
        if about:
            every = (await memory.facts_for(about, MOST_SHOWN, period)).facts
        else:
            every = [fact for fact in await memory.ledger.facts(closed_too=bool(period)) if fact.holds(period)]
        shown = sorted(every[-MOST_SHOWN:], key=lambda fact: list(Topic).index(fact.topic))
        lines = [dated(fact) if fact.valid_to or fact.rival else fact.text for fact in shown]
        parts = [f"From what you have told me:\n{listed(lines)}"] if shown else []
        if more := len(every) - len(shown):
            parts.append(f"There are {amount(more, 'older fact')} too. `jarvis memory list` shows them all.")
        elif about and len(shown) == MOST_SHOWN:
            parts.append("There may be more. `jarvis memory list` shows them all.")
        if not about and (profile := await asyncio.to_thread(context.services.profile)):
            parts.append(f"Your profile says:\n{profile}")
        nothing = f'I know nothing about {"that" if about or when else "you"} yet. Tell me with "remember that…".'
        return await drawn_from(context, shown, "\n\n".join(parts) or nothing)

    return Plan("List what I know", act)


def _period(phrase: str, now: datetime) -> Period | None:
    if phrase.strip().lower() == "ever":
        return Period(now.replace(year=1900, day=1), now + timedelta(1))
    if phrase.strip() and not (period := period_of(phrase, now)):
        raise BadInput(f"I can't tell when '{phrase[:60]}' is. Give it like 'ever', 'last spring' or 'May 2025'.")
    return period if phrase.strip() else None


@tool(Risk.READ)
def explain_memory(context: Context, about: str = "") -> Plan:
    """Say when the owner told you a fact, or which facts your last reply drew on."""
    memory = context.services.memory

    async def act() -> Result:
        if about:
            facts = (await memory.facts_for(about, 1)).facts
        else:
            facts = await memory.ledger.used_for((await said(context, back=1)).message.id)
        reasons = [explained(fact, await memory.sources_of(fact)) for fact in facts[-MOST_FOUND:]]
        reasons += ["It drew on more. `jarvis memory why NUMBER` explains any fact."] * (len(facts) > MOST_FOUND)
        return await drawn_from(context, facts, "\n\n".join(reasons) or "Nothing that I remember says so.")

    return Plan("Say where a fact came from", act)


@tool(Risk.READ)
def show_wiki(context: Context, page: str = "") -> Plan:
    """Show the wiki of what you remember: profile, people, projects, coding or habits."""
    memory, topics = context.services.memory, [topic_named(page)] if page else list(Topic)

    async def act() -> Result:
        await memory.update_wiki()
        pages = [re.sub(r"<!--.*?-->\n*", "", await memory.wiki.page(topic)).strip() for topic in topics]
        text = "\n\n".join((f"From `{memory.wiki.folder}`, where you can edit it:", *pages))
        return await drawn_from(context, [fact for topic in topics for fact in await memory.wiki.facts_on(topic)], text)

    return Plan("Show the wiki", act)


@tool(Risk.REMEMBER)
def pause_learning(context: Context, duration: str = "") -> Plan:
    """Stop learning from what the owner says, for a `duration` such as "10 minutes" or until resumed."""
    now = context.services.now()
    until: datetime = resolve(duration, now) if duration else now + UNTIL_RESUMED

    async def act() -> str:
        await context.services.memory.progress.pause(until)
        end = f"{until:%H:%M}{'' if until.date() == now.date() else f' on {day(until)}'}"
        ending = end if duration else 'you say "resume learning"'
        return f"Until {ending}, nothing that you say is learned, searched or put in the day log."

    return Plan("Pause learning", act, Risk.HARMLESS if context.from_owner else None)


@tool(Risk.HARMLESS)
def resume_learning(context: Context) -> Plan:
    """Start learning from what the owner says again."""

    async def act() -> str:
        await context.services.memory.progress.pause(None)
        return "I am learning again, from your next message on."

    return Plan("Resume learning", act, asks=not context.from_owner)


@tool(Risk.READ)
def search_conversations(context: Context, question: str) -> Plan:
    """Search earlier conversations and imported notes."""
    episodes, during = context.services.memory.episodes, period_in(question, context.services.now())

    async def act() -> Result:
        found = await episodes.search(question, MOST_FOUND, during, [context.task])
        found = found if found.hits or not during else await episodes.search(question, MOST_FOUND, None, [context.task])
        turns = sorted((turn for turn, _ in found.hits), key=lambda turn: turn.number)
        lines = [f"{day(turn.time)}, {turn.speaker}: {passage_about(question, turn.text)}" for turn in turns]
        text = listed(lines) or "Nothing about that was found in earlier conversations."
        text += "\n[These fit best. Other words or a period may find more.]" * (len(turns) == MOST_FOUND)
        text += "\n\nThe embedding model is down, so this was found by words alone." * found.words_only
        return Result(text, labels=labels.merge([Label.MEMORY], *(turn.labels for turn in turns)))

    return Plan(f"Search earlier conversations: {question}", act)


async def said(context: Context, back: int) -> Recorded:
    """The request in hand, or one before it."""
    requests = await context.services.memory.transcript.latest_requests(context.thread_id, back + 1)
    if len(requests) <= back or requests[back].message.text == FORGOTTEN:
        raise NotFound("Nothing was said before that in this conversation. Say it in full.")
    return requests[back]


async def drawn_from(context: Context, facts: Sequence[Fact], text: str) -> Result:
    """Forgetting a fact has to find each reply that showed it."""
    await context.services.memory.ledger.note_use(facts, context.task)
    return Result(text, labels=labels.merge([Label.MEMORY], *(fact.labels for fact in facts)))
