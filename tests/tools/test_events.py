"""Changing the calendar: the embedded one, and a real Radicale. It is Monday 15 March 2027, 09:30 UTC."""

import json
import re
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guards.errors import Conflict, Refused
from persona.structured import intent
from tests.rig.app import outcomes
from tests.rig.dav import ics, occurrences
from tests.rig.servers import Say, call
from tools.calendar import editing
from tools.calendar.editing import Details
from tools.calendar.ics import read_ics

AGENT = "communication"
MARCH, APRIL = datetime(2027, 3, 1, tzinfo=UTC), datetime(2027, 4, 8, tzinfo=UTC)
YOGA = (
    "UID:yoga\nSUMMARY:Yoga\nDTSTART;TZID=Europe/Berlin:20270316T180000\nDURATION:PT1H\n"
    "RRULE:FREQ=WEEKLY;BYDAY=TU;UNTIL=20270406T160000Z\nEXDATE;TZID=Europe/Berlin:20270323T180000\n"
    "BEGIN:VALARM\nACTION:DISPLAY\nDESCRIPTION:Go\nTRIGGER:-PT15M\nEND:VALARM"
)
REVIEW = (
    "UID:review\nSUMMARY:Budget review\nDTSTART:20270318T100000Z\nDTEND:20270318T113000Z\nX-COLOUR:red\n"
    "ORGANIZER:mailto:ada@home.test\nATTENDEE;CN=Sam Lee:mailto:sam@work.test"
)
DENTIST = "UID:dentist\nSUMMARY:Dentist\nDTSTART:20270318T140000Z\nDTEND:20270318T150000Z"
AT_FIRST = ["16 17:00 Yoga", "18 10:00 Budget review", "18 14:00 Dentist", "30 16:00 Yoga", "06 16:00 Yoga"]


@pytest.fixture(params=["embedded", "caldav"])
def server(request):
    return request.getfixturevalue("dav") if request.param == "caldav" else None


@pytest.fixture
def folder(server, home):
    (folder := server.folder if server else home.calendar).mkdir(exist_ok=True)
    for name, lines in {"yoga": YOGA, "review": REVIEW, "dentist": DENTIST}.items():
        (folder / f"{name}.ics").write_text(ics(lines))
    return folder


@pytest.fixture
async def app(start, server, folder):
    return await start(mail=server.settings if server else {})


@pytest.fixture
def do(app, use):
    """Gives the reply, with its `preview` and how many confirmations it `took`."""

    async def do(tool, **arguments):
        asked = await use(tool, "main", AGENT, **arguments)
        reply, took = await app.confirm_all(asked)
        return reply | {"took": took, "preview": took and asked["pending"][0]["preview"], "result": asked["result"]}

    return do


def shown(folder):
    events = occurrences(folder, MARCH, APRIL)
    return [f"{each.start.astimezone(UTC):%d %H:%M} {each['SUMMARY']}" for each in events]


async def undo(app):
    reply, took = await app.confirm_all(await app.chat("undo"))
    assert took == 1
    return reply


async def test_an_event_is_added_at_once_and_undone(app, do, folder):
    title = "Lunch; with\\ Zoë, END:VEVENT"
    reply = await do("add_event", title=title, day="friday", time="1pm", length="90 minutes")
    assert reply["took"] == 0 and "Friday 19 March, 13:00 to 14:30" in reply["result"]
    assert f"19 13:00 {title}" in shown(folder)
    await undo(app)
    assert shown(folder) == AT_FIRST


async def test_a_clash_and_a_guest_are_shown_first(do, server, folder):
    reply = await do("add_event", title="Call", day="thursday", time="14:30", guests="Sam")
    assert reply["took"] == 1 and "clashes with:\n- Thursday 18 March, 14:00 to 15:00: Dentist" in reply["preview"]
    assert ("may notify sam@work.test" if server else "tell sam@work.test yourself") in reply["preview"]
    [made] = (each for each in occurrences(folder, MARCH, APRIL) if each["SUMMARY"] == "Call")
    assert made["ATTENDEE"] == "mailto:sam@work.test"


async def test_a_series_keeps_its_hour_in_its_own_zone_when_the_clocks_change(do, folder):
    await do("add_event", title="Choir", time="19:00", repeat="wednesday", zone="Europe/Berlin")
    assert [each[:8] for each in shown(folder) if "Choir" in each] == ["17 18:00", "24 18:00", "31 17:00", "07 17:00"]


