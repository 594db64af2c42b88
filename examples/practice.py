"""The practice study of docs/tutorial.md as spreadsheets, written to the current folder. It is all invented.

python examples/practice.py study    writes study.xlsx, with no labels
python examples/practice.py code     stands in for two coders: reads sample.xlsx, writes coded.xlsx and second.xlsx
"""

import sys

import polars as pl

import notelens
from notelens.study.workspace import practice


def study() -> None:
    notelens.write(notelens.Corpus(practice.corpus().frame), "study.xlsx")


def code() -> None:
    sample, known = notelens.read("sample.xlsx"), practice.answers()
    first = [known[text] for text in sample.texts]
    second = practice.second_opinions(first[: practice.DOUBLE_CODED * practice.LENGTH])
    for name, labels in (("coded.xlsx", first), ("second.xlsx", second)):
        frame = sample.frame.head(len(labels)).with_columns(
            labels=pl.Series(labels, dtype=pl.List(pl.String))
        )
        notelens.write(sample.with_frame(frame), name)


if __name__ == "__main__":
    {"study": study, "code": code}.get("".join(sys.argv[1:]), lambda: sys.exit(__doc__))()
