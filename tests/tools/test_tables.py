"""SQL over a CSV file."""

import csv
import io
from decimal import Decimal
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guards.errors import BadInput
from tests.rig.app import contents, outcomes, put
from tools.files import tables

SPENT = 'date,item,amount\n2027-02-03,Beans,12.50\n2027-03-14,"Desk, oak",1249.99\n2027-03-21,Refund,-40.25\n'
SUM = "SELECT sum(amount) FROM t"


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "spent.csv"
    context = SimpleNamespace(paths=SimpleNamespace(show=lambda path: path.name))

    def query(text, sql=SUM):
        path.write_bytes(text.encode())
        return tables.query_table.plan(context, path, sql).act()

    return query


def rows(result):
    return result.text.partition("The query gives:\n")[2].splitlines()[1:]


async def test_a_model_gets_a_sum_as_untrusted_text_and_only_from_an_allowed_file(app, use, workspace, tmp_path):
    put(tmp_path, {"workspace/spent.csv": SPENT, "outside.csv": SPENT})
    assert (await use("query_table", "main", path="spent.csv", query=SUM))["result"].endswith("\n1222.24")
    assert (await use("write_file", "main", path="b.txt", content="x"))["pending"]
    assert outcomes(await use("query_table", path="../outside.csv", query=SUM)) == ["refused"]
    assert contents(workspace) == {"spent.csv": SPENT}


def test_groups_look_ups_and_the_files_own_name(query):
    by_month = "SELECT strftime('%m', date), sum(amount) FROM spent GROUP BY 1"
    assert rows(query(SPENT, by_month)) == ["02,12.5", "03,1209.74"]
    assert rows(query(SPENT, "SELECT amount FROM t WHERE item = 'beans'")) == ["12.5"]
    assert rows(query(SPENT, 'SELECT "amount" FROM t WHERE "item" = "Beans"')) == ["12.5"]
    assert "No row fits" in query(SPENT, f"{SUM} WHERE item = 'tea'").text


def test_a_long_result_says_how_to_get_the_rest(query):
    *shown, more = rows(query("n\n" + "7\n" * 60, "SELECT n FROM t"))
    assert shown == ["7"] * tables.MOST_ROWS and "OFFSET" in more


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM t",
        "UPDATE t SET amount = 0",
        "DROP TABLE t",
        "SELECT 1; DELETE FROM t",
        "PRAGMA writable_schema = 1",
        "ATTACH '{made}' AS other",
        "VACUUM INTO '{made}'",
        "SELECT load_extension('{made}')",
        "SELECT zeroblob(2000000)",
    ],
)
def test_it_only_reads(query, tmp_path, sql):
    assert not query(SPENT, sql.format(made=tmp_path / "made.db")).ok and list(tmp_path.iterdir()) == []


def test_an_endless_query_is_stopped(query, monkeypatch):
    monkeypatch.setattr(tables, "QUERY_SECONDS", 0)
    result = query(SPENT, "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT max(x) FROM n")
    assert not result.ok and "took more than" in result.text


@pytest.mark.parametrize("sql", ["SELECT sum(cost) FROM t", 'SELECT sum("cost") FROM t', "SELECT * FROM u", "add up"])
def test_an_error_lists_the_columns_and_shows_the_first_rows(query, sql):
    result = query(SPENT, sql)
    assert not result.ok and '"date", "item", "amount"' in result.text and "Beans,12.5" in result.text


def test_an_empty_file_is_named(query):
    with pytest.raises(BadInput, match=r"spent\.csv is empty"):
        query("\n")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffSpending\r\n\r\n" + SPENT.replace("\n", "\r\n"),
        SPENT.replace("1249.99", '"$1,249.99"'),
        SPENT.replace("-40.25", "(40.25)"),
        SPENT.replace("-40.25", "40.25-"),
        SPENT.replace("12.50", "\uff11\uff12.\uff15"),
        SPENT + "Total,,1222.24\n",
        "item;amount\nBeans;12,50\nDesk;1.249,99 €\nRefund;-40,25\n",
        "item;amount\nBeans;12,50 EUR\nDesk;1.249,99 EUR\nRefund;-40,25 EUR\n",
        "item;amount\nBeans;CHF 12.50\nDesk;CHF 1'249.99\nRefund;CHF -40.25\n",
        ",amount\nBeans,12.50\nDesk,1249.99\nRefund,-40.25\n",
        "amount\n12,50\n1249,99\n-40,25\n",
    ],
)
def test_a_sum_is_the_same_however_the_file_was_saved(query, text):
    assert rows(query(text, "SELECT count(*), sum(amount) FROM t")) == ["3,1222.24"]


@pytest.mark.parametrize(
    "dates",
    [
        "03/02/2027 14/03/2027",
        "2/3/27 3/14/27",
        "03.02.2027 14.03.2027",
        "03.02.27 14.03.27",
        "2027/02/03 2027/03/14",
        "3-Feb-27 14-Mar-27",
    ],
)
def test_dates_are_put_in_a_form_that_sorts(query, dates):
    text = "\n".join(["date", *dates.split()])
    assert rows(query(text, "SELECT min(date), max(date) FROM t")) == ["2027-02-03,2027-03-14"]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("date,amount\n01/02/2027,1\n03/04/2027,5\n", "01/02/2027 may have the day or the month first"),
        ("item;amount\na;1.250\nb;2\n", "1.250 was read as 1250, and not as 1.25"),
        (SPENT.replace("12.50", "about 12"), "'about 12' is in 1 row"),
        ("item,amount\na,1\nb,2\nc,3\n", "If it is a total, leave it out with WHERE rowid < 3"),
        ("item,price,amount\na,2,3\nb,4,10\nTotal,3,13\n", "If it is a total"),
        ("day,amount\nMon,7:30\nTue,8:45\n", "'7:30' and its like are text"),
        ("item,amount\na,$5\nb,€7\n", "the amounts are in $ and €"),
    ],
)
def test_what_is_in_doubt_is_told(query, text, note):
    assert note in query(text).text


