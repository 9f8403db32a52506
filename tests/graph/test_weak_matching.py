"""A weak model reads each of a folder's files, and code finds its row in a table."""

import json

import pytest

from persona.structured import TO_ANSWER, TO_MATCH, intent, step
from tests.bench.judge import State, is_done
from tests.rig.app import put

BILLS = [("Anna Lind", 1240.5), ("Bodil Ek", 1240.5), ("Carl Ost", 30), ("Carl Ost", 30), ("Dag Berg", 80)]
BANK = ['FPS A LIND,"£1,240.50"', "REF 7003,30.00", "D BERG,40.00", "MARSH DESIGN INV FEES,80.00"]
MATCH = json.dumps({"wants": TO_MATCH.format(folder="bills", table="bank.csv")})


@pytest.fixture
async def check(start, ollama, workspace):
    put(workspace, {f"bills/{n}.txt": "A bill." for n in range(6)})
    put(workspace, {"bank.csv": "\n".join(["who,sum", *(f"FILLER {n},9" for n in range(500)), *BANK])})
    app = await start({"grounded_models": ["*"]})

    async def check(*answers):
        ollama.decide(intent("check them", "change", ["bills/0.txt"], ["edit"]), *answers)
        return (await app.chat("go through the bills against bank.csv", agent="file_manager"))["response"]

    return check


async def test_a_row_needs_two_clues_and_settles_one_file(check):
    readings = (
        json.dumps({"from": "Marsh Design", "to": to, "number": f"INV-700{n}", "total": total})
        for n, (to, total) in enumerate(BILLS)
    )
    reply = await check(MATCH, *readings, '{"from": "Cut o')
    assert reply.split("\n\n") == [
        "Nothing in bank.csv matches these:\n- Bodil Ek (bills/1.txt)\n- Carl Ost (bills/2.txt)",
        "A row matches these only in part, so check them:\n- Dag Berg (bills/4.txt): D BERG, 40.0",
        "These are in bank.csv:\n- Anna Lind (bills/0.txt): FPS A LIND, 1240.5\n"
        "- Carl Ost (bills/3.txt): REF 7003, 30.0",
        "I couldn't read these:\n- bills/5.txt",
    ]
    wanted = (["Bodil", "Carl"], ["Bodil", "Anna"], ["Bodil"])
    assert [is_done({"answer": each}, State({}), State({}), reply, None) for each in wanted] == [True, False, False]


async def test_it_may_take_the_message_for_another_question(check):
    assert await check(json.dumps({"wants": TO_ANSWER}), step("Six.")) == "Six."


async def test_a_table_that_cannot_be_read_is_named(check, workspace):
    put(workspace, {"bank.csv": "\n"})
    assert "bank.csv" in await check(MATCH)
