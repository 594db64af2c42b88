"""`notelens inspect` on anything but a model."""

from typing import TYPE_CHECKING

from notelens.cli import console

if TYPE_CHECKING:
    from notelens.core.corpus import Corpus


def show(corpus: "Corpus", as_json: bool) -> None:
    """Print what the corpus holds, how it was read, and what in it looks like a mistake."""
    from notelens.formats.summary import summarise

    summary = summarise(corpus)
    if as_json:
        console.print_json(summary)
        return
    extras = "".join(f", {summary[name]:,} {name}" for name in ("people", "coders", "spans") if summary[name])
    console.say(f"{summary['rows']:,} rows in {summary['documents']:,} documents{extras}")
    console.say(
        f"Read: {summary['read']:,} rows in {summary['read_documents']:,} documents "
        f"({summary['read_with_no_label']:,} rows with no label). Not read: {summary['unread']:,} rows."
    )
    console.say(f"The rows are {summary['unit']} (--rows-are).")
    if summary["unknown"]:
        counts = ", ".join(
            f"{console.visible(name)} on {rows:,} rows" for name, rows in summary["unknown"].items()
        )
        console.say(f"Not looked for: {counts}.")
    reserved = [name for name in summary["columns"] if name not in summary["metadata"]]
    for title, names in (("Columns", reserved), ("Metadata", summary["metadata"])):
        if names:
            console.say(f"{title}: {', '.join(map(console.visible, names))}")
    for note in summary["notes"]:  # what the readers assumed, they have already logged
        console.say(note)
    labels, predicted = summary["labels"], summary["predicted"]
    if names := list(dict.fromkeys([*labels, *predicted, *summary["codebook"]])):
        header = ["Label", "Rows", "Documents", "Predicted"][: 4 if predicted else 3]
        uses = [
            [*labels.get(name, {"rows": 0, "documents": 0}).values(), predicted.get(name, 0)]
            for name in names
        ]
        rows = [[name, *(f"{count:,}" for count in each)] for name, each in zip(names, uses, strict=True)]
        console.say()
        console.print_table(header, [row[: len(header)] for row in rows])
    if summary["warnings"]:
        console.say()
    for warning in summary["warnings"]:
        console.say(f"Warning: {warning}")
