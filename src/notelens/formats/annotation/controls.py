"""What the controls of a Label Studio project mean, found from all their results, since an export omits them."""

import re
from collections import Counter
from typing import Any

from notelens.formats.input import Input
from notelens.formats.offsets import Selected, to_code_points

Row = dict[str, Any]
OUR_CONTROL = "choices"  # in the tasks that we write, whose choices are always names
_ANSWERS = {
    **dict.fromkeys(["yes", "y", "true", "1", "present", "applies", "ja", "oui", "sí", "si", "sim"], True),
    **dict.fromkeys(["no", "n", "false", "0", "absent", "not present", "nein", "non", "nee", "não"], False),
    **dict.fromkeys(["unsure", "not sure", "unclear", "uncertain", "maybe", "unknown", "n/a", "na", "?"]),
}
_REGIONS = ("labels", "hypertextlabels", "paragraphlabels")


class MisplacedSpan(Exception):
    """A span's offsets fit its quoted text under no way of counting."""


class Controls:
    """Show it every annotation with `learn`, then `read` each.

    A control whose choices are yes and no is one label, named after it. A choice that several controls offer
    becomes `control/choice`.
    """

    def __init__(self, infile: Input) -> None:
        self._infile = infile
        self._choices: dict[str, set[str]] = {}
        self._uses = Counter[str]()

    def learn(self, annotation: Row) -> None:
        for result in annotation.get("result") or ():
            if result.get("type") == "choices" and "start" not in result["value"]:
                known = self._choices.setdefault(str(result.get("from_name") or OUR_CONTROL), set())
                self._uses.update(new := set(result["value"]["choices"]) - known)
                known |= new

    def _answers(self, control: str) -> set[bool | None]:
        """The answers that a yes/no control was ever given; none for any other control."""
        words = {choice.strip().casefold() for choice in self._choices[control]}
        is_question = control != OUR_CONTROL and words <= _ANSWERS.keys()
        answers = {_ANSWERS[word] for word in words} if is_question else set()
        return answers if answers - {None} else set()

    def read(self, annotation: Row, text: str) -> Row:
        """The annotation's `labels`, and its `spans`, `unknown` and `memo` if it has any."""
        results = annotation.get("result") or ()
        labelled = {each.get("id") for each in results if each.get("type") in _REGIONS}
        names: list[str] = []
        spans, memos = [], []
        answered: dict[str, bool | None] = {}
        for result in results:
            kind, value = result.get("type"), result.get("value") or {}
            control = str(result.get("from_name") or OUR_CONTROL)
            if kind == "textarea":
                memos += value["text"]
            elif kind not in ("choices", "taxonomy", *_REGIONS):
                self._infile.warn(f"results of type {str(kind)[:30]!r} are not labels, and were left out.")
            elif "start" in value and kind not in _REGIONS and result.get("id") in labelled:
                self._infile.note(
                    f"the control {control[:30]!r} describes spans that have a label, and is left out."
                )
            elif kind == "choices" and "start" not in value and self._answers(control):
                given = {_ANSWERS[choice.strip().casefold()] for choice in value["choices"]}
                answered[control] = given.pop() if len(given) == 1 else None
            else:
                found = ["/".join(path) for path in value[kind]] if kind == "taxonomy" else value[kind]
                if "start" not in value:
                    found = [f"{control}/{name}" if self._uses[name] > 1 else name for name in found]
                elif "startOffset" not in value:  # which counts within an HTML element or a turn of talk
                    start, end = _bounds(value, text)
                    spans += [{"start": start, "end": end, "label": name} for name in found]
                names += found
        names += [control for control, answer in answered.items() if answer]
        extras = {"spans": spans, "unknown": self._unknown(answered), "memo": "\n".join(memos)}
        return {"labels": list(dict.fromkeys(names))} | {key: value for key, value in extras.items() if value}

    def _unknown(self, answered: dict[str, bool | None]) -> list[str]:
        """An unanswered control is no "no", unless it is a box that can only be ticked."""
        blank_is_no = self._infile.options.blank_flags == "no"
        return [
            control
            for control in self._choices
            if answered.get(control) is None
            and (control in answered or (False in self._answers(control) and not blank_is_no))
        ]


def _bounds(value: Row, text: str) -> tuple[int, int]:
    given, quoted = (value["start"], value["end"]), value.get("text")
    if not all(type(offset) is int for offset in given):
        raise TypeError
    selected = Selected(text, False, [given], [])
    # Label Studio quotes a line break as a backslash and an n, and may quote any white space as one space.
    for spelling in (r"\r\n|\\n|\n", r"(?:\s|\\n)+"):
        for convention in ("codepoints", "utf16", "codepoints-lf", "utf16-lf"):
            (bounds,) = to_code_points(selected, convention)
            if bounds and (
                quoted is None or re.split(spelling, text[slice(*bounds)]) == re.split(spelling, quoted)
            ):
                return bounds
    raise MisplacedSpan
