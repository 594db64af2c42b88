"""Tables with the headers that other programs give them. The rows are invented."""

import json

import openpyxl
import pytest

from notelens.core.codebook import Code
from notelens.core.errors import NotelensError
from notelens.formats.preview import pinned
from notelens.formats.reading import read

ONE, TWO = "The boiler broke and I was cold.", "We walked to the pier."


def coding(corpus):
    return [(row["doc"], row["text"], sorted(row["labels"])) for row in corpus]


EXPECTED = [("diary", ONE, ["Home, repairs", "cold"]), ("diary", TWO, ["outings"])]
LONG = [("Home, repairs", ONE), ("outings", TWO), ("cold", ONE)]  # sorted by code, so not as neighbours


def test_taguette(table):
    rows = [[text == ONE, "diary", code, text] for code, text in LONG]
    corpus = read([table([["id", "document", "tag", "content"], *rows])])
    assert (coding(corpus), corpus.unit) == (EXPECTED, "passages")


def test_maxqda(table):
    header = [
        "Color",
        "Comment",
        "Document group",
        "Document name",
        "Code",
        "Beginning",
        "End",
        "Weight score",
        "Segment",
        "Author",
    ]
    rows = [
        ["●", "", "Wave 1", "diary", code, 1, 1, 0, text, coder]
        for coder in ("ann", "ben")
        for code, text in LONG
    ]
    corpus = read([table([header, *rows])])
    assert coding(corpus) == EXPECTED * 2
    assert corpus.frame["coder"].to_list() == ["ann", "ann", "ben", "ben"]
    assert "person" not in corpus.frame.columns


def test_nvivo(table):
    header = [
        "Hierarchical Name",
        "Description",
        "Hierarchical Name",
        "Aggregate",
        "Coded Text",
        "Reference Number",
        "Coded By Initials",
    ]
    rows = [["Files\\\\diary", "", f"Codes\\\\{code}", "FALSE", text, 1, "AB"] for code, text in LONG]
    assert coding(read([table([header, *rows])])) == EXPECTED


def test_dedoose(table):
    codes = ["Home, repairs", "outings", "cold"]
    header = ["Media Title", "Excerpt Range", "Excerpt Creator", "Excerpt Copy", "Codes Applied Combined"]
    header += [f"Code: {code} {part}" for code in codes for part in ("Applied", "Range", "Weight")]
    rows = [
        ["diary", "0-9", "ann", text, ", ".join(applied)]
        + [cell for code in codes for cell in ((True, "0-9", 1) if code in applied else (False, "", ""))]
        for _, text, applied in EXPECTED
    ]
    path = table([header, *rows])
    assert coding(read([path])) == coding(read([path], pinned([path]))) == EXPECTED


@pytest.mark.parametrize("way", ["lines", "count", "codebook"])
def test_atlas_ti(table, way):
    header = [
        "ID",
        "Quotation Name",
        "Document",
        "Quotation Content",
        "Comment",
        "Codes",
        "Number of Codes" if way == "count" else "Density",
    ]
    rows = [
        [f"1:{n}", text[:12], doc, text, "", ("\n" if way == "lines" else ", ").join(codes), len(codes)]
        for n, (doc, text, codes) in enumerate([*EXPECTED, ("diary", "Snow again.", ["cold"])])
    ]
    book = [table([["Code", "Comment", "Code Group 1"], ["Home, repairs", "Mending.", "Life"]], "book.csv")]
    assert coding(read([table([header, *rows]), *book * (way == "codebook")]))[:2] == EXPECTED


def test_commas_that_a_count_does_not_settle(table):
    with pytest.raises(NotelensError, match=r"row 2: .* codebook"):
        read([table([["Text Content", "Codes", "Number of Codes"], [ONE, "home, repairs, cold", 2]])])


def test_a_sentence_that_recurs_by_chance_stays_two_rows(table):
    rows = [["a", f"Line {n}.", "hope"] for n in range(30)]
    assert (
        len(
            read([table([["doc", "text", "code"], ["a", "Sorry.", "guilt"], *rows, ["a", "Sorry.", "hope"]])])
        )
        == 32
    )


def test_several_coders_with_no_column_to_say_so_stop(table, question):
    rows = [[f"Line {n}.", "hope" if coder or n % 2 else "fear"] for n in range(8) for coder in range(2)]
    assert question(table([["text", "label"], *rows])).option == "repeated_rows"


