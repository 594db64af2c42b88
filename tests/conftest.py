import os
import random
import shutil
import socket
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from notelens.cli import main
from notelens.core.corpus import Corpus
from notelens.encoders.downloads import download

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skips_in_ci((yield))


def _fail_skips_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _nothing_in_the_home_folder(tmp_path_factory):
    """No test sees the user's downloaded models or studies, or writes among them."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("NOTELENS_MODELS", "NOTELENS_STUDIES"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home") / name))
        patch.setenv("NOTELENS_CACHE", "memory")
        patch.setenv("NOTELENS_TRACEBACK", "1")  # so that a crash can't pass for a refusal
        yield


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run a command in this process: `cli("inspect", path).out`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def offline(monkeypatch):
    """Fail the test if anything in it connects to a host or looks one up."""
    for name in ("connect", "connect_ex", "sendto"):
        monkeypatch.setattr(socket.socket, name, lambda *_: pytest.fail("it used the network"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("it looked up a host"))


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


CUES = {"love": ("adore", "cherish"), "thanks": ("grateful", "obliged"), "worry": ("anxious", "uneasy")}
FILLER = (  # noqa: SIM905
    "the a garden kettle window train paper morning road table small blue went saw had near after with "
    "shop bread river coat chair slowly again yesterday door apple"
).split()


@pytest.fixture(scope="session")
def planted():
    """A corpus in which each label follows from its cue words: `planted(documents=60, seed=0)`."""

    def make(documents=60, seed=0, sentences=5):
        chance = random.Random(seed)
        texts, labels, docs = [], [], []
        for document in range(documents):
            for _ in range(sentences):
                given = [label for label in CUES if chance.random() < 0.22]
                words = chance.choices(FILLER, k=chance.randint(4, 9))
                for label in given:
                    words.insert(chance.randint(0, len(words)), chance.choice(CUES[label]))
                texts.append(" ".join(words).capitalize() + ".")
                labels.append(given)
                docs.append(f"d{document}")
        return Corpus.from_texts(texts, labels=labels, doc=docs)

    return make


@pytest.fixture(scope="session")
def kit_folder(pytestconfig):
    """`kit_folder(name)`: a folder that holds that kit alone. It is fetched once for a checkout."""

    def fetch(name):
        pytest.importorskip("torch")
        folder = pytestconfig.cache.mkdir(f"models-{name}")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("NOTELENS_MODELS", str(folder))
            download(multilingual=name == "multilingual", small=name == "small")
        return folder

    return fetch


@pytest.fixture
def downloaded(kit_folder, monkeypatch):
    """`downloaded("small")` makes the rest of the test run as after that download."""
    return lambda name: monkeypatch.setenv("NOTELENS_MODELS", str(kit_folder(name)))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    playwright.expect.set_options(timeout=30_000)  # the machine may be busy
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)
