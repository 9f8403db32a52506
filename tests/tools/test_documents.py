"""Reading documents as their own programs save them."""

import io
import random
import zipfile
from datetime import date, time, timedelta
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.comments import Comment
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfWriter
from pypdf.annotations import Text
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    RectangleObject,
    StreamObject,
    TextStringObject,
)

from guards.errors import BadInput, JarvisError, TooLarge
from guards.markup import text_of
from tools.documents import reading
from tools.documents.reading import document_text


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def lines(data, suffix, **options):
    return document_text(data, suffix, f"a{suffix}", **options).splitlines()


def pdf_object(**entries):
    def value(each):
        if not isinstance(each, str):
            return each
        return NameObject(each) if each.startswith("/") else TextStringObject(each)

    return DictionaryObject({NameObject(f"/{name}"): value(each) for name, each in entries.items()})


def pdf_of(*pages):
    writer = PdfWriter()
    for words in pages:
        page, stream = writer.add_blank_page(400, 200), StreamObject()
        font = pdf_object(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
        page[NameObject("/Resources")] = pdf_object(Font=pdf_object(F=font))
        stream.set_data(f"BT /F 12 Tf 10 100 Td ({words}) Tj ET".encode())
        page.replace_contents(stream)
    return writer


def lease():
    document = docx.Document()
    document.add_heading("Terms", 1)
    rent = document.add_paragraph("The rent ")
    rent.add_run("is").bold = True
    for markup in (
        '<w:del {} w:id="1" w:author="a"><w:r><w:delText>800</w:delText></w:r></w:del>',
        '<w:ins {} w:id="2" w:author="a"><w:r><w:t xml:space="preserve"> 900 </w:t></w:r></w:ins>',
        "<w:sdt {}><w:sdtContent><w:r><w:t>[monthly]</w:t></w:r></w:sdtContent></w:sdt>",
    ):
        rent._p.append(parse_xml(markup.format(nsdecls("w"))))
    document.add_comment(rent.runs[0], text="too high", author="Ana")
    document.sections[0].header.paragraphs[0].text = "Flat 4"
    document.sections[0].footer.paragraphs[0].text = "Signed in Pune"
    document.add_table(1, 1).cell(0, 0).add_table(1, 1).cell(0, 0).text = "Deposit"
    return saved(document.save)


def photo(words):
    image = Image.new("RGB", (900, 300), "white")
    ImageDraw.Draw(image).text((40, 100), words, "black", ImageFont.load_default(48))
    return image


def test_a_word_file_gives_all_that_its_page_shows():
    found = lines(lease(), ".docx")
    assert found[:3] == ["Flat 4", "# Terms", "The rent is 900 [monthly]"]
    assert "Deposit" in found[3] and found[4:] == ["Comment (Ana): too high", "Signed in Pune"]


def test_a_workbook_gives_every_sheet_as_it_is_shown_and_owns_up_to_missing_results():
    book = openpyxl.Workbook()
    book.active.append([0.25, date(2026, 3, 4), "2*3*4 __init__ &amp;"])
    book.active["A1"].number_format, book.active["A1"].comment = "0%", Comment("a guess", "Ana")
    book.create_sheet("Later").append(["-"])
    shown = ["## Sheet", "| 25% | 2026-03-04 | 2*3*4 __init__ &amp; |", "> A1 (Ana): a guess", "## Later", "| - |"]
    assert lines(saved(book.save), ".xlsx") == shown
    book.active["A2"] = "=A1*2"
    assert "no saved result" in lines(saved(book.save), ".xlsx")[-1]


async def test_each_sheet_is_a_table_of_unrounded_values_without_its_title_and_total(use, workspace):
    book = openpyxl.Workbook()
    rent = [["Rent 2026"], [], ["Paid", "Flat", "Sum"], [date(2026, 1, 2), 1, 1.125], [date(2026, 2, 2), 2, 2.125]]
    for row in [*rent, ["Total", None, 3.25]]:
        book.active.append(row)
    book.active["C4"].number_format = "0"
    book.create_sheet("Empty")
    flats = book.create_sheet("My flats")
    for row in (["Flat", "Town"], [1, "Pune"], [2, "Oslo"]):
        flats.append(row)
    book.save(workspace / "a.xlsx")
    query = """SELECT Town, Sum FROM t JOIN "My flats" USING (Flat) WHERE Paid < '2026-02-01'"""
    result = (await use("query_table", path="a.xlsx", query=query))["result"]
    assert result.endswith("Pune,1.125") and "2 rows" in result and 'Table "My flats": "Flat", "Town".' in result
    assert "read as" not in result


def test_slides_come_with_their_notes():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = "Plan", "Speak slowly"
    assert lines(saved(deck.save), ".pptx") == ["## Plan", "> Notes:", "> Speak slowly"]


def test_a_pdf_gives_its_pages_with_what_was_filled_in_and_noted():
    writer = pdf_of("Your claim", "The end")
    field = pdf_object(
        Subtype="/Widget", FT="/Tx", T="f1", TU="Surname", V="Müller", Rect=RectangleObject((0, 0, 9, 9))
    )
    fields = ArrayObject([writer.add_annotation(0, field).indirect_reference])
    writer.root_object[NameObject("/AcroForm")] = pdf_object(Fields=fields)
    writer.add_annotation(1, Text(rect=(0, 0, 9, 9), text="sign here"))
    shown = ["# Page 1", "Your claim", "Surname: Müller", "# Page 2", "The end", "Note: sign here"]
    assert lines(saved(writer.write), ".pdf") == shown


def test_a_scan_is_read_if_asked_for_and_otherwise_named():
    scan = saved(lambda file: photo("Total due 4821").save(file, "PDF"))
    assert lines(scan, ".pdf")[0].startswith("[Scanned pages that were not read: 1.")
    assert "4821" in lines(scan, ".pdf", scans=True)[0]


async def test_read_file_reads_a_photo_and_a_search_passes_it_by(use, workspace):
    photo("Total due 4821").save(workspace / "bill.JPG")
    assert "4821" in (await use("read_file", path="bill.JPG"))["result"]
    assert (await use("search_files", query="4821"))["result"] == "No file is named or contains '4821'."


def mail():
    message = EmailMessage()
    message["Subject"] = "Lease"
    message.set_content("<p>Notice is três months</p>", "html", cte="base64")
    return message.as_bytes()


ODF = "urn:oasis:names:tc:opendocument:xmlns"
RTF = rb"{\rtf1\ansi\ansicpg1252 Notice is {\b tr\'eas} months\par}"
OTHERS = [
    (".eml", mail()),
    (".rtf", RTF),
    (".doc", RTF),
    (".xls", "<html><table><tr><td>Notice is três months</td></tr></table>".encode()),
    (
        ".odt",
        zipped(
            {
                "mimetype": "application/vnd.oasis.opendocument.text",
                "content.xml": f'<o:document-content xmlns:o="{ODF}:office:1.0" xmlns:t="{ODF}:text:1.0">'
                "<o:body><o:text><t:p>Notice is três months</t:p></o:text></o:body></o:document-content>",
            }
        ),
    ),
    (
        ".epub",
        zipped(
            {
                "mimetype": "application/epub+zip",
                "META-INF/container.xml": '<container><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>',
                "a.opf": '<package><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>'
                '</manifest><spine><itemref idref="a"/></spine></package>',
                "a.xhtml": "<html><body><p>Notice is três months</p></body></html>",
            }
        ),
    ),
]


@pytest.mark.parametrize(("suffix", "data"), OTHERS, ids=[suffix for suffix, _ in OTHERS])
def test_other_formats_are_read_even_under_the_wrong_name(suffix, data):
    assert "Notice is três months" in lines(data, suffix)


def test_a_locked_pdf_is_called_locked_and_one_that_only_forbids_changes_is_read():
    locked, restricted = pdf_of("Secret"), pdf_of("Open")
    locked.encrypt("word")
    restricted.encrypt("", "word")
    assert lines(saved(restricted.write), ".pdf") == ["Open"]
    with pytest.raises(BadInput, match=r"a\.pdf is locked with a password"):
        lines(saved(locked.write), ".pdf")


@pytest.mark.parametrize("suffix", [".docx", ".pdf"])
def test_a_damaged_file_gives_text_or_an_error_that_names_it(suffix):
    whole, chance, refused = lease() if suffix == ".docx" else saved(pdf_of("Words").write), random.Random(1), 0
    for _ in range(40):
        start = chance.randrange(len(whole))
        try:
            lines(whole[:start] + chance.randbytes(9) + whole[start + chance.randrange(len(whole)) :], suffix)
        except JarvisError as error:
            assert str(error).startswith(f"a{suffix} ")
            refused += 1
    assert refused and lines(whole, suffix)


@pytest.mark.parametrize("limit", ["PARSING_SECONDS", "MOST_MEMORY_BYTES"])
def test_a_reader_that_passes_a_limit_is_stopped_and_the_next_file_is_read(monkeypatch, limit):
    with zipfile.ZipFile(io.BytesIO(lease())) as whole:
        parts = {name: whole.read(name) for name in whole.namelist()}
    long = b"<w:body>" + b"<w:p><w:r><w:t>word</w:t></w:r></w:p>" * 100_000
    parts["word/document.xml"] = parts["word/document.xml"].replace(b"<w:body>", long)
    with monkeypatch.context() as patch, pytest.raises(TooLarge, match="time or memory"):
        patch.setattr(reading, limit, 0)
        patch.setattr(reading, "LOOK_SECONDS", 0.001)
        lines(zipped(parts), ".docx")
    assert lines(RTF, ".rtf")


def test_a_worker_that_ended_while_idle_is_replaced():
    lines(RTF, ".rtf")
    for worker in [reading._idle.get() for _ in range(reading._idle.qsize())]:
        worker.kill()
        worker.wait()
        reading._idle.put(worker)
    assert lines(RTF, ".rtf") == ["Notice is três months"]


def test_a_superscript_is_no_part_of_the_number_before_it():
    paragraph = (document := docx.Document()).add_paragraph()
    for text, raised in (("Up to 10", "6"), (" cells on the 1", "st")):
        paragraph.add_run(text)
        paragraph.add_run(raised).font.superscript = True
    assert lines(saved(document.save), ".docx") == ["Up to 10^6 cells on the 1st"]


@pytest.mark.parametrize(
    ("value", "shown_as", "read"),
    [(time(9, 30), "h:mm", "9:30"), (time(9, 30), "hh:mm", "9:30"), (timedelta(hours=37.5), "[h]:mm", "37:30")],
)
def test_times_and_durations_are_read_as_such(value, shown_as, read):
    (book := openpyxl.Workbook()).active.append(["Monday", value])
    book.active["B1"].number_format = shown_as
    assert read in lines(saved(book.save), ".xlsx")[-1]


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><td>Rent<td>900<tr><td>Gas<td>35</table>",
        "<Table><Row><Cell>Rent</Cell><Cell>900</Cell></Row><Row><Cell>Gas</Cell><Cell>35</Cell></Row></Table>",
    ],
)
def test_a_banks_cells_stay_apart(markup):
    assert lines(markup.encode(), ".xls") == ["Rent | 900", "Gas | 35"]


def test_every_page_of_a_tiff_is_read():
    data = saved(lambda file: photo("The rent").save(file, "TIFF", save_all=True, append_images=[photo("The deposit")]))
    assert [each.split()[-1] for each in lines(data, ".tiff", scans=True)] == ["rent", "deposit"]


@pytest.mark.parametrize(
    ("markup", "read"),
    [
        ("<p>$19<sup>99</sup> on the 1<sup>st</sup>", "$19^99 on the 1st"),
        ("<p><del>£40</del><ins>£25</ins> <span>each</span>", "~~£40~~ £25 each"),
        ("<table><tr><td><p>Backup</p></td><td><p></p></td><td><p>Yes</p></td></tr></table>", "Backup | | Yes"),
    ],
)
def test_what_a_page_shows_by_its_looks_is_kept(markup, read):
    assert text_of(markup) == read
