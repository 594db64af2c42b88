"""The speed of `semantic` with the English kit, beside sentence-transformers (`pip install sentence-transformers`).

To try a processor without AVX-512, set ATEN_CPU_CAPABILITY=avx2 ONEDNN_MAX_CPU_ISA=AVX2 MKL_ENABLE_INSTRUCTIONS=AVX2.
"""

import argparse
import os
import tempfile
from dataclasses import replace
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import numpy as np
import polars as pl
from curves import partly_coded, study_of
from measure import command, duration, fresh, quickest, table

import notelens
from notelens.encoders import cache, meaning
from notelens.encoders.backend import fast_precision, torch
from notelens.encoders.catalogue import DEBERTA, MPNET
from notelens.models.starter import starter_codebook

LETTER = Path(__file__).parent.parent / "examples/letters/to-my-son.txt"


def uncached(work):
    cache._memory = cache._Memory()
    return quickest(work, repeats=1)


def encoding(corpora, rows):
    from sentence_transformers import SentenceTransformer

    peers = [
        SentenceTransformer(each.name, model_kwargs={"dtype": torch.float32}) for each in (MPNET, DEBERTA)
    ]
    starter = notelens.load()
    for warm in (starter.predict, *(peer.encode for peer in peers)):
        warm(["A first call reads the weights."])
    for name, count in (("goemotions", rows), ("hoc", rows // 2)):
        corpus = notelens.read(corpora / name / "dev.jsonl").take(np.arange(count))
        texts = corpus.texts
        first, second = (
            quickest(lambda peer=peer, texts=texts: peer.encode(texts), repeats=1) for peer in peers
        )
        ours = uncached(lambda texts=texts: meaning.embed(texts))
        labelling = uncached(lambda corpus=corpus: starter.label(corpus))
        yield (
            name,
            "Encoding with MPNet",
            f"{count / ours:.0f}",
            f"{count / first:.0f}",
            f"{first / ours:.1f}x",
        )
        both = first + second
        yield (
            name,
            "`label`, against encoding with both",
            f"{count / labelling:.0f}",
            f"{count / both:.0f}",
            f"{both / labelling:.1f}x",
        )


def retraining(corpora, folder):
    corpus = notelens.read(corpora / "goemotions/train.jsonl").take(np.arange(5000))
    with cache.kept_in(folder):
        for recipe in ("standard", "semantic"):
            notelens.train(corpus, recipe)
            yield recipe, duration(quickest(lambda recipe=recipe: notelens.train(corpus, recipe), budget=6))


def from_definitions(corpora):
    """15 labels, on a study of 2,000 goemotions rows."""
    from transformers import pipeline

    study = replace(partly_coded(study_of(corpora / "goemotions"), 0, 0), codebook=starter_codebook())
    study = replace(study, codebook=tuple(replace(code, phrases=()) for code in study.codebook))
    models = []
    yield (
        "Training, with the teacher's default budget",
        duration(uncached(lambda: models.append(notelens.train(study)))),
    )
    new = notelens.read(corpora / "goemotions/dev.jsonl").take(np.arange(500))
    ours = len(new) / uncached(lambda: models[0].label(new))
    classify = pipeline("zero-shot-classification", DEBERTA.name, dtype=torch.float32)
    definitions, some = [code.definition for code in study.codebook], new.texts[:10]
    options = {"hypothesis_template": "{}", "multi_label": True, "batch_size": len(definitions)}
    theirs = len(some) / quickest(lambda: classify(some, definitions, **options), repeats=1)
    yield (
        "`label`, against the zero-shot pipeline",
        f"{ours:.0f} against {theirs:.2f} rows a second, {ours / theirs:.0f}x",
    )


def commands():
    with tempfile.TemporaryDirectory() as scratch:
        for title in ("`label` on one letter", "The same again, from the cache"):
            yield title, command("label", LETTER, NOTELENS_CACHE=scratch)


def a_million(corpora, folder):
    """Encoding so many would take hours. So all rows but one in 2,000 repeat 70,000 whose vectors are on disk."""
    names = ("goemotions/train", "goemotions/dev", "hoc/train", "hoc/test", "isear/train", "epitome/train")
    texts = pl.concat(notelens.read(corpora / f"{name}.jsonl").frame["text"] for name in names)
    row = pl.int_range(1_000_000)
    text = pl.lit(texts).gather(row % len(texts)) + pl.when(row % 2000 == 0).then(
        pl.format(f" {os.getpid()} {{}}", row)
    ).otherwise(pl.lit(""))
    with tempfile.TemporaryDirectory() as name, cache.kept_in(folder or name):
        given, model, out = (Path(name) / each for each in ("in.jsonl", "m.notelens", "out.parquet"))
        notelens.train(notelens.read(corpora / "goemotions/train-small.jsonl"), "semantic").save(model)
        notelens.load(model).predict(texts.to_list())
        for size in (200_000, 1_000_000):
            pl.select(text=text).head(size).write_ndjson(given)
            yield (
                f"{size:,}",
                command("label", given, "-m", model, "-o", fresh(out), NOTELENS_CACHE=str(folder or name)),
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--rows", type=int, default=400)
    parser.add_argument("--cache", type=Path)
    parts = ("encoding", "retraining", "definitions", "commands", "million")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    given = parser.parse_args()
    speeds = ("Text", "Work", "Ours", "sentence-transformers", "Ratio")
    tables = {
        "encoding": (f"Rows a second, in {fast_precision()}", speeds, encoding(given.corpora, given.rows)),
        "retraining": (
            "Training on 5,000 rows, vectors cached",
            ("Recipe", "Time"),
            retraining(given.corpora, given.cache),
        ),
        "definitions": ("From definitions alone", ("Work", "Result"), from_definitions(given.corpora)),
        "commands": ("Commands", ("Command", "Time, peak memory"), commands()),
        "million": (
            "`label`, nearly all cached",
            ("Rows", "Time, peak memory"),
            a_million(given.corpora, given.cache),
        ),
    }
    for part in given.parts:
        table(*tables[part])
