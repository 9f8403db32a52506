"""WikiTableQuestions, each asked with its file's name. A reply must give the answers, and no rival to them.

A rival to a number is another number, and to a text another cell of its column. What the question says is no rival.
"""

import csv
import re
import shutil
import tempfile
import time
from pathlib import Path
from uuid import uuid4

from memory.words import folded
from tests.bench.models import open_models
from tests.bench.report import Report
from tests.bench.session import open_session, say, warm_up
from tests.bench.task_sets import read_rows

SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()
NUMBER = re.compile(r"\d+(?:\.\d+)?")


def tokens(text):
    words = re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", re.sub(r"(?<=\d),(?=\d{3})", "", folded(text)))
    plain = (str(SMALL.index(each)) if each in SMALL else each for each in words)
    return f" {' '.join(repr(float(each)) if NUMBER.fullmatch(each) else each for each in plain)} "


def is_right(reply, question, answers, rows):
    said, asked, wanted = tokens(reply), tokens(question), list(map(tokens, answers))
    if not all(each in said for each in wanted):
        return False
    for each in wanted:
        said = said.replace(each, " | ")
    if all(NUMBER.fullmatch(each.strip()) for each in wanted):
        rivals = {f" {each} " for each in NUMBER.findall(said)}
    else:
        columns = {at for row in rows for at, cell in enumerate(row) if tokens(cell) in wanted}
        rivals = {tokens(row[at]) for row in rows[1:] for at in columns if at < len(row)} - {"  "}
    return not any(each in said and each not in asked for each in rivals)


async def run(options):
    rows, report = read_rows(options, "tables/questions.jsonl"), Report(options.log)
    with tempfile.TemporaryDirectory() as name, open_models(options, folder := Path(name)) as models:
        shutil.copytree(options.data / "tables", folder / "workspace", ignore=shutil.ignore_patterns("*.jsonl"))
        async with open_session(folder, models, options.set) as (app, recorder):
            await warm_up(app, recorder)
            with app.jarvis.registry.lanes.interactive():
                for row in rows:
                    row["request"], began = f"In {row['file']}, {row['question']}", time.monotonic()
                    turn = await say(app, row["request"], str(uuid4()))
                    table = list(csv.reader((folder / "workspace" / row["file"]).read_text().splitlines()))
                    right = is_right(turn.reply.partition("\n\n[1] ")[0], row["request"], row["answers"], table)
                    marks = [f"wanted {row['answers']}"] * (not right)
                    report.add(
                        row, "right" if right else "wrong", time.monotonic() - began, [turn], recorder.take(), marks
                    )
    return report.figures("right") | {"model": models.chat}
