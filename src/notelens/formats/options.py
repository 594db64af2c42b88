"""What a user can say about an input, where it can't be found from the file."""

from dataclasses import dataclass

from notelens.core.errors import unknown

EMPTY_LABELS = ("unread", "none")


@dataclass(frozen=True)
class ReadOptions:
    text_column: str | None = None
    doc_column: str | None = None
    person_column: str | None = None
    label_columns: str | None = None  # names joined by commas
    label_separator: str | None = None
    empty_labels: str | None = None  # what a document with no label means: one of EMPTY_LABELS
    sheet: str | None = None
    offsets: str | None = None  # how a REFI-QDA project counts characters

    def __post_init__(self) -> None:
        if self.empty_labels not in (None, *EMPTY_LABELS):
            raise unknown("--empty-labels rule", str(self.empty_labels), EMPTY_LABELS)