async def test_one_occurrence_is_moved_and_another_cancelled_and_each_is_undone(app, do, folder):
    await do("change_event", title="yoga", period="30 March", shift="-30 minutes")
    assert shown(folder) == [*AT_FIRST[:3], "30 15:30 Yoga", AT_FIRST[4]]
    assert all(each.walk("VALARM") for each in occurrences(folder, MARCH, APRIL) if each["SUMMARY"] == "Yoga")
    reply = await do("cancel_event", title="yoga", period="30 March")
    assert reply["took"] == 2 and "this one only" in reply["preview"] and shown(folder) == [*AT_FIRST[:3], AT_FIRST[4]]
    await undo(app)
    assert "30 15:30 Yoga" in shown(folder)


async def test_a_series_moves_with_its_gaps_and_its_end(do, folder):
    reply = await do("change_event", title="yoga", series=True, new_day="wednesday", new_time="18:00")
    assert reply["took"] == 1 and "all of its series" in reply["preview"]
    assert [each[:8] for each in shown(folder) if "Yoga" in each] == ["17 18:00", "31 17:00", "07 17:00"]
    await do("cancel_event", title="yoga", series=True)
    assert shown(folder) == AT_FIRST[1:3]


async def test_an_event_is_picked_by_person_or_order_and_never_guessed(app, do, folder):
    reply = await do("cancel_event", period="thursday")
    assert outcomes(reply) == ["failed"] and "2 events fit" in reply["result"] and shown(folder) == AT_FIRST
    assert "untrusted" in (await app.state())["actions"][0]["labels"]
    await do("change_event", person="Sam", new_title="Budget")
    await do("cancel_event", period="thursday", pick="last")
    assert shown(folder) == [AT_FIRST[0], "18 10:00 Budget", *AT_FIRST[3:]]
    assert "X-COLOUR:red" in (folder / "review.ics").read_text()


async def test_an_event_that_was_changed_elsewhere_is_never_overwritten(app, use, do, folder):
    [asked] = (await use("change_event", "main", AGENT, title="budget", new_time="16:00"))["pending"]
    (folder / "review.ics").write_text(ics(f"{REVIEW}\nDESCRIPTION:Bring the figures"))
    reply = await app.post("/security/confirm", confirmation_key=asked["confirmation_key"])
    assert reply["pending"] and shown(folder) == AT_FIRST
    await app.confirm_all(reply)
    assert "Bring the figures" in (folder / "review.ics").read_text() and "18 16:00 Budget review" in shown(folder)
    (folder / "review.ics").write_text(ics(REVIEW.replace("Budget", "Final")))
    assert "changed elsewhere" in (await undo(app))["response"] and "18 10:00 Final review" in shown(folder)


async def test_the_store_itself_refuses_a_stale_write(app, folder):
    calendar = app.jarvis.services.calendar
    item = next(each.item for each in (await calendar.between(MARCH, APRIL)).events if each.title == "Dentist")
    (folder / "dentist.ics").write_text(ics(DENTIST.replace("Dentist", "Hygienist")))
    for text in (item.text, ""):
        with pytest.raises(Conflict):
            calendar.write(item, text)


async def test_free_time_leaves_out_what_is_busy_or_past(do):
    gaps = (await do("find_free_time", period="thursday", length="2 hours"))["result"].splitlines()[1:3]
    assert gaps == ["- Thursday 18 March, 11:30 to 14:00", "- Thursday 18 March, 15:00 to 18:00"]
    assert "15 March, 09:30 to 12:00" in (await do("find_free_time", period="today", hours="8am to noon"))["result"]


async def test_several_events_of_one_request_are_one_undo(app, ollama, folder):
    ollama.say(Say(calls=[("add_event", {"title": "Fair", "day": day}) for day in ("20 March", "21 March")]))
    await app.job("put both days in", agent=AGENT)
    assert len(list(folder.glob("*.ics"))) == 5
    await undo(app)
    assert shown(folder) == AT_FIRST


async def test_todos_are_added_listed_and_finished(app, do):
    await do("add_todo", title="Post the parcel", due="friday")
    await do("add_todo", title="Oil the gate")
    await do("finish_todo", title="gate")
    assert (await app.chat("list my to-dos"))["response"] == "- Post the parcel, due Friday 19 March 2027"


