import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import notelens
from notelens.core.codebook import Code
from notelens.core.corpus import NAMES, SPANS
from notelens.formats.frames import records
from notelens.study import pages
from notelens.study.documents import Documents
from notelens.study.reviewrows import SENTENCE, STAMP, apply_decisions
from notelens.study.store import Decision, Store
from notelens.study.study import Study

# Never regenerate these files: they stand for the stores that users already have. A new version adds another.
RELEASED = Path(__file__).parents[1] / "fixtures" / "version-1.review"


@pytest.fixture
def released(tmp_path):
    return Path(shutil.copyfile(RELEASED, tmp_path / RELEASED.name))


def test_a_version_1_store_opens_whole(released):
    corpus = notelens.read(released)
    a, b = {"doc": "a", "person": "p1", "year": 1990}, {"doc": "b", "person": "p2", "year": "unknown"}
    c = {"doc": "c", "person": "p3", "year": 2001, "sample_chance": 1 / 3, "sample_unit": "documents"}
    bulbs = {"text": "Thank you for the 🌷 bulbs.", "spans": [{"start": 18, "end": 25, "label": "gratitude"}]}
    assert [
        {name: value for name, value in row.items() if value is not None} for row in records(corpus.frame)
    ] == [
        a | {"text": "Dear Zoë,", "labels": []},
        a | bulbs | {"labels": ["gratitude"], "coder": "ann", "queue": "miscoded"},
        b | {"text": "I love the new kitchen.", "labels": ["love"], "coder": "ann", "queue": "informative"},
        b | {"text": "I love the new kitchen.", "labels": [], "coder": "ben", "queue": "search"},
        b | {"text": "The keys are on the hook."},
        c | {"text": "It rained all week.", "labels": [], "coder": "ann", "queue": "sample"},
    ]
    assert corpus.codebook == (
        Code("gratitude", "Thanks someone."),
        Code("love", "Affection.", ("love", "dear")),
    )
    assert released.read_bytes() == RELEASED.read_bytes()


def test_a_version_2_store_opens_whole(tmp_path):
    path = Path(shutil.copyfile(RELEASED.with_name("version-2.review"), tmp_path / "study.review"))
    corpus = notelens.read(path)
    assert corpus.frame.select("doc", "text", "labels", "coder", "queue").rows() == [
        ("a", "Dear Zoë,", [], None, None),
        ("a", "Thank you for the 🌷 bulbs.", ["thanks", "affection"], "ann", "miscoded"),
        ("b", "i love the kitchen", ["affection"], "ann", "order"),
        ("b", "i love the kitchen", [], "ben", "double"),
        ("b", "i love the kitchen", ["affection"], "(settled)", None),
        ("b", "the keys are on the hook", [], "ann", "order"),
        ("b", "the keys are on the hook", [], "ben", "double"),
        ("c", "I am sorry about the vase.", ["guilt"], "ann", "informative"),
        ("d", "It rained all week.", [], "ben", "sample"),
    ]
    rows = list(corpus)
    assert rows[1]["spans"] == [{"start": 18, "end": 25, "label": "affection"}]
    assert (rows[2]["memo"], rows[7]["document_memo"]) == ("Of a room?", "Torn page.")
    assert [row["unknown"] for row in rows] == [["pride"]] * 8 + [None]
    assert (rows[8]["year"], rows[8]["sample_chance"]) == (2002, 0.25)
    assert corpus.codebook == (
        Code("thanks", "Thanks someone."),
        Code("affection", "Affection.", ("dear",), "warmth"),
        *map(Code, ["guilt", "warmth", "pride"]),
    )
    with closing(Store(path)) as store:
        assert (store.labels()[1].shortcut, store.setting("batch")) == ("W", 25)
        assert Documents(store).seen_by("ann", [2])["was"].to_list() == ["I am sory about the vase."]


def test_work_goes_on_in_a_version_1_store(released):
    with closing(Store(released)) as store:
        page = pages.page(Documents(store), 1, "ann", "order")
        assert page["sentences"][0]["rejected"] == ["thanks"]
        store.decide(1, "ann", "order", [Decision(3, [])])
    assert notelens.read(released).is_read.all()


