"""Word files, workbooks, PDFs and charts, read back by other libraries than those that made them."""

import io
import json
import zipfile
from datetime import date, datetime

import docx
import openpyxl
import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table
from PIL import Image
from python_calamine import CalamineWorkbook

from persona.structured import PLOT, TO_DO, intent, step
from tests.rig.app import outcomes, prompt_text, put
from tests.rig.weak import steps_asked, tools_offered
from tools.publishing import cells
from tools.publishing.formats import maker_of

LETTER = """# Notice #1

Dear **Zoë**, it costs $5 <b>&amp; #read("a.txt") @you
12 Elm St

- keys
  - [site](https://example.org/a)

3. third

| what | sum |
|---|---|
| rent | =1+1 |
"""
SPENT = "day;what;cost\n01.02.2026;tea;3,50\n15.02.2026;cake;4,00\n20.03.2026;tea;9,00\n"
BY_MONTH = "SELECT substr(day, 1, 7) AS month, sum(cost) AS spent FROM t GROUP BY 1"


def sheets(data):
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


async def test_a_word_file_has_real_headings_lists_and_tables(use, workspace):
    await use("write_file", path="a.docx", content=LETTER)
    made = docx.Document(workspace / "a.docx")
    assert [(each.style.name, each.text) for each in made.paragraphs if each.text] == [
        ("Heading 1", "Notice #1"),
        ("Normal", 'Dear Zoë, it costs $5 <b>& #read("a.txt") @you\n12 Elm St'),
        ("List Bullet", "keys"),
        ("List Bullet 2", "site (https://example.org/a)"),
        ("Normal", "3.\tthird"),
    ]
    assert made.paragraphs[1].runs[1].bold and made.tables[0].cell(1, 1).text == "=1+1"


async def test_a_pdf_keeps_text_as_text_and_replacing_it_asks_and_can_be_undone(app, use, workspace):
    await use("write_file", path="a.pdf", content=LETTER)
    text, first = pypdf.PdfReader(workspace / "a.pdf").pages[0].extract_text(), (workspace / "a.pdf").read_bytes()
    assert 'it costs $5 <b>& #read("a.txt") @you' in text and "=1+1" in text
    reply = await use("write_file", "t", path="a.pdf", content="other")
    assert reply["pending"][0]["preview"].startswith("Overwrite all of a.pdf")
    await app.confirm_all(reply)
    assert (workspace / "a.pdf").read_bytes() != first
    await app.job("undo", "t")
    assert (workspace / "a.pdf").read_bytes() == first


@settings(max_examples=25)
@given(st.lists(st.sampled_from([*LETTER.splitlines(True), "> ", "- ", "```\n", "**", "\n", "![]()", "---\n", "|\n"])))
def test_any_markdown_can_be_saved(lines):
    for suffix, start in {".pdf": b"%PDF", ".docx": b"PK", ".xlsx": b"PK"}.items():
        assert maker_of(suffix, "".join(["a\n\n", *lines]))().startswith(start)


@pytest.mark.parametrize("separator", [",", ";", "\t", " | "])
def test_a_sheet_has_numbers_and_dates_and_never_a_formula(separator):
    row = ["=1+1", "007", "-2.50", "2026-03-01", "#N/A", "4111111111111111"]
    content = f"{separator.join('abcdef')}\n{separator.join(row)}"
    assert sheets(maker_of(".xlsx", content)())["Sheet"][1] == ["=1+1", "007", -2.5, date(2026, 3, 1), *row[4:]]


def test_money_and_shares_are_numbers_that_look_as_they_were_written():
    row = openpyxl.load_workbook(io.BytesIO(maker_of(".xlsx", "a;b\n-£1,200.50;15%")())).active[2]
    assert [(each.value, each.number_format) for each in row] == [(-1200.5, '"£"#,##0.00'), (0.15, "0%")]


def test_each_heading_of_markdown_is_a_sheet():
    table = "| a | b |\n|--|--|\n| 1 | x\\|y |\n"
    made = sheets(maker_of(".xlsx", f"# In/out\n{table}\n# In/out\nA note\n\n{table}")())
    assert made == {"In out": [["a", "b"], [1, "x|y"]], "In out1": [["A note", ""], ["", ""], ["a", "b"], [1, "x|y"]]}


