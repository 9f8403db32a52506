"""A Word file, in Word's own styles."""

import io
from collections.abc import Sequence

import docx
from docx.shared import Cm
from docx.text.paragraph import Paragraph

from tools.publishing.blocks import Block, Run

INDENT_CM = 0.63


def word_file(blocks: Sequence[Block]) -> bytes:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    for block in blocks:
        if block.kind == "table":
            table = document.add_table(0, len(block.rows[0]), "Table Grid")
            for number, row in enumerate(block.rows):
                for cell, runs in zip(table.add_row().cells, row, strict=True):
                    _fill(cell.paragraphs[0], runs, is_bold=not number)
            document.add_paragraph()
        elif block.kind == "heading":
            _fill(document.add_heading(level=block.level), block.runs)
        elif block.marker == "•":
            _fill(document.add_paragraph(style=f"List Bullet {min(block.level, 3)}".removesuffix(" 1")), block.runs)
        else:
            paragraph = document.add_paragraph(style="Quote" if block.kind == "quote" else None)
            # Word's numbered style would count on from one list to the next.
            _fill(paragraph, [*[Run(f"{block.marker}\t")] * bool(block.marker), *block.runs])
            if block.level:
                paragraph.paragraph_format.left_indent = Cm(INDENT_CM * block.level)
                paragraph.paragraph_format.first_line_indent = Cm(-INDENT_CM * bool(block.marker))
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def _fill(paragraph: Paragraph, runs: Sequence[Run], *, is_bold: bool = False) -> None:
    for each in runs:
        font = paragraph.add_run(each.text).font
        font.bold, font.italic = (is_bold or "strong" in each.styles) or None, ("em" in each.styles) or None
        font.strike, font.name = ("s" in each.styles) or None, "Courier New" if "code_inline" in each.styles else None
