"""The text layer of a PDF, page after page."""

import re
from pathlib import Path
from threading import Lock

import pypdfium2 as pdfium

from notelens.core.errors import NotelensError
from notelens.formats.decoding import MAX_TEXT_BYTES

# A page is a scan if pictures cover this share of it, and it has no more words than a stamp or a footer does.
SCAN_COVERS, STAMP_WORDS = 0.5, 5
_ONE_AT_A_TIME = Lock()  # PDFium is not safe in threads
_BROKEN_WORD = re.compile("[\x02\ufffe\xad](?:\r\n)?")  # how it marks a hyphen that only ends a line
_UNREADABLE = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")  # from a font that names no characters
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_REMEDY = "Run text recognition (OCR) on it and check the result, or type it up, or take it out of the input."


def read_text(path: Path) -> str:
    """The pages' lines, without page numbers. A scanned page is refused, since its writing would be missed."""
    with _ONE_AT_A_TIME, path.open("rb") as file:
        try:
            document = pdfium.PdfDocument(file)
            try:
                text = _pages(document, path)
            finally:
                document.close()
        except pdfium.PdfiumError:
            raise NotelensError(
                f"{path}: this is not a PDF, or it is damaged or has a password. Save it again, without one."
            ) from None
    if 2 * len(_UNREADABLE.findall(text)) >= len("".join(text.split())):
        raise NotelensError(f"{path}: it has no text that can be read, so it may be a scan. {_REMEDY}")
    return text.replace("\0", "\ufffd")


def _pages(document: pdfium.PdfDocument, path: Path) -> str:
    texts, size = [], 0
    for number, page in enumerate(document, 1):
        text = _BROKEN_WORD.sub("", page.get_textpage().get_text_bounded()).translate(_LIGATURES)
        if len(text.split()) <= STAMP_WORDS and _share_in_pictures(page) > SCAN_COVERS:
            raise NotelensError(f"{path}, page {number}: it is a scan or a picture, with no text. {_REMEDY}")
        page.close()
        if (size := size + len(text)) > MAX_TEXT_BYTES:
            raise NotelensError(f"{path}: one document may hold {MAX_TEXT_BYTES >> 20} MB of text. Split it.")
        texts.append(_without_page_number(text.replace("\r\n", "\n").strip(), number))
    return "\n".join(filter(None, texts))


def _share_in_pictures(page: pdfium.PdfPage) -> float:
    area = 0.0
    for picture in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        matrix = picture.get_matrix()  # it maps the unit square to the picture's place
        area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
    return area / max(page.get_width() * page.get_height(), 1)


def _without_page_number(text: str, number: int) -> str:
    line = (
        rf"[-– ]*(?:(?:page|seite|página|pagina|p\.) *)?{number}(?: *(?:of|von|de|sur|di|van|/) *\d+)?[-– ]*"
    )
    return re.sub(rf"\A{line}(?:\n|\Z)|\n{line}\Z", "", text, count=1, flags=re.IGNORECASE)
