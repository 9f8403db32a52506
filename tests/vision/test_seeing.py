"""Questions about the screen and about pictures."""

import base64
import io
import json

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.rig.app import on_disk, prompt_text
from tests.rig.desktop import printing

CRASH = "python3 -c \"print({}['colour'])\""
AGENT = "screen_vision_deep"
QUESTION = "What's on my screen?"


def picture(text="", kind="PNG", size=(700, 160)):
    image, output = Image.new("RGB", size, "white"), io.BytesIO()
    ImageDraw.Draw(image).multiline_text((12, 12), text, "black", ImageFont.load_default(20), spacing=10)
    image.save(output, kind)
    return output.getvalue()


def encoded(data):
    return base64.b64encode(data).decode()


def shown_images(chat):
    images = (image for message in chat["messages"] for image in message.get("images") or ())
    return [Image.open(io.BytesIO(base64.b64decode(image))) for image in images]


async def test_a_text_only_model_is_told_the_windows_and_their_text(x11, app, ollama):
    x11.terminal(f"{CRASH}; echo 'export API_KEY=swordfish99'")
    x11.dialog("Backup", "--info", "--text=Nine albums were copied")
    reply = await app.chat(QUESTION)
    told = prompt_text(ollama.answers[-1])
    assert reply["agent_used"] == "screen_vision_deep" and reply["response"] == "Very well."
    assert all(part in told for part in ('"Backup"', "Nine albums", "Buttons: OK", "KeyError"))
    assert "swordfish" not in told and not shown_images(ollama.answers[-1])
    assert {"private:screen", "untrusted"} <= set((await app.messages())[-1]["labels"])


async def test_a_model_with_vision_gets_the_picture_and_no_store_does(desktop, app, ollama, home):
    ollama.capabilities.append("vision")
    desktop.dialog("Backup", "--info", "--text=Nine albums were copied")
    await app.chat(QUESTION, agent=AGENT)
    assert shown_images(ollama.answers[-1])[0].size == (1280, 720) and "Nine albums" in prompt_text(ollama.answers[-1])
    assert on_disk(home, "JFIF") == on_disk(home, "IHDR") == on_disk(home, "/9j/") == []
    assert list(desktop.folder.rglob("*.png")) == []


async def test_private_windows_are_neither_read_nor_pictured(desktop, start, ollama):
    app = await start(screen={"skip_apps": ["diary"]})
    ollama.capabilities.append("vision")
    desktop.dialog("Vault - KeePassXC", "--info", "--text=quince marmalade")
    desktop.dialog("My Diary", "--info", "--text=quince jelly")
    reply = await app.chat(QUESTION, agent=AGENT)
    assert "quince" not in json.dumps([reply, ollama.chats])
    for image in (image for chat in ollama.chats for image in shown_images(chat)):
        assert image.convert("L").getextrema()[1] < 30
    found = await app.post("/screen/describe")
    assert "quince" not in json.dumps(found) and "2 private" in found["text"]


async def test_a_picture_with_a_secret_is_not_shown_to_the_model(x11, app, ollama):
    ollama.capabilities.append("vision")
    x11.terminal(printing("password: swordfish99"))
    await app.chat(QUESTION, agent=AGENT)
    assert not shown_images(ollama.answers[-1])


async def test_without_a_display_there_is_one_message_and_no_description(app, ollama):
    assert "without a display" in (await app.chat(QUESTION, agent=AGENT))["response"]
    for route in ("describe", "start"):
        response = await app.http.post(f"/screen/{route}")
        assert response.status_code == 503 and "without a display" in response.json()["detail"]
    assert ollama.answers == [] and not (await app.get("/screen/status"))["watching"]


async def test_wayland_without_a_portal_says_so_and_never_falls_back_to_x11(x11, app, ollama, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-9")
    assert "xdg-desktop-portal" in (await app.chat(QUESTION, agent=AGENT))["response"] and ollama.answers == []


async def test_a_refused_screen_cast_is_told(wayland, app, ollama):
    wayland.agrees = False
    assert "refused" in (await app.chat(QUESTION, agent=AGENT))["response"] and ollama.answers == []


async def test_the_screen_stays_local_in_online_mode(x11, start, ollama, vertex):
    app = await start(mode="online", online={"project": "p", "endpoint": vertex.url})
    x11.dialog("Backup", "--info", "--text=Nine albums were copied")
    ollama.say("It says that nine albums were copied.")
    await app.chat(QUESTION, agent=AGENT)
    assert (await app.chat("What is the capital of Peru?"))["mode"] == "online"
    assert "albums" not in vertex.received


async def test_describing_a_picture(app, ollama):
    text = "Traceback (most recent call last):\n  File \"shop.py\", line 3\nKeyError: 'colour'"
    found = await app.post("/screen/describe", image=encoded(picture(text)))
    assert found["description"] == "Very well." and "KeyError" in found["text"] and found["model_used"] == "gemma4:26b"
    assert found["suggestions"][0].startswith("Sorry to interrupt, Sir.")
    blank = await app.post("/screen/describe", image=encoded(picture()))
    assert "no text" in blank["description"] and blank["model_used"] == "none" and len(ollama.answers) == 1


@pytest.mark.parametrize("image", [encoded(b"no picture"), encoded(picture("x")[:60]), "", "not base64!"])
async def test_a_bad_picture_is_refused(app, image):
    assert (await app.send("What is this?", image=image)).status_code == 422


def test_the_commands_take_a_picture(shell, ollama):
    (file := shell.folder / "a b.jpg").write_bytes(picture("Invoice total 482 euros", "JPEG"))
    assert shell.json("ask", "how much is it?", "--image", str(file))["agent_used"] == "screen_vision_deep"
    assert "482" in prompt_text(ollama.answers[-1])
    found = shell.json("screen", "describe", "--image", str(file))
    assert found.keys() == {"description", "app_detected", "context", "text", "suggestions", "model_used"}
    assert "482" in found["text"] and found["suggestions"] == []
    missing = shell.run("screen", "describe", "--image", "none.png")
    assert missing.returncode == 2 and "none.png" in missing.stderr
