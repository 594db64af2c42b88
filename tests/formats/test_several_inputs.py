"""Case sheets, the same writing in two inputs, and options for one input among several."""

import pytest

import notelens
from notelens.core.errors import NotelensError
from notelens.formats.reading import read, read_batches
from notelens.stats.coders import merge_coders

POSTS = {
    "p01": "The boiler broke. I was cold.",
    "p02": "We walked far.\n\nThe pier was shut.",
    "p03": "Rain again.",
}


@pytest.fixture
def folder(save):
    return [save(f"posts/{name}.txt", text) for name, text in POSTS.items()].pop().parent


def test_a_case_sheet_gives_metadata_and_lists_what_matches_nothing(folder, table, rows_of, caplog):
    rows = [
        ["File", "Participant", "age", "Notes"],
        ["P1.txt", "w1", 31, "moved away"],
        ["p02", "w1", "NA", ""],
        ["p09", "w2", 50, ""],
    ]
    sheet = table(rows)
    found = rows_of(folder, sheet)
    assert [(row["doc"], row.get("person"), row.get("age")) for row in found] == [
        *[("p01", "w1", 31)] * 2, *[("p02", "w1", None)] * 2, ("p03", None, None),
    ]  # fmt: skip
    assert "match nothing in the other inputs: 'p09'" in caplog.text
    assert "no row for 1 of the documents: 'p03'" in caplog.text
    assert [row["age"] for batch in read_batches([sheet, folder], rows=1) for row in batch][:2] == [31, 31]


def test_a_case_sheet_of_people(table, rows_of, save):
    texts = table(
        [["doc", "person", "text"], ["a", "W1", "One."], ["b", "w1", "Two."], ["c", "w2", "Three."]]
    )
    sheet = table([["ID", "sex"], ["w2", "f"], ["w1", "m"]], "people.csv")
    assert [row["sex"] for row in rows_of(texts, sheet)] == ["m", "m", "f"]
    folder = [save(f"by/{name}.txt", "Hello.") for name in ("w1/1", "w1/2", "w2/1")].pop().parent.parent
    assert [(row["person"], row["sex"]) for row in rows_of(folder, sheet)] == [
        ("w1", "m"),
        ("w1", "m"),
        ("w2", "f"),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["id", "labels"], ["p01", "cold; home"], ["p02", "(none)"]],
        [["id", "cold", "home"], ["p01", 1, 1], ["p02", 0, 0]],
        [["id", "code"], ["p01", "cold"], ["p01", "home"], ["p02", "none"]],
    ],
)
def test_a_case_sheet_codes_whole_documents(folder, table, rows):
    corpus = read([folder, table(rows)])
    assert (corpus.unit, corpus.texts) == ("documents", list(POSTS.values()))
    assert corpus.column("labels").to_list() == [["cold", "home"], [], None]


def test_two_case_sheets_are_two_coders(folder, table):
    sheets = [
        table([["id", "labels"], ["p01", label]], f"{name}.csv")
        for name, label in (("ann", "cold"), ("ben", "home"))
    ]
    assert read([folder, *sheets]).frame["coder"].to_list() == ["ann", "ben", None, None]


def test_case_sheets_that_stop(folder, table, question):
    mixed = table([["id", "age", "smoker", "renting"], ["p01", 31, 1, 0], ["p02", 40, 0, 1]])
    assert question(folder, mixed).option == "label_columns"
    summaries = table([["id", "Summary"], ["p01", "About a boiler."], ["p02", "A walk by the sea."]])
    assert question(folder, summaries).option == "read_as"
    for rows, message in [
        ([["id", "age"], ["x", 1]], "none of its ids"),
        ([["id", "age"], ["p01", 1], ["p01", 2]], "'p01' has several rows, which differ in 'age'"),
    ]:
        with pytest.raises(NotelensError, match=message):
            read([folder, table(rows)])
    with pytest.raises(NotelensError, match="name the documents beside it"):
        read([mixed], notelens.formats.options.ReadOptions(label_columns="none"))


@pytest.mark.parametrize("ids", [["p01", "p02"], ["p01.txt", "p02.txt"], [1, 2], None])
def test_a_folder_beside_a_sheet_that_codes_the_same_posts_whole(folder, table, ids):
    rows = [["post", "labels"], [POSTS["p01"], "cold"], [" ".join(POSTS["p02"].split()), "(none)"]]
    rows = [[name, *row] for name, row in zip(["id", *ids], rows, strict=True)] if ids else rows
    corpus = merge_coders(read([folder, table(rows)]))
    assert corpus.unit == "documents"
    assert [(row["doc"], row["labels"]) for row in corpus] == [("p01", ["cold"]), ("p02", []), ("p03", None)]


def test_sentences_that_a_coder_cut_otherwise(folder, table):
    rows = [["p01", "The boiler", "home"], ["p01", "broke. I was cold.", "cold"]]
    corpus = merge_coders(read([folder, table([["doc", "text", "labels"], *rows])]))
    assert [row["labels"] for row in corpus] == [["home"], ["cold"], None, None, None]


def test_coded_sentences_beside_a_table_of_whole_posts(table):
    posts = table([["doc", "text", "year"], *([*post, 1990] for post in POSTS.items())], "posts.csv")
    coded = table(
        [["doc", "text", "labels"], ["p01", "The boiler broke.", ""], ["p01", "I was cold.", "cold"]]
    )
    corpus = merge_coders(read([posts, coded]))
    assert [(row["labels"], row["year"]) for row in corpus] == [
        ([], 1990),
        (["cold"], 1990),
        *[(None, 1990)] * 3,
    ]


