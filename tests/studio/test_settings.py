import json
import re
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from guards.errors import BadInput
from studio.config.file import change_settings, example_config, furnish, save_setting
from studio.config.home import Home
from studio.config.settings import Settings, load_settings
from tests.rig.shell import CHECKOUT


def load(home, text="", **environment):
    home.config.write_text(text)
    return load_settings(home, environment)


def test_the_shipped_example_is_current_and_shows_every_default(home):
    shipped = (CHECKOUT / "config.example.toml").read_text()
    assert shipped == example_config()
    everything = load(home, re.sub(r"^# (\w+ = |\[hosts)", r"\1", shipped, flags=re.MULTILINE))
    assert everything.model_dump(exclude_unset=True) | {"hosts": {}} == Settings().model_dump()
    assert everything.hosts["tower"].own
    assert "None" not in shipped


def test_the_environment_wins_over_the_file(home):
    found = load(home, 'mode = "online"\n[gateway]\nport = 1234', JARVIS_PORT="4321", OPERATION_MODE="")
    assert (found.mode, found.gateway.port) == ("online", 4321)


@pytest.mark.parametrize(
    ("text", "environment", "message"),
    [
        (
            "[persona]\nadress = 'Boss'",
            {},
            "config.toml, line 2: 'persona.adress' is not a setting. Did you mean 'address'",
        ),
        ("[persna]\nwit = 1", {}, "Did you mean 'persona'"),
        ("# cache\n\ncache = '~.cache/jarvis'", {}, "line 3: 'cache' can't be .*~/"),
        (
            "[persona]\naddress = 'workspace'\n[actions]\n\nworkspace = ''",
            {},
            "line 5: 'actions.workspace' can't be ''",
        ),
        ("[mail]\ncalendars = [\n'a.ics',\n'~b.ics']", {}, "line 2: 'mail.calendars.1'"),
        ("gateway.port = -1\nonline.project = 'port'", {}, "line 1: 'gateway.port'"),
        ("wit = 1", {}, r"belongs under \[persona\]"),
        ("[history]\nmode = 'online'", {}, "belongs at the top"),
        ("[persona]\nwit = 9", {}, "less than or equal to 4"),
        ("mode = online", {}, "not valid TOML.*line 1"),
        ("models = 3", {"OLLAMA_HOST": "localhost"}, "'models' can't be 3"),
        ("format = 2", {}, "Update JARVIS"),
        ("", {"JARVIS_PORT": "eighty"}, "JARVIS_PORT: 'gateway.port' can't be 'eighty'"),
        ("", {"OPERATION_MODE": "onlin"}, "'offline' or 'online'"),
        ("", {"OLLAMA_HOST": "localhost:port"}, "OLLAMA_HOST"),
        ("", {"JARVIS_PROT": "1"}, "Did you mean JARVIS_PORT"),
    ],
)
def test_a_mistake_is_named_with_its_place_and_remedy(home, text, environment, message):
    with pytest.raises(BadInput, match=message):
        load(home, text, **environment)


@pytest.mark.parametrize(
    ("given_as", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":5000", "http://127.0.0.1:5000"),
        ("[::1]:5000", "http://[::1]:5000"),
        ("https://box.example/ollama/", "https://box.example:443/ollama"),
    ],
)
def test_ollamas_address_may_be_written_as_ollama_takes_it(home, given_as, url):
    assert load(home, "[models]\nhost_is_own = true", OLLAMA_HOST=given_as).models.host == url


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(home, encoding):
    home.config.write_text('[persona]\naddress = "Señora"\n', encoding=encoding, newline="\r\n")
    assert load_settings(home, {}).persona.address == "Señora"


def test_saving_a_setting_changes_one_line(home):
    furnish(home)
    for mode in ("online", "offline", "online"):
        save_setting(home.config, ("mode",), mode)
    assert home.config.read_text() == example_config().replace('# mode = "offline"', 'mode = "online"')


@given(st.text('[]="\n .modelsprt1#', max_size=40))
def test_any_text_is_either_settings_or_a_clear_error(tmp_path_factory, text):
    try:
        assert isinstance(load(Home(tmp_path_factory.getbasetemp()), text), Settings)
    except BadInput as error:
        assert "config.toml" in str(error)


async def test_a_setting_that_would_stop_the_next_start_is_refused_and_nothing_is_written(app, home, ollama):
    before = home.config.read_bytes()
    for name, value in [
        ("cache", "~.cache/jarvis"),
        ("cache", f"{home.config}/below"),
        ("cache", "/" + "x" * 300),
        ("actions.workspace", ""),
        ("actions.workspace", "."),
        ("actions.workspace", str(home.path / "inside")),
        ("gateway.port", ollama.port),
        ("history.replayable_runs", 10**30),
        ("mail.imap", "imaps://mail.test:99999"),
        ("voice.voices_folder", "~voices"),
    ]:
        refusal = await app.http.post("/settings", json={"name": name, "value": value})
        assert refusal.status_code == 422 and f"'{name}'" in refusal.json()["detail"], (name, value)
    assert home.config.read_bytes() == before


@given(st.text(max_size=6), st.sampled_from([("persona", "address"), ("web", "place"), ("models", "receptionist")]))
@settings(max_examples=30)
@example("\x1b", ("persona", "address"))
def test_whatever_is_saved_can_be_loaded(tmp_path_factory, value, location):
    home = Home(tmp_path_factory.mktemp("home"))
    with suppress(BadInput):
        change_settings(home, {location: value})
    assert isinstance(load_settings(home, {}), Settings)


def test_doctor_runs_on_a_bad_file_and_names_the_line(shell):
    shell.write_config('format = 1\ncache = "~.cache/jarvis"\n')
    done = shell.run("doctor", "--json", JARVIS_CACHE="")
    assert "config.toml, line 2: 'cache'" in json.loads(done.stdout)["findings"][-1]["detail"]


async def test_a_restart_onto_a_bad_file_of_agents_is_refused(app, home):
    home.agents.write_text('[research]\n\ntools = ["raed_file"]')
    assert "agents.toml, line 3" in (await app.http.post("/control/restart")).json()["detail"]
