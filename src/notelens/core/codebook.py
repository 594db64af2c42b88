"""A study's labels, with what each means and which lies under which."""

from dataclasses import dataclass

from notelens.core.errors import NotelensError


@dataclass(frozen=True)
class Code:
    label: str
    definition: str = ""
    phrases: tuple[str, ...] = ()
    parent: str | None = None  # the label of a broader code


Codebook = tuple[Code, ...]


def ancestors(codebook: Codebook) -> dict[str, list[str]]:
    """For each label that has a parent, the labels above it, the nearest first. A circle is an error."""
    parents = {code.label: code.parent for code in codebook if code.parent}
    above: dict[str, list[str]] = {}
    for label in parents:
        line = [label]
        while (parent := parents.get(line[-1])) is not None:
            if parent in line:
                raise NotelensError(f"The code {parent!r} lies under itself. Correct the codebook's parents.")
            line.append(parent)
        above[label] = line[1:]
    return above
