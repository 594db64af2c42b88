"""Labelled sentences in the terminal, with each label's words in its colour."""

import sys
from collections.abc import Sequence
from typing import Any

from rich.padding import Padding
from rich.text import Text

from notelens.cli.console import console, visible
from notelens.core.corpus import Corpus
from notelens.features.wording import plainly
from notelens.models.model import Model

# Mid-tones that colour-blind readers tell apart and that show on both dark and light terminals.
_COLOURS = ("#0088cc", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#8877ee", "#44aaaa", "#dd4466")
_LONGEST_QUOTE = 60


class Viewer:
    def __init__(self, model: Model, why: Sequence[str]) -> None:
        self.model, self.why = model, why
        self.colours: dict[str, str] = {}
        self.document: str | None = None

    def show(self, corpus: Corpus) -> None:
        lines = [line for row in corpus for line in self._lines(row)]
        if console().is_terminal:
            for indent, line in lines:
                console().print(Padding(line, (0, 0, 0, indent), expand=False))
        else:
            sys.stdout.writelines(f"{' ' * indent}{line.plain}\n" for indent, line in lines)

    def _colour(self, label: str) -> str:
        return self.colours.setdefault(label, _COLOURS[len(self.colours) % len(_COLOURS)])

    def _lines(self, row: dict[str, Any]) -> list[tuple[int, Text]]:
        lines = []
        if row.get("doc") not in (None, self.document):
            lines.append((0, Text(("\n" if self.document else "") + visible(row["doc"]), "bold")))
            self.document = row["doc"]
        text = visible(row["text"])
        sentence = Text(text, "" if row["predicted"] else "dim")
        lines.append((2, sentence))
        quotes: dict[str, list[str]] = {label: [] for label in row["predicted"]}
        for region in sorted(row["regions"], key=lambda each: each["start"] - each["end"]):
            sentence.stylize(f"underline {self._colour(region['label'])}", region["start"], region["end"])
        for region in row["regions"]:
            quotes[region["label"]].append(_quote(text[region["start"] : region["end"]]))
        for label in sorted(quotes, key=lambda each: -row["scores"][each]):
            detail = f" {row['scores'][label]:.2f}  {', '.join(dict.fromkeys(quotes[label]))}".rstrip()
            lines.append((6, Text.assemble((visible(label), f"bold {self._colour(label)}"), (detail, "dim"))))
        if self.why:
            lines += self._reasons(row)
        return lines

    def _reasons(self, row: dict[str, Any]) -> list[tuple[int, Text]]:
        explanations = self.model.explain(row["text"], count=6)
        lines = []
        for label in self.why:
            alone, score = explanations[label], row["scores"][label]
            outcome = "got" if label in row["predicted"] else "missed"
            heading = f"{outcome} {visible(label)}: score {score:.2f}, threshold {alone.threshold:.2f}"
            if abs(score - alone.score) > 0.005:
                heading += f" ({alone.score:.2f} without the rest of its document)"
            lines.append((6, Text(heading, "italic")))
            lines += [
                (8, Text(f"{weight:+.2f}  {visible(plainly(name))}")) for name, weight in alone.features
            ]
        return lines


def _quote(words: str) -> str:
    half = _LONGEST_QUOTE // 2
    return f'"{words}"' if len(words) <= _LONGEST_QUOTE else f'"{words[:half]}...{words[-half:]}"'
