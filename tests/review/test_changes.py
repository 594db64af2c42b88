"""Sentences that are split or joined, and inputs that change under their coding."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import notelens
from notelens.study.alignment import Letters, squeezed, with_breaks_of
from notelens.study.carrying import Sentence, carry
from notelens.study.reviewrows import CODING

LETTER = "Dear Ida, the roof is mended. Thank you for teh ladder. I miss our walks."


def marked(review):
    return [
        (text[span["start"] : span["end"]], span["label"])
        for text, spans in review.rows("text", "spans")
        for span in spans or ()
    ]


def span(text, words, label):
    return {"start": text.index(words), "end": text.index(words) + len(words), "label": label}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "letters").mkdir()
    (folder / "ida.txt").write_text(LETTER, encoding="utf-8")
    (folder / "otto.txt").write_text("The van is sold. Come on Sunday.", encoding="utf-8")
    return folder


def code_ida(review):
    thanks = span("Thank you for teh ladder.", "ladder", "thankfulness")
    decisions = [
        {"sentence": 0, "labels": []},
        {"sentence": 1, "labels": ["thankfulness"], "spans": [thanks]},
        {"sentence": 2, "labels": ["sorrow"]},
    ]
    review.change("decide", 0, decisions=decisions)


def test_labels_marked_words_and_memos_follow_a_split_for_every_coder_and_undo_brings_all_back(serve, save):
    text = "😀 thank you for the jam i am worried about the roof"
    spans = [span(text, "thank you", "thanks"), span(text, "worried", "worry")]
    review = serve(
        save(
            [{"text": text, "labels": ["thanks", "worry"], "spans": spans, "coder": "ann"}, {"text": "Bye."}]
        )
    )
    review.code(0, ["worry"], coder="ben")
    review.change("memo", 0, sentence=0, text="Two thoughts?")
    before = review.rows("text", "labels", "coder", "spans", "memo")
    action = review.change("split", 0, sentence=0, at=[text.index("i am")])

    first, second = "😀 thank you for the jam", "i am worried about the roof"
    after = [
        (first, ["thanks"], "ann"),
        (first, ["worry"], "ben"),
        (second, ["worry"], "ann"),
        (second, ["worry"], "ben"),
    ]
    assert review.rows("text", "labels", "coder")[:4] == after
    assert marked(review) == [("thank you", "thanks"), ("worried", "worry")]
    assert [memo for (memo,) in review.rows("memo")] == ["Two thoughts?"] * 2 + [None] * 3
    assert notelens.read(review.path).documents.tolist() == [0, 0, 0, 0, 1]
    # Ben marked no words, so only he is asked which part he meant.
    assert [review.progress("to_recheck", coder=name) for name in ("ann", "ben")] == [0, 1]

    review.ask("undo", action=action)
    assert review.rows("text", "labels", "coder", "spans", "memo") == before
    review.ask("redo", action=action)
    assert review.rows("text", "labels", "coder")[:4] == after
    review.code(0, [], coder="ben")
    assert review.post("undo", action=action).status_code == 409


def test_joining_a_read_sentence_to_an_unread_one_claims_nothing_about_the_rest(serve, study):
    review = serve(study)
    review.code(0, ["love"])
    review.code(1, [])
    review.change("join", 0, sentence=0)
    review.change("join", 1, sentence=3)
    rows = review.rows("text", "labels", "unknown")
    assert rows[0][0].endswith(". About the garden, thank you kindly.")
    assert rows[0][1:] == (["love"], ["thanks", "worry"])
    assert rows[2][1:] == (None, None)


def test_a_corrected_typo_carries_the_coding_and_asks_only_about_that_sentence(serve, folder, caplog):
    review = serve(folder)
    code_ida(review)
    review.change("memo", 0, sentence=1, text="Which ladder?")
    (folder / "ida.txt").write_text("P.S. first. " + LETTER.replace("teh", "the long"), encoding="utf-8")
    review = serve(folder)
    assert "Updated 1 document (ida)" in caplog.text
    assert review.seen(0)[-3:] == [[], ["thankfulness"], ["sorrow"]] and review.seen(0)[0] is None
    assert review.seen(0, "was")[-3:] == [None, "Thank you for teh ladder.", None]
    assert marked(review) == [("ladder", "thankfulness")]
    assert ("Thank you for the long ladder.", "Which ladder?") in review.rows("text", "memo")
    assert review.ask("next", queue="changed")["document"] == 0
    review.change("decide", 0, queue="changed", decisions=[{"sentence": 1, "labels": ["thankfulness"]}])
    assert review.ask("next", queue="changed")["document"] is None
    assert ("Thank you for the long ladder.", "order") in review.rows("text", "queue")

    revision = review.server.study.store.revision()
    assert serve(folder).server.study.store.revision() == revision


def test_a_split_made_here_outlasts_the_same_input_and_a_typo_elsewhere(serve, folder):
    review = serve(folder)
    review.change("split", 0, sentence=0, at=[len("Dear Ida,")])
    review.change("join", 0, sentence=1)
    expected = ["Dear Ida,", "the roof is mended.", "Thank you for teh ladder. I miss our walks."]
    assert serve(folder).seen(0, "text") == expected
    (folder / "ida.txt").write_text(LETTER.replace("teh", "the") + " Write soon.", encoding="utf-8")
    assert serve(folder).seen(0, "text") == [
        *(each.replace("teh", "the") for each in expected),
        "Write soon.",
    ]


@pytest.mark.parametrize("text", [LETTER, LETTER.replace("teh", "the")])
def test_a_renamed_file_is_the_same_document(serve, folder, caplog, text):
    code_ida(serve(folder))
    (folder / "ida.txt").unlink()
    (folder / "to-ida.txt").write_text(text, encoding="utf-8")
    review = serve(folder)
    assert "ida to to-ida" in caplog.text and review.progress("documents") == 2
    assert review.rows("doc", "labels")[:3] == [
        ("to-ida", each) for each in ([], ["thankfulness"], ["sorrow"])
    ]


def test_a_missing_document_stays_until_it_is_removed(serve, folder, caplog):
    code_ida(serve(folder))
    (folder / "ida.txt").unlink()
    (folder / "new.txt").write_text("Quite another letter. It is about bees.", encoding="utf-8")
    review = serve(folder)
    assert "no longer has 1 document (ida)" in caplog.text and "Added 1 document (new)" in caplog.text
    assert (
        review.ask("next", queue="changed")["document"] == 0
        and review.ask("document", document=0)["is_absent"]
    )
    action = review.change("remove-document", 0)
    assert {name for (name,) in serve(folder).rows("doc")} == {"otto", "new"}
    assert review.ask("next", queue="order", after=2)["document"] == 1
    review.ask("undo", action=action)
    review.ask("keep-document", document=0)
    review = serve(folder)
    assert review.seen(0) == [[], ["thankfulness"], ["sorrow"]] and review.progress("to_recheck") == 0


def test_labels_and_metadata_corrected_in_the_input_arrive_and_work_done_here_stays(serve, save, letters):
    rows = [row | {"age": 40} for row in letters(2, True)]
    review = serve(save(rows))
    review.code(0, ["worry"])
    rows[1]["labels"] = ["love"]
    rows[3:] = [row | {"age": 41} for row in rows[3:]]
    review = serve(save(rows))
    assert review.rows("labels", "age")[:4] == [(["worry"], 40), (["love"], 40), (["love"], 40), ([], 41)]


def test_an_export_given_back_brings_its_corrections_but_not_its_stale_labels(serve, study, save, caplog):
    review = serve(study)
    review.code(0, ["love"], ["love"], [])
    exported = list(notelens.read(review.ask("export", suffix=".jsonl", only_coded=True)["path"]))
    review.code(0, ["worry"])
    exported[1]["labels"] = ["thanks"]
    review = serve(review.path, save(exported[:2], "back.jsonl"))
    assert review.seen(0) == [["worry"], ["thanks"], []]
    assert "older labels for 1 document (new0)" in caplog.text and len(review.rows("text")) == 108


def test_a_row_with_no_name_is_recognised_after_a_typo_is_corrected(serve, save):
    texts = ["I am so sory about the vase.", "The bus was late again.", "We had soup."]
    review = serve(save([*({"text": text} for text in texts), {"text": "Sorry.", "labels": ["guilt"]}]))
    review.code(0, ["guilt"])
    texts[0] = "I am so sorry about the vase."
    review = serve(save([*({"text": text} for text in texts), {"text": "Sorry.", "labels": ["guilt"]}]))
    assert review.rows("text", "labels")[:2] == [(texts[0], ["guilt"]), (texts[1], None)]
    assert review.progress("documents") == 4


def test_new_documents_join_a_study_that_has_a_sample(serve, save, letters, caplog):
    serve(save(letters(4, False))).ask("draw-sample", size=2)
    review = serve(save(letters(6, False)))
    assert "no chance to be in the random sample" in caplog.text
    assert [review.progress(name) for name in ("documents", "sampled", "outside_sample")] == [6, 2, 2]


WORDS = st.lists(st.text("ab😀é.", min_size=1, max_size=4), min_size=2, max_size=12)


def broken(words, data):
    cuts = sorted(data.draw(st.sets(st.integers(1, len(words) - 1))))
    return [" ".join(words[start:end]) for start, end in zip([0, *cuts], [*cuts, len(words)], strict=True)]


@given(WORDS, st.data())
def test_however_sentences_are_broken_anew_each_label_stays_on_its_word(words, data):
    old, number = [], 0
    for text in broken(words, data):
        spans, at = [], 0
        for word in text.split():
            spans.append({"start": at, "end": at + len(word), "label": str(number)})
            at, number = at + len(word) + 1, number + 1
        reading = dict.fromkeys(CODING) | {"labels": [each["label"] for each in spans], "spans": spans}
        old.append(Sentence(text, 0, [reading]))
    for sentence in carry(old, broken(words, data), []):
        (reading,) = sentence.readings
        assert [words[int(label)] for label in reading["labels"]] == sentence.text.split()
        assert [
            sentence.text[each["start"] : each["end"]] for each in reading["spans"]
        ] == sentence.text.split()


@given(WORDS, WORDS, st.data())
def test_keeping_old_breaks_never_loses_or_adds_a_letter(old, new, data):
    found = with_breaks_of(Letters(broken(old, data)), Letters(broken(new, data)))
    assert squeezed("".join(text for _, text in found)) == "".join(new) and all(text for _, text in found)


def test_another_text_under_a_coded_documents_name_is_refused_until_that_is_removed(serve, folder):
    review = serve(folder)
    code_ida(review)
    for name in ("ida", "otto"):
        (folder / f"{name}.txt").write_text(
            f"A letter from the second wave, about bees and {name}.", encoding="utf-8"
        )
    before = review.path.read_bytes()
    with pytest.raises(notelens.NotelensError, match=r"another text under the name of 1 document \(ida\)"):
        serve(folder)
    assert review.path.read_bytes() == before
    review.change("remove-document", 0)
    for _ in range(2):
        assert [text[-5:] for (text,) in serve(folder).rows("text")] == ["otto.", " ida."]


def test_a_coded_sentence_that_is_cut_from_the_input_is_reported(serve, folder, caplog):
    code_ida(serve(folder))
    (folder / "ida.txt").write_text(LETTER.replace(" I miss our walks.", ""), encoding="utf-8")
    assert serve(folder).seen(0) == [[], ["thankfulness"]]
    assert "Coded sentences are gone from the text of 1 document (ida)" in caplog.text


def test_a_second_coders_file_is_a_second_opinion_and_the_firsts_under_a_new_name_is_not(
    serve, save, letters
):
    first, second = list(letters(2, True)), list(letters(2, True))
    second[0]["labels"] = ["love"]
    serve(save(first, "ann.jsonl"))
    review = serve(save(first, "ann.jsonl"), save(second, "ben.jsonl"))
    assert [coder for (coder,) in review.rows("coder")] == ["ann", "ben"] * 6
    assert len(serve(review.path, save(first, "copy.jsonl")).rows("coder")) == 12


def test_an_excerpt_given_twice_does_not_undo_a_later_correction(serve, save, letters):
    rows = list(letters(1, False))
    path = serve(save(rows)).path
    excerpt = save([rows[1] | {"labels": ["love"], "coder": "ann"}], "part.jsonl")
    review = serve(path, excerpt)
    assert review.seen(0) == [None, ["love"], None]
    review.code(0, [], [])
    assert serve(path, excerpt).seen(0) == [[], [], None]


def test_a_value_blanked_in_the_input_is_blank_in_the_study(serve, save):
    rows = [{"doc": name, "text": f"From {name}.", "age": 40} for name in "ab"]
    serve(save(rows))
    assert serve(save([rows[0] | {"age": None}, rows[1]])).rows("age") == [(None,), (40,)]


def test_new_metadata_leaves_every_coders_work_and_memos_in_place(serve, save, letters):
    review = serve(save(letters(3, False)))
    review.code(0, ["love"], [])
    review.code(0, [], coder="ben")
    review.change("memo", 0, sentence=1, text="Look again.")
    review.change("join", 1, sentence=3)
    columns = ("doc", "text", "labels", "coder", "queue", "memo")
    before = review.rows(*columns)
    review = serve(save(row | {"line": place} for place, row in enumerate(letters(3, False))))
    assert review.rows(*columns) == before
    assert [line for (line,) in review.rows("line")] == [0, 0, 1, 2, 3, 5, 6, 7, 8]