@pytest.fixture
def budget(workspace):
    book = openpyxl.Workbook()
    (sheet := book.active).title = "Spent"
    for row in (["day", "what", "cost"], [date(2026, 1, 5), "tea", 3.5], [date(2026, 1, 6), "cake", 4]):
        sheet.append(row)
    sheet["C3"].number_format, sheet["B9"].font = "£0.00", Font(bold=True)
    sheet.add_table(Table(displayName="Spent", ref="A1:C3"))
    (chart := BarChart()).add_data(Reference(sheet, 3, 1, 3, 3))
    sheet.add_chart(chart, "F1")
    totals = book.create_sheet("Totals")
    for row in (["what", "cost"], ["a", 1], ["b", 2], ["all", "=SUM(B2:B3)"]):
        totals.append(row)
    book.save(path := workspace / "budget.xlsx")
    return path


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


async def test_rows_are_added_in_the_formats_above_and_the_rest_is_untouched(use, budget):
    before = parts(budget)
    await use(
        "append_file", path="budget.xlsx", under="spent", content='day,what,cost\n2026-02-01,"=A1, <b>",£9.00\n,jam,1'
    )
    sheet = openpyxl.load_workbook(budget)["Spent"]
    assert list(sheet.values)[3:5] == [(datetime(2026, 2, 1), "=A1, <b>", 9), (None, "jam", 1)]  # noqa: DTZ001
    assert (sheet["B4"].data_type, sheet["C5"].number_format, sheet.tables["Spent"].ref) == ("s", "£0.00", "A1:C5")
    changed = {name for name, content in parts(budget).items() if content != before.pop(name)}
    assert changed == {"xl/workbook.xml", "xl/worksheets/sheet1.xml", "xl/tables/table1.xml"} and not before


@pytest.mark.parametrize(
    "above", [[], [[date(2026, 1, 1), "a", 50], [None, "b", None]]], ids=["a header alone", "a gap in the last row"]
)
@pytest.mark.parametrize(
    "row", ['2026-01-05,Rent,"$1,200.50"', "2026-01-05\tRent\t$1,200.50", "2026-01-05;Rent;1,200.50"]
)
async def test_added_dates_and_amounts_are_values_with_none_just_above(use, workspace, above, row):
    book = openpyxl.Workbook()
    for each in (["day", "what", "cost"], *above):
        book.active.append(each)
    book.save(workspace / "a.xlsx")
    await use("append_file", path="a.xlsx", content=f"{row}\n{row}")
    added = list(openpyxl.load_workbook(workspace / "a.xlsx").active.values)[-2:]
    assert added == [(datetime(2026, 1, 5), "Rent", 1200.5)] * 2  # noqa: DTZ001


async def test_an_amount_that_stays_text_is_told_of(use, budget):
    told = (await use("append_file", path="budget.xlsx", under="Spent", content="2026-02-01;Miete;1200,50"))["result"]
    assert "this is text, which sums leave out: 1200,50." in told


async def test_sheets_may_have_the_names_of_the_inner_tables(use, workspace):
    book = openpyxl.Workbook()
    for number in (1, 2, 3):
        (sheet := book.create_sheet(f"T{number}")).append(["a", "b"])
        sheet.append(["x", number])
    book.save(workspace / "a.xlsx")
    assert (await use("query_table", path="a.xlsx", query="SELECT b FROM T1, (SELECT b AS c FROM T3 WHERE c = 3)"))[
        "result"
    ].endswith("\n1")


async def test_rtf_takes_only_the_changes_that_would_show(use, workspace):
    put(workspace, {"a.rtf": r"{\rtf1\ansi milk\par}"})
    assert "would not show" in (await use("append_file", path="a.rtf", content="eggs"))["result"]
    assert "would not show" in (await use("edit_file", path="a.rtf", old="milk", new="Käse"))["result"]
    await use("edit_file", path="a.rtf", old="milk", new="tea")
    assert (workspace / "a.rtf").read_text() == r"{\rtf1\ansi tea\par}"


async def test_an_unclear_sheet_is_asked_for_and_rows_below_totals_are_told_of(use, budget):
    assert (
        "which sheet is meant: Spent, Totals" in (await use("append_file", path="budget.xlsx", content="c,3"))["result"]
    )
    assert (
        "control character" in (await use("append_file", path="budget.xlsx", content="\x07", under="Totals"))["result"]
    )
    assert "below its totals" in (await use("append_file", path="budget.xlsx", content="c,3", under="Totals"))["result"]
    assert list(openpyxl.load_workbook(budget)["Totals"].values)[3:] == [("all", "=SUM(B2:B3)"), ("c", 3)]


