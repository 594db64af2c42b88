"""What a user can say about an input, where it can't be found from the file."""

import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from notelens.core.errors import NotelensError, unknown
from notelens.core.files import PathLike, replacing

NO_COLUMN = "none"  # as a column option's value: the input has no such column
CHOICES = {
    "read_as": ("texts", "codebook", "cases"),
    "rows_are": ("sentences", "passages", "documents"),
    "empty_labels": ("unread", "none", "until-last"),
    "blank_flags": ("no", "unknown"),
    "blank_ids": ("above", "none"),
    "repeated_rows": ("merge", "keep"),
}


@dataclass(frozen=True)
class ReadOptions:
    """Settings for reading. None leaves a matter to be settled from the input.

    The fields apply to every input, and `inputs` holds those that overrule them for one, by its full path.
    """

    text_column: str | None = None
    doc_column: str | None = None  # several names joined by + make one id
    person_column: str | None = None
    label_columns: str | None = None  # names joined by commas
    label_separator: str | None = None
    empty_labels: str | None = None  # what a document with no label means
    sheet: str | None = None
    offsets: str | None = None  # how a REFI-QDA project counts characters
    coder_column: str | None = None
    blank_flags: str | None = None  # what a blank means beside filled cells, with one column a label
    blank_ids: str | None = None  # whether a blank document id continues the one above
    repeated_rows: str | None = None  # whether rows that repeat a text with another code are one passage
    header_row: int | None = None  # from 1
    encoding: str | None = None
    rows_are: str | None = None
    read_as: str | None = None
    inputs: Mapping[str, "ReadOptions"] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for name, value in self.given().items():
            if name == "header_row":
                if type(value) is not int or value < 1:
                    raise NotelensError("--header-row takes the header's row number, from 1.")
            elif not isinstance(value, str):
                raise NotelensError(f"{flag(name)} takes text. Join several names with commas.")
            elif value not in CHOICES.get(name, (value,)):
                raise unknown(f"{flag(name)} rule", value, CHOICES[name])
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise NotelensError(
                f"There is no encoding named {self.encoding!r}. Try utf-8, windows-1252, mac-roman or shift-jis."
            ) from None

    def given(self) -> dict[str, Any]:
        """The fields that are set for every input, by name."""
        return {name: value for name in FIELDS if (value := getattr(self, name)) is not None}

    def updated(self, /, **settings: Any) -> "ReadOptions":
        """These options with some fields changed for every input. A name that is no field is an error."""
        for name in settings.keys() - set(FIELDS):
            raise unknown("reading option", name, FIELDS)
        return replace(self, **settings)

    def for_input(self, path: PathLike, /, **settings: Any) -> "ReadOptions":
        """These options with `settings` added for one input alone. None clears a setting."""
        key = str(Path(path).resolve())
        own = self.inputs.get(key, ReadOptions()).updated(**settings)
        return replace(self, inputs={**self.inputs, key: own})

    def own(self, path: Path) -> dict[str, Any]:
        """The fields that are set for this input, or for a folder that it lies in, and not for all."""
        place = path.resolve() if self.inputs else path
        found = (self.inputs.get(str(each)) for each in (*reversed(place.parents), place))
        return {name: value for each in found if each for name, value in each.given().items()}

    def save(self, path: PathLike) -> None:
        """Write a layout file: TOML, with a section for each input, whose path is relative to the file."""
        folder = Path(path).resolve().parent
        lines = ["# How notelens reads this study's inputs. Use it with --layout.", *_toml(self.given())]
        for key, own in self.inputs.items():
            name = Path(os.path.relpath(key, folder) if Path(key).drive == folder.drive else key).as_posix()
            lines += ["", f"[{json.dumps(name, ensure_ascii=False)}]", *_toml(own.given())]
        with replacing(path) as draft:
            draft.write_text("\n".join(lines) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: PathLike) -> "ReadOptions":
        """The options in a layout file."""
        try:
            entries = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
            sections = {name: entry for name, entry in entries.items() if isinstance(entry, dict)}
            options = cls().updated(**{name: entries[name] for name in entries.keys() - sections.keys()})
            for name, settings in sections.items():
                options = options.for_input(Path(path).parent / name, **settings)
        except OSError as error:
            raise NotelensError(f"{path} could not be read: {error.strerror}. Check its name.") from None
        except ValueError as error:
            raise NotelensError(f"{path} is not a valid layout file: {error}") from None
        return options


FIELDS = tuple(each.name for each in fields(ReadOptions) if each.name != "inputs")


def _toml(settings: dict[str, Any]) -> list[str]:
    return [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in settings.items()]


class Ambiguity(NotelensError):
    """An input has two readings that give different figures, and an option decides between them.

    `input` is the file's path, `option` a field of `ReadOptions`, and `choices` maps each value that the
    option could take to what it would mean. `cause` is the message without its remedy.
    """

    def __init__(
        self,
        input: str,
        cause: str,
        option: str,
        choices: dict[str, str],
        place: str = "",
        among_others: bool = False,
    ) -> None:
        self.input, self.cause, self.option, self.choices, self.place = input, cause, option, choices, place
        self.among_others = among_others
        file = f"{input}=" * among_others
        remedies = "".join(
            f"\n  {flag(option)} {_typed(file + value)}{f'  ({meaning})' * bool(meaning)}"
            for value, meaning in choices.items()
        )
        remedy = (
            f"Add one of:{remedies}" if choices else f"Choose with {flag(option)} {_typed(file + 'NAME')}."
        )
        if among_others and option == "empty_labels":
            remedy += "\nWithout the file's name and =, it applies to every input."
        super().__init__(f"{input}{', ' if place else ''}{place}: {cause} {remedy}")

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self.input, self.cause, self.option, self.choices, self.place, self.among_others)


def flag(option: str) -> str:
    """A field of `ReadOptions` as the command line spells it."""
    return "--" + option.replace("_", "-")


def _typed(value: str) -> str:
    return value if all(each.isalnum() or each in "-_,.:+=/" for each in value) else f'"{value}"'
