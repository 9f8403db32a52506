"""PDFs and charts, by Typst. It has fonts for Latin, Greek and Cyrillic, and takes others from the system."""

import json
import math
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import typst

from guards.errors import JarvisError
from tools.publishing.blocks import Block

CHART_FORMATS: dict[str, Literal["png", "svg", "pdf"]] = {".png": "png", ".svg": "svg", ".pdf": "pdf"}
MOST_TICKS = 6
Series = Sequence[tuple[str, Sequence[float | None]]]


def pdf_file(blocks: Sequence[Block]) -> bytes:
    return _typeset("page.typ", list(map(asdict, blocks)), "pdf")


def chart_file(suffix: str, kind: str, title: str, labels: Sequence[str], series: Series) -> bytes:
    ticks = _ticks([0, *(each for _, values in series for each in values if each is not None)])
    data = {"kind": kind, "title": title, "labels": labels, "series": series, "ticks": ticks}
    return _typeset("chart.typ", data, CHART_FORMATS[suffix.lower()])


def _ticks(values: Sequence[float]) -> list[tuple[float, str]]:
    least = (max(values) - min(values) or 1) / MOST_TICKS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= least)
    first, decimals = math.floor(min(values) / step), max(0, -math.floor(math.log10(step)))
    numbers = range(first, max(math.ceil(max(values) / step), first + 1) + 1)
    return [(each * step, f"{each * step:,.{decimals}f}") for each in numbers]


def _typeset(template: str, data: Any, kind: Literal["png", "svg", "pdf"]) -> bytes:
    source, given = Path(__file__).with_name(template), {"data": json.dumps(data)}
    try:  # PDF/A refuses a letter that no font has, where plain PDF would show an empty box.
        return typst.compile(source, format=kind, sys_inputs=given, pdf_standards="a-2b", timestamp=int(time.time()))
    except typst.TypstError as error:
        raise JarvisError(f"It could not be typeset: {error.message}. Leave that out, or save it as .docx.") from None
