"""Beginning a study from dropped files, adding to it, and opening it again."""

import os
import shutil
from pathlib import Path

import pytest

import notelens
from notelens.study.workspace import uploads
from notelens.study.workspace.desk import Launch

LETTERS = {
    f"letters/{name}.txt": f"Dear {name}, the {thing} came today. Thank you for it."
    for name, thing in (("ada", "parcel"), ("bea", "kettle"), ("cal", "piano"))
}
CASES = "doc,sex,age\nada,female,71\nbea,female,34\ncal,male,52\n"
CODEBOOK = "label,definition\nthanks,The writer is grateful.\nobjects,Names a thing that came.\n"
BLANKS = "doc,text,labels\n" + "".join(
    f"d{number},The {number}th letter came by the late post.,{'thanks' * (number % 3 == 0)}\n"
    for number in range(12)
)


def held(study, *columns):
    frame = notelens.read(study.ask("overview")["path"]).frame
    return frame.select(columns).unique(maintain_order=True).rows()


def test_documents_a_case_sheet_and_a_codebook_make_one_private_file(start):
    seen = start.drop(LETTERS | {"letters/cases.csv": CASES, "codebook.csv": CODEBOOK})
    assert {each["name"]: each["layout"]["kind"] for each in seen["inputs"]} == {
        "letters": "texts", "cases.csv": "cases", "codebook.csv": "codebook",
    }  # fmt: skip
    assert "3 documents" in seen["understood"] and str(start.server.desk.scratch.path) not in str(seen)
    study = start.enter(start.work("finish-draft", name="Letters: 1/2"))
    about = study.ask("overview")
    assert Path(about["path"]).parent == start.studies
    assert os.name != "posix" or Path(about["path"]).stat().st_mode & 0o077 == 0
    assert [label["name"] for label in about["labels"]] == ["thanks", "objects"]
    assert held(study, "doc", "sex") == [("ada", "female"), ("bea", "female"), ("cal", "male")]
    assert not [path for path in start.server.desk.scratch.path.rglob("*") if path.is_file()]


def test_what_stops_a_command_is_a_question(start, cli, tmp_path):
    (tmp_path / "coded.csv").write_text(BLANKS, encoding="utf-8")
    assert "--empty-labels" in cli("prevalence", tmp_path / "coded.csv").err
    (shown,) = (seen := start.drop({"coded.csv": BLANKS}))["inputs"]
    assert shown["question"]["option"] == "empty_labels" and seen["understood"] is None
    assert start.finished("finish-draft", name="Too soon")["state"] == "failed"
    start.ask("answer", key=shown["key"], option="empty_labels", value="none")
    assert start.enter(start.work("finish-draft", name="Blanks")).ask("overview")["counts"]["coded"] == 12


def test_pointing_at_a_column_changes_that_input_alone_and_can_be_undone(start):
    table = "doc,text,ward\n{0}1,The kettle came today.,w1\n{0}2,The piano came today.,w1\n"
    first = start.drop({"a.csv": table.format("a"), "b.csv": table.format("b")})["inputs"][0]
    for role in ("doc", "person"):  # as the arrow keys pass through the list
        start.ask("answer", key=first["key"], column="ward", role=role)
    roles = [each["layout"]["roles"] for each in start.work("look")["inputs"]]
    assert [(each["doc"], each["ward"]) for each in roles] == [("doc", "person"), ("doc", "metadata")]
    start.ask("answer", key=first["key"])
    assert start.work("look")["inputs"][0]["layout"]["roles"]["ward"] == "metadata"


def test_a_case_sheet_a_codebook_and_more_documents_join_an_open_study(start):
    study = start.new_study(LETTERS)
    assert study.ask("overview")["next"] == "codebook"
    for files in ({"cases.csv": CASES}, {"codebook.csv": CODEBOOK}, {"dot.txt": "The orchard is in flower."}):
        assert study.drop(files)["understood"]
        assert study.work("finish-draft")["changes"]
    about = study.ask("overview")
    assert (about["counts"]["documents"], len(about["labels"]), about["next"]) == (4, 2, "draw")
    assert [(doc, age and int(age)) for doc, age in held(study, "doc", "age")] == [
        ("ada", 71), ("bea", 34), ("cal", 52), ("dot", None),
    ]  # fmt: skip


