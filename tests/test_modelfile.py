import json
import os
import zipfile

import pytest

import notelens
from notelens import NotelensError
from notelens.core import files


@pytest.fixture
def saved(planted, tmp_path):
    notelens.train(planted(20), "nrc").save(tmp_path / "m.notelens")
    return tmp_path / "m.notelens"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    content = json.loads(members["model.json"])
    change(content)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {"model.json": json.dumps(content)}).items():
            archive.writestr(name, data)


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: b"\x80\x04K\x01.",
     lambda data: data[:-3000] + bytes(50) + data[-2950:], lambda data: data[:100] + bytes(50) + data[150:]],
)  # fmt: skip
def test_a_damaged_or_foreign_file_is_refused(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(NotelensError, match="not a notelens model, or is cut short"):
        notelens.load(saved)


@pytest.mark.parametrize(
    "change",
    [
        lambda content: content.update(format="other"),
        lambda content: content["labels"].pop(),
        lambda content: content["predictor"].update(kind="os.system"),
        lambda content: content["predictor"]["space"]["vocabularies"].pop(),
        lambda content: content["predictor"]["matrix"]["$array"].__setitem__(1, "O"),
    ],
)
def test_a_file_that_disagrees_with_itself_is_refused(saved, change):
    rewrite(saved, change)
    with pytest.raises(NotelensError, match="not a notelens model"):
        notelens.load(saved)


def test_a_newer_file_asks_for_an_upgrade(saved):
    rewrite(saved, lambda content: content.update(version=99))
    with pytest.raises(NotelensError, match=r"version 99.*Upgrade"):
        notelens.load(saved)


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), NotelensError)],
)
def test_a_failed_write_leaves_the_earlier_file(saved, failure, raised):
    before = saved.read_bytes()
    with pytest.raises(raised), files.replacing(saved) as draft:
        draft.write_bytes(b"half")
        raise failure
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no mode bits")
def test_files_are_private(saved):
    assert saved.stat().st_mode & 0o077 == 0
