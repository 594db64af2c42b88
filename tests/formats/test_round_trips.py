import errno
import json
import os

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import notelens
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.formats.frames import records, stack
from notelens.formats.reading import read, read_batches
from notelens.formats.writing import write, write_batches

FORMATS = [".jsonl", ".csv", ".tsv", ".xlsx", ".parquet", ".qdpx", ".json", ".doccano.jsonl"]
TABLES = [".csv", ".tsv", ".xlsx", ".parquet"]
SPAN = {"start": 2, "end": 6, "label": "love"}
ROWS = [
    {
        "doc": "007",
        "person": "01",
        "text": "😀 Love you,\r\nAnn.",
        "labels": ["love", "вина и стыд"],
        "spans": [SPAN],
    },
    {"doc": "007", "person": "01", "text": "=1+1", "labels": [], "spans": []},
    {"doc": "007", "person": "01", "text": ' \'-"quoted"; \ttext '},
    {"doc": "b", "text": "", "labels": [], "spans": []},
    {"doc": "c", "text": "NA", "labels": ["vague, unclear"], "spans": []},
    {"doc": "c", "text": "<r>&amp;</r>", "labels": ["a;b", "love"], "spans": []},
    {"doc": "d", "text": "@home _x0041_"},
    {"text": ""},
]
METADATA = {
    "year": 2020,
    "zip": "02139",
    "sample_chance": 1 / 3000,
    "author": "x",
    "flag": 1,
    "ok": True,
    "n": -2,
}
MODEL = {"predicted": ["love"], "scores": {"love": 0.75, "a;b": 0.0}, "regions": [SPAN]}


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_keeps_everything(suffix, save, rows_of, tmp_path):
    rows = [row | METADATA for row in ROWS]
    write(read([save("in.jsonl", rows)]), tmp_path / f"out{suffix}")
    assert rows_of(tmp_path / f"out{suffix}") == rows


@pytest.mark.parametrize("suffix", FORMATS)
def test_machine_labels_come_back_as_machine_labels(suffix, save, rows_of, tmp_path):
    rows = [
        {"doc": "a", "text": "I love you.", **MODEL},
        {"doc": "a", "text": "I love it.", "labels": ["pride"], **MODEL},
        {"doc": "b", "text": "I love tea.", **MODEL},
    ]
    write(read([save("in.jsonl", rows)]), tmp_path / f"out{suffix}")
    rows[1] |= {"correction": True} if suffix == ".xlsx" else {}
    assert rows_of(tmp_path / f"out{suffix}") == rows


@pytest.mark.parametrize("suffix", TABLES)
def test_a_column_a_label(suffix, save, rows_of, tmp_path):
    rows = [row | METADATA | ({"labels": sorted(row["labels"])} if "labels" in row else {}) for row in ROWS]
    write(read([save("in.jsonl", rows)]), tmp_path / f"out{suffix}", wide=True)
    assert rows_of(tmp_path / f"out{suffix}") == rows


@pytest.mark.parametrize("suffix", FORMATS)
def test_no_rows(suffix, tmp_path):
    write(Corpus.from_texts([]), tmp_path / f"out{suffix}")
    assert len(read([tmp_path / f"out{suffix}"])) == 0
    assert [len(batch) for batch in read_batches([tmp_path / f"out{suffix}"])] == [0]


TEXT = st.text(st.sampled_from("ab ,;\t\"'=-|#[]\r\n<&😀é") | st.characters(codec="utf-8"), max_size=12)
NAME = st.sampled_from(["NA", "0", "none", "a/b", "a, b"]) | st.text("ab,;|#[]{}/=é'", min_size=1, max_size=5)
ROW = st.fixed_dictionaries(
    {"text": TEXT},
    optional={"doc": st.sampled_from(["1", "01", "=a"]), "labels": st.lists(NAME, max_size=3, unique=True)},
)


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=25)
@given(rows=st.lists(ROW, min_size=1, max_size=6))
def test_any_rows_round_trip(suffix, rows, rows_of, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trip")
    (folder / "in.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    write(read([folder / "in.jsonl"]), folder / f"out{suffix}")
    assert rows_of(folder / f"out{suffix}") == rows


def test_every_format_trains_the_same_model(examples, tmp_path):
    corpus = read([examples / "coded.csv"])
    paths = [tmp_path / name for name in ("names.qdpx", "names.json", "wide.xlsx")]
    expected = notelens.train(corpus, recipe="nrc").scores(corpus)
    for path in paths:
        write(corpus, path, wide=path.stem == "wide")
        assert (notelens.train(read([path]), recipe="nrc").scores(corpus) == expected).all()


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".tsv", ".parquet"])
def test_streaming_gives_the_same_rows_with_documents_whole(suffix, save, rows_of, tmp_path, small_blocks):
    rows = [
        {"doc": f"d{n // 4}", "text": f'Line "{n}"\nof text.', "n": n, "zip": str(n + 10)} for n in range(40)
    ]
    for row in rows[20:]:
        row |= {"labels": ["love"] * (row["n"] % 2), "late": "x\r\ny", "n": row["n"] + 0.5}
    rows[-1]["zip"] = "007"
    path = tmp_path / f"out{suffix}"
    write_batches(read_batches([save("in.jsonl", rows)], rows=5), path)
    batches = list(read_batches([path], rows=5))
    assert [len(batch) for batch in batches] == [8] * 5
    assert records(stack([batch.frame for batch in batches])) == records(read([path]).frame)
    assert rows_of(path) == rows


