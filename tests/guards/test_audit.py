import pytest

from guards import audit
from guards.database import Database
from guards.redaction import redact
from tests.rig.app import on_disk
from tests.rig.servers import call


@pytest.fixture
async def log(home, clock):
    async with Database.open(home.audit_details, audit.MIGRATIONS) as database:
        log = audit.Audit(home.audit_chain, database, clock)
        log.database = database
        for number in range(4):
            await log.write("done", "write_file", "main", {"arguments": {"path": f"zebra-{number}"}})
        yield log


@pytest.mark.parametrize(
    "tamper",
    [
        lambda lines: [lines[0], lines[1].replace(b"done", b"fail"), *lines[2:]],
        lambda lines: [lines[0], *lines[2:]],
        lambda lines: lines[1:],
        lambda lines: [lines[1], lines[0], *lines[2:]],
        lambda lines: lines[:-1],
        lambda lines: [*lines[:-1], lines[-1][:40]],
        lambda lines: [*lines, lines[-1]],
        lambda lines: [],
    ],
)
async def test_tampering_is_found_and_later_entries_do_not_hide_it(log, home, tamper):
    assert (await log.verify()).valid
    home.audit_chain.write_bytes(b"".join(tamper(home.audit_chain.read_bytes().splitlines(keepends=True))))
    assert not (await log.verify()).valid
    await log.write("done", "read_file", "main", {})
    assert not (await log.verify()).valid


async def test_edited_details_are_found(log):
    await log.database.query("UPDATE details SET text = replace(text, 'zebra-2', 'horse')")
    assert "entry 3" in (await log.verify()).problem


async def test_a_torn_last_line_is_recovered(log, home):
    with home.audit_chain.open("ab") as file:
        file.write(b'{"format": 1, "numb')
    await log.write("done", "read_file", "main", {})
    assert await log.verify() == audit.Verdict(True, 5)


async def test_a_whole_line_written_just_before_a_crash_is_adopted(log):
    head = tuple((await log.database.query("SELECT number, hash, size FROM head"))[0])
    await log.write("done", "read_file", "main", {})
    await log.database.query("UPDATE head SET number = ?, hash = ?, size = ?", *head)
    assert await log.verify() == audit.Verdict(True, 5)


async def test_the_readable_side_can_be_erased_without_breaking_the_chain(log, home):
    await log.erase("main")
    assert on_disk(home, "zebra") == []
    assert (await log.verify()).valid
    assert [entry["details"] for entry in await log.latest(2)] == [None, None]


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASSWORD=hunter2hunter2",
        '{"api_key": "hunter2hunter2"}',
        "my password is hunter2hunter2",
        "curl -H 'Authorization: Bearer hunter2hunter2'",
        "curl -u me:hunter2hunter2 x",
        "https://me:hunter2hunter2@host.example/",
        "ghp_hunter2hunter2",
        "-----BEGIN RSA PRIVATE KEY-----\nhunter2hunter2",
    ],
)
def test_secrets_are_redacted(text):
    assert "hunter2" not in str(redact({"content": [text]}))


async def test_actions_and_refusals_are_logged(app, use):
    await use("write_file", path="a.txt", content="token=hunter2")
    await use("read_file", path="../outside")
    log = await app.get("/security/audit")
    assert [(each["event"], each["tool"]) for each in log["entries"]] == [
        ("started", "write_file"),
        ("done", "write_file"),
        ("refused", "read_file"),
    ]
    assert log["entries"][0]["details"]["arguments"] == {"path": "a.txt", "content": "token=[redacted]"}


async def test_what_cannot_be_logged_is_not_done(app, ollama, home, workspace):
    home.audit_chain.mkdir()
    ollama.say(call("write_file", path="a.txt", content="x"))
    assert (await app.send("@file_manager carry on")).status_code == 503
    assert not (workspace / "a.txt").exists()


async def changes_of_permission(app):
    log = await app.get("/security/audit")
    assert log["verdict"]["valid"]
    return [(each["event"], each["details"]["arguments"]) for each in log["entries"] if each["tool"] == "policy"]


async def test_each_change_of_permissions_is_logged_once_however_it_was_made(start, home, tmp_path):
    app = await start()
    for listed in (True, True, False):
        await app.post("/security/policy", list="read_write", entry="/srv/a", listed=listed)
    await app.post("/security/policy", list="blocked", entry="*.db")
    await start.stop()
    home.policy.write_text(home.policy.read_text().replace("read_only: []", "read_only: [/srv/b]"))
    app = await start(actions={"workspace": str(tmp_path / "other")})
    assert await changes_of_permission(app) == [
        ("granted", {"read_write": "/srv/a"}),
        ("revoked", {"read_write": "/srv/a"}),
        ("revoked", {"blocked": "*.db"}),
        ("revoked", {"workspace": str(tmp_path / "workspace")}),
        ("granted", {"read_only": "/srv/b"}),
        ("granted", {"workspace": str(tmp_path / "other")}),
    ]


async def test_a_grant_by_hand_is_logged_before_it_is_used(app, use, home, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    home.policy.write_text(home.policy.read_text().replace("read_only: []", f"read_only: [{folder}]"))
    await use("list_files", path=str(folder))
    assert [each["event"] for each in await app.jarvis.stores.audit.latest(9)] == ["granted", "started", "done"]