@pytest.mark.parametrize("import_ids", [True, False])
def test_qualtrics(table, rows_of, import_ids):
    names = ["StartDate", "Finished", "ResponseId", "Q1", "Q2", "Q3"]
    wording = [
        "Start Date",
        "Finished",
        "Response ID",
        "Do you live alone?",
        "Do you work?",
        "How was your week?",
    ]
    ids = [[json.dumps({"ImportId": name}, separators=(",", ":")) for name in names]] * import_ids
    rows = [
        ["2024-01-02 10:00:00", True, "R_a", "Yes", "No", ONE],
        ["2024-01-02 11:00:00", False, "R_b", "No", "Yes", TWO],
    ]
    found = rows_of(table([names, wording, *ids, *rows]))
    assert [(row["doc"], row["text"], row.get("labels")) for row in found] == [
        ("R_a", ONE, None),
        ("R_b", TWO, None),
    ]


@pytest.mark.parametrize(
    ("header", "yes", "no"),
    [
        (
            [
                "Record ID",
                "Story",
                "Race (choice=Asian)",
                "Themes (choice=cold)",
                "Themes (choice=outings)",
                "Complete?",
            ],
            "Checked",
            "Unchecked",
        ),
        (["record_id", "story", "race___1", "felt___cold", "felt___outings", "form_complete"], 1, 0),
    ],
)
def test_redcap(table, labels_of, header, yes, no):
    assert labels_of(table([header, [1, ONE, yes, yes, no, 2], [2, TWO, no, no, yes, 2]])) == [
        ["cold"],
        ["outings"],
    ]


def test_label_studio_csv(table, rows_of):
    span = [{"start": 0, "end": 2, "text": "We", "labels": ["outings"]}]
    rows = [
        ["ann@example.org", 1, json.dumps({"choices": ["cold", "home"]}), ONE],
        [7, 2, json.dumps(span), TWO],
    ]
    found = rows_of(table([["annotator", "id", "label", "text"], *rows]))
    assert [row["labels"] for row in found] == [["cold", "home"], ["outings"]]
    assert "@" not in found[0]["coder"]


def test_r(save, rows_of):
    expected = [{"text": "a", "labels": ["x", "y"]}, {"text": "b", "labels": []}, {"text": "c"}]
    content = '"text"\t"labels"\n"1"\t"a"\t"c(""x"", ""y"")"\n"2"\t"b"\t"character(0)"\n"3"\t"c"\tNA\n'
    assert [
        {key: row[key] for key in row if key[0] != "("} for row in rows_of(save("in.tsv", content))
    ] == expected


@pytest.mark.parametrize(
    "header",
    [
        ["tag", "description", "number of highlights"],
        ["Code", "Comment", "Grounded"],
        ["Name", "Description", "References"],
        ["Code System", "Memo", "Frequency"],
    ],
)
def test_codebooks(table, header):
    corpus = read([table([header, ["Home", "About the house.", 4], ["Home > repairs", "Mending it.", 2]])])
    assert (len(corpus), corpus.codebook) == (
        0,
        (Code("Home", "About the house."), Code("Home > repairs", "Mending it.", (), "Home")),
    )


def test_a_parent_column(table):
    rows = [["label", "parent", "definition"], ["Home", "", ""], ["repairs", "home", "Mending."]]
    assert read([table(rows)]).codebook[1].parent == "Home"
    rows[1][1] = "repairs"
    with pytest.raises(NotelensError, match="under itself"):
        read([table(rows)])


def test_coded_comments_are_no_codebook(table):
    assert (
        len(read([table([["Comment", "Code"], [ONE, "cold"], [TWO, "cold"], ["Snow again.", "cold"]])])) == 3
    )


def test_themes_and_subthemes(table):
    rows = [
        ["Theme", "Subtheme", "Definition"],
        ["Loss", "○ job", "Lost work."],
        ["Loss", "home", "Lost a home."],
        ["Hope", "", "Hopes."],
    ]
    assert [(code.label, code.parent) for code in read([table(rows)]).codebook] == [
        ("job", "Loss"),
        ("home", "Loss"),
        ("Hope", None),
    ]


def test_atlas_ti_with_a_sheet_for_each_code(tmp_path):
    book = openpyxl.Workbook()
    rows = [[f"1:{n}", doc, text, "\n".join(codes)] for n, (doc, text, codes) in enumerate(EXPECTED)]
    for code, row in (("Home", rows[0]), ("cold", rows[0]), ("outings", rows[1])):
        sheet = book.create_sheet(code)
        sheet.append(["ID", "Document", "Quotation Content", "Codes"])
        sheet.append(row)
    book.save(tmp_path / "in.xlsx")
    assert coding(read([tmp_path / "in.xlsx"])) == EXPECTED


@pytest.mark.parametrize("options", [{}, {"text_column": "Q1"}])
def test_older_and_translated_qualtrics(table, rows_of, options):
    for top in (
        [["V1", "V8", "Q1"], ["ResponseID", "StartDate", "Say how."]],
        [["ResponseId", "StartDate", "Q1"], ["Antwort-ID", "Anfangsdatum", "Wie war es?"]],
    ):
        assert [row["text"] for row in rows_of(table([*top, ["R_a", "2024-01-02", ONE]]), **options)] == [ONE]
