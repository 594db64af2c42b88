"""The text of a Word file: its paragraphs and tables in order, with tracked changes accepted."""

from pathlib import Path

import docx
from docx.oxml.ns import qn

from notelens.core.errors import NotelensError
from notelens.formats import archives

PARAGRAPH_BREAK = "\u2029"  # one character, which always ends a sentence
_FALLBACK = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a text box's second copy
)


def read_text(path: Path) -> str:
    with archives.opened(path, "a Word file"):
        try:
            body = docx.Document(str(path)).element.body
        except (KeyError, ValueError, SyntaxError, AttributeError):
            raise NotelensError(
                f"{path}: this is not a Word file, or it is damaged. Save it again."
            ) from None
    for unwanted in list(body.iter(qn("w:del"), qn("w:moveFrom"), _FALLBACK)):
        unwanted.getparent().remove(unwanted)
    paragraph = qn("w:p")
    return PARAGRAPH_BREAK.join(
        "".join(run.text for run in each.iter(qn("w:r")) if next(run.iterancestors(paragraph)) is each)
        for each in body.iter(paragraph)
    )