def test_batches_come_before_the_file_is_finished(save, small_blocks):
    batches = read_batches([save("in.jsonl", '{"text": "Hello there."}\n' * 100 + "broken")], rows=10)
    assert len(next(batches)) == 10
    with pytest.raises(NotelensError, match="line 101"):
        list(batches)


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet", ".qdpx"])
def test_types_that_change_between_batches(suffix, save, rows_of, tmp_path, small_blocks):
    values = [1, 2, None, "unknown", "2", True, [1], {"a": 1}]
    rows = [{"text": "x" * 150} | ({} if value is None else {"year": value}) for value in values]
    write_batches(read_batches([save("in.jsonl", rows)], rows=1), tmp_path / f"out{suffix}")
    assert json.dumps(rows_of(tmp_path / f"out{suffix}"), sort_keys=True) == json.dumps(rows, sort_keys=True)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failure_leaves_the_earlier_output(suffix, failure, save, tmp_path):
    def batches():
        yield Corpus.from_texts(["Hello."])
        raise failure

    path = save(f"out{suffix}", "earlier")
    with pytest.raises(NotelensError if isinstance(failure, OSError) else KeyboardInterrupt):
        write_batches(batches(), path)
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"earlier")]


@pytest.mark.parametrize("suffix", FORMATS)
def test_outputs_are_private_and_repeatable(suffix, tmp_path):
    for name in "ab":
        write(Corpus.from_texts(["Hello."], labels=[["love"]]), tmp_path / f"{name}{suffix}")
    assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes()
    assert os.name == "nt" or (tmp_path / f"a{suffix}").stat().st_mode & 0o077 == 0


def test_refused_outputs(save, tmp_path):
    path = save("data/in.jsonl", [{"text": "a"}])
    for inputs in ([path], [path.parent]):
        with pytest.raises(NotelensError, match="also an input"):
            write(read(inputs), path, inputs)
    with pytest.raises(NotelensError, match="extension"):
        write(read([path]), tmp_path / "out.pdf")


def test_parquet_from_elsewhere(tmp_path, rows_of):
    table = {
        "Note ID": [7, 7, 8],
        "Sentence": ["a", "b", "c"],
        "when": pl.date_range(pl.date(2020, 1, 1), pl.date(2020, 1, 3), eager=True),
    }
    for labels in (
        {"labels": [["love"], ["fear"], None]},
        {"love": [True, False, None], "fear": [0, 1, None]},
    ):
        pl.DataFrame(table | labels).write_parquet(tmp_path / "in[1].parquet")
        assert rows_of(tmp_path / "in[1].parquet") == [
            {"doc": "7", "text": "a", "when": "2020-01-01", "labels": ["love"]},
            {"doc": "7", "text": "b", "when": "2020-01-02", "labels": ["fear"]},
            {"doc": "8", "text": "c", "when": "2020-01-03"},
        ]


@pytest.mark.parametrize("suffix", [*FORMATS, ".docx", ".qdc", ".xls", ".txt"])
def test_foreign_bytes_get_a_clear_error(suffix, save):
    with pytest.raises(NotelensError, match=f"in{suffix}"):
        read([save(f"in{suffix}", bytes(range(256)) * 4)])


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".qdpx", ".json"])
def test_a_file_cut_short_gets_a_clear_error(suffix, save, tmp_path):
    write(Corpus.from_texts(["Hello."] * 9), tmp_path / f"whole{suffix}")
    with pytest.raises(NotelensError, match=f"cut{suffix}"):
        read([save(f"cut{suffix}", (tmp_path / f"whole{suffix}").read_bytes()[:-30])])