def test_passages_label_the_sentences_of_their_documents(folder, table):
    rows = [
        [1, "p01.txt", "home", "boiler broke. I was"],
        [2, "p01.txt", "cold", "cold"],
        [3, "p02.txt", "outing", "We walked far."],
    ]
    corpus = merge_coders(read([folder, table([["id", "document", "tag", "content"], *rows])]))
    assert [row["labels"] for row in corpus] == [["home"], ["home", "cold"], ["outing"], [], None]
    assert [(span["start"], span["end"]) for span in corpus.frame["spans"][1]] == [(0, 5), (6, 10)]


def test_whole_posts_and_their_sentences_both_coded_stop(table, question):
    posts = table([["doc", "text", "labels"], *([*post, "home"] for post in POSTS.items())], "posts.csv")
    coded = table(
        [["doc", "text", "labels"], ["p01", "The boiler broke.", ""], ["p01", "I was cold.", "cold"]]
    )
    assert "One study has one unit" in question(posts, coded).cause


@pytest.fixture
def study(table):
    return table(
        [["doc", "text", "smoker", "renting"], *([n, f"Line {n}.", n % 2, n % 3 == 0] for n in range(9))],
        "study.csv",
    )


def test_yes_no_metadata_beside_a_coded_sample(study, table, question):
    sample = table(
        [["doc", "text", "labels"], [0, "Line 0.", "hope"], [1, "Line 1.", "(none)"]], "sample.csv"
    )
    error = question(study, sample)
    assert f"{study}=none" in str(error)
    corpus = notelens.read(study, sample, label_columns={study: "none"})
    assert (corpus.label_names(), corpus.is_read.sum()) == (["hope"], 2)
    # A sample that carries the same columns says what they are.
    drawn = table(
        [["doc", "text", "labels", "smoker", "renting"], [0, "Line 0.", "hope", 0, True]], "drawn.csv"
    )
    assert read([study, drawn]).label_names() == ["hope"]


def test_a_sample_with_a_column_for_each_label(study, table, question):
    rows = [
        ["doc", "text", "smoker", "renting", "hope", "fear"],
        [0, "Line 0.", 0, True, 1, 0],
        [1, "Line 1.", 1, False, 0, 1],
    ]
    sample = table(rows, "sample.csv")
    assert question(sample, study).input == str(study)
    assert notelens.read(sample, study, label_columns={study: "none"}).label_names() == ["fear", "hope"]


def test_an_option_that_fits_no_input_is_an_error(study, folder):
    with pytest.raises(NotelensError, match="no one column is named 'writer'"):
        notelens.read(study, folder, person_column="writer")


def test_a_layout_file_repeats_the_reading_after_a_move(study, table, cli, tmp_path):
    sample = table([["Brief", "Zin", "codes"], ["x", "Hoi.", "hope"], ["x", "Dag.", ""]], "sample.csv")
    options = [
        "--label-columns",
        f"{study}=none",
        "--text-column",
        f"{sample}=Zin",
        "--doc-column",
        f"{sample}=Brief",
    ]
    first = cli("inspect", study, sample, *options, "--json", "--save-layout", tmp_path / "study.toml")
    assert "11 rows in 10 documents; 1 document (2 rows) coded" in first.err
    moved = tmp_path / "moved"
    moved.mkdir()
    for name in ("study.csv", "sample.csv", "study.toml"):
        (tmp_path / name).rename(moved / name)
    again = cli("inspect", moved / "study.csv", moved / "sample.csv", "--layout", moved / "study.toml")
    assert "11 rows in 10 documents; 1 document (2 rows) coded" in again.err
    (moved / "study.toml").write_text('txet_column = "a"', encoding="utf-8")
    assert (
        "no reading option named 'txet_column'"
        in cli("inspect", moved / "study.csv", "--layout", moved / "study.toml").err
    )


def test_a_document_with_no_passage_among_coded_ones_stops(folder, table, question):
    path = table(
        [["id", "document", "tag", "content"], [1, "p01", "cold", "was cold"], [2, "p03", "weather", "Rain"]]
    )
    assert question(folder, path).option == "empty_labels"
    corpus = merge_coders(notelens.read(folder, path, empty_labels="none"))
    assert corpus.column("labels").to_list() == [[], ["cold"], [], [], ["weather"]]


def test_numbers_that_fit_both_documents_and_people(table, question, rows_of):
    texts = table([["doc", "person", "text"], *([n, n // 3, "Hello."] for n in range(9))])
    sheet = table([["id", "age"], [0, 30], [1, 40], [2, 50]], "sheet.csv")
    assert question(texts, sheet).option == "person_column"
    people = table([["participant", "age"], [0, 30], [1, 40], [2, 50]], "sheet.csv")
    assert [row["age"] for row in rows_of(texts, people)] == [30] * 3 + [40] * 3 + [50] * 3
    with pytest.raises(NotelensError, match="none of its ids"):
        notelens.read(texts, people, person_column={texts: "none"})


def test_a_case_sheets_ids_under_any_header(folder, table, rows_of):
    sheet = table([["Brief", "sex"], ["p01", "f"], ["p02", "m"], ["p03", "f"]])
    assert [row["sex"] for row in rows_of(folder, sheet)] == list("ffmmf")
