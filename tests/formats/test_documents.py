import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.formats.reading import read, read_batches
from notelens.formats.writing import write


def test_a_folder_of_text(save, rows_of, tmp_path, caplog, small_blocks):
    save("in/007.txt", "Café first.\r\n\r\nThen tea.", "cp1252")
    save("in/more/007.TXT", "😀 Hello. Bye.", "utf-16")
    for name in ("empty.txt", ".hidden.txt", "~$lock.docx", "scan.tif"):
        save(f"in/{name}", "")
    expected = [
        {"doc": "007", "text": "Café first.", "offset": 0},
        {"doc": "007", "text": "Then tea.", "offset": 15},
        {"doc": "empty", "text": "", "offset": 0},
        {"doc": "more/007", "text": "😀 Hello.", "offset": 0},
        {"doc": "more/007", "text": "Bye.", "offset": 9},
    ]
    assert rows_of(tmp_path / "in") == expected
    assert "left out 1 files (.tif)" in caplog.text
    assert [row for batch in read_batches([tmp_path / "in"], rows=1) for row in batch] == expected


def test_text_folders_keep_offsets_and_stay_inside(save, rows_of, tmp_path):
    write(read([save("a.txt", " Dear Ann,\r\n\r\nHello. Bye.")]), tmp_path / "out.texts")
    assert rows_of(tmp_path / "out.texts") == rows_of(tmp_path / "a.txt")
    names = ["../up", "A", "a", "NUL", "x.con", ""]
    write(Corpus.from_texts(["Hi."] * 6, doc=names), tmp_path / "odd.texts")
    assert len({row["doc"].lower() for row in rows_of(tmp_path / "odd.texts")}) == 6
    with pytest.raises(NotelensError, match="never replaced"):
        write(Corpus.from_texts(["Hi."]), tmp_path / "odd.texts")


def test_word(tmp_path, rows_of):
    document = docx.Document()
    document.add_paragraph("A heading that is long and has no stop")
    paragraph = document.add_paragraph("I am ")._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>sad</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>glad. Truly.</w:t></w:r></w:ins>"))
    document.add_table(1, 1).cell(0, 0).text = "In a table"
    document.save(tmp_path / "a.docx")
    texts = ["A heading that is long and has no stop", "I am glad.", "Truly.", "In a table"]
    assert [row["text"] for row in rows_of(tmp_path)] == texts


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def either(choice, fallback):
    return (
        '<w:r><mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
        f"<mc:Choice>{choice}</mc:Choice><mc:Fallback>{fallback}</mc:Fallback></mc:AlternateContent></w:r>"
    )


BOX = f"<w:pict><w:txbxContent><w:p>{run('In a box.')}</w:p></w:txbxContent></w:pict>"


@pytest.mark.parametrize(
    "paragraphs, texts",
    [
        (["<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>" + run("It is not "), run("late.")], ["It is not late."]),
        ([run("a") + run(" b", "<w:vanish/>") + run(" c", '<w:vanish w:val="0"/>')], ["a c"]),
        ([run("a") + run(" b", '<w:rStyle w:val="Secret"/>')], ["a"]),
        ([run("one") + '<w:r><w:br w:type="page"/></w:r>' + run("two")], ["one two"]),
        ([run("Oh ") + either("<w:sym/>", "<w:t>🌧</w:t>")], ["Oh 🌧"]),
        ([run("Oh ") + '<w:r><w:sym w:font="Wingdings" w:char="F04A"/></w:r>'], ["Oh ☺"]),
        ([run("It goes ") + either(BOX, BOX) + run("on.")], ["It goes on.", "In a box."]),
        (["<w:r><w:instrText>DATE</w:instrText></w:r>" + run("June")], ["June"]),
    ],
)
def test_word_gives_the_text_that_it_shows(tmp_path, rows_of, paragraphs, texts):
    document = docx.Document()
    document.styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    for at, inside in enumerate(paragraphs):
        document.element.body.insert(at, parse_xml(f"<w:p {nsdecls('w')}>{inside}</w:p>"))
    document.save(tmp_path / "a.docx")
    assert [row["text"] for row in rows_of(tmp_path)] == texts


def pdf(path, *pages):
    """Each page is a list of lines, or None for a scan."""
    with rc_context({"pdf.fonttype": 42}), PdfPages(path) as file:
        for lines in pages:
            figure = Figure()
            if lines is None:
                figure.add_axes((0, 0, 1, 1)).imshow([[0, 1], [1, 0]], aspect="auto")
                figure.axes[0].set_axis_off()
            for number, line in enumerate(lines or ()):
                figure.text(0.05, 0.9 - number / 20, line)
            file.savefig(figure)
    return path


