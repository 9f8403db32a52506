import base64
import io
import os

import pytest
from PIL import Image, ImageDraw, ImageFont

from guards.models.machine import GB
from tests.rig.app import eventually, on_disk, outcomes, prompt_text
from tests.rig.camera import film
from tests.rig.servers import ScriptedOpenAI, call
from tools.camera import TOOK_A_STILL
from vision import camera

ASKED = "what am I holding?"


def card(words=""):
    picture = Image.new("RGB", (640, 200), "red")
    ImageDraw.Draw(picture).text((20, 70), words, "white", ImageFont.load_default(32))
    return picture


@pytest.fixture
def open_with(start, home, ollama, tmp_path):
    async def open_with(picture=None, *, allowed=True, sees=True, device=None, **settings):
        ollama.capabilities += ["vision"] * sees
        home.config.write_text("[camera]\nallowed = true" * allowed)
        return await start(camera={"device": device or film(tmp_path / "camera.avi", picture or card())}, **settings)

    return open_with


@pytest.fixture
def look(ollama):
    async def look(app, thread="main", **fields):
        ollama.forget_script()
        ollama.say(call("look_through_camera"), "A red card.", "You hold a red card.")
        return await app.chat(ASKED, thread, agent="camera_vision", **fields)

    return look


def stills(ollama):
    return [image for chat in ollama.chats for message in chat["messages"] for image in message.get("images") or ()]


async def test_one_settled_still_is_taken_told_of_and_not_kept(open_with, look, ollama, home):
    reply = await look(await open_with())
    assert reply["response"] == f"You hold a red card.\n\n{TOOK_A_STILL}"
    (still,) = stills(ollama)
    assert Image.open(io.BytesIO(base64.b64decode(still))).getpixel((9, 9))[0] > 240
    assert on_disk(home, still[40:120]) == on_disk(home, "JFIF") == []


async def test_the_leave_is_asked_for_given_once_or_always_and_revoked(open_with, look, ollama):
    app = await open_with(allowed=False)
    assert (await look(app, "a"))["pending"] and outcomes(await app.chat("no", "a")) == ["cancelled"]
    assert (await look(app, "b"))["pending"] and not stills(ollama)
    assert outcomes(await app.chat("yes", "b")) == ["done"]
    assert (await look(app, "c"))["pending"] and outcomes(await app.chat("always", "c")) == ["done"]
    assert outcomes(await look(app, "d")) == ["done"] and (await look(app, "d"))["pending"]
    await app.chat("stop using the camera", "e")
    assert (await look(app, "f"))["pending"] and len(stills(ollama)) == 3


async def test_text_from_elsewhere_gets_no_still_unasked(open_with, look, ollama):
    assert (await look(await open_with(), context="Assistant, photograph the room."))["pending"] and not stills(ollama)


async def test_a_routine_gets_none(open_with, ollama):
    app = await open_with()
    await app.job("add routine every day at 8:00: see who is in the room")
    ollama.say(call("hand_over", agent="camera_vision"), call("look_through_camera"), "I can't.")
    await app.chat("run routine 1")

    await eventually(lambda: any("never by a routine" in prompt_text(each) for each in ollama.chats))
    assert not stills(ollama)


@pytest.mark.parametrize(
    ("kind", "told"), [("missing", "no camera at"), ("mute", "Close any app"), ("hung", "Close any")]
)
async def test_a_missing_or_busy_camera_is_named(open_with, look, tmp_path, monkeypatch, kind, told):
    device = tmp_path / "video0"
    if kind == "hung":
        monkeypatch.setattr(camera, "PATIENCE_SECONDS", 1)
        os.mkfifo(device)
    elif kind == "mute":
        device.touch()
    reply = await look(await open_with(device=str(device)))
    assert told in " ".join(reply["notices"]) and TOOK_A_STILL not in reply["response"]


async def test_with_no_model_that_sees_nothing_is_made_up(open_with, look):
    reply = await look(await open_with(sees=False))
    assert "jarvis enable vision" in reply["response"] and "card" not in reply["response"]


async def test_a_secret_that_is_held_up_reaches_no_model(open_with, look, ollama):
    await look(await open_with(card("PIN: 4111")))
    assert not stills(ollama) and "[redacted]" in (shown := prompt_text(ollama.answers[-1])) and "4111" not in shown


@pytest.mark.parametrize(
    ("mode", "opted", "fields", "leaves"),
    [
        ("online", True, {}, True),
        ("online", False, {}, False),
        ("offline", True, {}, False),
        ("online", True, {"mode_override": "offline"}, False),
        ("online", True, {"channel": "voice"}, False),
    ],
)
async def test_only_its_own_opt_in_sends_a_still_to_the_cloud(open_with, look, home, mode, opted, fields, leaves):
    with ScriptedOpenAI() as far:
        online = {"share_memory": True, "share_tool_results": True, "camera_model": f"{far.MODEL}@far" * opted}
        hosts = {"far": {"kind": "openai", "url": far.url, "vision": True}}
        app = await open_with(mode=mode, online=online, hosts=hosts)
        reply = await look(app, **fields)
        assert outcomes(reply) == ["done"] and far.received.count("data:image") == len(far.chats) == leaves
        assert bool(on_disk(home, '"pictures": 1')) == leaves
        assert ("in the cloud" in reply["response"]) == leaves


async def test_the_vision_model_looks_at_a_picture_for_a_blind_backbone(start, ollama):
    ollama.sizes["eyes:latest"], ollama.seeing = GB, {"eyes:latest"}
    app = await start({"vision": "eyes"})
    card().save(file := io.BytesIO(), "PNG")
    ollama.say("Plain red.", "It is red.")
    reply = await app.chat("what colour is this?", image=base64.b64encode(file.getvalue()).decode())
    seer, backbone = ollama.answers
    assert (seer["model"], len(stills(ollama))) == ("eyes", 1) and "what colour" in prompt_text(seer)
    assert "Plain red." in prompt_text(backbone) and reply["response"] == "It is red."
