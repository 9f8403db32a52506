import base64
import json
import re

import pytest

from nodes.assistant.request import MAX_MESSAGE_CHARACTERS
from studio.gateway.access import MAX_BODY_BYTES


async def test_every_route_but_health_needs_the_token(app):
    routes = [(method, path) for path, item in (await app.get("/openapi.json"))["paths"].items() for method in item]
    for method, path in [*routes, ("get", "/docs"), ("get", "/openapi.json"), ("get", "/nothing")]:
        for wrong in (b"", b"Bearer wrong", "Bearer é".encode(), app.jarvis.token.encode()):
            response = await app.http.request(method, path, headers={b"Authorization": wrong})
            assert response.status_code == (200 if path == "/health" else 401), path


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "https://smith.langchain.com"},
    ],
)
async def test_a_foreign_host_or_origin_is_refused_even_with_the_token(app, headers):
    for path in ("/health", "/threads"):
        assert (await app.http.get(path, headers=headers)).status_code == 403


async def test_another_name_for_this_machine_is_a_setting_and_still_needs_the_token(app, start):
    docker = {"Host": "host.docker.internal:8000"}
    assert "other_names" in (await app.http.get("/v1/models", headers=docker)).json()["detail"]
    app = await start(gateway={"other_names": ["host.docker.internal"]})
    assert (await app.http.get("/v1/models", headers=docker)).is_success
    assert (await app.http.get("/v1/models", headers=docker | {"Authorization": ""})).status_code == 401


async def test_a_browser_opens_the_docs_with_the_token_as_password_and_nothing_else(app):
    basic = {"Authorization": "Basic " + base64.b64encode(f"me:{app.jarvis.token}".encode()).decode()}
    page = (await app.http.get("/docs", headers=basic)).raise_for_status().text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert assets
    for asset in assets:
        assert asset.startswith("/")
        assert (await app.http.get(asset, headers=basic)).status_code == 200
    assert (await app.http.get("/threads", headers=basic)).status_code == 401


@pytest.mark.parametrize("route", ["/chat", "/chat/stream"])
async def test_bad_input_gets_one_clear_message_and_leaves_the_conversation_usable(app, route):
    cases = [
        ({"message": " \n"}, 422, "empty"),
        ({"message": "@research"}, 422, "empty"),
        ({"message": "x" * (MAX_MESSAGE_CHARACTERS + 1)}, 413, "limit is 100,000"),
        ({"message": "hi", "context": "x" * 200_001}, 413, "limit is 200,000"),
        ({"message": "hi", "context": json.loads('{"a":' * 30 + "1" + "}" * 30)}, 413, "nested"),
        ({"message": "hi", "chanel": "voice"}, 422, "chanel"),
        ({"message": "hi", "agent": "plumber"}, 422, "no agent called 'plumber'"),
        ({"message": "hi", "thread_id": "../up"}, 422, "thread_id"),
        ({"message": 5}, 422, "message"),
    ]
    for body, status, phrase in cases:
        response = await app.http.post(route, json={"thread_id": "main"} | body)
        assert (response.status_code, phrase in response.json()["detail"]) == (status, True), response.text
    await app.chat("hello")
    assert len(await app.messages()) == 2


@pytest.mark.parametrize("body", [b"{", b"[" * 100_000, b"\xff\xfe", b""])
async def test_a_body_that_is_not_json_is_the_clients_error(app, body):
    response = await app.http.post("/chat", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422)
    assert isinstance(response.json()["detail"], str)


async def test_odd_characters_are_stored_and_answered(app):
    body = rb'{"message": "nul \u0000 and half \ud83d", "thread_id": "main", "context": {"k": "\ud83d"}}'
    response = await app.http.post("/chat", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 200
    assert (await app.messages())[1]["text"].startswith("nul \0 and half")


async def test_a_huge_body_is_refused_with_or_without_a_stated_length(app):
    async def chunks():
        for _ in range(5):
            yield b" " * (MAX_BODY_BYTES // 4)

    for content in (b" " * (MAX_BODY_BYTES + 1), chunks()):
        response = await app.http.post("/chat", content=content, headers={"Content-Type": "application/json"})
        assert response.status_code == 413


async def test_route_says_who_would_answer_and_answers_nothing(app, ollama):
    routed = await app.post("/route", message="Write a Python function that merges two sorted lists")
    assert routed.pop("reason")
    assert routed.pop("complexity_score") >= 7
    assert routed == {"agent": "code_specialist", "model": "gemma4:26b", "response_type": "code_writing"}
    assert not ollama.answers
    assert (await app.get("/threads"))["threads"] == []


async def test_the_data_folder_is_its_owners_alone(home, start):
    home.path.chmod(0o755)
    await (await start()).chat("hello")
    assert [path.name for path in (home.path, *home.path.iterdir()) if path.stat().st_mode & 0o077] == []


async def test_a_proxy_in_the_environment_sees_no_prompt(monkeypatch, vertex, start):
    monkeypatch.setenv("HTTP_PROXY", vertex.url)
    monkeypatch.setenv("NO_PROXY", "")
    monkeypatch.setenv("no_proxy", "")
    app = await start()
    assert (await app.chat("hello"))["response"] == "Very well."
    assert vertex.requests == []
