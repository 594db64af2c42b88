import re
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from notelens.core.codebook import Code
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.formats.reading import read
from notelens.formats.writing import write

TEXT = "Dear 😀😀😀 Annabel,\r\n\r\nThank you kindly. Forgive everything.\r\n\r\nWith 😀 fondest wishes."
HEAD = """<Users><User guid="{u1}" name="Ann"/><User guid="U2" name="ben@example.org"/></Users>
<CodeBook><Codes><Code guid="F" name="feelings" isCodable="false"><Code guid="C1" name="love" isCodable="true"/>
<Code guid="C2" name="other" isCodable="true"/></Code><Code guid="C3" name="other" isCodable="true"/></Codes></CodeBook>
<Variables><Variable guid="V1" name="age"/><Variable guid="V2" name="site"/></Variables>
<Cases><Case guid="K" name="P1"><VariableValue><VariableRef targetGUID="V1"/><IntegerValue>40</IntegerValue>
</VariableValue><SourceRef targetGUID="S"/></Case></Cases>"""
SITE = '<VariableValue><VariableRef targetGUID="V2"/><TextValue>north</TextValue></VariableValue>'


def coding(code="c1", user="U1"):
    return f'<Coding creatingUser="{user}"><CodeRef targetGUID="{{{code}}}"/></Coding>'


def selection(start, end, **who):
    return f'<PlainTextSelection startPosition="{start}" endPosition="{end}">{coding(**who)}</PlainTextSelection>'


def over(words, text=TEXT, count=len, **who):
    start = text.index(words)
    return selection(count(text[:start]), count(text[: start + len(words)]), **who)


