"""Making a query do what its writer meant, where SQLite would fail or silently do something else."""

import re

from tools.files.columns import Cell

AFTER_FROM = re.compile(r"(?i)\b(?=(?:WHERE|GROUP BY|ORDER BY|LIMIT)\b)|;?\Z")
CONDITION = re.compile(r"(?i)\b(?:WHERE|AND|OR|NOT|WHEN)[\s(]*$")
COMPARISON = re.compile(r"(?i)\s*(?:[=<>!]|(?:NOT|LIKE|IN|IS|BETWEEN)\b)")
DIVISION = re.compile(r"'[^']*'|\"[^\"]*\"|`[^`]*`|\[[^]]*]|(?<!\*)(/)(?!\*|\s*\d)")
QUOTED = re.compile(r"""'[^']*'|"((?:[^"]|"")*)\"""")


def as_meant(query: str, rows: list[list[Cell]]) -> str:
    return _with_fractions(_strictly_quoted(_from_t(query), rows))


def _with_fractions(query: str) -> str:
    """To SQLite, spent / budget is 0 for 900 and 1000. With a written number, as in age / 10, that may be meant."""
    return DIVISION.sub(lambda found: "* 1.0 /" if found[1] else found[0], query)


def with_names_quoted(query: str, names: list[str]) -> str:
    """Models leave a name such as `Paid from` or `Group` bare, or join its words with underscores."""
    usable = sorted((each for each in set(names) if not each.isdecimal()), key=len, reverse=True)
    spellings = ("[ _]".join(map(re.escape, name.split(" "))) for name in usable)
    bare = "|".join(f"({each})" for each in spellings)
    pattern = rf"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|(?<!\w)(?:{bare})(?!\w|\(|\s+(?:BY|t)\b)"""
    return (
        re.sub(
            pattern,
            lambda found: quoted(usable[found.lastindex - 1]) if found.lastindex else found[0],
            query,
            flags=re.I,
        )
        if usable
        else query
    )


def with_compared_names(query: str, names: list[str]) -> str:
    """To SQLite, `'Paid by' = 'Ann'` compares two strings, and finds no row."""
    known = {each.lower() for each in names}

    def name(found: re.Match[str]) -> str:
        text = (found[1] or "").replace("''", "'")
        is_compared = COMPARISON.match(query, found.end()) and CONDITION.search(query[: found.start()])
        return quoted(text) if text.lower() in known and is_compared else found[0]

    return re.sub(r"""'((?:[^']|'')*)'|"[^"]*"|`[^`]*`""", name, query)


def _from_t(query: str) -> str:
    """There is one table, so it may go unsaid."""
    bare = QUOTED.sub(lambda found: "_" * len(found[0]), query)
    if re.search(r"(?i)\bFROM\b", bare) or not (end := AFTER_FROM.search(bare)):
        return query
    return f"{query[: end.start()]} FROM t {query[end.end() :]}"


def _strictly_quoted(query: str, rows: list[list[Cell]]) -> str:
    """SQLite takes a misspelt "column" for a string, and sums it to 0. A `column` is always a name."""
    values = {cell.lower() for row in rows for cell in row if isinstance(cell, str)}

    def strict(found: re.Match[str]) -> str:
        name = (found[1] or "").replace('""', '"')
        return found[0] if not name or "%" in name or name.lower() in values else f"`{name.replace('`', '``')}`"

    return QUOTED.sub(strict, query)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