@pytest.mark.parametrize("codes", [["02134", "90210"], ["+44 20 7946 0000", "112"], ["1" * 22, "5"]])
def test_a_code_keeps_its_digits(query, codes):
    assert rows(query("\n".join(["code", *codes]), "SELECT code FROM t")) == codes


@given(
    st.lists(st.tuples(st.text('ab ,;"\né', max_size=6), st.integers(-(10**8), 10**8)), min_size=1, max_size=12),
    st.sampled_from([(",", ".", ""), (",", ".", ","), (";", ",", "."), (";", ".", ""), ("\t", ",", " ")]),
)
def test_any_table_of_amounts_adds_up(query, entries, style):
    delimiter, *marks = style
    text, local = io.StringIO(), str.maketrans(dict(zip(".,", marks, strict=True)))
    written = [(f"x{item}", f"{Decimal(cents) / 100:,.2f}".translate(local)) for item, cents in entries]
    csv.writer(text, delimiter=delimiter).writerows([("item", "amount"), *written])
    [found] = rows(query(text.getvalue(), "SELECT count(*), round(sum(amount) * 100) FROM t"))
    assert list(map(float, found.split(","))) == [len(entries), sum(cents for _, cents in entries)]


@given(st.text('a1,.;"\n\r()-/ ', max_size=60), st.sampled_from(["SELECT * FROM t", SUM, ""]))
def test_any_text_gives_a_result_or_a_clear_error(query, text, sql):
    try:
        assert "spent.csv is table t" in query(text, sql).text
    except BadInput as error:
        assert "spent.csv" in str(error)


@pytest.mark.parametrize(
    ("rest", "total"),
    [("", "1222.24"), (";", "1222.24"), (" where item = 'beans';", "12.5"), (" where item != 'from'", "1222.24")],
)
def test_the_only_table_may_go_unsaid(query, rest, total):
    assert rows(query(SPENT, f"SELECT sum(amount){rest}")) == [total]


@pytest.mark.parametrize("text", [f"When,,Money\n{SPENT}", SPENT.replace("1249.99", "1.24999E+03")])
def test_labels_above_the_header_and_exponents_change_no_sum(query, text):
    assert rows(query(text)) == ["1222.24"]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(Cost (GBP)) FROM t WHERE Paid from = 'Paid from Group'",
        "SELECT sum(\"Cost (GBP)\") FROM t WHERE paid_from = 'Paid from Group'",
        "SELECT sum(Cost (GBP)) FROM t WHERE 'Paid from' LIKE 'Paid%' AND 'Group' != 'Paid from'",
        "SELECT sum(Cost (GBP)) WHERE Group = 'A' GROUP BY Group",
    ],
)
def test_a_name_that_needs_quotes_may_go_without(query, sql):
    assert rows(query("Group,Paid from,Cost (GBP)\nA,Paid from Group,5\nB,Cash,7\n", sql)) == ["5"]


def test_a_plain_table_needs_no_note(query):
    assert 'In "' not in query(SPENT).text


def test_division_keeps_its_fraction(query):
    text = "item,spent,in/out\na/b,900.00,1000\n"
    assert rows(query(text, "SELECT spent/in/out * 100, count(*)/(1 + 1) /* half */ FROM t WHERE item = 'a/b'")) == [
        "90.0,0.5"
    ]


@pytest.mark.parametrize(
    "condition", ["who = 'Bäckerei [Müller]'", "who LIKE '%bäck_rei [m%'", "lower(who) = 'bäckerei [müller]'"]
)
def test_case_is_ignored_in_any_alphabet(query, condition):
    text = "who,amount\nBÄCKEREI [MÜLLER],10.5\nBäckerei [Müller],3.9\nBäckerei M,1\n,7\n"
    assert rows(query(text, f"{SUM} WHERE {condition}")) == ["14.4"]


def test_whole_numbers_can_be_put_in_bands(query):
    text = "age,amount\n31,250.00\n35,1\n42,5\n"
    assert rows(query(text, "SELECT age / 10 * 10, max(amount) / 4 FROM t GROUP BY 1")) == ["30,62.5", "40,1.25"]


def test_two_columns_of_numbers_between_tabs(query):
    assert rows(query("year\tamount\n2024\t12,50\n2025\t13,75\n")) == ["26.25"]


def test_row_numbers_are_no_sign_of_a_total(query):
    assert "last row" not in query("id,item,amount\n1,Rent,900\n2,Food,250\n3,Bus,40\n").text


def test_currencies_can_be_told_apart(query):
    text = "item,amount\na,100 USD\nb,50 EUR\nc,20 EUR\n"
    assert rows(query(text, 'SELECT "amount currency", sum(amount) FROM t GROUP BY 1')) == ["EUR,70", "USD,100"]
