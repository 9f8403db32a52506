"""The watcher on a real X11 desktop: its judgement, its model calls, its idle cost, and its cost to chat.

python -m tests.bench.watcher [--model NAME] [--only judgement|use|still|chat] [SCREENS.toml ...]

A `screen` is shown in a real window of its `kind`. It should earn an offer just when it has `trouble`.
The score is the share of screens judged rightly, or with --only the first figure.
"""

import argparse
import asyncio
import json
import tempfile
import time
import tomllib
from itertools import cycle
from pathlib import Path
from statistics import median

import psutil
import pytest

from studio.config.settings import load_settings
from studio.setup.starters import BACKBONE
from tests.bench.distillation import Meter
from tests.rig import real
from tests.rig.app import read_events, running_app
from tests.rig.desktop import X11, printing

USE_SECONDS, STILL_SECONDS = 600, 60
PROSE = "The quarterly report is nearly done, and I still have to check the figures for the northern region. "
QUESTIONS = [f"In a word, what is the capital of {each}?" for each in "Peru Chile Kenya Japan Norway Egypt".split()]


def show(desktop, screen):
    title, text = screen["title"], screen["text"].strip("\n")
    if screen["kind"] == "terminal":
        return desktop.terminal(printing(text), title)
    if screen["kind"] == "dialog":
        return desktop.dialog(title, "--info", "--no-markup", f"--text={text}")
    (file := desktop.folder / "document").write_text(text)
    return desktop.dialog(title, "--text-info", f"--filename={file}", "--width=900", "--height=600")


async def judgement(app, desktop, meter, name, screens):
    right, calls = {True: 0, False: 0}, meter.calls
    for screen in screens:
        await asyncio.to_thread(show, desktop, screen)
        offer = (await app.jarvis.screen.watcher.graph.ainvoke({}))["suggestion"]
        right[screen["trouble"]] += bool(offer) == screen["trouble"]
        if bool(offer) != screen["trouble"]:
            print(f"  wrong: {screen['name']} -> {offer}", flush=True)
        desktop.close_apps()
    troubled = sum(screen["trouble"] for screen in screens)
    print(
        f"{name}: {sum(right.values())} of {len(screens)} right ({right[True]} of {troubled} with trouble); "
        f"{meter.calls - calls} model calls",
        flush=True,
    )
    return sum(right.values())


def use(desktop, screens, seconds):
    """Half a minute at a time: typing in bursts, and then one of the screens."""
    deadline = time.monotonic() + seconds
    for screen in cycle(screens):
        if time.monotonic() > deadline:
            return
        desktop.terminal("cat >/dev/null", "notes")
        for _ in range(2):
            desktop.xdotool("type", "--delay", "60", PROSE)
            time.sleep(4.5)
        show(desktop, screen)
        time.sleep(10)
        desktop.close_apps()


def busy_seconds():
    """Of this process, which is the daemon, and of its OCR."""
    alive = (each for each in psutil.Process().children() if each.status() != psutil.STATUS_ZOMBIE)
    ours = [psutil.Process(), *(each for each in alive if "vision.ocr_worker" in each.cmdline())]
    return sum(sum(each.cpu_times()[:2]) for each in ours)


async def first_token(app, question):
    started = time.monotonic()
    async with app.streaming(question, agent="receptionist") as response:
        times = [time.monotonic() async for kind, _ in read_events(response) if kind == "token"]
    return times[0] - started


async def chat(app, desktop, screens):
    """A new screen appears 4 to 6 s before each question, so that some find the watcher reading it."""
    delays = {"start": [], "stop": []}
    await app.chat("Hello", agent="receptionist")
    for number, (question, screen) in enumerate(
        zip(QUESTIONS, (each for each in screens if each["kind"] == "terminal"), strict=False)
    ):
        for state, times in delays.items():
            await app.post(f"/screen/{state}")
            await asyncio.sleep(12)
            await asyncio.to_thread(show, desktop, screen)
            await asyncio.sleep(3 + number / 2)
            times.append(await first_token(app, question))
            desktop.close_apps()
    on, off = (median(times) for times in delays.values())
    print(f"first token: {on:.2f} s with the watcher, {off:.2f} s without: {on / off:.2f} times; {delays}")
    return on / off


async def measure(app, desktop, sets, part):
    meter, screens = Meter(app.jarvis.ollama), next(iter(sets.values()))
    if part == "judgement":
        with app.jarvis.registry.lanes.interactive():  # No cache warming in between.
            right = [await judgement(app, desktop, meter, name, cases) for name, cases in sets.items()]
        return sum(right) / sum(map(len, sets.values()))
    if part == "use":
        calls, busy = meter.calls, busy_seconds()
        await app.post("/screen/start")
        await asyncio.to_thread(use, desktop, screens[::3] + screens[1::3], USE_SECONDS)
        share = (busy_seconds() - busy) / USE_SECONDS
        print(
            f"ten minutes of use: {meter.calls - calls} model calls, warming included; {share:.1%} of a core",
            flush=True,
        )
        return meter.calls - calls
    if part == "still":
        await app.post("/screen/start")
        await asyncio.to_thread(desktop.terminal, printing(PROSE))
        await asyncio.sleep(25)
        calls, busy = meter.calls, busy_seconds()
        await asyncio.sleep(STILL_SECONDS)
        print(
            f"a still screen: {meter.calls - calls} calls, {(busy_seconds() - busy) / STILL_SECONDS:.2%} of a core",
            flush=True,
        )
        return meter.calls - calls
    return await chat(app, desktop, screens)


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "sets", nargs="*", type=Path, default=sorted(Path(__file__).with_name("screens").glob("*.toml"))
    )
    parser.add_argument("--model", default=BACKBONE)
    parser.add_argument("--only", action="append", choices=(parts := ["judgement", "use", "still", "chat"]))
    arguments = parser.parse_args()
    sets = {path.stem: tomllib.loads(path.read_text())["screen"] for path in arguments.sets}
    figures = {}
    for part in arguments.only or parts:  # Each in a new data folder, where nothing has been offered yet.
        with (
            tempfile.TemporaryDirectory() as folder,
            X11("1920x1080") as desktop,
            pytest.MonkeyPatch.context() as patch,
        ):
            for name, value in desktop.variables.items():
                patch.setenv(name, value)
            # With no pause between offers, it never rests for that reason.
            config = "max_reply_tokens = 16\n[screen]\nminutes_between_suggestions = 0"
            shell, _ = real.set_up(Path(folder), arguments.model, config)
            async with running_app(shell.home, load_settings(shell.home, shell.environment)) as app:
                figures[part] = round(await measure(app, desktop, sets, part), 3)
    print(
        json.dumps({"benchmark": "watcher", "score": figures.get("judgement", next(iter(figures.values()))), **figures})
    )


if __name__ == "__main__":
    asyncio.run(main())
