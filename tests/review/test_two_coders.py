import json

import notelens
from notelens.stats.coders import merge_coders


def test_a_settlement_outranks_the_votes_and_leaves_kappa_alone(serve, study, cli):
    review = serve(study)
    for document in range(3):
        review.code(document, [], ["thanks"], ["love"])
    assert [review.progress("to_double_code", coder=name) for name in ("ann", "ben")] == [0, 3]
    while (document := review.ask("next", queue="double", coder="ben")["document"]) is not None:
        review.code(
            document,
            [],
            ["thanks", "worry"] if document == 1 else ["thanks"],
            ["love"],
            coder="ben",
            queue="double",
        )
    assert review.progress("coders") == {"ann": 3, "ben": 3} and review.progress("double_coded") == 3
    kappa = review.ask("agreement")["overall"]["kappa"]
    assert 0.5 < kappa < 1

    assert review.ask("next", queue="settle", coder="cy")["document"] == 1
    disputed = review.ask("document", document=1, queue="settle", coder="cy")["sentences"][1]
    assert (disputed["labels"], disputed["disputed"]) == (["thanks"], ["worry"])
    review.change("decide", 1, "cy", "settle", decisions=[{"sentence": 4, "labels": ["worry"]}])
    assert review.progress("to_settle") == 0 and review.seen(1)[1] == ["thanks"]
    assert merge_coders(notelens.read(review.path)).frame["labels"].to_list()[4] == ["worry"]
    printed = json.loads(cli("agreement", review.path, "--json").out)
    assert printed["overall"]["kappa"] == kappa and {"cy", "(settled)"}.isdisjoint(printed["coders"])


def test_a_label_that_one_coder_never_looked_for_is_no_disagreement(serve, study):
    review = serve(study)
    review.code(0, [], [], [])
    review.ask("add-label", code={"label": "pride"})
    review.code(0, ["pride"], [], [], coder="ben")
    assert review.progress("to_settle") == 0
    review.code(0, [], queue="catch-up")
    assert review.progress("to_settle") == 1


def test_unsigned_labels_stay_everyones_when_kept_or_corrected(serve, study):
    review = serve(study)
    review.code(6, [], ["worry"], queue="miscoded")
    assert review.seen(6, coder="ben") == [[], ["worry"], ["love"]]
    assert review.rows("coder", "queue")[18:20] == [(None, None), ("ann", "miscoded")]
    review.code(6, [], ["love"], coder="ben")
    assert review.seen(6)[1] == ["love"] and len(review.rows("text")) == 108


def test_anothers_memo_waits_until_the_second_coder_has_finished(serve, study):
    review = serve(study)
    review.code(0, [], [], [])
    review.change("memo", 0, sentence=0, text="Surely love.")
    review.change("memo", 0, "ben", text="A short letter.")
    assert review.seen(0, "memos", coder="ben")[0] == []
    review.code(0, [], [], [], coder="ben")
    assert review.seen(0, "memos", coder="ben")[0] == [{"author": "ann", "text": "Surely love."}]
    assert review.rows("memo", "document_memo")[0] == ("ann: Surely love.", "ben: A short letter.")
