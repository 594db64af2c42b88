"""Each column's role is settled from its cells as well as its name, or the reading stops."""

import unicodedata

import openpyxl
import pytest

import notelens
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.formats.reading import read, read_batches

LINES = ["The kettle is on.", "We miss you here.", "The gate is mended."]


def test_a_row_that_looks_like_a_header_is_data(table, rows_of):
    rows = [
        ["1", "We are well.", "diary", "son"],
        ["2", "Write soon.", "letter", "patient"],
        ["3", "Bye.", "note", "case"],
    ]
    found = rows_of(table([["no", "text", "form", "by"], *rows]))
    assert [row["text"] for row in found] == ["We are well.", "Write soon.", "Bye."]


def test_lines_above_the_header_and_a_repeated_one(table, rows_of):
    header = ["doc", "text", "labels"]
    rows = [
        ["Coder", "Ann"],
        ["Exported", "2020-01-02"],
        [],
        header,
        ["a", "One.", "x"],
        header,
        ["b", "Two.", "y"],
        ["Source: the family"],
    ]
    assert [row["doc"] for row in rows_of(table(rows))] == ["a", "b"]


def test_a_table_with_no_header_is_not_quoted(table, rows_of):
    path = table([["Tell Zeb the truth.", "note", "patient"], ["Feed the cat.", "letter", "case"]])
    with pytest.raises(NotelensError, match="header") as error:
        read([path])
    assert "Zeb" not in str(error.value)
    assert len(rows_of(table([["Wat", "n"], ["Het regent hard.", 1]]), header_row=1)) == 1


def test_the_text_is_where_the_writing_is(table, rows_of, question):
    rows = [[n, line, "look again" if n == 0 else "", n] for n, line in enumerate(LINES * 3)]
    assert rows_of(table([["id", "Wording", "Comment", "Sentence"], *rows]))[1]["text"] == LINES[1]
    error = question(table([["id", "Q1", "Q2"], *([n, line, line.upper()] for n, line in enumerate(LINES))]))
    assert (error.option, list(error.choices)) == ("text_column", ["Q1", "Q2"])


def test_a_row_number_is_not_the_document(table, question):
    rows = [[n, f"B{n // 3}", LINES[n % 3]] for n in range(36)]
    assert read([table([["ID", "Diary ref", "text"], *rows])]).documents.max() == 11
    assert list(question(table([["ID", "Brief", "text"], *rows])).choices) == ["Brief", "ID"]
    assert read([table([["ID", "Wave", "text"], *rows])]).documents.max() == 35


def test_ids_that_start_again(table, question):
    rows = [[f"p{who}", entry, line] for who in range(3) for entry in (1, 2) for line in LINES]
    corpus = read([table([["participant", "entry_no", "text"], *rows])])
    assert (corpus.documents.max(), corpus.groups.max()) == (5, 2)
    assert list(question(table([["clinic", "entry_no", "text"], *rows])).choices) == [
        "clinic+entry_no",
        "entry_no",
    ]
    by_entry = sorted(rows, key=lambda row: row[1])
    assert question(table([["participant", "entry_no", "text"], *by_entry])).option == "doc_column"


def test_people_who_take_turns_share_a_document(table):
    rows = [[f"g{group}", f"p{turn % 2}", LINES[turn % 3]] for group in range(2) for turn in range(4)]
    assert read([table([["doc", "participant", "text"], *rows])]).documents.max() == 1