def test_upgrading_a_version_1_store_keeps_its_rows_its_keys_and_what_can_be_undone(released):
    before = notelens.read(released)
    with closing(Store(released)) as store:
        assert store.query("PRAGMA user_version") == [(2,)]
        assert [(label.name, label.shortcut) for label in store.labels()] == [
            ("gratitude", "1"),
            ("love", "2"),
        ]
        assert notelens.read(released).frame.equals(before.frame)
        assert [each["id"] for each in store.recent_actions("ann")] == [1, 2, 6]
        store.set_undone(1, "ann", True)
    assert notelens.read(released).frame.select("labels", "coder").row(1) == (["gratitude"], None)


def test_a_version_1_sample_can_be_extended(released):
    with closing(sqlite3.connect(released)) as database, database:
        database.execute("DELETE FROM actions")
    with closing(Store(released)) as store, closing(Study(store)) as study:
        study.draw_sample(1)
        assert study.progress()["sampled"] == 2 and study.documents.is_sampled[2]


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_damage_anywhere_gives_a_message_and_leaves_the_file_alone(released, is_upgraded):
    if is_upgraded:
        Store(released).close()
    whole, expected, refused = released.read_bytes(), notelens.read(released).frame, 0
    page = int.from_bytes(whole[16:18])
    for start in range(0, len(whole), page):
        damaged = whole[:start] + bytes(page) + whole[start + page :]
        released.write_bytes(damaged)
        try:
            assert notelens.read(released).frame.equals(expected)
        except notelens.NotelensError as error:
            assert "damaged" in str(error)
            refused += 1
            with pytest.raises(notelens.NotelensError, match="damaged"):
                Store(released)
            assert released.read_bytes() == damaged
    assert refused > 5


def test_a_changed_letter_of_the_text_or_a_missing_table_is_noticed(released):
    Store(released).close()
    whole = released.read_bytes()
    released.write_bytes(whole.replace(b"kitchen", b"kitchon"))
    with pytest.raises(notelens.NotelensError, match="damaged"):
        notelens.read(released)
    released.write_bytes(whole)
    with closing(sqlite3.connect(released)) as database:
        database.execute("DROP TABLE decisions")
    with pytest.raises(notelens.NotelensError, match="damaged"):
        notelens.read(released)


def test_a_newer_foreign_or_damaged_store_is_refused(released, cli):
    whole = released.read_bytes()
    for pragma, message in [("user_version = 99", "Upgrade notelens"), ("application_id = 0", "not made by")]:
        with closing(sqlite3.connect(released)) as database:
            database.execute(f"PRAGMA {pragma}")
        assert message in cli("inspect", released).err
    for content in (b"", b"doc,text\n" * 50, whole[: len(whole) // 2], whole.replace(b"PAR1", b"0000")):
        released.write_bytes(content)
        for command in ("inspect", "review"):
            ran = cli(command, released)
            assert ran.code == 1 and "not made by" in ran.err
        assert released.read_bytes() == content


CODERS = st.sampled_from(["ann", "ben", "cy"])
LABELS = st.none() | st.lists(st.sampled_from("xy"), unique=True)


@given(
    st.lists(st.tuples(st.none() | CODERS, LABELS), min_size=3, max_size=3),
    st.lists(st.tuples(st.integers(0, 2), CODERS, LABELS), min_size=1, max_size=12),
)
def test_each_coder_gets_their_last_decision_and_no_sentence_is_lost(given_rows, log):
    source = pl.DataFrame(
        [(number, *row) for number, row in enumerate(given_rows)],
        {SENTENCE: pl.Int64, "coder": pl.String, "labels": NAMES},
        orient="row",
    ).with_columns(pl.lit(0).alias(STAMP))
    decisions = pl.DataFrame(log, source.drop(STAMP).schema, orient="row").with_columns(
        pl.lit(1).alias(STAMP),
        is_shared=False,
        unknown=pl.lit(None, NAMES),
        queue=pl.lit("order"),
        spans=pl.lit(None, SPANS),
    )
    expected = {(number, coder): labels for number, (coder, labels) in enumerate(given_rows)}
    for number, coder, labels in log:
        expected[number, coder] = labels
        if (given_rows[number][0], given_rows[number][1] is None) != (coder, False):
            expected.pop((number, None), None)

    rows = apply_decisions(source, decisions).select(SENTENCE, "coder", "labels").rows()
    read = [((number, coder), labels) for number, coder, labels in rows if labels is not None]
    assert dict(read) == {key: labels for key, labels in expected.items() if labels is not None}
    assert len(dict(read)) == len(read)
    assert [row[0] for row in rows] == sorted(row[0] for row in rows) and {row[0] for row in rows} == {
        0,
        1,
        2,
    }
