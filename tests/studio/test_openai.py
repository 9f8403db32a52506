"""The official client, against the gateway."""

import base64
import io

import openai
import pytest
from PIL import Image

from tests.rig.app import prompt_text, put
from tests.rig.servers import Say, call


@pytest.fixture
def client(app):
    return openai.AsyncOpenAI(base_url=f"{app.http.base_url}/v1", api_key=app.jarvis.token)


async def say(client, history, text, *, stream=False, model="jarvis"):
    history.append({"role": "user", "content": text})
    answer = await client.chat.completions.create(model=model, messages=history, stream=stream, temperature=0.3)
    parts = (
        [each.choices[0].delta.content or "" async for each in answer]
        if stream
        else [answer.choices[0].message.content]
    )
    history.append({"role": "assistant", "content": "".join(parts)})
    return parts


async def test_a_chat_streams_goes_on_in_one_conversation_and_has_memory(app, client, ollama):
    assert {"jarvis", "jarvis/research"} <= {each.id async for each in client.models.list()}
    history = [{"role": "system", "content": "You are ChatBot."}]
    await say(client, history, "remember that I live in Pune")
    ollama.say("You live in Pune.")
    assert await say(client, history, "where do I live?", stream=True) == ["", "You ", "live ", "in ", "Pune.", ""]
    await say(client, history[-2:], [{"type": "text", "text": "thanks"}])  # An app may send only the latest.
    assert [each["messages"] for each in (await app.get("/threads"))["threads"]] == [6]
    assert len((await app.get("/memory/facts"))["facts"]) == 1


@pytest.mark.parametrize("stream", [False, True])
async def test_a_delete_takes_two_answers_and_a_retry_is_not_one(client, ollama, workspace, stream):
    put(workspace, {"a.txt": "x"})
    ollama.say(call("delete_file", path="a.txt"))
    await say(client, history := [], "delete a.txt", stream=stream)
    before = list(history)
    assert "2 of 2" in "".join(await say(client, history, "yes", stream=stream))
    await say(client, before, "confirm delete", stream=stream)
    assert (workspace / "a.txt").exists()
    await say(client, history, "confirm delete", stream=stream)
    assert not (workspace / "a.txt").exists()


async def test_an_unknown_history_is_attached_and_never_learned_and_plain_leaves_no_trace(app, client, ollama):
    await say(client, [], "Title this: remember that I live in Rome", model="jarvis-plain")
    assert (await app.get("/threads"))["threads"] == []
    await say(
        client, [{"role": "user", "content": "I live in Oslo"}, {"role": "assistant", "content": "Nice."}], "hello"
    )
    await app.post("/memory/distill")
    assert "Oslo" in prompt_text(ollama.answers[1]) and (await app.get("/memory/facts"))["facts"] == []


async def test_errors_are_the_clients_own_and_are_not_retried(client, ollama):
    with pytest.raises(openai.NotFoundError, match="no model 'gpt-4'"):
        await say(client, [], "hello", model="gpt-4")
    with pytest.raises(openai.AuthenticationError):
        await say(client.with_options(api_key="wrong"), [], "hello")
    with pytest.raises(openai.UnprocessableEntityError, match="fetches no picture"):
        await say(client, [], [{"type": "image_url", "image_url": {"url": "http://pictures.test/a.png"}}])
    for stream in (False, True):
        ollama.say(failure := Say("out of memory", status=500))
        ollama.decide(failure)  # The second try is under a schema.
        with pytest.raises(openai.APIError, match="out of memory"):
            await say(client, [], "hello", stream=stream)
    assert len(ollama.answers) == 2


@pytest.mark.parametrize("stream", [False, True])
async def test_a_system_message_is_a_style_for_one_request_and_tokens_are_counted(app, client, ollama, stream):
    ollama.say(call("list_files"), "Arr, none.")
    history = [{"role": "system", "content": "Talk like a pirate."}, {"role": "user", "content": "any files?"}]
    more = {"stream": True, "stream_options": {"include_usage": True}} if stream else {}
    answer = await client.chat.completions.create(model="jarvis", messages=history, **more)
    usage = [each async for each in answer][-1].usage if stream else answer.usage
    assert (usage.prompt_tokens, usage.completion_tokens) == (100 * len(ollama.questions), 9 * len(ollama.questions))
    assert "Talk like a pirate." in prompt_text(ollama.answers[1])
    [thread] = (await app.get("/threads"))["threads"]
    assert "pirate" not in str([await app.messages(thread["thread_id"]), await app.state(thread["thread_id"])])


async def test_a_picture_without_words_is_a_turn_like_any_other(app, client):
    Image.new("RGB", (64, 64), "red").save(picture := io.BytesIO(), "PNG")
    url, history = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}", []
    for content in ("hello", [{"type": "image_url", "image_url": {"url": url}}], "thanks"):
        await say(client, history, content)
    assert len((await app.get("/threads"))["threads"]) == 1
