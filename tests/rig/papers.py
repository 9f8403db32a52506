"""Markdown saved as a file of any ordinary format."""

import html
import io
import zipfile

from markdown_it import MarkdownIt
from pptx import Presentation

from tools.publishing.blocks import blocks_of, plain
from tools.publishing.formats import maker_of


def save(path, markdown):
    path.parent.mkdir(parents=True, exist_ok=True)
    maker = MAKERS.get(path.suffix, str.encode)
    path.write_bytes(maker(markdown))
    return path


def sections(markdown):
    return [f"# {each}" for each in f"\n{markdown.strip()}".split("\n# ")[1:]] or [markdown]


def lines(markdown):
    """Each with whether it is a heading."""
    for block in blocks_of(markdown):
        for text in [" | ".join(map(plain, row)) for row in block.rows] or [plain(block.runs)]:
            yield text, block.kind == "heading"


def pdf(markdown):
    """Each top heading begins a page."""
    import pypdfium2

    whole = pypdfium2.PdfDocument.new()
    for section in sections(markdown):
        whole.import_pages(pypdfium2.PdfDocument(maker_of(".pdf", section)()))
    whole.save(saved := io.BytesIO())
    return saved.getvalue()


def slides(markdown):
    deck = Presentation()
    for section in sections(markdown):
        title, *body = (text for text, _ in lines(section))
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "\n".join(body)
    deck.save(saved := io.BytesIO())
    return saved.getvalue()


def page(markdown):
    body = MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown)
    head = "<head><style>p {margin: 0}</style></head>"
    return f'<html xmlns="http://www.w3.org/1999/xhtml">{head}<body>{body}</body></html>'


def packed(kind, parts):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        for name, text in {"mimetype": kind, **parts}.items():
            archive.writestr(name, text)
    return saved.getvalue()


def odt(markdown):
    tags = {True: '<text:h text:outline-level="1">{}</text:h>', False: "<text:p>{}</text:p>"}
    body = "".join(tags[is_heading].format(html.escape(text)) for text, is_heading in lines(markdown))
    spaces = " ".join(f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "text"))
    content = f"<office:body><office:text>{body}</office:text></office:body>"
    whole = f"<office:document-content {spaces}>{content}</office:document-content>"
    return packed("application/vnd.oasis.opendocument.text", {"content.xml": whole})


def epub(markdown):
    container = '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
    container += '<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>'
    book = '<package xmlns="http://www.idpf.org/2007/opf" version="3.0"><metadata/><manifest>'
    book += '<item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
    book += '<spine><itemref idref="a"/></spine></package>'
    parts = {"META-INF/container.xml": container, "book.opf": book, "a.xhtml": page(markdown)}
    return packed("application/epub+zip", parts)


def rtf(markdown):
    def escaped(text):
        return "".join(each if each.isascii() and each not in "\\{}\n" else f"\\u{ord(each)}?" for each in text)

    return ("{\\rtf1\\ansi " + "".join(f"{escaped(text)}\\par\n" for text, _ in lines(markdown)) + "}").encode()


MAKERS = {".pdf": pdf, ".pptx": slides, ".odt": odt, ".epub": epub, ".rtf": rtf}
MAKERS[".html"] = lambda markdown: page(markdown).encode()
MAKERS |= {each: lambda markdown, each=each: maker_of(each, markdown)() for each in (".docx", ".xlsx")}


def opener(folder, monkeypatch):
    """Stands in for the desktop's opener of files. Gives a function that lists what it was given."""
    (folder := folder / "opener").mkdir()
    (log := folder / "opened").touch()
    for name in ("xdg-open", "open"):
        (folder / name).write_text(f'#!/bin/sh\necho "$@" >> "{log}"\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    return lambda: log.read_text().splitlines()
