import re
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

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
    assert rows_of(tmp_path / "out.qdpx") == [{"text": "a", "labels": ["x"], "coder": "unnamed coder 1"}]
