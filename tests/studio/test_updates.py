"""The feed and the daemon's choices. test_app.py installs releases."""

import asyncio
import base64
import json

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

from guards.errors import Refused
from studio.packaging.signing import public_half
from studio.upkeep import updater
from studio.upkeep.packages import Origin
from studio.upkeep.releases import verified
from tests.rig.app import eventually
from tests.rig.releases import ReleaseFeed

KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
RELEASE = {"version": "9.0", "notes": "", "wheel": "a.whl", "size": 1, "sha256": "0", "constraints": ""}
SIGNED = jwt.PyJWS().encode(json.dumps(RELEASE).encode(), KEY, "EdDSA").encode()


@pytest.fixture
def feed(tmp_path):
    def release(version, **options):
        (wheel := tmp_path / f"jarvis_assistant-{version}-py3-none-any.whl").write_bytes(b"PK a wheel")
        server.publish(wheel, **options)
        return f"/{wheel.name}"

    with ReleaseFeed() as server:
        server.release = release
        yield server


@pytest.fixture
def installs(monkeypatch, tmp_path):
    """The arguments of each update that the daemon starts."""
    (program := tmp_path / "python").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/started')
    program.chmod(0o755)
    (started := tmp_path / "started").touch()
    monkeypatch.setattr(updater, "JARVIS", [program])
    monkeypatch.setattr(updater, "LOOK_SECONDS", 0.02)
    monkeypatch.setattr(Origin, "find", Origin)
    return lambda: started.read_text().splitlines()


@given(st.integers(0, len(SIGNED) - 3), st.binary(max_size=3))
def test_no_changed_feed_is_taken(at, other):
    if (changed := SIGNED[:at] + other + SIGNED[at + 1 :]).strip() != SIGNED:
        with pytest.raises(Refused):
            verified(changed, public_half(KEY))


def test_only_the_key_and_its_algorithm_count():
    assert verified(SIGNED + b"\r\n", public_half(KEY)).version == "9.0"
    for key, algorithm in ((None, "none"), (KEY.public_key().public_bytes_raw(), "HS256")):
        with pytest.raises(Refused, match="not signed with"):
            verified(jwt.PyJWS().encode(json.dumps(RELEASE).encode(), key, algorithm).encode(), public_half(KEY))


async def test_nothing_is_asked_until_the_owner_opts_in(start, installs):
    app = await start()
    assert "jarvis enable updates" in (await app.http.post("/updates/check")).text and not installs()


async def test_a_release_is_shown_fetched_and_logged(start, feed):
    feed.release("9.0", notes="It <b>flies</b>.")
    app = await start(updates=feed.settings)
    found = await app.post("/updates/check")
    assert (found["available"], found["notes"]) == ("9.0", "It <b>flies</b>.")
    assert base64.b64decode((await app.post("/updates/download"))["wheel"]) == b"PK a wheel"
    log = json.dumps(await app.get("/security/sent"))
    assert all(each in log for each in (*feed.asked, "the package index")) and len(feed.asked) == 2


@pytest.mark.parametrize("version", ["0.0.1", "0.1.0rc1"])
async def test_an_older_version_is_no_update(start, feed, version):
    feed.release(version)
    app = await start(updates=feed.settings)
    assert (await app.post("/updates/check"))["available"] is None
    assert (await app.http.post("/updates/download")).status_code == 409


async def test_another_key_is_refused_before_any_download(start, feed):
    feed.release("9.0", key=KEY)
    app = await start(updates=feed.settings)
    assert "not signed with" in (await app.http.post("/updates/check")).text and feed.asked == ["/feed.jws"]
    assert "not signed with" in (await app.get("/updates"))["problem"]


@pytest.mark.parametrize(
    ("body", "told"), [(b"PK a", "cut short"), (b"PK a WHEEL", "cut short"), (None, "did not answer")]
)
async def test_a_cut_or_altered_download_is_refused(start, feed, body, told):
    name = feed.release("9.0")
    feed.files[name], feed.cuts = body, not body
    app = await start(updates=feed.settings)
    await app.post("/updates/check")
    assert told in (await app.http.post("/updates/download")).json()["detail"]


async def test_it_installs_when_the_owner_is_away_and_tries_once(start, feed, installs, clock, home):
    await (await start()).chat("what time is it")
    feed.release("9.0")
    app = await start(updates=feed.settings)
    await eventually(lambda: "9.0 is out" in str(app.jarvis.events.news))
    await asyncio.sleep(0.2)
    assert not installs()
    clock.advance(minutes=20)
    await eventually(installs)
    await start.stop()
    updater.Attempt(version="9.0", problem="It did not start.").save(home)
    app = await start(updates=feed.settings)
    await eventually(lambda: app.jarvis.updater.release)
    await asyncio.sleep(0.2)
    assert installs() == ["update --when-idle"] and feed.asked == ["/feed.jws"] * 2
    assert "It did not start." in str(app.jarvis.events.news)


async def test_with_automatic_off_it_waits_to_be_asked(start, feed, installs):
    feed.release("9.0")
    app = await start(updates=feed.settings | {"automatic": False})
    await eventually(lambda: app.jarvis.updater.release)
    await asyncio.sleep(0.2)
    await app.post("/updates/install")
    assert await eventually(installs) == ["update"]
