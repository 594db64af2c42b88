"""Documents as a web page, with each label's words marked, a search, and filters by label."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from markupsafe import Markup

from notelens.core.codebook import ancestors
from notelens.core.corpus import Corpus
from notelens.core.files import PathLike
from notelens.models.model import Model
from notelens.models.starter import STARTER_NOTICE
from notelens.report import page
from notelens.report.names import in_tree_order
from notelens.report.palette import colours
from notelens.stats.coders import MEMOS
from notelens.stats.columns import column_values
from notelens.stats.matching import ORIGINS, sentence_ids
from notelens.stats.units import without_addresses

# The rest wait in the file as data until they are scrolled to or found, so that a large page opens at once.
DOCUMENTS_AT_ONCE = 100
Spans = Sequence[dict[str, Any]]


class _Row(NamedTuple):
    doc: str | None
    text: str
    labels: list[str] | None
    spans: Spans | None
    predicted: list[str] | None
    regions: Spans | None
    memo: str | None
    document_memo: str | None
    coder: str
    opens: bool  # a paragraph
    document: int
    sentence: int  # several coders' copies share it
    number: int


def write(corpus: Corpus, path: PathLike, notice: str = "", model: Model | None = None) -> None:
    """Write one HTML file that marks the model's regions, or people's spans on rows that no model labelled.

    With the `model` that gave the labels, the page names its recipe, thresholds and verdicts too.
    """
    codebook = corpus.codebook or (model.codebook if model else ())
    above = ancestors(codebook)
    marked = (corpus.column(name).explode().struct["label"].drop_nulls() for name in ("spans", "regions"))
    used = {*corpus.label_names(), *corpus.label_names("predicted")}.union(*map(pl.Series.unique, marked))
    used = used.union(*(above.get(label, ()) for label in used))
    depths = in_tree_order(sorted(used), {code.label: code.parent for code in codebook})
    order = list(depths)
    documents = list(_Markup(corpus, order, above).documents())
    holders = np.bincount([label for found, _ in documents for label in found], minlength=len(depths))
    definitions = {code.label: code.definition for code in codebook}
    content = {
        "title": "Labelled documents",
        "notice": notice or (STARTER_NOTICE if model and model.is_starter else ""),
        "recipe": model and model.recipe,
        "styles": colours(order),
        "depths": depths,
        "holders": holders.tolist(),
        "about": [
            _about(label, model)
            | {"definition": definitions.get(label), "above": list(map(order.index, above.get(label, ())))}
            for label in order
        ],
        "first": [(found, Markup(html)) for found, html in documents[:DOCUMENTS_AT_ONCE]],
        "rest": documents[DOCUMENTS_AT_ONCE:],
        "at_once": DOCUMENTS_AT_ONCE,
        "has_model": corpus.column("predicted").null_count() < len(corpus),
        "has_coders": bool(corpus.is_read.any()),
    }
    page.write("reading.html", path, content, script="reading.js")


def _about(label: str, model: Model | None) -> dict[str, Any]:
    if model is None or label not in model.labels:
        return {}
    # The starter's verdicts come from model-written sentences, and say little about these.
    verdict = None if model.is_starter else model.card["labels"].get(label, {}).get("verdict")
    return {"threshold": f"{model.thresholds[model.labels.index(label)]:.2f}", "verdict": verdict}


class _Markup:
    """Each document's HTML, in which `l3` is the class of the fourth label."""

    def __init__(self, corpus: Corpus, labels: Sequence[str], above: dict[str, list[str]]) -> None:
        self.corpus, self.above = corpus, above
        self.number_of = {label: number for number, label in enumerate(labels)}
        self.names = {label: f"<bdi>{escape(label)}</bdi>" for label in labels}
        has_scores = isinstance(corpus.frame.schema.get("scores"), pl.Struct)
        scores = corpus.frame["scores"].struct.unnest() if has_scores else ()
        self.scores = {each.name: each.cast(pl.Float32, strict=False).to_numpy() for each in scores}

    def documents(self) -> Iterator[tuple[list[int], str]]:
        """The numbers of each document's labels and of those above them, and its HTML."""
        for _, rows in groupby(self._rows(), attrgetter("document")):
            sentences = [list(copies) for _, copies in groupby(rows, attrgetter("sentence"))]
            every = [row for copies in sentences for row in copies]
            found = {label for row in every for label in (*(row.labels or ()), *(row.predicted or ()))}
            found = found.union(*(self.above.get(label, ()) for label in found))
            title = "" if every[0].doc is None else f'<h2 dir="auto">{escape(every[0].doc)}</h2>'
            title += _memos(row.document_memo for row in every)
            yield sorted(map(self.number_of.__getitem__, found)), title + "".join(map(self._line, sentences))

    def _rows(self) -> Iterator[_Row]:
        corpus, ids = self.corpus, sentence_ids(self.corpus)
        first_copy = np.unique(ids, return_index=True)[1][ids]
        nothing = pl.repeat(None, len(corpus), eager=True)
        columns = {name: corpus.column(name) for name in _Row._fields[:6]} | {
            **{name: corpus.frame.get_column(name, default=nothing).cast(pl.String) for name in MEMOS},
            "coder": _coders(corpus),
            "opens": _opens_paragraph(corpus),
            "document": corpus.documents[first_copy],
            "sentence": first_copy,
            "number": np.arange(len(corpus)),
        }
        return map(_Row._make, pl.DataFrame(columns).sort("document", "sentence", "number").iter_rows())

    def _line(self, copies: list[_Row]) -> str:
        modelled = next((row for row in copies if row.predicted is not None), None)
        text, tags = (modelled or copies[0]).text, []
        if modelled:
            given, spans = modelled.predicted or [], modelled.regions or []
            tags += [self._predicted(label, modelled.number) for label in given]
        else:
            given = [label for row in copies for label in row.labels or ()]
            spans = [span for row in copies if row.text == text for span in row.spans or ()]
        readers = [row for row in copies if row.labels is not None]
        is_disputed = len(readers) > 1 and any(row.labels for row in readers)
        for row in readers:
            who = f"<i><bdi>{escape(row.coder)}</bdi>:</i> " if row.coder else "<i>coded:</i> "
            tags += [
                f'<span class="tag coded l{self.number_of[label]}">{who}{self.names[label]}</span>'
                for label in row.labels or ()
            ]
            if is_disputed and not row.labels:
                tags.append(f'<span class="tag coded">{who}no label</span>')
        memos = _memos(row.memo for row in copies)
        opening, marked = '<p class="opens">' if copies[0].opens else "<p>", self._marked(text, given, spans)
        return f'{opening}<span dir="auto">{marked}</span><span>{"".join(tags)}</span></p>{memos}'

    def _predicted(self, label: str, row: int) -> str:
        score = self.scores[label][row] if label in self.scores else np.nan
        beside = "" if np.isnan(score) else f" <small>{score:.2f}</small>"
        return f'<button class="tag l{self.number_of[label]}">{self.names[label]}{beside}</button>'

    def _marked(self, text: str, labels: Sequence[str], regions: Spans) -> str:
        """Overlapping regions nest. A label with no region marks the whole text."""
        if not labels and not regions:
            return escape(text, quote=False)
        located = {region["label"] for region in regions}
        spans = [(region["start"], region["end"], self.number_of[region["label"]]) for region in regions]
        spans += [(0, len(text), self.number_of[label]) for label in labels if label not in located]
        cuts = sorted({0, len(text), *(min(max(edge, 0), len(text)) for span in spans for edge in span[:2])})
        pieces = []
        for left, right in pairwise(cuts):
            over = sorted({label for start, end, label in spans if start <= left and right <= end})
            opening = "".join(f'<mark class="l{label}">' for label in over)
            pieces.append(opening + escape(text[left:right], quote=False) + "</mark>" * len(over))
        return "".join(pieces)


def _memos(written: Iterable[str | None]) -> str:
    distinct = dict.fromkeys(filter(None, written))
    return "".join(f'<div class="memo" dir="auto">Memo: {escape(memo)}</div>' for memo in distinct)


def _opens_paragraph(corpus: Corpus) -> np.ndarray:
    """Where a file was split into sentences, those that more than one space parts from the last."""
    if not corpus.frame.schema.get("offset", pl.Null()).is_integer():
        return np.zeros(len(corpus), bool)
    starts = corpus.frame["offset"].cast(pl.Int64)
    gaps = starts - (starts + corpus.frame["text"].str.len_chars()).shift()
    return (gaps > 1).fill_null(False).to_numpy() & (np.diff(corpus.documents, prepend=-1) == 0)


def _coders(corpus: Corpus) -> pl.Series:
    """Each row's coder, or else its file, where there are several."""
    for column in ORIGINS:
        if column in corpus.frame.columns:
            names, numbers = column_values(corpus, column)
            if len(np.unique(numbers[corpus.is_read])) > 1:
                return pl.Series(without_addresses(names)).gather(numbers)
    return pl.repeat("", len(corpus), eager=True)
