"""`jarvis voice` itself, between a virtual microphone and a virtual speaker."""

import json
import re
import time

import numpy as np
import psutil
import pytest

from tests.rig import real, voices
from tests.rig.app import contents, put
from tests.rig.servers import call
from tests.rig.shell import wait_until
from tests.rig.sound import Listener, Room
from tests.rig.terminal import Terminal
from tests.rig.voices import person_saying

pytestmark = pytest.mark.alone

STORY = "Jarvis is my name, and this is a long story. " + "The ship sailed on through the night. " * 6 + "Zebras."


@pytest.fixture
def room():
    with Room() as made:
        yield made


@pytest.fixture
def owner(shell, room):
    """With Piper, which leaves the cores free."""
    voices.piper()
    shell.environment |= room.variables | {"JARVIS_CACHE": real.model_cache()}
    shell.write_config(voices.voice_config(engine="piper", piper_voice="en_US-ljspeech-medium"))
    return shell


def messages(shell):
    return [each["text"] for each in shell.json("threads", "export")["messages"]]


def test_the_whole_way_with_real_whisper_ollama_and_kokoro(tmp_path, room):
    # One thread leaves the listener a core.
    shell, _ = real.set_up(tmp_path, config=f"threads = 1\nmax_reply_tokens = 100\n{voices.voice_config()}")
    real.without_tools(shell)
    shell.environment |= room.variables
    question, farewell = person_saying("Hey Jarvis, what is the capital of France?"), person_saying("Goodbye.")
    with shell, Listener(shell) as listener:
        began = time.monotonic()
        listener.is_woken_by(room, question)
        listener.reaches("follow-up")
        request, reply = shell.json("threads", "export")["messages"]
        assert "capital of france" in request["text"].lower() and "private:voice" in request["labels"]
        # Whisper hears 30 seconds, and stops at a long gap, as a slow machine leaves between sentences.
        pieces = np.array_split(sound := room.sound_since(began), len(sound) // 3200)
        speech = np.concatenate([each for each in pieces if np.abs(each).max() > 0.01])
        written, said = (
            set(re.findall(r"\w+", text.lower())) for text in (reply["text"], voices.whisper().transcribe(speech))
        )
        assert reply["model"] != "none" and len(written & said) >= min(len(written), len(said)) / 2 > 0
        room.say(farewell)
        listener.reaches("idle", 2)
    assert [path for path in shell.home.path.rglob("*") if path.suffix in (".wav", ".raw", ".npy")] == []


def test_it_never_answers_its_own_echo(owner, room, ollama):
    ollama.say("Hey Jarvis, what time is it? That is what people say to Jarvis. Say yes to go ahead.")
    question = person_saying("Hey Jarvis, tell me a joke.")
    room.echo(300)
    with Listener(owner) as listener:
        listener.is_woken_by(room, question)
        listener.reaches("follow-up")
        time.sleep(3)
        assert len(messages(owner)) == 2 and messages(owner)[1].endswith("go ahead.")


def test_speaking_over_it_stops_it_and_the_history_keeps_what_was_said(owner, room, ollama):
    ollama.say(STORY, "Four.")
    ollama.decide('{"for_assistant": true}')
    first, second = person_saying("Hey Jarvis, tell me a story."), person_saying("What is two plus two?")
    with Listener(owner) as listener:
        listener.is_woken_by(room, first)
        room.first_sound(time.monotonic())
        time.sleep(3)
        room.say(second)
        listener.shows("Four.")
        _, story, _, answer = messages(owner)
        assert story.startswith("Jarvis is my name") and story.endswith("[interrupted]") and "Zebras" not in story
        assert answer == "Four."


def test_a_delete_takes_two_different_spoken_phrases(owner, room, ollama):
    put(owner.workspace, {"a.txt": "a"})
    ollama.say(call("delete_file", path="a.txt"), "Deleted a.txt.")
    said = [person_saying(each) for each in ("Hey Jarvis, delete the text file.", "Yes please.", "I am sure.")]
    with Listener(owner) as listener:
        for number, words in enumerate(said, start=1):
            assert contents(owner.workspace)
            listener.is_woken_by(room, words)
            listener.shows("[speaking]\n", number)
            wait_until(lambda: listener.text.endswith("[follow-up]\n"))
            time.sleep(1)
        assert contents(owner.workspace) == {}


def test_the_daemons_own_listener_speaks_reminders_and_ends_with_it(owner, room, ollama):
    ollama.say(call("set_reminder", text="water the plants", span="8 seconds"))
    owner.run("ask", "remind me in 8 seconds to water the plants", VOICE_ENABLED="true")
    began, daemon = time.monotonic(), psutil.Process(owner.holder.pid)
    room.first_sound(began)
    time.sleep(5)
    assert "remind" in voices.whisper().transcribe(room.sound_since(began)).lower()
    assert "listening already" in owner.run("voice").stderr
    assert "plants" not in (owner.home.logs / "daemon.log").read_text()
    listeners = daemon.children()
    daemon.kill()
    wait_until(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in listeners))


def test_the_terminal_shows_state_and_survives_a_lost_device_and_daemon(owner, room):
    question = person_saying("What time is it?")
    assert any(each["records"] for each in owner.json("voice", "devices")["devices"])
    with Terminal(owner, "voice") as terminal:
        terminal.sees("● idle")
        terminal.process.send("m")
        terminal.sees("● muted")
        owner.run("stop")
        room.unplug()
        terminal.sees("The microphone has stopped")
        room.__enter__()
        terminal.sees("working again")
        terminal.process.send(" ")
        terminal.sees("● listening")
        room.say(question)
        terminal.sees("It is")
        terminal.process.send("q")
        assert terminal.exit_code() == 0


def test_a_sound_server_that_hangs_is_reported_and_waited_for(owner, room):
    with Listener(owner) as listener:
        with room.frozen():
            listener.shows("The microphone has stopped")
        listener.shows("working again")


def test_a_stall_does_not_leave_the_stream_polling(owner, room):
    with Listener(owner) as listener:
        process = psutil.Process(listener.process.pid)
        process.suspend()
        time.sleep(0.3)
        process.resume()
        wait_until(lambda: process.cpu_percent(1) < 30, 20)


def test_check_says_what_is_wrong_with_the_microphone(owner):
    silent = owner.run("voice", "check", "--json")
    assert silent.returncode == 1 and "only silence" in json.loads(silent.stdout)["problem"]
    assert "jarvis voice devices" in owner.run("voice", "check", "--microphone", "Yeti").stderr