async def test_a_chart_is_saved_with_its_labels_and_bars(use, workspace):
    put(workspace, {"spent.csv": SPENT})
    assert BY_MONTH in (await use("plot_table", path="spent.csv", query=BY_MONTH, save_as="a.png"))["result"]
    picture = Image.open(workspace / "a.png").convert("RGB")
    columns = ([picture.getpixel((picture.width * at // 10, y)) for y in range(picture.height)] for at in (3, 7))
    february, march = (each.count((0, 0x72, 0xB2)) for each in columns)
    assert february / march == pytest.approx(7.5 / 9, abs=0.01)
    await use("plot_table", path="spent.csv", query=BY_MONTH, save_as="a.pdf", style="line")
    assert {"spent", "2026-02", "2026-03"} <= set(pypdf.PdfReader(workspace / "a.pdf").pages[0].extract_text().split())


@pytest.mark.parametrize(("order", "shown"), [("", "Jan Feb Apr"), (" ORDER BY 2", "Feb Apr Jan")])
async def test_labels_keep_the_tables_order_unless_another_is_asked_for(use, workspace, order, shown):
    put(workspace, {"a.csv": "month,spent\nJan,9\nFeb,1\nApr,5\nJan,1\n"})
    await use("plot_table", path="a.csv", query=f"SELECT month, sum(spent) FROM t GROUP BY 1{order}", save_as="a.pdf")
    assert shown in " ".join(pypdf.PdfReader(workspace / "a.pdf").pages[0].extract_text().split())


@pytest.mark.parametrize(
    ("query", "name", "told"),
    [
        ("SELECT cost, what FROM t", "a.png", "Put the label first"),
        ("SELECT what FROM t", "a.png", "a label and 1 to 6 numbers"),
        ("SELECT what, price FROM t", "a.png", 'Columns: "day"'),
        (BY_MONTH, "a.txt", "such as a.png"),
    ],
)
async def test_a_chart_that_cannot_be_drawn_says_why(use, workspace, query, name, told):
    put(workspace, {"spent.csv": SPENT})
    assert told in (await use("plot_table", path="spent.csv", query=query, save_as=name))["result"]
    assert not (workspace / name).exists()


async def test_a_weak_model_is_shown_the_columns_and_offered_only_the_chart(start, ollama, workspace):
    put(workspace, {"spent.csv": SPENT})
    app, plot = await start({"grounded_models": ["*"]}), {"path": "spent.csv", "query": BY_MONTH, "save_as": "a.svg"}
    wanted = intent("plot it", "change", ["spent.csv"], [PLOT])
    ollama.decide(wanted, json.dumps({"wants": TO_DO[PLOT]}), step(calls=[("plot_table", plot)]))
    assert set(outcomes(await app.job("plot spent.csv by month", agent="file_manager"))) == {"done"}
    asked = steps_asked(ollama)[-1]
    assert list(tools_offered(asked)) == ["plot_table"] and "Table t, of 3 rows" in prompt_text(asked)
    assert (workspace / "a.svg").read_text().startswith("<svg")


async def test_a_letter_that_no_font_has_is_named(use, workspace):
    assert "could not be displayed" in (await use("write_file", path="a.pdf", content="\U0010fffd"))["result"]
    assert not (workspace / "a.pdf").exists()


@pytest.mark.parametrize("row", ['2026-01-05,45.20,"milk; eggs; bread"', "2026-01-05,45,20", "2026-01-05;a;1200,50"])
def test_a_row_is_split_by_its_own_delimiter(row):
    assert len(cells.rows_in(row)[0]) == 3


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        ("Sources:\n\n[1]: https://example.com/a", "[1]: https://example.com/a"),
        ("2019. Joined\n2023. Left", "2023. Left"),
        ("1. One\n1. Two", "2. Two"),
        ("Box 20*30*40 cm, *small*", "Box 20*30*40 cm, small"),
        ("| a |\n|--|\n| x<br>y |", "x y"),
        ("Qty\t2\t15", "Qty 2 15"),
    ],
)
def test_a_pdf_holds_all_that_was_written(content, kept):
    [page] = pypdf.PdfReader(io.BytesIO(maker_of(".pdf", content)())).pages
    assert kept in " ".join(page.extract_text().split())


def test_a_wide_table_gets_a_wide_page():
    [page] = pypdf.PdfReader(io.BytesIO(maker_of(".pdf", "| a " * 9 + "|\n" + "|--" * 9 + "|")())).pages
    assert page.mediabox.width > page.mediabox.height