async def test_a_weak_model_names_the_job_and_fills_in_its_form(start, server, folder, ollama):
    app = await start({"grounded_models": ["*"]}, mail=server.settings if server else {})
    job = json.dumps({"wants": "rename a meeting or event in the calendar"})
    form = {"new_name": "Hygienist", "which": "the first or next one", "topic": "dentist"}
    ollama.decide(intent("", "change"), job, json.dumps(form))
    reply = await app.job("call the dentist one Hygienist", agent=AGENT)
    assert len(reply["previews"]) == 1 and "18 14:00 Hygienist" in shown(folder)
    assert "new_name" in (schema := json.dumps(ollama.questions[-1]["format"])) and "new_date" not in schema


async def test_a_server_that_is_down_or_refuses_is_never_taken_for_a_free_day(start, dav, ollama, monkeypatch):
    app = await start(mail=dav.settings)
    for harm, words in [(lambda: monkeypatch.setenv("JARVIS_CALENDAR_PASSWORD", "x"), "login"), (dav.stop, "answer")]:
        harm()
        ollama.say(call("find_free_time"), "No.")
        reply = await app.chat("am I free?", words, agent=AGENT)
        assert outcomes(reply) == ["failed"] and words in " ".join(reply["notices"])


async def test_a_feed_is_only_read(start, ollama, tmp_path):
    (tmp_path / "a.ics").write_text(ics(DENTIST))
    app = await start(mail={"calendars": [str(tmp_path / "a.ics")]})
    ollama.say(call("cancel_event", title="dentist"))
    assert "can only read" in " ".join((await app.chat("drop it", agent=AGENT))["notices"])


@given(st.integers(0, 2), st.integers(-3000, 3000), st.sampled_from(["UTC", "Asia/Tokyo", "America/New_York"]))
def test_moving_one_occurrence_moves_no_other(which, minutes, zone):
    def read(text):
        return read_ics(text.encode(), "a", MARCH.astimezone(ZoneInfo(zone)), APRIL + timedelta(9)).events

    before = read(ics(YOGA))
    start = (event := before.pop(which)).start + timedelta(minutes=minutes)
    after = read(
        editing.changed(ics(YOGA), event.occurrence, Details(times=(start, start + timedelta(hours=1))), MARCH)
    )
    assert [each.start for each in after] == sorted([start, *(each.start for each in before)])


async def test_undo_goes_back_request_by_request_and_past_an_entry_that_changed(app, do, ollama, folder, workspace):
    await do("write_file", path="notes.txt", content="x")
    await do("add_event", title="One", day="20 March")
    ollama.say(Say(calls=[("add_event", {"title": each, "day": "21 March"}) for each in ("Two", "Three")]))
    await app.job("put both in", agent=AGENT)
    [two] = (each for each in folder.glob("*.ics") if "SUMMARY:Two" in each.read_text())
    two.write_text(two.read_text().replace("SUMMARY:Two", "SUMMARY:Mine"))
    assert "Only 1 of 2" in (await undo(app))["response"]
    await undo(app)
    assert len(list(folder.glob("*.ics"))) == 4 and two.exists() and (workspace / "notes.txt").exists()


async def test_a_series_is_not_moved_by_an_occurrence_with_times_of_its_own(do, folder):
    await do("change_event", title="yoga", new_day="thursday", new_time="19:00")
    before = shown(folder)
    assert outcomes(await do("change_event", title="yoga", series=True, new_length="45 minutes")) == ["refused"]
    assert shown(folder) == before


async def test_an_export_in_the_folder_is_only_read(start, home, ollama):
    home.calendar.mkdir()
    (home.calendar / "all.ics").write_text(ics(DENTIST, REVIEW))
    ollama.say(call("cancel_event", title="dentist"))
    assert "all.ics, which I can only read" in str((await (await start()).chat("drop it", agent=AGENT))["notices"])


def series_moved(lines, **step):
    first = (events := read_ics(ics(lines).encode(), "a", MARCH, APRIL).events)[0]
    times = first.start + timedelta(**step), first.end + timedelta(**step)
    text = editing.series_changed(ics(lines), first.occurrence, Details(times=times), MARCH)
    return [
        new.start - old.start
        for old, new in zip(events, read_ics(text.encode(), "a", MARCH, APRIL).events, strict=True)
    ]


def test_every_occurrence_moves_alike_or_none_does():
    start = "UID:a\nDTSTART:20270220T100000Z\nDURATION:PT1H\nRRULE:FREQ="
    assert series_moved(f"{start}MONTHLY;BYMONTHDAY=20", days=2) == [timedelta(2)]
    assert series_moved(f"{start}WEEKLY;UNTIL=20270320\nEXDATE;VALUE=DATE:20270306", hours=-1)[0] == timedelta(hours=-1)
    with pytest.raises(Refused):
        series_moved(f"{start}MONTHLY", days=13)


