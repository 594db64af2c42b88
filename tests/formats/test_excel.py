import datetime
import zipfile

import openpyxl
import polars as pl
import pytest

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.formats.codebooks import is_codebook
from notelens.formats.reading import read
from notelens.formats.writing import write


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def edit(path, changes):
    book = openpyxl.load_workbook(path)
    header = [cell.value for cell in book.active[1]]
    for (row, name), value in changes.items():
        book.active.cell(row + 2, header.index(name) + 1).value = value
    book.save(path)


@pytest.fixture
def labelled(save, tmp_path):
    region = {"start": 2, "end": 6, "label": "love"}
    row = {
        "doc": "a",
        "text": "I love you",
        "predicted": ["love"],
        "scores": {"love": 0.9},
        "regions": [region],
    }
    write(
        read([save("in.jsonl", [row] * 5 + [row | {"text": "=A1", "predicted": [], "regions": []}] * 2)]),
        tmp_path / "out.xlsx",
    )
    return tmp_path / "out.xlsx"


def test_the_workbook_is_laid_out_for_correction(labelled):
    sheet = openpyxl.load_workbook(labelled, rich_text=True).active
    assert [cell.value for cell in sheet[1]][:4] == ["doc", "text", "labels to check", "checked"]
    assert sheet.freeze_panes == "A2"
    assert sheet["B2"].alignment.wrap_text
    assert [str(run) for run in sheet["B2"].value if getattr(run, "font", None) and run.font.b] == ["love"]
    assert (sheet["B7"].value, sheet["B7"].data_type) == ("=A1", "s")


def test_only_ticked_or_changed_rows_are_read(labelled, labels_of):
    assert labels_of(labelled) == [None] * 7
    shown = "labels to check"
    changes = {
        (0, "checked"): "X",
        (1, shown): "fear, love",
        (2, shown): None,
        (3, "checked"): "no",
        (5, "checked"): True,
    }
    edit(labelled, changes)
    assert labels_of(labelled) == [["love"], ["fear", "love"], [], None, None, [], None]
    assert labels_of(labelled, empty_labels="none") == labels_of(labelled)


@pytest.mark.parametrize("column", [4, 5])
def test_deleting_a_column_accepts_no_machine_label(labelled, labels_of, column):
    book = openpyxl.load_workbook(labelled)
    book.active.delete_cols(column)
    book.save(labelled)
    assert labels_of(labelled) == [None] * 7


def test_editing_a_text_drops_its_stale_evidence(labelled, rows_of):
    edit(labelled, {(0, "text"): "Hi"})
    assert [len(row.get("regions", [])) for row in rows_of(labelled)[:2]] == [0, 1]


def test_a_sample_is_coded_and_read_back(save, rows_of, tmp_path):
    rows = [
        {"doc": doc, "text": "Hello.", "sample_chance": 1 / 7, "sample_unit": "documents"} for doc in "aabbcc"
    ]
    write(read([save("in.jsonl", rows)]), tmp_path / "sample.xlsx")
    edit(tmp_path / "sample.xlsx", {(1, "labels"): "love", (2, "labels"): "(none)"})
    found = rows_of(tmp_path / "sample.xlsx")
    assert [row.get("labels") for row in found] == [[], ["love"], [], [], None, None]
    assert [row["sample_chance"] for row in found] == pytest.approx([1 / 7] * 6, rel=1e-14)


def test_600_coded_and_20000_uncoded_documents(tmp_path, cli):
    coded = [
        (f"c{n}", text, label)
        for n in range(600)
        for text, label in ((f"I love you, {n * 7919:x}.", "love"), (f"It rains on {n * 104729:x}.", None))
    ]
    rows = [*coded, *((f"u{n}", "I love you.", None) for n in range(20_000))]
    pl.DataFrame(rows, ["Note ID", "Sentence", "Codes"], orient="row").write_excel(tmp_path / "study.xlsx")
    assert read([tmp_path / "study.xlsx"]).is_read.tolist() == [True] * 1200 + [False] * 20_000
    ran = cli("train", tmp_path / "study.xlsx", "-o", tmp_path / "m.notelens", "--recipe", "nrc")
    assert ran.code == 0
    assert "Read 21,200 rows in 20,600 documents; 600 documents (1,200 rows) coded, with 1 label." in ran.err


def test_a_researchers_own_workbook(tmp_path, rows_of):
    rows = [["Study of letters"], [], [None, "Letter no", "Sentence", "Love", "Fear", "Sent"]]
    rows += [[None, 7, "Hello.", True, False, datetime.date(2020, 1, 2)], [], [None, "007", 42, False, True]]
    book = [["Label", "Definition"], ["Love", "Fondness."]]
    path = workbook(tmp_path / "in.xlsx", About=[["Notes"], ["Coded in May."]], Data=rows, Codes=book)
    assert rows_of(path) == [
        {"doc": "7", "text": "Hello.", "Sent": "2020-01-02", "labels": ["Love"]},
        {"doc": "007", "text": "42", "labels": ["Fear"]},
    ]
    assert read([path]).codebook[0].definition == "Fondness."
    assert not is_codebook(path)
    assert is_codebook(workbook(tmp_path / "book.xlsx", Codes=book))


def test_several_sheets_of_text(tmp_path, rows_of):
    path = workbook(tmp_path / "in.xlsx", Ann=[["text"], ["a"]], Ben=[["text"], ["b"]])
    with pytest.raises(NotelensError, match="--sheet"):
        read([path])
    assert rows_of(path, sheet="ben") == [{"text": "b"}]


def test_a_far_off_cell_is_refused_before_loading(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"
    book.save(tmp_path / "in.xlsx")
    with pytest.raises(NotelensError, match="stray cell"):
        read([tmp_path / "in.xlsx"])


def test_what_excel_cannot_hold(tmp_path):
    with pytest.raises(NotelensError, match=r"Row 2 .* 32,767"):
        write(Corpus.from_texts(["a", "😀" * 16_384]), tmp_path / "out.xlsx")
    with pytest.raises(NotelensError, match="1,048,575 rows"):
        write(Corpus(pl.select(text=pl.repeat("a", 1_048_576))), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_workbook_that_understates_its_size_is_refused(labelled):
    with zipfile.ZipFile(labelled, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", " " * 1_000_000)
        archive.getinfo("xl/more.xml").file_size = 10
    with pytest.raises(NotelensError, match="damaged"):
        read([labelled])