def test_a_version_1_study_that_is_dropped_in_opens_whole(start):
    fixture = Path(__file__).parents[2] / "fixtures" / "version-1.review"
    study = start.new_study({"old.review": fixture.read_bytes()}, "Old")
    assert notelens.read(study.ask("overview")["path"]).frame.equals(notelens.read(fixture).frame)


def test_a_tab_keeps_its_own_study_and_no_name_replaces_another(start):
    first, second = (
        start.new_study({"a.txt": text}, "Twice") for text in ("The kettle came.", "The piano came.")
    )
    first.ask("starter-labels")
    assert [len(each.ask("overview")["labels"]) for each in (first, second)] == [15, 0]
    assert [held(each, "text") for each in (first, second)] == [
        [("The kettle came.",)],
        [("The piano came.",)],
    ]


def test_only_listed_studies_open_and_they_are_listed_after_a_restart(start, restart, serve, study, tmp_path):
    start.new_study(LETTERS, "Kept")
    elsewhere = serve(study).path
    unlisted = shutil.copy(elsewhere, tmp_path / "unlisted.review")
    again = restart(start.studies)
    listed = {each["name"]: each["key"] for each in again.ask("shelf")["studies"]}
    assert {"Kept", elsewhere.stem} <= set(listed) and "unlisted" not in listed
    assert again.enter(again.ask("open", key=listed["Kept"])).ask("overview")["counts"]["documents"] == 3
    assert again.post("open", key=str(unlisted)).status_code == 400


def test_store_names_where_the_new_study_goes(restart, tmp_path):
    start = restart(tmp_path / "studies", Launch(new_path=tmp_path / "chosen.review"))
    assert start.new_study(LETTERS).ask("overview")["path"] == str(tmp_path / "chosen.review")


@pytest.mark.parametrize(
    "name", ["../out.txt", "a/../../out.txt", "/out.txt", "C:out.txt", "a\\..\\out.txt", "run.py"]
)
def test_a_name_that_leaves_the_folder_or_cannot_be_read_is_refused(start, name):
    drop = start.ask("begin-drop", files=1, size=1)["drop"]
    assert start.send(drop, [{"name": name, "offset": 0, "size": 1}], b"x").status_code == 400
    assert not list(start.server.desk.scratch.path.rglob("*out.txt"))


def test_a_large_file_comes_in_pieces_and_counts_only_when_whole(start):
    drop = start.ask("begin-drop", files=1, size=16)["drop"]
    assert start.send(drop, [{"name": "a.txt", "offset": 0, "size": 7}], b"The ket").is_success
    assert start.ask("draft")["inputs"] == 0
    assert start.send(drop, [{"name": "a.txt", "offset": 9, "size": 7}], b"e came.").status_code == 400
    assert start.send(drop, [{"name": "a.txt", "offset": 7, "size": 9}], b"tle came.").is_success
    start.ask("end-drop", drop=drop)
    assert "The kettle came." in start.work("look")["inputs"][0]["cells"][0]


def test_past_the_limits_it_refuses_before_copying_and_while_copying(start, monkeypatch):
    assert "in parts" in start.post("begin-drop", files=1, size=3 << 30).json()["error"]
    monkeypatch.setattr(uploads, "MOST_BYTES", 4)
    drop = start.ask("begin-drop", files=1, size=1)["drop"]
    assert start.send(drop, [{"name": "a.txt", "offset": 0, "size": 5}], b"12345").status_code == 400


def test_a_damaged_file_is_named_and_can_be_removed(start):
    seen = start.drop(LETTERS | {"broken.xlsx": b"not a workbook"})
    (broken,) = (each for each in seen["inputs"] if each["error"])
    assert broken["error"].startswith("broken.xlsx") and seen["understood"] is None
    start.ask("remove-input", key=broken["key"])
    assert "3 documents" in start.work("look")["understood"]
