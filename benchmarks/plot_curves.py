"""Draw the README's learning curve from the table in docs/benchmarks.md: the mean over its five corpora."""

import re
from pathlib import Path

import numpy as np
from curves import CORPORA
from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"
SIZES = ("0", "50", "200", "800")


def means():
    """`standard`'s three sizes, the zero-shot peer's score, and `semantic`'s four sizes."""
    section = (DOCS / "benchmarks.md").read_text("utf-8").split("## Little or no coding")[1]
    rows = [re.search(rf"^\| {name} \|(.*)$", section, re.MULTILINE)[1].split("|")[:3] for name in CORPORA]
    return [
        np.mean([list(map(float, re.findall(r"[\d.]+", cell))) for cell in column], axis=0)
        for column in zip(*rows, strict=True)
    ]


if __name__ == "__main__":
    standard, (peer,), semantic = means()
    figure = Figure((6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(SIZES, semantic, "o-", color="#0072b2", label="semantic, after download")
    axes.plot(SIZES[1:], standard, "s-", color="#d55e00", label="standard, with nothing downloaded")
    axes.plot(SIZES[:1], peer, "D", color="#555555", label="A zero-shot model")
    axes.set(
        xlabel="Rows coded, beside the codebook's definitions",
        ylabel="F1, mean of five corpora",
        ylim=(0, 70),
    )
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e5e5e5")
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(DOCS / "pictures/learning-curve.png", dpi=110)
