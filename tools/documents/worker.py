"""The process that parses documents. It ends when idle, which gives its memory back."""

import json
import select
import sys

from guards.errors import JarvisError
from tools.documents.formats import text_in
from tools.documents.scans import Scanner
from tools.documents.sheets import sheets_in
from vision.ocr import Ocr

IDLE_SECONDS = 30
MOST_CHARACTERS = 2_000_000


def main() -> None:
    """In: a line of JSON, then the file's bytes. Out: a line of JSON, with its content and a problem."""
    given, ocr = sys.stdin.buffer, Ocr()
    while select.select([given], [], [], IDLE_SECONDS)[0] and (header := given.readline()):
        wanted, size, suffix, scan_seconds = json.loads(header)
        data, content, problem = given.read(size), None, ""
        try:
            content = sheets_in(data) if wanted == "sheets" else _cut(text_in(data, suffix, Scanner(ocr, scan_seconds)))
        except JarvisError as error:
            problem = str(error).strip()
        except Exception:  # Each parser has failures of its own.
            problem = "is damaged, so I can't read it. Open it in its own program, and save it again."
        print(json.dumps([content, problem]), flush=True)


def _cut(text: str) -> str:
    return text[:MOST_CHARACTERS] + "\n[What follows is too long to read. Split the file.]" * (
        len(text) > MOST_CHARACTERS
    )


if __name__ == "__main__":
    main()
