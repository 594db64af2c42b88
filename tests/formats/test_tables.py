import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notelens.core.codebook import Code
from notelens.core.errors import NotelensError
from notelens.formats.codebooks import is_codebook, read_codebook
from notelens.formats.options import ReadOptions
from notelens.formats.reading import read, read_batches
from notelens.formats.writing import write

BODY = [["007", "Merci, chère Ann.", "love;thanks"], ["007", "It’s late.", ""], ["8", "Sorry.", "guilt"]]
EXPECTED = [
    {"doc": "007", "text": "Merci, chère Ann.", "labels": ["love", "thanks"]},
    {"doc": "007", "text": "It’s late.", "labels": []},
    {"doc": "8", "text": "Sorry.", "labels": ["guilt"]},
]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_as_people_save_it(save, rows_of, separator, encoding):
    rows = [
        ["Notes"],
        [],
        [" Note ID", "SENTENCE ", "Label", ""],
        *BODY[:2],
        ["", "", ""],
        [" 8 ", "Sorry.", " guilt"],
        [],
    ]
    assert rows_of(save("in.CSV", table(rows, delimiter=separator), encoding)) == EXPECTED


@pytest.mark.parametrize("dialect", [{"lineterminator": "\r"}, {"quoting": csv.QUOTE_ALL}])
def test_dialects(save, rows_of, dialect):
    assert (
        rows_of(save("in.csv", table([["doc", "text", "labels"], *BODY, ["", "", ""]], **dialect)))
        == EXPECTED
    )


@pytest.mark.parametrize(
    "cell",
    [
        "love; thanks",
        "love,thanks",
        "love | thanks",
        "love#thanks",
        "love\nthanks",
        "['love', 'thanks']",
        "love;thanks;love;",
    ],
)
def test_ways_of_joining_names(save, labels_of, cell):
    assert labels_of(save("in.csv", table([["text", "labels"], ["a", cell]]))) == [["love", "thanks"]]


def test_a_second_separator_counts_only_between_known_names(save, labels_of):
    path = save(
        "in.csv", table([["text", "labels"], ["a", "love;C#"], ["b", "love, C#"], ["c", "loss, grief"]])
    )
    assert labels_of(path) == [["love", "C#"], ["love", "C#"], ["loss, grief"]]
    assert labels_of(path, label_separator=",")[2] == ["loss", "grief"]


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("X", ""), ("Yes", "no"), ("TRUE", "FALSE")])
def test_a_column_a_label_beside_yes_no_metadata(save, rows_of, yes, no):
    header = ["doc", "text", "love", "self blame", "left_will"]
    rows = [["a", "1", yes, no, 1], ["a", "2", no, no, 1], ["a", "3", yes, yes, 1], ["b", "4", "", "", 0]]
    found = rows_of(save("in.csv", table([header, *rows])))
    assert [row.get("labels") for row in found] == [["love"], [], ["love", "self blame"], None]
    assert [row["left_will"] for row in found] == [1, 1, 1, 0]


def test_yes_no_metadata_alone_is_not_a_label(save, rows_of, labels_of):
    path = save("in.csv", "text,urgent,female\na,1,0\nb,0,1\n")
    assert rows_of(path)[0] == {"text": "a", "urgent": 1, "female": 0}
    assert labels_of(path, label_columns="urgent") == [["urgent"], []]
    assert rows_of(save("in.csv", "text,labels,p,q\na,love,1,0\nb,,0,1\n"))[0]["p"] == 1


def test_metadata_filled_in_for_uncoded_rows_does_not_make_them_negatives(save, labels_of):
    path = save("in.csv", "text,love,fear,anger,inpatient\na,1,0,0,1\nb,0,1,0,0\nc,,,,0\nd,,,,1\n")
    assert labels_of(path) == [["love"], ["fear"], None, None]


def test_the_rule_for_blank_cells(save, labels_of, small_blocks):
    filler = [["u", "x" * 50, ""]] * 6
    rows = [
        ["doc", "text", "labels"],
        ["a", "1", ""],
        *filler,
        ["a", "2", "love"],
        ["b", "3", "(None)"],
        ["b", "4", ""],
    ]
    path = save("in.csv", table(rows))
    expected = [[], *[None] * 6, ["love"], [], []]
    assert labels_of(path) == expected
    assert any("6 rows with no label count as not read" in note for note in read([path]).notes)
    assert [row["labels"] for batch in read_batches([path], rows=1) for row in batch] == expected
    assert labels_of(path, empty_labels="none") == [labels or [] for labels in expected]


def test_each_coder_reads_for_herself(save, labels_of):
    assert labels_of(save("in.csv", "doc,text,labels,rater\na,1,love,Ann\na,1,,Ben\n")) == [["love"], None]


def test_documents_of_zeros(save, labels_of):
    path = save("in.csv", "doc,text,love,fear\na,1,1,0\na,2,0,1\na,3,0,0\nb,4,0,0\n")
    assert labels_of(path)[2:] == [[], []]
    assert labels_of(path, empty_labels="unread")[2:] == [[], None]


def test_blank_rows_in_a_models_output_stay_unread(save, labels_of):
    assert labels_of(save("in.csv", "doc,text,labels,predicted,score:x\na,1,y,x,0.9\na,2,,x,0.8\n")) == [
        ["y"],
        None,
    ]
    assert labels_of(save("in.csv", "doc,text,labels,predicted\na,1,y,x\na,2,,x\n")) == [["y"], []]


