"""Where an experiment's tables go: one page, and beside it in a folder a CSV file for each."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from notelens.core.errors import NotelensError
from notelens.core.files import PathLike, check_output, replacing
from notelens.experiments.charts import chart
from notelens.experiments.glossary import glossary
from notelens.experiments.table import ResultTable, kind_of, shown
from notelens.experiments.trial import Trial, described
from notelens.formats.formulas import escaped
from notelens.report import figures, page
from notelens.report.references import WORKS

PAGE = "index.html"
# Whoever ends a name so expects a file, and would not look for a folder.
_OTHER_FILES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".txt", ".docx", *figures.FORMATS)


class _Section(NamedTuple):
    table: ResultTable
    drawn: figures.Embedded | None
    csv: dict[str, bytes]
    classes: dict[int, str]  # for each column that has one
    rows: list[list[str]]


class Results:
    """`out` is a folder, or the name of a page, which then holds the CSV files too."""

    def __init__(self, out: PathLike, inputs: Sequence[PathLike] = ()) -> None:
        out, self.inputs = Path(out), inputs
        self.folder = None if out.suffix.lower() in page.ENDINGS and not out.is_dir() else out
        self.page = out / PAGE if self.folder else out
        self._sections: list[_Section] = []
        if not self.folder:
            check_output(out, inputs)
        elif out.suffix.lower() in _OTHER_FILES and not out.is_dir():
            raise NotelensError(f"{out}: name a folder for the tables, or one page that ends with .html.")
        elif any(out.resolve().is_relative_to(Path(each).resolve()) for each in inputs):
            raise NotelensError(f"{out} is an input, or inside one. Choose another folder for the results.")

    def prepare(self) -> None:
        """Make the folder, before the long work."""
        if self.folder:
            page.make_folder(self.folder)

    def add(self, table: ResultTable, trial: Trial) -> None:
        """Write the table, and the page again, so that a stopped run keeps its work."""
        name, csv, drawn = f"{table.name}.csv", _as_csv(table), chart(table)
        if self.folder:
            with replacing(self.folder / name, self.inputs) as draft:
                draft.write_bytes(csv)
        texts = {
            at: "left" for at, cell in enumerate(table.rows[0] if table.rows else ()) if isinstance(cell, str)
        }
        classes = texts | {at: kind for at, each in enumerate(table.header) if (kind := kind_of(each))}
        rows = [list(map(shown, row)) for row in table.shown_rows]
        self._sections.append(
            _Section(
                table, figures.embedded(drawn, table.name) if drawn else None, {name: csv}, classes, rows
            )
        )
        self._write_page(trial)

    def _write_page(self, trial: Trial) -> None:
        tables = [section.table for section in self._sections]
        systems = [row[0] for table in tables if table.header[0] == "system" for row in table.rows]
        words = [*systems, *(word for each in tables for word in (each.title, each.caption, *each.header))]
        terms = glossary("\n".join(map(str, words)))
        content = {
            "title": "Experiments",
            "sizes": trial.sizes(),
            "folds": trial.folds,
            "seed": trial.seed,
            "warnings": trial.warnings,
            "shared": described(trial.shared),
            "sections": self._sections,
            "kinds": {kind_of(name) for table in tables for name in table.header},
            "glossary": terms,
            "references": [WORKS[name.lower()] for name in ("NRC", "Oslo") if name in terms],
        }
        page.write("experiments.html", self.page, content)


def _as_csv(table: ResultTable) -> bytes:
    columns = [pl.Series(name, table.column(name), strict=False) for name in table.header]
    return escaped(pl.DataFrame(columns)).write_csv(float_precision=2).encode("utf-8-sig")
