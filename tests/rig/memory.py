"""Talking to memory as its owner would."""

import json
from uuid import uuid4

from tests.rig.app import stored_files


async def tell(app, *facts):
    for fact in facts:
        reply = await app.chat(f"remember that {fact}", str(uuid4()))
        assert reply["actions"][0]["outcome"] == "done", reply


async def forget(app, what, thread="forgetting"):
    reply, confirmations = await app.confirm_all(await app.chat(f"forget {what}", thread))
    assert confirmations == 1, reply
    return reply


async def known(app, closed=False):
    return [fact["text"] for fact in (await app.get(f"/memory/facts?closed={closed}"))["facts"]]


async def found(app, query, **options):
    return [hit["text"] for hit in (await app.post("/memory/query", query=query, **options))["hits"]]


async def distil(app):
    return await app.post("/memory/distill")


async def exported(app):
    return [json.loads(line) for line in (await app.http.get("/memory/export")).text.splitlines()]


def turn(number, text, speaker="owner", time="2027-01-10T12:00:00Z"):
    return {"id": f"t{number}", "thread": "old", "time": time, "speaker": speaker, "text": text}


def files_with(home, phrase):
    """In any letter case, as a full-text index would keep it."""
    wanted = phrase.lower().encode()
    return [str(path.relative_to(home.path)) for path, data in stored_files(home) if wanted in data.lower()]
