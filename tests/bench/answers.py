"""Questions on a conversation of LoCoMo. Either memory learns it and recalls ten lines, and one prompt answers."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from itertools import groupby
from pathlib import Path

import ollama

from studio.config.settings import Settings
from tests.bench import peers
from tests.bench.distillation import matches
from tests.bench.locomo import read_rows
from tests.bench.models import open_models
from tests.bench.session import open_session
from tests.bench.task_sets import chosen
from tests.rig.memory import distil
from tests.rig.real import model_cache
from tests.rig.recorder import Recorder, usage

CONVERSATION, OWNER, RECALLED = "3", "Joanna", 10
KEYS = Path(__file__).with_name("memories") / "answers.toml"
INSTRUCTION = "Answer in one short sentence, from the notes. Each begins with the day on which it was said."


def read_cases(folder, only):
    """The questions that have a key, and the conversation up to the end of the last sitting that they need."""
    keys, turns = tomllib.loads(KEYS.read_text()), read_rows(folder / f"{CONVERSATION}-turns.jsonl")
    rows = enumerate(read_rows(folder / f"{CONVERSATION}-questions.jsonl"), 1)
    questions = chosen([row | {"key": keys[str(line)]} for line, row in rows if str(line) in keys], only)
    sittings = [list(sitting) for _, sitting in groupby(turns, lambda turn: turn["thread"])]
    needed = {turn for question in questions for turn in question["evidence"]}
    last = max(at for at, sitting in enumerate(sittings) if any(turn["id"] in needed for turn in sitting))
    return sittings[: last + 1], questions


async def by_jarvis(folder, models, sittings, questions):
    """Facts are learned from the owner alone, and what both said is searched."""
    turns = [turn | {"speaker": "owner"} if turn["speaker"] == OWNER else turn for each in sittings for turn in each]
    async with open_session(folder, models, settings={"cache": model_cache()}) as (app, recorder):

        async def recalled(question, kind):
            query = question.replace(f"{OWNER}'s", "my").replace(OWNER, "I")
            for hit in (await app.post("/memory/query", query=query, kind=kind, top_k=RECALLED // 2))["hits"]:
                speaker = hit.get("speaker", "owner").replace("owner", OWNER)
                yield f"{(hit.get('time') or hit['said_at'])[:10]}, {speaker}: {hit['text']}"

        with app.jarvis.registry.lanes.interactive():  # No cache warming in between.
            await app.post("/memory/import", turns=turns)
            if problem := (await distil(app))["problem"]:
                print(f"Some turns were not read: {problem}")
            learning = usage(recorder.take())
            kinds = ("facts", "turns")
            return [[line for kind in kinds async for line in recalled(each, kind)] for each in questions], learning


def by_mem0(folder, models, sittings, questions, context):
    """A sitting at a time, which is its cheapest way."""
    python = peers.install("mem0", peers.PEER / "mem0.txt")
    dimensions = len(ollama.Client(models.url, trust_env=False).embed(models.embedder, "size").embeddings[0])
    environment = {"PATH": os.defpath, "HOME": str(folder), "MEM0_TELEMETRY": "False", "HF_HUB_OFFLINE": "1"}
    with Recorder(models.url) as recorder:
        job = {"url": recorder.url, "model": models.chat, "embedder": models.embedder, "dimensions": dimensions}
        job |= {"context": context, "sittings": sittings, "questions": questions, "recalled": RECALLED}
        command, given = [python, peers.PEER / "remembering.py"], json.dumps(job).encode()
        done = subprocess.run(command, input=given, stdout=subprocess.PIPE, cwd=folder, env=environment)
        if done.returncode:
            sys.exit("mem0 stopped, for the reason above.")
        return [json.loads(line) for line in done.stdout.splitlines()], usage(recorder.take())


def is_answered(models, question, notes):
    asked = "\n".join([*notes, f"Question: {question['question']}"])
    messages = [{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": asked}]
    options = {"temperature": 0, "num_predict": 80, "num_ctx": Settings().models.context_tokens}
    reply = ollama.Client(models.url, trust_env=False).chat(models.chat, messages, think=False, options=options)
    is_right = matches(question["key"], reply.message.content)
    print(question["number"], "ok" if is_right else "WRONG", question["question"], reply.message.content, flush=True)
    return is_right


async def run(options):
    if not options.data or options.peer not in (None, "mem0"):
        sys.exit("answers needs --data, with the folder that holds locomo, and takes only --peer mem0.")
    sittings, questions = read_cases(options.data / "locomo", options.only)
    texts = [each["question"] for each in questions]
    with tempfile.TemporaryDirectory() as name, open_models(options, folder := Path(name)) as models:
        if options.peer:
            notes, learning = await asyncio.to_thread(by_mem0, folder, models, sittings, texts, options.context)
        else:
            notes, learning = await by_jarvis(folder, models, sittings, texts)
        print("Learning:", json.dumps(learning), flush=True)
        right = sum(is_answered(models, *each) for each in zip(questions, notes, strict=True))
    figures = {"memory": options.peer or "jarvis", "right": right, "questions": len(questions), **learning}
    return {"score": round(right / len(questions), 3), **figures}
