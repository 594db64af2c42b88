import csv
import io
import json

import pytest

from notelens.formats.frames import records
from notelens.formats.options import Ambiguity, ReadOptions
from notelens.formats.reading import read


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or JSON rows to a new file."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture(scope="session")
def rows_of():
    """Read inputs as plain rows, without their nulls."""

    def rows(*inputs, **options):
        found = records(read(inputs, ReadOptions(**options)).frame)
        return [{key: value for key, value in row.items() if value is not None} for row in found]

    return rows


@pytest.fixture(scope="session")
def labels_of(rows_of):
    return lambda *inputs, **options: [row.get("labels") for row in rows_of(*inputs, **options)]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("notelens.formats.decoding.BLOCK_BYTES", 150)
    monkeypatch.setattr("notelens.formats.tables.delimited.BLOCK_ROWS", 3)
    monkeypatch.setattr("notelens.formats.tables.table.HELD_BYTES", 100)
    monkeypatch.setattr("notelens.formats.reading.COMPARED_BYTES", 0)
    monkeypatch.setattr("notelens.formats.tables.parquet.BLOCK_ROWS", 7)
    monkeypatch.setattr("notelens.formats.documents.plaintext.BLOCK_CHARACTERS", 150)


@pytest.fixture
def table(save):
    """Write rows of cells as CSV."""

    def write(rows, name="in.csv"):
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        return save(name, text.getvalue())

    return write


@pytest.fixture(scope="session")
def question():
    """The `Ambiguity` that stops a reading, once each of its choices is shown to settle it."""

    def asked(*inputs, **options):
        given = ReadOptions(**options)
        with pytest.raises(Ambiguity) as caught:
            read(inputs, given)
        error = caught.value
        for value in error.choices:
            assert len(read(inputs, given.for_input(error.input, **{error.option: value})))
        return error

    return asked
