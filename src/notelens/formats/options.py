"""What a user can say about an input, where it can't be found from the file."""

from dataclasses import dataclass

from notelens.core.errors import NotelensError, unknown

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


class Ambiguity(NotelensError):
    """An input has two readings that give different figures, and an option decides between them.

    `input` is the file's path, `option` a field of `ReadOptions`, and `choices` maps each value that the
    option could take to what it would mean. `cause` is the message without its remedy.
    """

    def __init__(self, input: str, cause: str, option: str, choices: dict[str, str], place: str = "") -> None:
        self.input, self.cause, self.option, self.choices, self.place = input, cause, option, choices, place
        remedies = "".join(
            f"\n  {flag(option)} {_typed(value)}{f'  ({meaning})' * bool(meaning)}"
            for value, meaning in choices.items()
        )
        remedy = f"Add one of:{remedies}" if choices else f"Choose with {flag(option)}."
        super().__init__(f"{input}{', ' if place else ''}{place}: {cause} {remedy}")

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self.input, self.cause, self.option, self.choices, self.place)


def flag(option: str) -> str:
    """A field of `ReadOptions` as the command line spells it."""
    return "--" + option.replace("_", "-")


def _typed(value: str) -> str:
    return value if all(each.isalnum() or each in "-_,.:" for each in value) else f'"{value}"'
