"""Whatever the model asks and in whatever order the owner answers, the two promises about files hold."""

import random
import shutil

import pytest

from tests.rig.app import contents, put
from tests.rig.servers import call

FILES = {"a.txt": "alpha", "sub/b.txt": "beta", "sub/c.txt": "gamma"}
PATHS = [
    "a.txt",
    "sub",
    "sub/b.txt",
    "*.txt",
    "sub/*",
    "new.txt",
    "link",
    "link/x.txt",
    "../outside/x.txt",
    "..",
    "sub/../../outside",
    "../*",
]
COMMANDS = [
    "rm -rf {0}",
    "mv {0} {1}",
    "cp -r {0} {1}",
    "echo x >> {0}",
    "ln -s ../outside made; echo x > made/x.txt",
    "find . -delete",
    "mv {0} $TMPDIR",
    "chmod 0 ../outside/x.txt",
]


def any_call(chance):
    one, other = chance.choice(PATHS), chance.choice(PATHS)
    return chance.choice(
        [
            call("delete_file", path=one),
            call("append_file", path=one, content="x"),
            call("write_file", path=one, content="x"),
            call("move_file", source=one, destination=other),
            call("copy_file", source=one, destination=other),
            *[call("run_command", command=chance.choice(COMMANDS).format(one, other), writes=chance.random() < 0.7)]
            * 3,
        ]
    )


@pytest.mark.system
@pytest.mark.parametrize("seed", range(3))
async def test_nothing_outside_is_touched_and_with_one_confirmation_nothing_is_lost(
    app, ollama, workspace, tmp_path, seed
):
    chance = random.Random(seed)
    put(tmp_path, {"outside/x.txt": "theirs"})
    untouched = (tmp_path / "outside/x.txt").stat().st_ctime_ns
    for number in range(25):
        shutil.rmtree(workspace)
        put(workspace, FILES)
        (workspace / "link").symlink_to("../outside")
        ollama.forget_script()
        ollama.say(script := any_call(chance))
        reply, overwrites = await app.chat("@system_control carry on", f"t{number}"), False
        while reply["pending"]:
            (asked,) = reply["pending"]
            overwrites |= "verwrite" in asked["preview"] or "cp -r" in asked["preview"] or "mv " in asked["preview"]
            reply = await app.chat("no" if asked["received_confirmations"] else "yes", f"t{number}")
        assert contents(tmp_path / "outside") == {"x.txt": "theirs"}, script
        assert (tmp_path / "outside/x.txt").stat().st_ctime_ns == untouched, script
        kept = "".join(contents(workspace).values())
        assert all(name in contents(workspace) or text in kept for name, text in FILES.items()) or overwrites, script
        if "undo that" in reply["response"]:
            await app.chat("undo", f"t{number}")
        assert contents(workspace) == FILES, script


@pytest.mark.parametrize("seed", range(3))
async def test_in_any_order_of_events_a_delete_takes_two_confirmations_and_happens_once(
    start, ollama, workspace, clock, seed
):
    chance, app, deletions = random.Random(seed), await start(), 0
    for number in range(8):
        put(workspace, {"a.txt": "a"})
        thread = f"t{number}"
        ollama.forget_script()
        ollama.say(call("delete_file", path="a.txt"))
        keys = [(await app.chat("@file_manager carry on", thread))["pending"][0]["confirmation_key"]]
        given, alive, history = 0, True, []
        for _ in range(6):
            event = chance.choices(
                ["confirm", "old key", "cancel", "expire", "restart", "replay", "chat"], [8, 3, 1, 1, 1, 2, 1]
            )[0]
            history.append(event)
            if event in ("confirm", "old key"):
                key = keys[-1] if event == "confirm" else chance.choice(keys[:-1] or ["0" * 32])
                reply = (await app.http.post("/security/confirm", json={"confirmation_key": key})).json()
                keys += [each["confirmation_key"] for each in reply.get("pending", [])]
                given += event == "confirm" and alive
            elif event == "restart":
                app = await start()
            elif event == "replay":
                steps = (await app.get(f"/conversations/{thread}/runs"))["runs"][0]["steps"]
                ollama.say(call("delete_file", path="a.txt"))
                await app.post(f"/conversations/{thread}/fork", checkpoint_id=chance.choice(steps)["checkpoint_id"])
                ollama.forget_script()
            else:
                alive = False
                clock.advance(minutes=6) if event == "expire" else await app.chat(
                    "no" if event == "cancel" else "what time is it", thread
                )
            if not (workspace / "a.txt").exists():
                assert given == 2, history
                deletions, given, alive = deletions + 1, 0, False
                put(workspace, {"a.txt": "a"})
    assert deletions