@pytest.mark.parametrize("keys", [("doc_id", "participant_id"), ("noteId", "author"), ("post_id", "case_id")])
def test_other_id_keys_in_json_lines(save, tmp_path, keys):
    rows = [{keys[0]: n // 2, keys[1]: f"w{n // 4}", "text": LINES[n % 3]} for n in range(12)]
    corpus = read([save("in.jsonl", rows)])
    assert (corpus.documents.max(), corpus.groups.max()) == (5, 2)
    assert corpus.frame[keys[0]].to_list() == [row[keys[0]] for row in rows]
    notelens.write(notelens.read(tmp_path / "in.jsonl", person_column="none"), tmp_path / "out.jsonl")
    assert keys[1] == "case_id" or read([tmp_path / "out.jsonl"]).groups.max() == 5


def test_one_person_however_spelt_and_nobody_for_na(table):
    people = ["k7", "K7", "k 7", "K-07", "1-11", "11-1", "NA", "n/a", "unknown"]
    corpus = read([table([["person", "text"], *([who, "Hello."] for who in people)])])
    assert corpus.groups.tolist() == [0, 0, 0, 0, 1, 2, 3, 4, 5]
    assert len(set(corpus.writers[6:])) == 1 and len(set(corpus.writers)) == 4
    assert len(set(Corpus.from_texts(LINES).writers)) == 3


def test_ids_typed_once_for_each_document(table, rows_of, question):
    rows = [
        ["a", "p", 1990, LINES[0]],
        ["", "", "", LINES[1]],
        ["b", "q", 1991, LINES[2]],
        ["NA", "", "", LINES[0]],
    ]
    header = ["doc", "person", "year", "text"]
    found = rows_of(table([header, *rows]))
    assert [(row["doc"], row["person"], row["year"]) for row in found] == [("a", "p", 1990)] * 2 + [
        ("b", "q", 1991)
    ] * 2
    assert question(table([header, *([*row[:3], " ".join(LINES)] for row in rows)])).option == "blank_ids"


@pytest.mark.parametrize("filler", ["NA", "n/a", "nan", "NULL", "#N/A"])
def test_what_r_and_pandas_write_for_a_blank(table, rows_of, filler):
    found = rows_of(
        table([["text", "labels", "age"], ["a", "love", 31], ["b", "(none)", filler], ["c", filler, 2]])
    )
    assert [(row.get("labels"), row.get("age")) for row in found] == [(["love"], 31), ([], None), (None, 2)]


@pytest.mark.parametrize("filler", ["none", "None", "-", "0"])
def test_words_for_nothing_are_no_labels(table, labels_of, filler):
    assert labels_of(table([["text", "labels"], ["a", "love"], ["b", filler], ["c", "fear"]])) == [
        ["love"],
        [],
        ["fear"],
    ]


def test_zero_is_a_label_among_numbered_ones(table, labels_of):
    assert labels_of(table([["text", "label"], ["a", 0], ["b", 1], ["c", 2]])) == [["0"], ["1"], ["2"]]


def test_one_label_however_spelt(table, labels_of):
    cells = [
        "regret",
        "regret",
        "Regret",
        "colère",
        unicodedata.normalize("NFD", "colère"),
        "regret/colère",
        "and/or",
    ]
    path = table([["text", "labels"], *enumerate(cells)])
    assert labels_of(path) == [["regret"]] * 3 + [["colère"]] * 2 + [["regret", "colère"], ["and/or"]]
    assert labels_of(path, table([["label", "definition"], ["REGRET", "Wishes."]], "book.csv"))[0] == [
        "REGRET"
    ]


def test_counts_among_flags(table, question, labels_of):
    path = table([["text", "hope", "fear", "pride"], ["a", 3, 0, 1], ["b", 0, 1, 0], ["c", 1, 0, 0]])
    assert "hope,fear,pride" in question(path).choices
    book = table(
        [["label", "definition"], ["hope", "Hopes."], ["fear", "Fears."], ["pride", "Is proud."]], "book.csv"
    )
    assert (
        labels_of(path, book)
        == labels_of(path, label_columns="hope,fear,pride")
        == [["hope", "pride"], ["fear"], ["hope"]]
    )


def test_quotations_in_a_column_for_each_label(table, rows_of, question):
    rows = [
        ["We miss you. The gate is mended.", "we miss  you", "The gate is mended"],
        ["I paid the rent.", "", "paid the rent"],
    ]
    found = rows_of(table([["Answer", "Longing", "Chores"], *rows, ["Come home soon.", "Come home", ""]]))
    assert [row["labels"] for row in found] == [["Longing", "Chores"], ["Chores"], ["Longing"]]
    assert [found[0]["text"][span["start"] : span["end"]] for span in found[0]["spans"]] == [
        "We miss you",
        "The gate is mended",
    ]
    error = question(table([["text", "labels"], *([row[0], row[2]] for row in rows)]))
    assert "gate" not in str(error)


def test_a_third_partys_apostrophe_is_kept(table, tmp_path):
    texts = ["'-- and so it goes,' she said.", "'Tis late.", "- a list"]
    assert read([table([["text", "labels"], *([text, "x"] for text in texts)])]).texts == texts
    notelens.write(Corpus.from_texts(texts), tmp_path / "ours.csv")
    assert read([tmp_path / "ours.csv"]).texts == texts


def test_an_open_quote_in_tsv_swallows_no_row(save):
    path = save(
        "in.tsv", 'doc\ttext\na\t"Come in, he said.\nb\tShut the door.\nc\tThat was it."\nd\t"Say ""hi""."\n'
    )
    assert read([path]).texts == ['"Come in, he said.', "Shut the door.", 'That was it."', 'Say "hi".']


def test_merged_hidden_and_error_cells(tmp_path, rows_of):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [
        [None, "doc", "person", "Wording"],
        [None, "a", "p", LINES[0]],
        [None, None, None, LINES[1]],
        [None, "b", None, LINES[2]],
    ]:
        sheet.append(row)
    sheet.merge_cells("B2:B3")
    sheet.merge_cells("C2:C4")
    old = book.create_sheet("Old")
    old.append(["text"])
    old.append(["Withdrawn."])
    old.sheet_state = "hidden"
    book.save(tmp_path / "in.xlsx")
    assert rows_of(tmp_path / "in.xlsx") == [
        {"doc": doc, "person": "p", "text": line} for doc, line in zip("aab", LINES, strict=True)
    ]
    assert rows_of(tmp_path / "in.xlsx", sheet="old") == [{"text": "Withdrawn."}]
    sheet["D3"] = "#NAME?"
    book.save(tmp_path / "in.xlsx")
    with pytest.raises(NotelensError, match=r"row 3, column 'Wording': Excel shows #NAME\?"):
        read([tmp_path / "in.xlsx"])


def test_a_header_of_two_rows(tmp_path, labels_of):
    book = openpyxl.Workbook()
    for row in [
        ["doc", "text", "Feelings", None],
        [None, None, "hope", "fear"],
        ["a", "One.", 1, 0],
        ["a", "Two.", 0, 1],
    ]:
        book.active.append(row)
    for cells in ("A1:A2", "B1:B2", "C1:D1"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "in.xlsx")
    assert labels_of(tmp_path / "in.xlsx") == [["hope"], ["fear"]]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp932", "お母さん、ありがとう。"),
        ("cp1251", "Спасибо за письмо."),
        ("cp1250", "Dziękuję za list, bardzo tęsknię, całuję."),
        ("gb18030", "谢谢你们，妈妈。"),
        ("cp1252", "I owe Tom £5."),
        ("cp1252", "I was naïve."),
        ("cp1252", "Não é você, são as lições."),
    ],
)
def test_encodings_are_found_and_named(save, caplog, encoding, text):
    if encoding != "cp1252":
        pytest.importorskip("chardetng_py")
    caplog.set_level("INFO")
    assert read([save("in.csv", f"doc;text\na;{text}\n", encoding)]).texts == [text]
    assert "decoded in.csv as" in caplog.text