def test_numbered_label_columns(save, labels_of):
    assert labels_of(save("in.csv", "text,Code 1,Code 2\na,love,fear\nb,,fear\nc,,\n")) == [
        ["love", "fear"],
        ["fear"],
        None,
    ]


def test_columns_named_by_option(save, rows_of):
    path = save("in.csv", "Wat,text,Wie,id\nhello,other,7,1\n")
    found = rows_of(path, text_column="wat", person_column="Wie", doc_column="none")
    assert found == [{"text": "hello", "text (metadata)": "other", "person": "7", "id": 1}]


def test_tsv_with_no_quoting(save, rows_of):
    texts = ['"Hi" she said "bye"', '"unclosed', 'a 5" nail', "plain"]
    path = save("in.tsv", "text\tn\n" + "".join(f"{text}\t1\n" for text in texts))
    assert [row["text"] for row in rows_of(path)] == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a secret,love\nanother,fear\n", "no column is named 'text'"),
        ("Body,Message\nsecret,b\n", "--text-column"),
        ("text,text\nsecret,b\n", "two columns"),
        ("text,labels\na,b\nsecret, with a comma,c\n", "row 3: it has 3 cells"),
        ('text,labels\na,b\n"secret,c\n', "row 3: a quoted cell"),
        ('text,labels\n"secret" and "more",c\n', "row 2: a quoted cell"),
        (
            "text,love,fear,pride\na,1,0,0\nb,0,1,1\nc,0,0,0\nsecret,1,0,maybe\n",
            "row 5: the label column 'pride'",
        ),
        ("text,topic,love,fear\nsecret,x,1,0\nb,work,0,1\n", "--label-columns"),
        ("text,regions\nsecret,north\n", "row 2: 'regions' is reserved"),
        ("text,sample_chance\nsecret,half\n", "row 2: 'sample_chance' must be a number"),
        ("text" + ",c" * 2001, "2,000 columns"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_cause_and_quote_no_text(save, content, message):
    with pytest.raises(NotelensError, match=message) as error:
        read([save("in.csv", content)])
    assert "secret" not in str(error.value)


@given(
    st.lists(st.text('x^ ,;"\t\r\né', max_size=8).map(lambda text: "x" + text), min_size=1, max_size=12),
    st.sampled_from(",;\t"),
)
def test_cells_are_read_as_the_csv_module_wrote_them(tmp_path_factory, texts, separator):
    path = tmp_path_factory.mktemp("csv") / "in.csv"
    path.write_bytes(table([["text", "doc"], *([text, "d"] for text in texts)], delimiter=separator).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("notelens.formats.decoding.BLOCK_BYTES", 20)
        assert read([path]).texts == texts


def test_csv_for_excel_has_a_mark_and_no_formula(save, tmp_path):
    rows = [{"doc": "+1", "text": start + "1", "labels": ["-x"], "=h": "@a"} for start in "=+-@\t\r"]
    write(read([save("in.jsonl", rows)]), tmp_path / "out.csv")
    content = (tmp_path / "out.csv").read_bytes().decode()
    assert content.startswith("\ufeff")
    assert not any(
        cell.startswith(tuple("=+-@\t\r"))
        for row in csv.reader(io.StringIO(content, newline=""))
        for cell in row
    )


def test_codebooks(save, tmp_path):
    path = save(
        "book.csv", "Our codes\nCode;Description;Keywords;Notes\nlove;Fondness.;love you, dear\n\nfear;;\n"
    )
    expected = (Code("love", "Fondness.", ("love you", "dear")), Code("fear"))
    data = save("data.csv", "text,label,description\na,love,b\n")
    assert (is_codebook(path), is_codebook(data)) == (True, False)
    assert read_codebook(path) == read([path, data]).codebook == expected
    for name in ("out.qdc", "out.xlsx", "out.qdpx"):
        write(read([path, data]), tmp_path / name)
        assert read_codebook(tmp_path / name) == read([tmp_path / name]).codebook == expected
        assert is_codebook(tmp_path / name) == (name == "out.qdc")
    with pytest.raises(NotelensError, match="not a codebook"):
        read_codebook(save("other.csv", "a,b\n1,2\n"))


def test_spaces_after_separators_and_a_row_of_totals(save, rows_of):
    header = "doc, text, love, fear, Sample Chance, site\n"
    content = header + 'a, "Yes, you.", 1, 0, 0.5, north \na, No., 0, 1, "0,5", north\n'
    shared = {"doc": "a", "sample_chance": 0.5, "site": "north"}
    assert rows_of(save("in.csv", content + "Total, , 7, 5, ,\n")) == [
        shared | {"text": "Yes, you.", "labels": ["love"]},
        shared | {"text": "No.", "labels": ["fear"]},
    ]


def test_an_option_may_fit_only_some_inputs(save):
    dutch, native = save("a.csv", "Zin,n\nHoi,1\n"), save("b.jsonl", [{"text": "Hi"}])
    assert read([dutch, native], ReadOptions(text_column="Zin")).texts == ["Hoi", "Hi"]
    with pytest.raises(NotelensError, match="'Zin'"):
        read([native], ReadOptions(text_column="Zin"))


def test_damaged_utf8_is_not_taken_for_another_encoding(save):
    with pytest.raises(NotelensError, match="save it as UTF-8"):
        read([save("in.csv", "text,n\nCafé and more café,1\n".encode() + b"It\x92s late,2\n")])
