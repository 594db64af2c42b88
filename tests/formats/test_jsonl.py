import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notelens.core.errors import NotelensError
from notelens.formats.reading import read

GOOD = '{"text": "Hello.", "labels": []}\n'
SCALAR = (
    st.none()
    | st.booleans()
    | st.integers(-(2**50), 2**50)
    | st.floats(-1e9, 1e9)
    | st.text('1a"\\[é😀 \n', max_size=4)
)
VALUE = st.recursive(
    SCALAR,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abé"), inner),
    max_leaves=5,
)


@given(
    st.lists(st.dictionaries(st.sampled_from(["a", "é", "*", "^a$", 'q"']), VALUE), min_size=1, max_size=5),
    st.booleans(),
)
def test_any_metadata_is_read_as_the_json_module_reads_it(tmp_path_factory, rows_of, extras, plain):
    rows = [{"text": "a"}] * 9 + [{"text": "b", **extra} for extra in extras for _ in range(12)]
    path = tmp_path_factory.mktemp("json") / "in.jsonl"
    path.write_text("\n".join(json.dumps(row, ensure_ascii=plain) for row in rows), encoding="utf-8")
    assert rows_of(path) == [{key: value for key, value in row.items() if value is not None} for row in rows]


def test_a_key_or_type_that_appears_late_is_kept(save, rows_of):
    rows = [{"text": "a", "site": "north"}] * 3000 + [
        {"text": "b", "site": 7, "labels": ["love"], "late": True}
    ]
    assert rows_of(save("in.jsonl", rows)) == rows


def test_not_read_is_not_negative(save, labels_of):
    rows = [{"doc": 1, "text": "a", "labels": ["x"]}, {"doc": 1, "text": None}, {"text": "", "labels": None}]
    assert labels_of(save("in.jsonl", [*rows, {"text": "d", "labels": []}])) == [["x"], None, None, []]


def test_keys_that_get_a_role_are_kept(save, rows_of):
    path = save("in.jsonl", [{"text": "a", "id": 1, "author": "b", "tags": ["c"]}])
    assert rows_of(path) == [{"text": "a", "id": 1, "author": "b", "person": "b", "tags": ["c"]}]
    assert rows_of(path, person_column="none", doc_column="id", label_columns="tags") == [
        {"text": "a", "id": 1, "doc": "1", "author": "b", "tags": ["c"], "labels": ["c"]}
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_blank_lines(save, rows_of, encoding):
    path = save("in.jsonl", '\r\n{"text": "Café, merci"}\r\n  \r\n{"text": "I’m here"}', encoding)
    assert rows_of(path) == [{"text": "Café, merci"}, {"text": "I’m here"}]


@pytest.mark.parametrize(
    "line",
    [
        '{"text": "secret',
        '{"text": "secret" "labels": []}',
        '["secret"]',
        '{"txet": "secret"}',
        '{"text": ["secret"]}',
        '{"text": "secret \\ud83d"}',
        '{"text": "secret", "labels": {"a": 1}}',
        '{"text": "secret", "labels": [null]}',
        '{"text": "secret", "scores": {"a": "high"}}',
        '{"text": "secret", "spans": [{"start": 0, "end": 7, "label": "a"}]}',
        '{"text": "secret", "spans": [{"start": 3, "end": 2, "label": "a"}]}',
        '{"text": "secret", "regions": [{"start": -1, "end": 2, "label": "a"}]}',
        '{"text": "secret", "spans": [{"start": 0, "end": 2}]}',
        '{"text": "secret", "deep": ' + "[" * 100 + "]" * 100 + "}",
        '{"text": "secret", "deep": ' + "[" * 100_000 + "]" * 100_000 + "}",
    ],
    ids=lambda line: line[:70],
)
def test_a_broken_line_is_named_and_not_quoted(save, line):
    with pytest.raises(NotelensError, match=r"in\.jsonl, line 52: ") as error:
        read([save("in.jsonl", GOOD * 50 + "\n" + line + "\n" + GOOD)])
    assert "secret" not in str(error.value)


def test_limits(save, monkeypatch):
    with pytest.raises(NotelensError, match="2,000 keys"):
        read([save("in.jsonl", [{"text": "a", **dict.fromkeys(map(str, range(2001)), 1)}])])
    with pytest.raises(NotelensError, match=r"in\.jsonl"):
        read([save("in.jsonl", gzip.compress(GOOD.encode()))])
    monkeypatch.setattr("notelens.formats.decoding.BLOCK_BYTES", 100)
    monkeypatch.setattr("notelens.formats.decoding.MAX_LINE_BYTES", 1 << 20)
    with pytest.raises(NotelensError, match="a line is over 1 MB"):
        read([save("in.jsonl", [{"text": "a" * (2 << 20)}])])
