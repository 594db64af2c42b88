"""Where a study stands, and the one best thing to do next."""

from dataclasses import asdict
from typing import Any

import polars as pl

from notelens.core.corpus import Corpus
from notelens.encoders.downloads import is_downloaded
from notelens.stats.columns import MISSING, column_values, describing_columns
from notelens.stats.units import MOST_GROUPS
from notelens.study import sample
from notelens.study.documents import Documents, names_of
from notelens.study.reviewrows import DOCUMENT, OWN_COLUMNS, SENTENCE
from notelens.study.study import Study
from notelens.study.workspace import practice
from notelens.study.workspace.questions import Question

CHOICES = "workspace"  # the setting that keeps what was chosen on the page
# A first sample of 200 gives a share of one half within about 7 points, before the model's help.
FIRST_SAMPLE = 200
# Reliability is usually reported on a tenth to a quarter of what was coded, and seldom on fewer than 30 to 50.
DOUBLE_SHARE, FEWEST_DOUBLE, MOST_DOUBLE = 0.2, 30, 50
DEFAULTS = {"width": 0.1, "works_alone": False, "has_enough": False, "question": asdict(Question())}


def choices(study: Study) -> dict[str, Any]:
    """What was chosen on the page, with the defaults for the rest."""
    return DEFAULTS | study.store.setting(CHOICES, {})


def overview(study: Study) -> dict[str, Any]:
    """All that the study page's screens share. The page asks every other second, so nothing here is slow."""
    documents = study.documents
    counts = study.progress()
    labels = study.store.labels()
    chosen = choices(study)
    if "columns" not in documents.memory:
        documents.memory["columns"] = _columns(documents)
    return {
        "name": study.store.path.stem,
        "path": str(study.store.path.absolute()),
        "revision": documents.revision,
        "basis": documents.basis,
        "labels": list(map(asdict, labels)),
        "sentences": len(documents.sentences),
        "counts": counts,
        "choices": chosen,
        "next": next_step(counts, len(labels), chosen),
        "first_sample": min(FIRST_SAMPLE, counts["documents"]),
        "double_wanted": double_wanted(counts),
        "can_take_back": not sample.why_it_stays(documents),
        "has_models": is_downloaded(),
        "is_practice": study.store.setting(practice.SETTING, False),
        **documents.memory["columns"],
    }


def double_wanted(counts: dict[str, Any]) -> int:
    """How many documents a second coder should read."""
    return min(max(round(DOUBLE_SHARE * counts["coded"]), FEWEST_DOUBLE), MOST_DOUBLE, counts["coded"])


def next_step(counts: dict[str, Any], labels: int, chosen: dict[str, Any]) -> str:
    """The first step that is due. Repairs come before new coding, and agreement before coding more of the same."""
    has_uncoded = counts["coded"] < counts["documents"]
    is_double_short = counts["double_coded"] < double_wanted(counts) and counts["to_double_code"]
    due = {
        "codebook": not labels,
        "recheck": counts["to_recheck"],
        "draw": has_uncoded and not counts["sampled"],
        "sample": counts["sampled_coded"] < counts["sampled"],
        "catch-up": counts["to_catch_up"],
        "extend": has_uncoded and counts["outside_sample"],
        "double": is_double_short and not chosen["works_alone"],
        "settle": counts["to_settle"],
        "more": has_uncoded
        and not chosen["has_enough"],  # the page goes on to the findings if none is needed
        "findings": True,
    }
    return next(step for step, is_due in due.items() if is_due)


def _columns(documents: Documents) -> dict[str, Any]:
    corpus = Corpus(documents.sentences.drop(OWN_COLUMNS, strict=False))
    columns = []
    for name, kind in describing_columns(corpus).items():
        values = [value for value in column_values(corpus, name)[0] if value != MISSING]
        if len(values) > 1 and (kind != "groups" or len(values) <= MOST_GROUPS):  # else it is a kind of id
            middle = values[len(values) // 2]
            columns.append({"name": name, "kind": kind, "values": len(values), "middle": middle})
    return {"columns": columns, "people": corpus.column("person").drop_nulls().n_unique()}


def described(documents: Documents, hits: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The hits, each of which names a "sentence", with its text and its document, for a list on the page."""
    rows = documents.sentences.filter(pl.col(SENTENCE).is_in([hit["sentence"] for hit in hits]))
    names = names_of(rows)
    found = {
        sentence: {"document": document, "name": names[document], "text": text}
        for sentence, document, text in rows.select(SENTENCE, DOCUMENT, "text").iter_rows()
    }
    return [hit | found[hit["sentence"]] for hit in hits if hit["sentence"] in found]
