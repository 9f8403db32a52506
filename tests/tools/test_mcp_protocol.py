"""The corners of the protocol, against a server that also logs in Latin-1 on its standard output."""

import json
import sys

import pytest

from tests.rig.app import eventually, outcomes
from tests.rig.shell import CHECKOUT
from tests.rig.skills import install
from tools.mcp import link


@pytest.fixture
def heard(home, tmp_path):
    arguments = [str(CHECKOUT / "tests/rig/odd_server.py"), str(log := tmp_path / "heard")]
    install(home, odd={"command": sys.executable, "args": arguments, "safe": ["*"]})
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


async def test_json_in_a_string_is_parsed_where_the_schema_wants_no_string(heard, app, use):
    given = {"rows": json.dumps([{"sizes": '[1, "2"]'}]), "extra": '{"a": "[]"}', "note": "[1]"}
    await app.confirm_all(await use("odd__echo", **given))
    [sent] = [each["params"]["arguments"] for each in heard() if each["method"] == "tools/call"]
    assert sent == {"rows": [{"sizes": [1, 2]}], "extra": {"a": "[]"}, "note": "[1]"}
    assert "don't fit" in (await use("odd__echo", rows="[1,"))["result"]


async def test_nothing_of_a_result_is_left_out_in_silence(heard, use):
    assert "without its content: Minutes, notes://7" in (await use("odd__get_link"))["result"]
    assert "not text: image/png" in (await use("odd__get_picture"))["result"]
    assert (await use("odd__get_figures"))["result"] == 'Found 2041.\n{"total": 41}'
    assert (await use("odd__get_both"))["result"] == "41"
    assert (await use("odd__refuse"))["result"] == "The MCP server odd refused the call: No such project"


async def test_a_change_of_tools_is_followed(heard, use):
    assert outcomes(await use("odd__get_later")) == ["refused"]
    await use("odd__grow")
    assert outcomes(await use("odd__get_later")) == ["done"]


async def test_a_call_that_is_given_up_is_cancelled(heard, use, monkeypatch):
    monkeypatch.setattr(link, "CALL_SECONDS", 0.3)
    assert "took too long" in (await use("odd__hang"))["result"]
    await eventually(lambda: heard()[-1]["method"] == "notifications/cancelled")
    assert heard()[-1]["params"]["requestId"] == heard()[-2]["id"]
