"""The peers of `semantic` where coding is scarce, on the studies of curves.py, with their time and peak memory.

zero-shot: transformers' pipeline, with the definitions as hypotheses and a threshold of 0.5.
setfit: SetFit with the same sentence encoder (`pip install setfit`), one epoch of 20 pairs a row in bfloat16 where
the processor has it. Its own head seldom says yes on so few rows, so a balanced one is scored too.
"""

import argparse
import os
import resource
import tempfile
import time
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import numpy as np
import torch
from curves import CORPORA, partly_coded, score, some_documents, study_of

import notelens
from notelens.encoders.backend import fast_precision
from notelens.encoders.catalogue import DEBERTA, MPNET, MULTILINGUAL_MPNET


def zero_shot(study, test, _):
    from transformers import pipeline

    classify = pipeline(
        "zero-shot-classification", DEBERTA.name, revision=DEBERTA.revision, dtype=torch.float32
    )
    definitions, began = [code.definition for code in study.codebook], time.perf_counter()
    answers = classify(
        test.texts, definitions, hypothesis_template="{}", multi_label=True, batch_size=len(definitions)
    )
    pace = len(test) * len(definitions) / (time.perf_counter() - began)
    chances = np.array(
        [[each["scores"][each["labels"].index(claim)] for claim in definitions] for each in answers]
    )
    return f"{score(test, [code.label for code in study.codebook], chances > 0.5):.1f} ({pace:.1f} pairs a second)"


def setfit(study, test, given):
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments
    from sklearn.base import clone

    coded = partly_coded(study, given.rows, 0)
    coded = coded.take(coded.is_read)
    labels, encoder = coded.label_names(), MULTILINGUAL_MPNET if given.name == "german" else MPNET
    gold = coded.label_matrix(labels).astype(int).tolist()
    model = SetFitModel.from_pretrained(
        encoder.name, multi_target_strategy="one-vs-rest", model_kwargs={"attn_implementation": "eager"}
    )
    with (
        tempfile.TemporaryDirectory() as scratch,
        torch.autocast("cpu", enabled=fast_precision() == torch.bfloat16, cache_enabled=False),
    ):
        settings = TrainingArguments(
            scratch,
            num_iterations=given.pairs // 2,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
            logging_strategy="no",
        )
        began = time.perf_counter()
        Trainer(model, settings, Dataset.from_dict({"text": coded.texts, "label": gold})).train_embeddings(
            coded.texts, gold
        )
        seconds = time.perf_counter() - began
        vectors, tested = model.encode(coded.texts), model.encode(test.texts)
    heads = [model.model_head, clone(model.model_head).set_params(estimator__class_weight="balanced")]
    own, balanced = (score(test, labels, head.fit(vectors, gold).predict(tested) > 0) for head in heads)
    return f"{own:.1f}, balanced {balanced:.1f} ({seconds:.0f} s to train)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("peer", choices=("zero-shot", "setfit"))
    parser.add_argument("--only", nargs="+", default=CORPORA)
    parser.add_argument("--rows", type=int, default=100, help="How many rows SetFit has coded.")
    parser.add_argument("--pairs", type=int, default=20, help="SetFit's pairs for each coded row.")
    parser.add_argument("--test-rows", type=int, default=1000)
    given = parser.parse_args()
    for name in given.only:
        given.name = name
        study = study_of(given.corpora / given.name)
        test = notelens.read(given.corpora / given.name / "test.jsonl")
        test = test.take(some_documents(test, min(given.test_rows, len(test)), 0))
        found = (zero_shot if given.peer == "zero-shot" else setfit)(study, test, given)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"| {given.name} | {given.peer} | {found} | {peak:,.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
