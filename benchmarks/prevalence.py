"""How often the prevalence intervals cover the truth, and how much coding a focused sample saves.

    python benchmarks/prevalence.py CORPORA [--studies 400] [--refits 0]

One model is trained on a pilot part of each corpus and scores the rest once. Each study draws its documents
from that rest, with replacement, and codes a random sample of them. The refitted studies run the whole of
`prevalence` on a whole corpus instead, training on each coded sample.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import notelens
from notelens import findings
from notelens.stats.drawing import doubt, draw
from notelens.stats.shares import Share, Units, difference, estimate_share
from notelens.stats.tally import in_units, unit_scores

# For each corpus: the documents that train the model, those in a study, and the sizes of the coded sample.
PLANS = {"hoc": (300, 3000, (300, 60)), "goemotions": (4241, 5000, (600, 150))}
COMMON = 10  # coded positives that a label has on average
COVERAGE = (
    "Corpus", "Coded", "Case", "Common labels", "Rare labels", "Worst label", "With `--finite`",
    "The study's own share", "Narrower by",
)  # fmt: skip
FOCUS = ("Corpus", "Model", "Interval", "Coverage", "Worst label", "Less coding", "By label")
# Sizes of simple sample, as multiples of the focused one's, between which the same width is looked for.
MULTIPLES = (0.5, 1, 1.5, 2, 3, 5)


def show(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def covers(share: Share, truth: np.ndarray) -> np.ndarray:
    return (share.low <= truth + 1e-12) & (truth <= share.high + 1e-12)


def scored_pool(corpus: notelens.Corpus, pilot: int) -> tuple[Units, np.ndarray]:
    """The documents outside the pilot, and which are long."""
    in_pilot = (np.random.default_rng(0).permutation(corpus.documents.max() + 1) < pilot)[corpus.documents]
    model, rest = notelens.train(corpus.take(in_pilot), "standard"), corpus.take(~in_pilot)
    rows, starts = in_units(np.arange(len(rest)), rest.documents)
    truth = np.logical_or.reduceat(rest.label_matrix(model.labels)[rows], starts)
    units = Units(
        truth, np.ones(len(truth)), np.arange(len(truth)), unit_scores(model.scores(rest)[rows], starts)
    )
    lengths = np.bincount(rest.documents, rest.frame["text"].str.len_chars().to_numpy())
    return units, lengths > np.median(lengths)


def biased(pool: Units, long: np.ndarray) -> Units:
    """Blind in long documents, and too eager in short ones."""
    return replace(pool, scores=np.where(long[:, None], 0, pool.scores**0.3))


def summary(figures: dict[str, list[np.ndarray]]) -> list[str]:
    means = {name: np.mean(values, axis=0) for name, values in figures.items()}
    common = means["positives"] >= COMMON

    def mean(name: str, chosen: np.ndarray) -> str:
        return f"{means[name][chosen].mean():.1%}" if name in means and chosen.any() else "-"

    cells = [
        mean("wider", common),
        mean("wider", ~common),
        f"{means['wider'].min():.1%}" if "wider" in means else "-",
    ]
    return [*cells, *(mean(name, common) for name in ("finite", "own", "narrower"))]


def coverage(pool: Units, long: np.ndarray, size: int, coded: int, case: str, studies: int) -> list[str]:
    random, figures = np.random.default_rng(1), defaultdict(list)
    pool = biased(pool, long) if case == "biased model" else pool
    for _ in range(studies):
        drawn = random.integers(len(long), size=size)
        is_long, weights = long[drawn], np.zeros(size)
        strata = [(is_long, coded // 4), (~is_long, coded - coded // 4)]
        for members, count in strata if case == "unequal chances" else [(np.ones(size, bool), coded)]:
            weights[random.choice(np.flatnonzero(members), count, replace=False)] = members.sum() / count
        study = Units(pool.truth[drawn], weights, np.arange(size), pool.scores[drawn])
        figures["positives"].append(study.truth[weights > 0].sum(axis=0))
        if case == "difference of two groups":
            best, finite = (
                difference(*(estimate_share(study.take(each), scope) for each in (is_long, ~is_long)))
                for scope in (False, True)
            )
            own = study.truth[is_long].mean(axis=0) - study.truth[~is_long].mean(axis=0)
            wider = pool.truth[long].mean(axis=0) - pool.truth[~long].mean(axis=0)
        else:
            best, finite = estimate_share(study), estimate_share(study, finite=True)
            own, wider = study.truth.mean(axis=0), pool.truth.mean(axis=0)
            alone = estimate_share(replace(study, scores=None).take(weights > 0))
            figures["narrower"].append(1 - (best.high - best.low) / (alone.high - alone.low))
        for name, share, truth in (("wider", best, wider), ("finite", finite, own), ("own", best, own)):
            figures[name].append(covers(share, truth))
    return summary(figures)


def focused(pool: Units, size: int, coded: int, finite: bool, studies: int) -> list[str]:
    """Focus on each label in turn, and find the simple sample that gives as narrow an interval on average."""
    random, labels = np.random.default_rng(2), pool.truth.shape[1]
    covered, widths, simple = [], [], []
    for _ in range(studies):
        drawn = random.integers(len(pool.truth), size=size)
        study = Units(pool.truth[drawn], np.zeros((size, labels)), np.arange(size), pool.scores[drawn])
        for label in range(labels):
            new, chance = draw(random.random(size), doubt(study.scores[:, [label]]), np.zeros(size), coded)
            study.weights[:, label] = new / chance
        share = estimate_share(study, finite)
        covered.append(covers(share, (study if finite else pool).truth.mean(axis=0)))
        widths.append(share.high - share.low)
        sizes = (round(coded * each) for each in MULTIPLES)
        shares = [
            estimate_share(replace(study, weights=(np.arange(size) < n) * size / n), finite) for n in sizes
        ]
        simple.append([each.high - each.low for each in shares])
    saved = [
        np.exp(np.interp(-np.log(width), -np.log(curve), np.log(MULTIPLES)))
        for width, curve in zip(np.mean(widths, axis=0), np.mean(simple, axis=0).T, strict=True)
    ]
    rates = np.mean(covered, axis=0)
    spread = f"{min(saved):.1f} to {max(saved):.1f}"
    return [f"{rates.mean():.1%}", f"{rates.min():.1%}", f"{np.exp(np.log(saved).mean()):.2f}x", spread]


def refitted(corpus: notelens.Corpus, coded: int, studies: int) -> list[str]:
    census = findings.prevalence(corpus, show_small=True)["labels"]
    uncoded, figures = corpus.with_frame(corpus.frame.drop("labels")), defaultdict(list)
    for seed in range(studies):
        drawn = findings.sample(uncoded, coded, seed=seed).frame["doc"].implode()
        study = corpus.frame.with_columns(pl.when(pl.col("doc").is_in(drawn)).then("labels"))
        analysis = findings.Analysis.of(corpus.with_frame(study), seed=seed)
        for name, finite in (("finite", True), ("own", False)):
            table = findings.frame(analysis.prevalence(finite=finite, show_small=True))
            truth = pl.Series([census[label]["estimate"] for label in table["label"]])
            figures[name].append(((table["low"] <= truth) & (truth <= table["high"])).to_numpy())
        narrower = 1 - (table["high"] - table["low"]) / (table["coded_high"] - table["coded_low"])
        figures["narrower"].append(narrower.to_numpy())
        figures["positives"].append(table["coded_count"].to_numpy())
    return summary(figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--studies", type=int, default=400)
    parser.add_argument("--refits", type=int, default=0)
    options = parser.parse_args()
    corpora = {name: notelens.read(options.corpora / name / "train.jsonl") for name in PLANS}
    pools = {name: scored_pool(corpus, PLANS[name][0]) for name, corpus in corpora.items()}

    show(*COVERAGE)
    show(*["---"] * len(COVERAGE))
    for name, (_, size, (coded, few)) in PLANS.items():
        cases = [(coded, "simple sample"), (few, "simple sample")]
        cases += [(coded, each) for each in ("biased model", "unequal chances", "difference of two groups")]
        for count, case in cases:
            show(name, count, case, *coverage(*pools[name], size, count, case, options.studies))
    _, size, (coded, _) = PLANS["hoc"]
    if options.refits:
        show("hoc", coded, "refitted in each study", *refitted(corpora["hoc"], coded, options.refits))

    print()
    show(*FOCUS)
    show(*["---"] * len(FOCUS))
    for model, pool in (("pilot", pools["hoc"][0]), ("biased", biased(*pools["hoc"]))):
        for finite in (False, True):
            interval = "`--finite`" if finite else "default"
            show("hoc", model, interval, *focused(pool, size, coded, finite, options.studies))


if __name__ == "__main__":
    main()