def test_outlooks_zone_keeps_its_name_and_an_icloud_guest_is_known():
    zone = "W. Europe Standard Time"
    rules = "BEGIN:STANDARD\nDTSTART:16010101T000000\nTZOFFSETFROM:+0100\nTZOFFSETTO:+0100\nEND:STANDARD"
    lines = YOGA.replace("Europe/Berlin", zone) + "\nATTENDEE;CN=Sam;EMAIL=sam@work.test:/aOTg3/principal/"
    text = ics(lines).replace("BEGIN:VEVENT", f"BEGIN:VTIMEZONE\nTZID:{zone}\n{rules}\nEND:VTIMEZONE\nBEGIN:VEVENT")
    first = read_ics(text.encode(), "a", MARCH, APRIL).events[0]
    text = editing.changed(text, first.occurrence, Details("Rest", guests=["sam@work.test"]), MARCH)
    assert set(re.findall(r'TZID[=:]"?([^":\r]+)', text.replace("\r\n ", ""))) == {zone}
    renamed = read_ics(text.encode(), "a", MARCH, APRIL).events[0]
    assert (renamed.title, renamed.start, renamed.people) == ("Rest", first.start, (("Sam", "sam@work.test"),))


async def test_a_name_that_is_also_a_small_word_picks_only_that_persons_events(do, folder):
    times = "DTSTART:20270319T100000Z\nDTEND:20270319T110000Z"
    (folder / "will.ics").write_text(
        ics(f"UID:will\nSUMMARY:Catch-up\n{times}\nATTENDEE;CN=Will Lee:mailto:w@work.test")
    )
    assert outcomes(await do("cancel_event", person="Will Ray", pick="all")) == ["failed"]
    assert "Budget" not in (await do("change_event", person="Will Lee", pick="first", new_time="11am"))["preview"]
    await do("cancel_event", person="will", pick="all")
    assert shown(folder) == AT_FIRST


@pytest.mark.parametrize("zone", [ZoneInfo("Europe/Berlin"), timezone(timedelta(hours=1), "MEZ")])
def test_a_whole_day_that_is_given_a_time_can_be_read_again(zone):
    start = datetime(2027, 3, 19, 15, tzinfo=zone)
    day = ics("UID:a\nSUMMARY:Dentist\nDTSTART;VALUE=DATE:20270319")
    text = editing.changed(day, None, Details(times=(start, start + timedelta(hours=1))), MARCH.astimezone(zone))
    assert [each.start for each in read_ics(text.encode(), "a", MARCH, APRIL).events] == [start]


async def test_a_longer_occurrence_keeps_its_length_when_the_series_moves(do, folder):
    usual = "UID:s\nSUMMARY:Sync\nDTSTART:20270317T100000Z\nDTEND:20270317T103000Z\nRRULE:FREQ=WEEKLY;COUNT=2"
    long = "UID:s\nSUMMARY:Sync\nRECURRENCE-ID:20270324T100000Z\nDTSTART:20270324T100000Z\nDTEND:20270324T130000Z"
    (folder / "s.ics").write_text(ics(usual, long))
    await do("change_event", title="Sync", series=True, new_time="11am")
    syncs = (each for each in occurrences(folder, MARCH, APRIL) if each["SUMMARY"] == "Sync")
    assert [f"{each.start:%H:%M} {each.end:%H:%M}" for each in syncs] == ["11:00 11:30", "11:00 14:00"]


def test_a_zone_with_commas_in_its_name_is_read_and_kept():
    name, escaped = "(UTC+01:00) Amsterdam, Berlin", r"(UTC+01:00) Amsterdam\, Berlin"
    rule = "BEGIN:STANDARD\nDTSTART:16010101T030000\nTZOFFSETFROM:+0100\nTZOFFSETTO:+0100\nEND:STANDARD"
    text = ics(f'UID:a\nSUMMARY:Review\nDTSTART;TZID="{name}":20270316T100000\nDURATION:PT1H')
    text = text.replace("BEGIN:VEVENT", f"BEGIN:VTIMEZONE\nTZID:{escaped}\n{rule}\nEND:VTIMEZONE\nBEGIN:VEVENT")
    for each in (text, editing.changed(text, None, Details("Renamed"), MARCH)):
        [event] = read_ics(each.encode(), "a", MARCH, APRIL).events
        assert event.start == datetime(2027, 3, 16, 9, tzinfo=UTC) and f"TZID:{escaped}" in each
