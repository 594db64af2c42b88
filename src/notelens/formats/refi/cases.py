"""A REFI-QDA project's cases and variables, as each row's `person` and metadata."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

from notelens.formats.input import Input
from notelens.formats.native import metadata_name
from notelens.formats.refi.project import distinct, guid, target
from notelens.formats.refi.sources import Bounds, Document
from notelens.formats.tables import columns

Row = dict[str, Any]
_VALUES: dict[str, Callable[[str], Any]] = {
    "IntegerValue": int,
    "FloatValue": float,
    "BooleanValue": lambda text: text.strip().lower() in ("true", "1"),
}


def case_codes(root: Element) -> dict[str, int]:
    """The codes that stand for a case, as NVivo's and a focus group's speakers do: the case's number by GUID."""
    names = {guid(code): code.get("name") for code in root.iter("Code")}
    uses = Counter(map(target, root.iterfind("Cases/Case/CodeRef")))
    found: dict[str, int] = {}
    for number, case in enumerate(root.iterfind("Cases/Case")):
        linked = [key for key in map(target, case.iterfind("CodeRef")) if uses[key] == 1]
        own = [key for key in linked if case.get("name") in (None, "", names.get(key))]
        found |= dict.fromkeys(filter(None, [guid(case), *own]), number)
    return found


class Cases:
    """Who wrote each part of each document, and what the project records of them."""

    def __init__(self, root: Element, infile: Input) -> None:
        self.codes = case_codes(root)
        self._infile = infile
        self._variables = {guid(each): each.get("name", "") for each in root.iterfind("Variables/Variable")}
        cases = root.findall("Cases/Case")
        self._values = [self._values_of(case) for case in cases]
        self._members: dict[str, list[int]] = {}
        for number, case in enumerate(cases):
            for reference in (*case.iterfind("SourceRef"), *case.iterfind("SelectionRef")):
                self._members.setdefault(target(reference), []).append(number)
        names = distinct([case.get("name") or f"case {number}" for number, case in enumerate(cases, 1)])
        # A case with no name and one document only holds that document's variables.
        self._names = [
            name if case.get("name") or len(case.findall("SourceRef")) != 1 else None
            for case, name in zip(cases, names, strict=True)
        ]

    def _values_of(self, holder: Element) -> Row:
        found = {}
        for each in holder.iterfind("VariableValue"):
            name = self._variables.get(target(each.find("VariableRef")))
            for value in each:
                if name and value.tag.endswith("Value") and value.text:
                    try:
                        found[name] = _VALUES.get(value.tag, str)(value.text)
                    except ValueError:
                        found[name] = value.text
        return found

    def _cases_of(self, holder: Element) -> list[int]:
        coded = (self.codes.get(target(each)) for each in holder.iterfind("Coding/CodeRef"))
        return [*self._members.get(guid(holder), ()), *(case for case in coded if case is not None)]

    def metadata(
        self, document: Document, ranges: list[Bounds], units: list[Bounds], is_ours: bool
    ) -> list[Row]:
        """For each of `units`, that of the document's one case, or else of the one case that covers its middle."""
        whole = {case for holder in document.wholes for case in self._cases_of(holder)}
        parts = [
            (bounds, case)
            for holder, bounds in zip(document.selections, ranges, strict=True)
            for case in (self._cases_of(holder) if self._values else ())
        ]
        everyone = whole | {case for _, case in parts}
        own = self._values_of(document.wholes[0])
        rows = {case: self._described(case, own, is_ours) for case in (None, *everyone)}
        if len(everyone) <= 1:
            return [rows[min(everyone, default=None)]] * len(units)
        middles = [(start + end) // 2 for start, end in units]
        covering: list[set[int]] = [set() for _ in units]
        for (start, end), case in parts:
            for at in range(bisect_left(middles, start), bisect_left(middles, end)):
                covering[at].add(case)
        cases = [each or whole for each in covering]
        if any(len(each) > 1 for each in cases):
            self._infile.warn("some text is in several cases, so takes no person or variables from them.")
        return [rows[min(each) if len(each) == 1 else None] for each in cases]

    def _described(self, case: int | None, own: Row, is_ours: bool) -> Row:
        values = ({} if case is None else self._values[case]) | own
        person = None if case is None else self._names[case]
        is_left_to_us = not is_ours and self._infile.options.person_column is None
        if is_left_to_us and (named := columns.best_named("person", list(values))):
            if len(named) > 1:
                choices = {metadata_name(name): "" for name in named}
                raise self._infile.ask("several variables could name the writer.", "person_column", choices)
            self._infile.note(f"the variable {named[0]!r} names each document's person.")
            person = values.pop(named[0])
            person = str(int(person) if isinstance(person, float) and person.is_integer() else person)
        elif person is not None:
            self._infile.note("each document's case is its person (--person-column none to ignore cases).")
        found = {metadata_name(name): value for name, value in values.items()}
        return found if person is None else found | {"person": person}
