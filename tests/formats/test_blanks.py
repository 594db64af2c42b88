"""A blank or a zero counts as "nothing applies" or as "not read" only where the table says which."""

import numpy as np
import pytest

from notelens.formats.options import ReadOptions
from notelens.formats.reading import read, read_batches
from notelens.formats.writing import write_batches

MARKED = np.random.default_rng(0).random(60) < 0.5
MARKED[[0, -1]] = True


def documents(cells, header=("labels",)):
    """Two rows a document, with these cells on the first."""
    rest = ["" if header == ("labels",) else 0] * len(header)
    rows = [[[n, "Hello.", *each], [n, "Bye.", *rest]] for n, each in enumerate(cells)]
    return [["doc", "text", *header], *(row for pair in rows for row in pair)]


def read_documents(path, **options):
    corpus = read([path], ReadOptions(**options))
    return len(set(corpus.documents[corpus.is_read]))


def test_blank_documents_among_coded_ones_stop(table, question):
    path = table(documents([["hope" * bool(on)] for on in [*MARKED, *[False] * 40]]))
    assert question(path).option == "empty_labels"
    counts = [read_documents(path, empty_labels=rule) for rule in ("none", "unread", "until-last")]
    assert counts == [100, MARKED.sum(), 60]


def test_blank_documents_after_the_coding_or_beside_none_are_unread(table):
    assert read_documents(table(documents([["hope"]] * 5 + [[""]] * 9))) == 5
    assert read_documents(table(documents([["hope"], [""], ["(none)"], [""], ["hope"]]))) == 3


def test_zeros_filled_in_advance_stop(table, question):
    cells = [[int(on), int(on and n % 2)] for n, on in enumerate(MARKED)]
    assert read_documents(table(documents(cells, ("hope", "fear")))) == 60
    path = table(documents(cells + [[0, 0]] * 90, ("hope", "fear")))
    assert "90 documents" in question(path).cause
    assert read_documents(path, empty_labels="until-last") == 60


def test_a_rare_label_leaves_long_gaps_by_chance(table):
    marks = np.random.default_rng(1).random((400, 2)) < 0.01
    assert read_documents(table(documents(marks.astype(int).tolist(), ("hope", "fear")))) == 400


def test_coding_that_stops_within_a_long_document(table, question):
    rows = [["a", f"Line {n}.", "hope" * (n < 100 and n % 4 == 3)] for n in range(600)]
    path = table([["doc", "text", "labels"], *rows])
    assert "part-way" in question(path).cause
    assert read([path], ReadOptions(empty_labels="until-last")).is_read.sum() == 100


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
def test_converting_keeps_the_question_open(table, question, tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    write_batches(read_batches([table(documents([["hope"], [""], ["hope"]]))]), out)
    assert question(out).option == "empty_labels"
    assert (read_documents(out, empty_labels="none"), read_documents(out, empty_labels="unread")) == (3, 2)


def test_doccanos_empty_lists_among_coded_rows_stop(save, question, labels_of):
    path = save("in.jsonl", [{"text": "a", "label": label} for label in (["x"], [], ["y"], [])])
    assert question(path).option == "empty_labels"
    assert labels_of(path, empty_labels="until-last") == [["x"], [], ["y"], None]


@pytest.mark.parametrize("blank", ["", "NA"])
def test_a_label_that_was_added_later_is_unknown_before(table, blank):
    rows = [["a", 1, blank], ["b", 0, blank], ["c", 1, 0], ["d", 0, 1]]
    corpus = read([table([["text", "hope", "fear"], *rows])])
    assert corpus.judged_matrix(["hope", "fear"]).tolist() == [[True, False]] * 2 + [[True, True]] * 2


def test_blanks_that_may_be_skipped_zeros_stop(table, question):
    rows = [[n, n % 2, "1" * (n % 3 == 0)] for n in range(12)]
    assert question(table([["text", "hope", "fear"], *rows])).option == "blank_flags"
    only_for_nothing = [["a", 1, ""], ["b", "", 1], ["c", 0, 0]]
    assert read([table([["text", "hope", "fear"], *only_for_nothing])]).judged_matrix(["hope", "fear"]).all()


def test_a_label_with_no_column_in_one_table_is_unknown_there(table):
    first = table([["text", "hope", "fear"], ["a", 1, 0], ["b", 0, 1]], "first.csv")
    second = table([["text", "hope", "fear", "pride"], ["c", 1, 0, 1], ["d", 0, 1, 0]], "second.csv")
    assert read([first, second]).judged_matrix(["pride"])[:, 0].tolist() == [False, False, True, True]


def test_codes_for_missing_are_unknown(table):
    corpus = read([table([["text", "hope", "fear"], ["a", 1, 99], ["b", "?", 1], ["c", 0, 0]])])
    assert corpus.judged_matrix(["hope", "fear"]).tolist() == [[True, False], [False, True], [True, True]]
