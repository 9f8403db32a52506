"""The text in scans and photos, by the OCR that reads the screen."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from guards.errors import BadInput
from tools.documents.reading import has_ocr
from vision.ocr import Ocr, as_text
from vision.scene import Box, Shot

if TYPE_CHECKING:
    from PIL.Image import Image

TIFF = (b"II*", b"MM\0*")


class Scanner:
    """For one document. No page is begun after `seconds`."""

    def __init__(self, ocr: Ocr, seconds: float) -> None:
        self._ocr, self._seconds, self._began = ocr, seconds, time.monotonic()

    def obstacle(self) -> str:
        """Why nothing more can be read, if so."""
        if not has_ocr():
            return "Reading them needs the screen extra, which `jarvis screen describe` installs."
        if not self._seconds:
            return "They are read when the file is opened by its name."
        return "There was no time for them. Split the file." * (time.monotonic() - self._began > self._seconds)

    def read(self, image: "Image") -> str:
        return as_text(self._ocr.read(Shot(image.convert("RGB"), Box(0, 0, *image.size))))

    def picture(self, data: bytes) -> str:
        if obstacle := self.obstacle():
            raise BadInput(f"shows its words as a picture. {obstacle}")
        from vision.pictures import decode

        pages = [self.read(decode(data, "").image)]
        with suppress(EOFError):
            while data.startswith(TIFF):  # A fax or a scan may have several.
                image = decode(data, "", len(pages)).image
                if obstacle := self.obstacle():
                    return "\n".join([*pages, f"[Pages from {len(pages) + 1} on were not read. {obstacle}]"])
                pages.append(self.read(image))
        return "\n".join(pages)
