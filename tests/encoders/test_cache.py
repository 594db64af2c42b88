import os
from uuid import uuid4

import pytest

from notelens.encoders import cache


@pytest.fixture
def ask(monkeypatch):
    """`ask(texts)` as a new process would; `ask.asked` lists what had to be worked out."""
    question = str(uuid4())

    def answer(texts):
        for text in texts:
            if text == "interrupt":
                raise KeyboardInterrupt
            run.asked.append(text)
            yield {text: bytes([len(text)])}

    def run(texts):
        monkeypatch.setattr(cache, "_memory", cache._Memory())
        return cache.remembered(question, texts, answer)

    run.asked = []
    return run


def test_nothing_is_asked_twice_even_after_an_interruption(ask, tmp_path):
    with cache.kept_in(tmp_path / "kept"):
        with pytest.raises(KeyboardInterrupt):
            ask(["a", "bb", "a", "interrupt", "ccc"])
        assert ask(["ccc", "a", "bb", "a"]) == [b"\3", b"\1", b"\2", b"\1"]
    assert ask.asked == ["a", "bb", "ccc"]


def test_the_file_is_its_owners_alone_and_holds_no_text(ask, tmp_path):
    with cache.kept_in(tmp_path / "kept"):
        ask(["Zxqwvj wrote this"])
    file = tmp_path / "kept/cache.sqlite"
    assert b"Zxqwvj" not in file.read_bytes()
    assert os.name == "nt" or [each.stat().st_mode & 0o077 for each in (file, file.parent)] == [0, 0]


def test_a_damaged_cache_is_passed_over(ask, tmp_path, caplog):
    (tmp_path / "cache.sqlite").write_text("not a database" * 99, "utf-8")
    with cache.kept_in(tmp_path):
        assert ask(["a"]) == [b"\1"]
    assert "memory only" in caplog.text


@pytest.mark.parametrize(("room", "in_memory"), [(10**6, 0), (0, 2)])
def test_memory_holds_only_what_the_disk_has_no_room_for(ask, tmp_path, monkeypatch, room, in_memory):
    monkeypatch.setattr(cache, "MOST_ON_DISK", room)
    with cache.kept_in(tmp_path):
        for _ in range(2):
            ask(["a", "bb"])
            assert len(cache._memory.entries) == in_memory


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(cache, "MOST_IN_MEMORY", 5000)
    memory = cache._Memory()
    for number in range(50):
        memory.put({bytes([number]): bytes(800)})
    assert list(memory.get(bytes([number]) for number in range(50))) == [
        bytes([each]) for each in range(45, 50)
    ]


def test_where_it_is_kept(tmp_path, monkeypatch):
    monkeypatch.delenv("NOTELENS_CACHE", raising=False)
    assert cache.beside(tmp_path / "letters") == tmp_path / ".notelens-cache"
    (tmp_path / "locked").mkdir(mode=0o500)
    assert os.name == "nt" or cache.beside(tmp_path / "locked/letters") is None
    monkeypatch.setenv("NOTELENS_CACHE", "memory")
    assert cache.beside(tmp_path / "letters") is None
