"""A study as one row a document or person, to go on with in R, SPSS or Stata."""

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus, as_corpus
from notelens.core.errors import NotelensError, unknown
from notelens.core.progress import log
from notelens.findings.labels import study_labels, with_parents
from notelens.findings.scoring import input_scores, score_names
from notelens.stats.columns import MISSING, column_values, describing_columns, numbers_in
from notelens.stats.design import find_design
from notelens.stats.nesting import descendants
from notelens.stats.sample_record import recorded_sample
from notelens.stats.sampling import one_row_each
from notelens.stats.tally import in_units, unit_scores
from notelens.stats.units import unit_numbers, without_addresses

UNITS = ("documents", "people")


def per_unit(corpus: Corpus, unit: str = "documents") -> pl.DataFrame:
    """One row a document or person, and no text: ids, metadata, and for each label up to three columns.

    `LABEL` is people's coding: 1 if any row has it, 0 if all were judged and none has, and else null. From a
    labelled corpus, `LABEL_predicted` is the model's 1 or 0, and `LABEL_score` its chance that any row has it.
    """
    if unit not in UNITS:
        raise unknown("unit for --per", unit, UNITS)
    corpus = one_row_each(as_corpus(corpus)).with_parents()
    if not len(corpus):
        raise NotelensError("The input has no rows. `notelens inspect` shows what was read.")
    units = unit_numbers(corpus, unit)
    order, starts = in_units(np.arange(len(corpus)), units)
    firsts = order[starts]

    def in_any(flags: np.ndarray) -> np.ndarray:
        return np.logical_or.reduceat(flags[order], starts)

    def first_given(name: str) -> pl.Series:
        rows = pl.DataFrame([corpus.column(name), pl.Series("unit", units)])
        return rows.group_by("unit").first(ignore_nulls=True).sort("unit")[name]

    columns = [first_given("person")] if corpus.column("person").count() else []
    if unit == "documents":
        columns.insert(
            0, first_given("doc") if corpus.column("doc").count() else pl.Series("row", firsts + 1)
        )
    else:
        columns.append(
            pl.Series("documents", np.bincount(units[np.unique(corpus.documents, return_index=True)[1]]))
        )
    columns += [pl.Series("rows", np.bincount(units)), *_metadata(corpus, units, firsts, unit)]
    columns.append(pl.Series("coded", ~in_any(~corpus.is_read), pl.Int8))
    if (sample := recorded_sample(corpus)) and unit in (sample.unit, "documents"):
        columns.append(pl.Series("sample_weight", _weights(corpus, unit, sample.chances[:, -1])[firsts]))

    labels = study_labels(corpus, None)
    if corpus.is_read.any():
        given, unjudged = in_any(corpus.label_matrix(labels)), in_any(~corpus.judged_matrix(labels))
        columns += _flags(labels, "", np.where(given | ~unjudged, given, np.nan))
    is_labelled = corpus.column("predicted").is_not_null().to_numpy()
    if is_labelled.any():
        labels = sorted({*labels, *corpus.label_names("predicted"), *score_names(corpus)})
        filled = corpus.with_frame(corpus.frame.with_columns(pl.col("predicted").fill_null([])))
        found = input_scores(filled, labels).predictions
        assert found is not None
        found, gaps = with_parents(found, descendants(labels, corpus.codebook)), in_any(~is_labelled)[:, None]
        names = np.array(labels, object)[found.known].tolist()
        columns += _flags(
            names, "_predicted", np.where(gaps, np.nan, in_any(found.predicted[:, found.known]))
        )
        if score_names(corpus):
            scores = np.where(
                gaps, np.nan, unit_scores(found.scores[order][:, found.known].astype(float), starts)
            )
            columns += [
                pl.Series(f"{name}_score", each.round(4), nan_to_null=True)
                for name, each in zip(names, scores.T, strict=True)
            ]
    named: dict[str, pl.Series] = {}
    for column in columns:
        name = column.name
        while name in named:
            name += "_"
        named[name] = column
    return pl.DataFrame(named)


def _flags(labels: list[str], ending: str, values: np.ndarray) -> list[pl.Series]:
    return [
        pl.Series(label + ending, column, nan_to_null=True).cast(pl.Int8)
        for label, column in zip(labels, values.T, strict=True)
    ]


def _weights(corpus: Corpus, unit: str, chances: np.ndarray) -> np.ndarray:
    """The weights that `prevalence` uses, or with nothing to go on, plain 1 / chance; 0 outside the sample."""
    try:
        design = find_design(corpus, unit, assume_random=True)
    except NotelensError as error:
        log.warning(f"sample_weight is 1 / chance, with no allowance for what is not coded. {error}")
    else:
        if design.origin in ("recorded", "census"):
            return design.weights
    return np.divide(1, chances, out=np.zeros(len(chances)), where=chances > 0)


def _metadata(corpus: Corpus, units: np.ndarray, firsts: np.ndarray, unit: str) -> list[pl.Series]:
    """The columns that have one value a unit, with numbers as numbers."""
    kinds = describing_columns(corpus) | dict.fromkeys(
        {"sample_stratum"} & set(corpus.metadata_columns), "groups"
    )
    columns, varying = [], []
    for column, kind in kinds.items():
        names, rows = column_values(corpus, column)
        # The missing value is the last, so a unit's lowest is the one that it was given anywhere.
        lowest = np.full(len(firsts), len(names))
        np.minimum.at(lowest, units, rows)
        values = pl.Series(column, without_addresses(names), pl.String).replace(MISSING, None)
        if ((rows != lowest[units]) & values.is_not_null().to_numpy()[rows]).any():
            varying.append(column)
            continue
        columns.append(_typed(values, names, kind).gather(lowest))
    if varying:
        log.info(f"Left out, since they vary within some {unit}: {', '.join(varying)}.")
    return columns


def _typed(values: pl.Series, names: list[str], kind: str) -> pl.Series:
    """Numbers and ISO dates as such. Codes with leading zeros, and columns with slips in them, stay text."""
    if kind == "date":
        dates = values.str.strip_suffix(" 00:00:00.000").str.to_date("%Y-%m-%d", strict=False)
        return dates if dates.count() == values.count() else values
    if kind != "number" or (
        values.str.contains(r"^0\d|\d{16}$").any() and not values.str.contains(r"\.").any()
    ):
        return values
    try:
        numbers = pl.Series(values.name, numbers_in(names, values.name), nan_to_null=True)
    except NotelensError:
        return values
    return numbers if (numbers % 1).sum() else numbers.cast(pl.Int64)