def project(path, inside, text=TEXT, prologue="", reference="internal://a.txt", members=()):
    xml = (
        f'{prologue}<Project xmlns="urn:QDA-XML:project:0:4">{HEAD}<Sources><TextSource guid="S" name="letter" '
        f'plainTextPath="{reference}">{inside}{SITE}</TextSource><TextSource name="uncoded">'
        "<PlainTextContent>Hello.</PlainTextContent></TextSource></Sources><Sets/></Project>"
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (("My study.qde", xml), ("Sources/a.txt", text), *members):
            archive.writestr(name, content)
    return path


def counter(utf16, crlf_as_one, mark):
    def count(before):
        before = before.replace("\r\n", "\n") if crlf_as_one else before
        return mark + (len(before.encode("utf-16-le")) // 2 if utf16 else len(before))

    return count


def highlighted(rows):
    return [row["text"][span["start"] : span["end"]] for row in rows for span in row.get("spans", [])]


@pytest.mark.parametrize("utf16", [False, True])
@pytest.mark.parametrize("crlf_as_one", [False, True])
@pytest.mark.parametrize("mark", [0, 1])
def test_each_way_of_counting_is_found(tmp_path, rows_of, utf16, crlf_as_one, mark):
    phrases = ["Annabel", "Thank you", "Forgive everything.", "fondest wishes"]
    inside = "".join(over(words, count=counter(utf16, crlf_as_one, mark)) for words in phrases)
    path = project(tmp_path / "in.qdpx", inside, "\ufeff" + TEXT)
    assert highlighted(rows_of(path)) == phrases
    name = ("utf16" if utf16 else "codepoints") + "-lf" * crlf_as_one + "-bom" * mark
    assert f"(--offsets {name})" in " ".join(read([path]).notes)


@given(
    st.lists(st.sampled_from(["😀 ", "\r\n", "\r\n\r\n", "é. ", "and "]), max_size=20),
    st.booleans(),
    st.booleans(),
)
def test_any_text_reads_back_exactly(tmp_path_factory, rows_of, fillers, utf16, crlf_as_one):
    words = [f"{'wonderful' * 6}{number:02}" for number in range(len(fillers) + 1)]
    text = " ".join(f"{word} {filler}" for word, filler in zip(words, [*fillers, ""], strict=True))
    inside = "".join(over(word, text, counter(utf16, crlf_as_one, 0)) for word in words)
    assert highlighted(rows_of(project(tmp_path_factory.mktemp("refi") / "in.qdpx", inside, text))) == words


def test_a_tie_is_refused_until_the_user_chooses(tmp_path, rows_of):
    path = project(tmp_path / "in.qdpx", selection(7, 8), "😀😀 a b c d")
    with pytest.raises(NotelensError, match="--offsets"):
        read([path])
    assert highlighted(rows_of(path, offsets="utf16")) == ["b"]


def test_from_highlights_to_labels(tmp_path, rows_of):
    inside = over("you kindly. Forg") * 2 + over("kindly. Forgive", code="C2") + over("fondest", code="C3")
    rows = rows_of(project(tmp_path / "in.qdpx", inside), offsets="codepoints")
    assert [row.get("labels") for row in rows] == [
        [],
        ["love", "feelings/other"],
        ["feelings/other"],
        ["other"],
        None,
    ]
    assert highlighted(rows) == ["you kindly.", "kindly.", "Forgive", "fondest"]
    assert {"doc": "letter", "person": "P1", "age": 40, "site": "north", "coder": "Ann"}.items() <= rows[
        0
    ].items()
    assert all(TEXT[row["offset"] :].startswith(row["text"]) for row in rows[:4])


def test_each_coder_has_rows_and_no_address(tmp_path, rows_of):
    rows = rows_of(project(tmp_path / "in.qdpx", over("Thank you") + coding(user="U2")))
    assert [(row["coder"], row["labels"]) for row in rows[:8]] == [
        *[("Ann", labels) for labels in ([], ["love"], [], [])],
        *[("coder 2", ["love"])] * 4,
    ]


def test_our_project_has_the_schemas_structure(save, tmp_path, rows_of):
    base = {"doc": "a", "person": "p", "text": "I love you.", "age": 40, "predicted": ["fear"]}
    rows = [base | {"coder": "Ann", "labels": ["love"]}, base | {"coder": "Ben", "labels": []}]
    write(read([save("in.jsonl", rows)]), tmp_path / "out.qdpx")
    assert rows_of(tmp_path / "out.qdpx") == rows
    with zipfile.ZipFile(tmp_path / "out.qdpx") as archive:
        root = etree.fromstring(archive.read("project.qde"))
        assert (
            archive.read(root.xpath("//@plainTextPath")[0].replace("internal://", "sources/"))
            == b"I love you."
        )
    assert root.tag == "{urn:QDA-XML:project:1.0}Project"
    assert [etree.QName(part).localname for part in root] == [
        "Users",
        "CodeBook",
        "Variables",
        "Cases",
        "Sources",
    ]
    guids = root.xpath("//@guid")
    assert len(set(guids)) == len(guids)
    assert all(re.fullmatch(r"[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}", guid) for guid in guids)
    assert set(root.xpath("//@targetGUID | //@creatingUser")) <= set(guids)
    names = {each.get("guid"): each.get("name") for each in root.iter()}
    codings = {
        (names[each.get("creatingUser")], names[each[0].get("targetGUID")]) for each in root.iter("{*}Coding")
    }
    assert codings == {("Ann", "love"), ("notelens model", "fear")}


@pytest.mark.parametrize("keep_notes", [True, False])
def test_a_person_codes_on_top_of_a_models_project(save, tmp_path, rows_of, keep_notes):
    rows = [{"doc": "a", "text": text, "predicted": ["love"]} for text in ("I love you.", "It rains.")]
    write(read([save("in.jsonl", rows)]), tmp_path / "out.qdpx")
    with zipfile.ZipFile(tmp_path / "out.qdpx") as ours, zipfile.ZipFile(tmp_path / "back.qdpx", "w") as back:
        for name in ours.namelist():
            content = ours.read(name).decode()
            if code := re.search('Code guid="(.*?)"', content):
                content = content.replace("</TextSource>", selection(2, 6, code=code[1]) + "</TextSource>")
                content = (
                    content
                    if keep_notes
                    else re.sub('<Description>.*?</Description>| name="notelens row"', "", content)
                )
            back.writestr(name, content)
    found = rows_of(tmp_path / "back.qdpx")
    assert [(row.get("labels"), row["predicted"]) for row in found] == [
        (["love"], ["love"]),
        (None, ["love"]),
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"members": [("../outside.txt", "x")]}, "outside itself"),
        ({"reference": "internal://../a.txt"}, "not inside"),
        ({"reference": "absolute:///elsewhere/a.txt"}, "not inside"),
        ({"prologue": '<!DOCTYPE x [<!ENTITY a "aaaa">]>'}, "DTD"),
        ({"prologue": " " * 70_000 + '<!DOCTYPE x [<!ENTITY a "aaaa">]>'}, "DTD"),
        ({"prologue": "<"}, "damaged"),
        ({"text": "a" * (20 << 20)}, "unpacks to over"),
        ({"inside": selection(0, 9999)}, "does not fit"),
        ({"inside": selection("x", 3)}, "no valid position"),
        ({"inside": selection(0, 4, code="gone")}, "not in the codebook"),
        ({"inside": "<Codes>" + "<Code>" * 999 + "</Code>" * 999 + "</Codes>"}, "nest 50"),
    ],
)
def test_unsafe_or_broken_projects_are_refused_in_little_memory(tmp_path, changes, message):
    read([project(tmp_path / "sound.qdpx", "")])  # so that imports aren't counted
    path = project(tmp_path / "in.qdpx", **{"inside": ""} | changes)
    tracemalloc.start()
    with pytest.raises(NotelensError, match=message):
        read([path])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 << 20


