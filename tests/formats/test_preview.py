import json
from dataclasses import asdict

from notelens.formats.options import ReadOptions
from notelens.formats.preview import preview, with_role
from notelens.formats.reading import read


def test_each_input_gets_its_own_rows_question_or_error(table, save):
    blanks = table([["text", "labels"], ["One.", "hope"], ["Two.", ""], ["Three.", "hope"]])
    book = table([["label", "definition"], ["hope", "Hopes."]], "book.csv")
    inputs = [
        blanks,
        book,
        save("letters/a.txt", "Hello. Bye.").parent,
        save("bad.xlsx", "no"),
        blanks.parent / "gone.csv",
    ]
    shown = preview(inputs, rows=2)
    json.dumps([asdict(each) for each in shown])
    assert (shown[0].header, shown[0].cells) == (["text", "labels"], [["One.", "hope"], ["Two.", None]])
    assert shown[0].question["option"] == "empty_labels"
    assert shown[1].layout.kind == "codebook"
    assert shown[2].cells == [["a", "Hello."], ["a", "Bye."]]
    assert [bool(each.error) for each in shown] == [False, False, False, True, True]


def test_pointing_at_columns_makes_a_table_readable(table):
    path = table([["Brief", "Zin", "Hoop", "Angst"], ["a", "Hoi", 1, 0], ["a", "Dag", 0, 1]])
    options = ReadOptions()
    assert preview([path])[0].question["option"] == "text_column"
    for column, role in [("Zin", "text"), ("Brief", "person"), ("Brief", "doc"), ("Angst", "metadata")]:
        options = with_role(options, preview([path], options)[0], column, role)
    assert list(read([path], options)) == [
        {"doc": "a", "text": "Hoi", "Angst": 0, "labels": ["Hoop"]},
        {"doc": "a", "text": "Dag", "Angst": 1, "labels": []},
    ]
    options = with_role(options, preview([path], options)[0], "Angst", "labels")
    assert read([path], options).label_names() == ["Angst", "Hoop"]


def test_a_question_about_two_inputs_goes_to_the_one_that_can_answer(table, save):
    folder, sheet = save("letters/a.txt", "Hello.").parent, table([["id", "age"], ["b", 3]])
    assert [bool(each.question) for each in preview([folder, sheet])] == [False, True]
    assert preview([sheet])[0].layout.kind == "cases"
    assert not preview([sheet])[0].question