def test_a_pdfs_sentences_run_on_over_lines_and_pages(tmp_path):
    first = ["Dear Zoë,", "The roses came out this week and I thought of the", "1"]
    corpus = read(
        [pdf(tmp_path / "letter.pdf", first, ["summer by the lake. Write soon.", "Page 2 of 2"], [])]
    )
    assert [" ".join(text.split()) for text in corpus.texts] == [
        "Dear Zoë,",
        "The roses came out this week and I thought of the summer by the lake.",
        "Write soon.",
    ]


def test_scans_and_damaged_pdfs_are_refused(save, tmp_path):
    for path, message in (
        (pdf(tmp_path / "mixed.pdf", ["Hello."], None), "page 2: it is a scan"),
        (pdf(tmp_path / "blank.pdf", []), "no text"),
        (save("cut.pdf", "%PDF-1.4"), "damaged"),
    ):
        with pytest.raises(NotelensError, match=message):
            read([path])


def test_i2b2(save, rows_of, tmp_path):
    save("in/a.txt", 'dear ann . hello .\r\n\r\nshe said " 1:0 1:1||e="no" .\r\n')
    save(
        "in/a.con.txt",
        'c="she said " 1:0 1:1||e="no" ." 3:0 3:5||e="love"\r\nc="x" 3:0 3:5||e="self blame"\r\n',
    )
    save("in/b.txt", "nothing here .")
    save("in/b.con.txt", "")
    save("in/c.txt", "not coded .")
    rows = rows_of(tmp_path / "in")
    assert [(row["doc"], row.get("labels")) for row in rows] == [
        ("a", []),
        ("a", ["love", "self blame"]),
        ("b", []),
        ("c", None),
    ]
    assert rows[0]["text"] == "dear ann . hello ."


@pytest.mark.parametrize(
    "line", ['c="secret" 9:0 9:1||e="love"', "my secret"], ids=["past the end", "malformed"]
)
def test_a_broken_i2b2_line(save, tmp_path, line):
    save("a.txt", "one line")
    save("a.con.txt", f"\n{line}")
    with pytest.raises(NotelensError, match=r"a\.con\.txt, line 2") as error:
        read([tmp_path])
    assert "secret" not in str(error.value)


NAMES = st.lists(st.sampled_from(["love", "self blame", "вина"]), unique=True)


@given(
    st.lists(
        st.tuples(st.text('ae =|:"1é', min_size=1).filter(str.strip), NAMES, NAMES), min_size=1, max_size=5
    )
)
def test_i2b2_round_trips(tmp_path_factory, rows):
    texts, labels, predicted = zip(*rows, strict=True)
    corpus = Corpus.from_texts(texts, doc=["a"] * len(rows), labels=labels, predicted=predicted)
    write(corpus, path := tmp_path_factory.mktemp("i2b2") / "out.i2b2")
    assert list(read([path])) == list(corpus)


def document(name, *texts, **more):
    return [{"doc": name, "text": text, **more} for text in texts]


def test_one_id_for_different_documents(save, rows_of):
    first = save("north.jsonl", document("1", "Dear Mum,", "a", "b"))
    second = save("south.jsonl", document("1", "Dear Mum,", "c", "d") + document("2", "e"))
    expected = ["1"] * 3 + ["south/1"] * 3 + ["2"]
    assert [row["doc"] for row in rows_of(first, second)] == expected
    assert [row["doc"] for batch in read_batches([first, second], rows=2) for row in batch] == expected
    assert len({row["doc"] for row in rows_of(save("x/a.txt", "One."), save("y/a.txt", "Two."))}) == 2


@pytest.mark.parametrize("name", ["1", None])
def test_coders_files_line_up(save, rows_of, name):
    ann = save("ann.jsonl", document(name, "a", "b", "c", labels=["love"]))
    ben = save("ben.jsonl", document(name, "a", "b", labels=[]))
    study = save("study.jsonl", document(name, "a", "b", "c"))
    rows = rows_of(ann, ben, study)
    assert {row.get("doc") for row in rows} == {name}
    assert [row.get("coder") for row in rows] == ["ann"] * 3 + ["ben"] * 2 + [None] * 3
    assert not any("coder" in row for row in rows_of(ann, study))


def test_missing_and_unknown_inputs(save, tmp_path):
    for path, message in (
        (tmp_path / "gone.csv", "does not exist"),
        (save("a.tif", ""), "can't be read"),
        (tmp_path, "holds no file"),
    ):
        with pytest.raises(NotelensError, match=message):
            read([path])
