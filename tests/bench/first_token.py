"""Time to the first token at turn 8, against the same prompt sent straight to the same Ollama.

python -m tests.bench.first_token [MODEL [SAMPLES]]

"warm" has the persona and history cached, as after an earlier turn of the same conversation.
The score is the first scenario's ratio to "warm".
The model is called as a capable one is, without the weak model's wrapper.
"""

import asyncio
import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from uuid import uuid4

import httpx

from guards.errors import ModelError
from studio.config.settings import load_settings
from studio.setup.starters import TINY_BACKBONE
from tests.rig import real
from tests.rig.app import read_events, running_app

EARLIER = [
    "Tell me about the moon",
    "Who painted the Mona Lisa?",
    "Explain how rainbows form",
    "What is a prime number?",
    "Describe a cat",
    "Who wrote Hamlet?",
    "Why is the sea salty?",
]
SAME_AGENT = ["What is the tallest mountain on Earth?", "Tell me a joke", "Name five kinds of tree", "How are you?"]
OTHER_AGENT = ["Write a Python function to add two numbers", "Will it rain in Oslo?", "Plan a week of revision"]
UNRELATED = "I like green tea, and my sister lives in Oslo."
SCENARIOS = {
    "straight after turn 7": (None, 0, SAME_AGENT),
    "straight after a background call": ("background_call", 0, SAME_AGENT),
    "straight after turn 7, another agent": (None, 0, OTHER_AGENT),
    "straight after judging overheard speech": ("overhear", 0, SAME_AGENT),
    "30 s after a background call": ("background_call", 30, SAME_AGENT),
}


class Bench:
    def __init__(self, app, bare):
        self.app, self.bare = app, bare
        self.sent = None
        app.jarvis.ollama._http.event_hooks["request"].append(self._record)

    async def _record(self, request):
        if request.url.path == "/api/chat":
            body = json.loads(request.content)
            if "claims_action" not in (body.get("format") or {}).get("properties", ()):
                self.sent = body

    async def sample(self, disturbance, gap_seconds, request):
        thread = str(uuid4())
        for text in EARLIER:
            await self.app.chat(text, thread)
        if disturbance:
            await getattr(self, disturbance)()
        await asyncio.sleep(gap_seconds)
        with self.app.jarvis.registry.lanes.interactive():  # Keeps JARVIS from warming during the bare calls.
            ours = await self._first_token(request, thread)
            messages = self.sent["messages"]
            await self._bare([*messages[:-1], {"role": "user", "content": "."}])
            return {"JARVIS": ours, "warm": await self._bare(messages)}

    async def overhear(self):
        await self.app.post("/voice/triage", text="The train leaves at noon", thread_id="room")

    async def background_call(self):
        registry, done = self.app.jarvis.registry, asyncio.Event()

        async def job():
            with suppress(ModelError):  # This model may never finish its JSON.
                await self.app.jarvis.learner.reader.read(UNRELATED)
            done.set()

        registry.lanes.submit("benchmark", job)
        await done.wait()

    async def _first_token(self, request, thread):
        started = time.perf_counter()
        async with self.app.streaming(request, thread) as response:
            arrivals = [time.perf_counter() async for kind, _ in read_events(response) if kind == "token"]
        return arrivals[0] - started

    async def _bare(self, messages):
        body = self.sent | {"messages": messages, "options": self.sent["options"] | {"num_predict": 2}}
        started = time.perf_counter()
        async with self.bare.stream("POST", "/api/chat", json=body) as response:
            arrivals = [time.perf_counter() async for _ in response.aiter_lines()]
        return arrivals[0] - started


async def main(model=TINY_BACKBONE, samples=4):
    with tempfile.TemporaryDirectory() as folder:
        shell = real.set_up_as_capable(Path(folder), model, "max_reply_tokens = 48")
        async with (
            running_app(shell.home, load_settings(shell.home, shell.environment)) as app,
            httpx.AsyncClient(base_url=app.jarvis.ollama.url, timeout=600) as bare,
        ):
            bench, medians = Bench(app, bare), []
            for name, (disturbance, gap, requests) in SCENARIOS.items():
                taken = [await bench.sample(disturbance, gap, text) for text in requests[: int(samples)]]
                seconds = ", ".join(f"{key} {median(each[key] for each in taken):.2f} s" for key in taken[0])
                ratios = sorted(each["JARVIS"] / each["warm"] for each in taken)
                medians.append(round(median(ratios), 2))
                print(
                    f"{name}: {median(ratios):.2f} times warm ({ratios[0]:.2f} to {ratios[-1]:.2f}); {seconds}",
                    flush=True,
                )
    print(json.dumps({"benchmark": "first_token", "score": medians[0], "scenarios": medians}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