def test_an_encoding_can_be_given(save):
    path = save("in.csv", "text\nIt’s a café.\n", "mac-roman")
    assert notelens.read(path, encoding="mac-roman").texts == ["It’s a café."]
    with pytest.raises(NotelensError, match="no encoding named"):
        notelens.read(path, encoding="klingon")


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("wide", [False, True])
def test_unknown_labels_survive(tmp_path, suffix, wide):
    from notelens.formats.writing import write

    corpus = Corpus.from_texts(
        list("abcd"), labels=[["x"], [], ["y"], None], unknown=[["y"], ["x"], None, None]
    )
    write(corpus, tmp_path / f"out{suffix}", wide=wide and suffix != ".jsonl")
    back = read([tmp_path / f"out{suffix}"])
    assert back.judged_matrix("xy").tolist() == [[True, False], [False, True], [True, True], [False, False]]
    assert back.column("labels").to_list() == [["x"], [], ["y"], None]


def test_the_line_is_the_same_whole_and_in_batches(table, caplog, small_blocks):
    caplog.set_level("INFO")
    rows = [[n // 2, n // 4, LINES[n % 3], "hope" * (n < 6)] for n in range(12)]
    path = table([["doc", "person", "text", "labels"], *rows])
    read([path])
    list(read_batches([path], rows=3))
    assert (
        caplog.messages
        == ["Read 12 rows in 6 documents by 3 people; 3 documents (6 rows) coded, with 1 label."] * 2
    )


def test_a_theme_with_the_name_of_a_fact_changes_within_documents(table, labels_of):
    rows = [
        ["doc", "text", "control", "hope", "female"],
        ["a", "1", 0, 1, 1],
        ["a", "2", 1, 0, ""],
        ["b", "3", 0, 0, 0],
    ]
    assert labels_of(table(rows)) == [["hope"], ["control"], []]
