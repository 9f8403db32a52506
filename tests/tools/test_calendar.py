from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from guards.errors import BadInput
from tests.rig.app import outcomes
from tests.rig.servers import call
from tools.mail.agenda import read_calendar

ICS = """BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:1
SUMMARY:Stand-up
DTSTART;TZID=America/New_York:20270301T090000
DTEND;TZID=America/New_York:20270301T091500
RRULE:FREQ=WEEKLY;BYDAY=MO,WE,FR
EXDATE;TZID=America/New_York:20270317T090000
END:VEVENT
BEGIN:VEVENT
UID:1
RECURRENCE-ID;TZID=America/New_York:20270319T090000
SUMMARY:Stand-up (moved)
DTSTART;TZID=America/New_York:20270319T110000
DTEND;TZID=America/New_York:20270319T111500
END:VEVENT
BEGIN:VEVENT
UID:2
SUMMARY:Dentist
LOCATION:High Street
DTSTART;VALUE=DATE:20270416
END:VEVENT
END:VCALENDAR
"""


@pytest.fixture(params=["file", "address"])
async def app(request, start, tmp_path, web, monkeypatch):
    (tmp_path / "a.ics").write_text(ICS)
    web.files["/secret.ics"] = ICS.replace("\n", "\r\n").encode()
    monkeypatch.setenv("CALENDAR", web.at("calendar.test", "/secret.ics"))
    return await start(mail={"calendars": [str(tmp_path / "a.ics") if request.param == "file" else "${CALENDAR}"]})


async def test_recurrences_exceptions_and_summer_time(use):
    async def read(**arguments):
        return (await use("read_calendar", **arguments))["result"]

    assert (await read(period="this week")).splitlines()[1:] == [
        "- Monday 15 March, 13:00 to 13:15: Stand-up",
        "- Friday 19 March, 15:00 to 15:15: Stand-up (moved)",
    ]
    assert "14:00 to 14:15" in await read(period="12 March")
    assert "nothing for Tuesday 16 March" in await read(period="tomorrow")
    assert (await read(about="dentist")).splitlines()[1:] == ["- Friday 16 April, all day: Dentist (High Street)"]
    assert (await read(period="tomorrow", about="dentist")).endswith("Friday 16 April, all day: Dentist (High Street)")
    assert (await read(period="tomorrow", about="zebra")) == "The calendar has nothing for Tuesday 16 March."


@pytest.mark.parametrize("text", ["", "<html>Log in</html>", ICS[:200], ICS.replace("WEEKLY", "SECONDLY")])
async def test_a_bad_calendar_is_named_and_never_taken_for_an_empty_one(start, ollama, tmp_path, text):
    (tmp_path / "a.ics").write_text(text)
    app = await start(mail={"calendars": [str(tmp_path / "a.ics")]})
    ollama.say(call("read_calendar", period="today"))
    reply = await app.chat("any meetings today?", agent="communication")
    assert outcomes(reply) == ["failed"] and "a.ics" in " ".join(reply["notices"])


@pytest.mark.parametrize(
    ("period", "days"),
    [
        ("Today", "03-15 03-16"),
        ("yesterday", "03-14 03-15"),
        ("12 March", "03-12 03-13"),
        ("the 12th", "04-12 04-13"),
        ("this weekend", "03-20 03-22"),
        ("next week", "03-22 03-29"),
        ("last month", "02-01 03-01"),
        ("", "03-15 03-22"),
        ("friday to tuesday", "03-19 03-24"),
        ("2027-03-01 to 2027-03-07", "03-01 03-08"),
        ("the week after next week", None),
        ("today and friday", None),
        ("2027-03-07 to 2027-03-01", None),
        ("9999-12-31 to monday", None),
    ],
)
async def test_a_period_is_read_whole(period, days):
    asked = []

    async def between(start, end):
        asked.append(f"{start:%m-%d} {end:%m-%d}")
        return []

    calendar = SimpleNamespace(between=between, sources=[])
    context = SimpleNamespace(
        services=SimpleNamespace(calendar=calendar, now=lambda: datetime(2027, 3, 15, tzinfo=UTC))
    )
    if days:
        await read_calendar.plan(context, period=period).act()
        assert asked == [days]
    else:
        with pytest.raises(BadInput):
            read_calendar.plan(context, period=period)
