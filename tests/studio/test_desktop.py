"""The D-Bus interface, notifications and the extension, in headless GNOME Shell."""

import asyncio
import subprocess
import threading

import pytest

from studio.desktop import gnome
from studio.desktop.surface import on_the_desktop
from tests.rig.app import eventually, put
from tests.rig.desktop import Gnome
from tests.rig.servers import Say, call

BANNERS = "Main.messageTray.getSources().flatMap(each => each.notifications)"


@pytest.fixture(scope="module")
def server():
    with Gnome() as running:
        yield running
        assert not [line for line in (running.folder / "log").read_text().splitlines() if gnome.UUID in line]


@pytest.fixture
async def desktop(server, start, monkeypatch):
    for name, value in server.variables.items():
        monkeypatch.setenv(name, value)
    server.app = await start()
    async with on_the_desktop(server.app.jarvis):
        await shows(server, "idle")
        yield server
    server.close_apps()
    server.evaluate(f"{BANNERS}.forEach(each => each.destroy())")
    await shows(server, "off")


async def shows(desktop, state):
    await eventually(lambda: desktop.evaluate("panel.button.accessible_name") == f"JARVIS: {state}")


def ask(desktop, text):
    desktop.evaluate(f"panel.entry.set_text({text!r}); panel.entry.clutter_text.emit('activate')")


def choose(desktop, label):
    item = f"panel.button.menu._getMenuItems().find(each => each.label?.text === {label!r})"
    desktop.evaluate(f"{item}.emit('activate', null)")


async def banner(desktop, words):
    return await eventually(
        lambda: next(
            (
                each
                for each in desktop.evaluate(
                    f"{BANNERS}.map(each => [each.title, each.bannerBodyText, each.actions.map(a => a.label)])"
                )
                if words in str(each)
            ),
            None,
        )
    )


async def press(desktop, label):
    await asyncio.sleep(1)  # Nobody presses a button before JARVIS has heard that it is shown.
    desktop.evaluate(f"{BANNERS}.flatMap(each => each.actions).find(each => each.label === {label!r}).callback()")


async def test_asking_streams_into_the_panel_and_can_be_cancelled(desktop, ollama):
    ollama.say("<b>Good</b> day\0.", Say("A long tale", hold=threading.Event()))
    ask(desktop, "hello")
    await eventually(lambda: desktop.evaluate("panel.reply.text") == "<b>Good</b> day.")
    await shows(desktop, "idle")
    ask(desktop, "tell me a story")
    await shows(desktop, "thinking")
    await eventually(lambda: desktop.evaluate("panel.reply.text").startswith("A long tale"))
    choose(desktop, "Cancel the request")
    await shows(desktop, "idle")
    ask(desktop, "@nobody hello")
    await eventually(lambda: desktop.evaluate("panel.reply.text").startswith("There is no agent called 'nobody'"))


async def test_the_microphone_is_shown_and_muted(desktop):
    with desktop.app.jarvis.events.listening() as events:
        await desktop.app.post("/voice/state", state="listening")
        await shows(desktop, "listening")
        await eventually(lambda: desktop.evaluate("panel.mute.sensitive"))
        desktop.evaluate("panel.mute.toggle()")
        assert (await asyncio.wait_for(events.get(), 20)).data["muted"] is True


async def test_reminders_and_both_confirmations_come_as_notifications(desktop, ollama, clock, workspace):
    ollama.say(call("set_reminder", text="buy <b>salt</b> & tea", span="5 minutes"), "Set.")
    ollama.say(call("delete_file", path="a.txt"), "Deleted.", call("delete_file", path="logs/*.log"))
    await desktop.app.chat("remind me in 5 minutes to buy <b>salt</b> & tea")
    clock.advance(minutes=5)
    assert (await banner(desktop, "salt"))[:2] == ["Reminder", "buy &lt;b&gt;salt&lt;/b&gt; &amp; tea"]
    put(workspace, {"a.txt": "x"} | {f"logs/{number}.log": "x" for number in range(9)})
    await desktop.app.chat("delete a.txt")
    await banner(desktop, "1 of 2")
    await press(desktop, "Yes")
    assert "a.txt" in (await banner(desktop, "2 of 2"))[1] and (workspace / "a.txt").exists()
    await press(desktop, "Confirm delete")
    await eventually(lambda: not (workspace / "a.txt").exists())
    await desktop.app.chat("delete logs/*.log")
    assert (await banner(desktop, "See it all"))[2] == ["Cancel"]


async def test_a_click_is_highlighted_first_and_the_panel_revokes_control(desktop, ollama):
    app, form = desktop.app, desktop.form()
    ollama.say(call("type_text", text="Ada", field="Name"), call("click", name="OK"))
    await app.chat('type "Ada" into Name, then click OK', agent="screen_vision_deep")
    assert (await app.chat("yes"))["pending"][0]["tool"] == "click"
    await shows(desktop, "in control")
    x, y = await eventually(
        lambda: desktop.evaluate(
            "panel.highlight && [panel.highlight.x + panel.highlight.width, panel.highlight.y + panel.highlight.height]"
        )
    )
    right, bottom = desktop.evaluate(
        "const r = global.display.focus_window.get_frame_rect(); [r.x + r.width, r.y + r.height]"
    )
    assert abs(right - x) < 20 and abs(bottom - y) < 20  # OK is in that corner.
    choose(desktop, "Revoke control")
    await shows(desktop, "idle")
    assert (await app.get("/security/pending"))["pending"] == [] and form.poll() is None


async def test_a_private_window_without_a_tree_is_known_by_the_shells_word(desktop, ollama):
    desktop.open_unlisted("zenity", "--info", "--title=KeePassXC", "--text=zebra")
    await eventually(lambda: desktop.app.jarvis.screen.desk.sight.told_active.title == "KeePassXC")
    await desktop.app.send("what is on my screen?", agent="screen_vision_deep")
    assert "zebra" not in str(ollama.chats) and not desktop.app.jarvis.screen.desk.sight.eyes._casts


@pytest.mark.system
def test_the_extension_turns_off_and_on_cleanly_and_the_entry_for_gnome_45_parses(server, tmp_path):
    server.evaluate("panel.disable(); panel.enable()")
    assert server.evaluate("Main.panel.statusArea.jarvis === panel.button")
    gnome.write(tmp_path, 46)
    subprocess.run(["node", "--check", (tmp_path / "extension.js").rename(tmp_path / "extension.mjs")], check=True)