def test_we_write_no_coders_address(save, tmp_path, rows_of):
    write(
        read([save("in.jsonl", [{"text": "a", "labels": ["x"], "coder": "ann@example.org"}])]),
        tmp_path / "out.qdpx",
    )
    assert rows_of(tmp_path / "out.qdpx") == [{"text": "a", "labels": ["x"], "coder": "annotator 6872"}]


def custom(path, head, sources, tail=""):
    xml = f'<Project><Users><User guid="U1" name="Ann"/></Users>{head}<Sources>{sources}</Sources>{tail}</Project>'
    with zipfile.ZipFile(path := path / "in.qdpx", "w") as archive:
        archive.writestr("project.qde", xml)
    return path


def codebook(more=""):
    return f'<CodeBook><Codes><Code guid="C1" name="love"/><Code guid="C2" name="fear"/>{more}</Codes></CodeBook>'


def source(name, text, inside=""):
    return f'<TextSource guid="{name}" name="{name}"><PlainTextContent>{text}</PlainTextContent>{inside}</TextSource>'


def value(text):
    return f'<VariableValue><VariableRef targetGUID="V"/><TextValue>{text}</TextValue></VariableValue>'


def test_codes_that_stand_for_cases_give_each_speaker_her_sentences(tmp_path, rows_of):
    text = "Who came? My sister did. She is dear to me."
    head = codebook(
        '<Code guid="F" name="People"><Code guid="K" name="Kim"/><Code guid="L2" name="Lou"/></Code>'
    )
    head += f"""<Variables><Variable guid="V" name="role"/></Variables><Cases><Case guid="K" name="Kim"/>
        <Case guid="L" name="Lou"><CodeRef targetGUID="L2"/>{value("guest")}</Case></Cases>"""
    inside = over("Who came?", text, code="K") + over(text[10:], text, code="L2") + over("dear", text)
    path = custom(tmp_path, head, source("a", text, inside) + source("b", "Hello.", coding(code="K")))
    assert [(row["person"], row.get("role"), row.get("labels")) for row in rows_of(path)] == [
        ("Kim", None, []),
        ("Lou", "guest", []),
        ("Lou", "guest", ["love"]),
        ("Kim", None, None),
    ]
    assert [code.label for code in read([path]).codebook] == ["love", "fear"]


@pytest.mark.parametrize("variable, people", [("Respondent ID", ["r7", "r7"]), ("site", [None, None])])
def test_a_case_with_no_name_is_a_person_only_through_a_variable(tmp_path, rows_of, variable, people):
    cases = "".join(f'<Case>{value("r7")}<SourceRef targetGUID="{name}"/></Case>' for name in "ab")
    head = f'<Variables><Variable guid="V" name="{variable}"/></Variables><Cases>{cases}</Cases>'
    path = custom(tmp_path, head, source("a", "One.") + source("b", "Two."))
    assert [row.get("person") for row in rows_of(path)] == people


def test_transcripts_and_pdfs_keep_their_coding_and_what_has_no_place_is_unknown(tmp_path, rows_of):
    text = "<PlainTextContent>It rained. I held\nher hand.</PlainTextContent>"
    sources = f"""<VideoSource name="talk"><Transcript>{text}<SyncPoint guid="A" position="11"/>
        <SyncPoint guid="B" position="28"/><TranscriptSelection fromSyncPoint="A" toSyncPoint="B">{coding()}
        </TranscriptSelection></Transcript><VideoSelection>{coding("C2")}</VideoSelection></VideoSource>
        <PDFSource name="page"><PDFSelection><Representation><PlainTextContent>held her</PlainTextContent>
        </Representation>{coding()}</PDFSelection><PDFSelection>{coding("C2")}</PDFSelection>
        <Representation>{text}{selection(3, 9, code="C2")}</Representation></PDFSource>"""
    rows = rows_of(custom(tmp_path, codebook(), sources))
    assert [(row["doc"], row["labels"], row.get("unknown")) for row in rows] == [
        ("talk", [], ["fear"]),
        ("talk", ["love"], ["fear"]),
        ("page", ["fear"], None),
        ("page", ["love"], None),
    ]
    assert highlighted(rows) == ["I held\nher hand.", "rained", "held\nher"]


