"""Documents as a web page, with each label's regions marked and filters by label."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl
from markupsafe import Markup

from notelens.core.corpus import Corpus
from notelens.core.files import PathLike
from notelens.report import page
from notelens.report.palette import colours

# The rest wait in the file as data until they are scrolled to, so that a large page opens at once.
DOCUMENTS_AT_ONCE = 100


def write(corpus: Corpus, path: PathLike, notice: str = "") -> None:
    """Mark the model's regions, or people's spans on rows that no model labelled."""
    columns = {
        name: corpus.column(name) for name in ("doc", "text", "labels", "spans", "predicted", "regions")
    }
    frame = pl.DataFrame(columns | {"number": corpus.documents}).sort("number", maintain_order=True)
    marked = (
        frame[name].explode().struct.field("label").drop_nulls().unique() for name in ("spans", "regions")
    )
    labels = sorted({*corpus.label_names(), *corpus.label_names("predicted")}.union(*marked))
    documents = list(_documents(frame, {label: number for number, label in enumerate(labels)}))
    holders = np.bincount([label for found, _ in documents for label in found], minlength=len(labels))
    content = {
        "title": "Labelled documents",
        "notice": notice,
        "styles": colours(labels),
        "holders": holders.tolist(),
        "first": [(found, Markup(html)) for found, html in documents[:DOCUMENTS_AT_ONCE]],
        "rest": documents[DOCUMENTS_AT_ONCE:],
        "at_once": DOCUMENTS_AT_ONCE,
        "has_model": frame["predicted"].null_count() < len(frame),
        "has_coders": bool(corpus.is_read.any()),
    }
    page.write("reading.html", path, content, script="reading.js")


def _documents(frame: pl.DataFrame, number_of: dict[str, int]) -> Iterator[tuple[list[int], str]]:
    """Each document's labels and its HTML."""
    tags = {
        label: f'<span class="tag l{number}">{escape(label)}</span>' for label, number in number_of.items()
    }
    coded_tags = {label: tag.replace('"tag ', '"tag coded ', 1) for label, tag in tags.items()}
    for _, rows in groupby(frame.iter_rows(), itemgetter(-1)):
        lines = []
        found: set[str] = set()
        for doc, text, coded, spans, predicted, regions, _ in rows:  # noqa: B007
            given, marks = (coded or (), spans) if predicted is None else (predicted, regions)
            found.update(given, coded or ())
            beside = "".join(
                [*(tags[name] for name in predicted or ()), *(coded_tags[name] for name in coded or ())]
            )
            lines.append(
                f'<p><span dir="auto">{_marked(text, given, marks or (), number_of)}</span><span>{beside}</span></p>'
            )
        title = "" if doc is None else f'<h2 dir="auto">{escape(doc)}</h2>'
        yield sorted(number_of[label] for label in found), title + "".join(lines)


def _marked(
    text: str, labels: Sequence[str], regions: Sequence[dict[str, Any]], number_of: dict[str, int]
) -> str:
    """Overlapping regions nest. A label with no region marks the whole text."""
    if not labels and not regions:
        return escape(text)
    located = {region["label"] for region in regions}
    spans = [(region["start"], region["end"], number_of[region["label"]]) for region in regions]
    spans += [(0, len(text), number_of[label]) for label in labels if label not in located]
    cuts = sorted({0, len(text), *(min(max(edge, 0), len(text)) for span in spans for edge in span[:2])})
    pieces = []
    for left, right in pairwise(cuts):
        over = sorted({label for start, end, label in spans if start <= left and right <= end})
        opening = "".join(f'<mark class="l{label}">' for label in over)
        pieces.append(opening + escape(text[left:right]) + "</mark>" * len(over))
    return "".join(pieces)
