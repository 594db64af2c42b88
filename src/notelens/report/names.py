"""How a page lists labels and names groupings."""

import re
from collections.abc import Mapping, Sequence


def in_tree_order(labels: Sequence[str], parents: Mapping[str, str | None]) -> dict[str, int]:
    """Each label, after its parent and otherwise in the order given, with the number of labels above it."""

    def under(parent: str | None, depth: int) -> dict[str, int]:
        found: dict[str, int] = {}
        for label in children.get(parent, ()):
            found |= {label: depth} | under(label, depth + 1)
        return found

    children: dict[str | None, list[str]] = {}
    for label in labels:
        children.setdefault(parents.get(label) if parents.get(label) in labels else None, []).append(label)
    return under(None, 0)


def grouped_by(by: str) -> str:
    """A `--by` in words: "sex and age" for `sex*age:18,30`, whose groups name their bands."""
    return " and ".join(re.sub(r":\s*(by)?[-\d.,\s]+$", "", part).strip() for part in by.split("*"))