def test_coding_that_stops_long_before_the_end_needs_an_answer(tmp_path, labels_of):
    def coded(*sentences):
        inside = "".join(selection(4 * at, 4 * at + 2) for at in sentences)
        return custom(tmp_path, codebook(), source("a", "Hi. " * 300, inside))

    assert None not in labels_of(coded(70, 150, 200))
    with pytest.raises(NotelensError, match=r"(?s)sentence 40 of 300.*--empty-labels unread"):
        read([path := coded(*range(0, 40, 3))])
    assert labels_of(path, empty_labels="unread")[38:42] == [[], ["love"], None, None]
    assert None not in labels_of(path, empty_labels="none")


def test_comments_and_notes_become_memos(tmp_path, rows_of):
    inside = f"""<Description>&lt;p&gt;Torn &amp;amp; stained&lt;/p&gt;</Description>{selection(0, 3)}
        <PlainTextSelection guid="S" startPosition="5" endPosition="8"><Description>Odd.</Description>
        <NoteRef targetGUID="N"/></PlainTextSelection>"""
    notes = "".join(f'<Note guid="{key}"><PlainTextContent>{key}?</PlainTextContent></Note>' for key in "NM")
    tail = f'<Notes>{notes}</Notes><Links><Link originGUID="M" targetGUID="S"/></Links>'
    rows = rows_of(custom(tmp_path, codebook(), source("a", "One. Two.", inside), tail))
    assert [(row.get("document_memo"), row.get("memo")) for row in rows] == [
        ("Torn & stained", None),
        (None, "Odd.\nM?\nN?"),
    ]


@pytest.mark.parametrize("name", ["out.qdc", "out.qdpx", "out.xlsx"])
def test_parents_are_kept_both_ways(tmp_path, name):
    codes = (
        Code("grief", "Loss & <pain>.", ("miss you",), "feelings"),
        Code("longing", parent="grief"),
        Code("money"),
    )
    write(Corpus(Corpus.from_texts(["Hi."]).frame, codes), tmp_path / name)
    assert read([tmp_path / name]).codebook == codes


def rewritten(path, change):
    with zipfile.ZipFile(path) as ours, zipfile.ZipFile(back := path.with_name("back.qdpx"), "w") as theirs:
        for name in ours.namelist():
            content = ours.read(name)
            if name.endswith(".qde"):
                change(root := etree.fromstring(content))
                content = etree.tostring(root)
            theirs.writestr(name, content)
    return back


@pytest.mark.parametrize("keeps_names", [False, True])
def test_coders_and_the_model_stay_apart_through_a_program_that_knows_only_a_selections_user(
    save, tmp_path, rows_of, keeps_names
):
    def as_such_a_program_would(root):
        for each in root.findall(".//{*}PlainTextSelection"):
            assert each.get("creationDateTime")
            if each.find("{*}Coding") is None:
                each.getparent().remove(each)
            for inner in each.findall("{*}Coding"):
                inner.set("creatingUser", each.get("creatingUser"))
            each.set("name", each.get("name") * keeps_names)

    base = {"doc": "a", "text": "I love you.", "predicted": ["fear"]}
    rows = [base | {"coder": "Ann", "labels": ["love"]}, base | {"coder": "Ben", "labels": ["hope"]}]
    write(read([save("in.jsonl", [*rows, {"doc": "a", "text": "It rains."}])]), tmp_path / "out.qdpx")
    found = rows_of(rewritten(tmp_path / "out.qdpx", as_such_a_program_would))
    assert [(row["coder"], row.get("labels"), row.get("predicted"), row.get("memo")) for row in found] == [
        ("Ann", ["love"], ["fear"], None),
        ("Ann", None, None, None),
        ("Ben", ["hope"], ["fear"], None),
        ("Ben", None, None, None),
    ]


def test_a_source_without_codes_among_coded_ones_needs_an_answer(tmp_path, labels_of):
    def coded(*insides):
        return custom(
            tmp_path, codebook(), "".join(source(f"s{at}", "Hi.", each) for at, each in enumerate(insides))
        )

    ann, ben = selection(0, 2), selection(0, 2, user="U2")
    assert labels_of(coded(ann, ann, "")) == [["love"], ["love"], None]
    assert labels_of(coded(ann, ben, ann + ben)) == [["love"]] * 4
    with pytest.raises(NotelensError, match=r"(?s)source 's1'.*--empty-labels"):
        read([path := coded(ann, "", ann, "")])
    assert labels_of(path, empty_labels="until-last") == [["love"], [], ["love"], None]
    with pytest.raises(NotelensError, match="source 's2'"):
        read([path := coded(ann + ben, ann + ben, ann)])
    assert labels_of(path, empty_labels="none") == [["love"]] * 5 + [[]]
